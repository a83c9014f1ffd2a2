/* The oracle is a function: a candidate is interesting while it still divides by zero.
 *
 *     cc callback.c $(pkg-config --cflags --libs whittle) */
#include <whittle.h>

#include <stdio.h>
#include <string.h>

static const char program[] = "struct point { int x, y; };\n"
                              "int area(struct point p) { return p.x * p.y; }\n"
                              "int half(int n) { int unused = 3; return n / 0; }\n";

static whittle_judgement judge(void *needle, const whittle_files *candidate)
{
    const char *text = whittle_files_text(candidate, 0, NULL);
    return strstr(text, needle) ? WHITTLE_INTERESTING : WHITTLE_NOT_INTERESTING;
}

int main(void)
{
    whittle_reducer *reducer;
    int failed = whittle_reducer_new(&reducer) ||
                 whittle_reducer_add_source(reducer, "input.c", program, strlen(program)) ||
                 whittle_reducer_use_callback(reducer, judge, "/ 0") ||
                 whittle_reducer_run(reducer);
    if (failed)
        fprintf(stderr, "%s\n", whittle_reducer_error(reducer));
    else
        fputs(whittle_files_text(whittle_reducer_best(reducer), 0, NULL), stdout);
    whittle_reducer_free(reducer);
    return failed;
}
