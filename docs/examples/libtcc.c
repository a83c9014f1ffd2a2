/* The oracle is a compiler inside this process, so a test starts no program and writes no file.
 * Reduces FILE while libtcc still says MESSAGE about it, and prints the result.
 *
 *     cc libtcc.c $(pkg-config --cflags --libs whittle) -ltcc
 *     ./a.out FILE MESSAGE */
#include <whittle.h>

#include <libtcc.h>
#include <stdio.h>
#include <string.h>

typedef struct search {
    const char *wanted;
    int seen;
} search;

static void on_diagnostic(void *context, const char *message)
{
    search *state = context;
    state->seen |= strstr(message, state->wanted) != NULL;
}

static whittle_judgement compile(void *wanted, const whittle_files *candidate)
{
    search state = { wanted, 0 };
    TCCState *compiler = tcc_new();
    if (!compiler)
        return WHITTLE_CANNOT_TELL;

    tcc_set_error_func(compiler, &state, on_diagnostic);
    tcc_set_output_type(compiler, TCC_OUTPUT_OBJ);
    tcc_compile_string(compiler, whittle_files_text(candidate, 0, NULL));
    tcc_delete(compiler);
    return state.seen ? WHITTLE_INTERESTING : WHITTLE_NOT_INTERESTING;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        fprintf(stderr, "usage: %s FILE MESSAGE\n", arguments[0]);
        return 2;
    }

    /* libtcc is not thread-safe, so WHITTLE_OPTION_CONCURRENT stays off. */
    whittle_reducer *reducer;
    int failed = whittle_reducer_new(&reducer) || whittle_reducer_add_path(reducer, arguments[1]) ||
                 whittle_reducer_use_callback(reducer, compile, arguments[2]) ||
                 whittle_reducer_run(reducer);
    if (failed) {
        fprintf(stderr, "%s\n", whittle_reducer_error(reducer));
    } else {
        fputs(whittle_files_text(whittle_reducer_best(reducer), 0, NULL), stdout);
        fprintf(stderr, "%.0f tests in %.2f s\n",
                whittle_reducer_figure(reducer, WHITTLE_FIGURE_TESTS, 0),
                whittle_reducer_figure(reducer, WHITTLE_FIGURE_SECONDS, 0));
    }
    whittle_reducer_free(reducer);
    return failed;
}
