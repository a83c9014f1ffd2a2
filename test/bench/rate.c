/* How many candidates a second the engine sustains when the test costs nothing: a callback that
 * looks for a word. It changes no file.
 *
 *     ninja -C build test/rate && build/test/rate FILE WORD
 */
#include "whittle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static whittle_judgement holds_word(void *word, const whittle_files *candidate)
{
    size_t size;
    const char *text = whittle_files_text(candidate, 0, &size);
    return memmem(text, size, word, strlen(word)) ? WHITTLE_INTERESTING : WHITTLE_NOT_INTERESTING;
}

int main(int argc, char **argv)
{
    whittle_reducer *reducer;
    if (argc != 3 || whittle_reducer_new(&reducer) != WHITTLE_OK) {
        fputs("usage: rate FILE WORD\n", stderr);
        return EXIT_FAILURE;
    }
    whittle_status status = whittle_reducer_add_path(reducer, argv[1]);
    if (status == WHITTLE_OK)
        status = whittle_reducer_use_callback(reducer, holds_word, argv[2]);
    if (status == WHITTLE_OK)
        status = whittle_reducer_run(reducer);

    double tests = whittle_reducer_figure(reducer, WHITTLE_FIGURE_TESTS, 0);
    double refused = whittle_reducer_figure(reducer, WHITTLE_FIGURE_REFUSED, 0);
    double seconds = whittle_reducer_figure(reducer, WHITTLE_FIGURE_SECONDS, 0);
    if (status == WHITTLE_OK)
        printf("%.0f tested and %.0f refused in %.2f s: %.0f tests and %.0f candidates a second\n",
               tests, refused, seconds, tests / seconds, (tests + refused) / seconds);
    else
        fprintf(stderr, "%s\n", whittle_reducer_error(reducer));
    whittle_reducer_free(reducer);
    return status == WHITTLE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
