/* Replaces the system's headers by the few declarations and macros that are used of them, which
 * makes the result self-contained and every later test faster.
 *
 *     #include <stdio.h>   ->   extern int puts(const char *__s);
 */
#include "passes/idiom.h"
#include "passes/project.h"

#include <string.h>

void whittle_pass_borrow(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    if (!d->snapshot->borrowed)
        return;

    bool any = false;
    const whittle_items *includes = &whittle_mentions_of(d, WHITTLE_NO_FILE)->includes;
    WHITTLE_EACH (directive, includes) {
        /* What <assert.h> means depends on flags, which may differ between the test's builds. */
        if (!strstr(whittle_source(d, *directive), "<assert.h>")) {
            whittle_drop(d, *directive);
            any = true;
        }
    }
    for (size_t file = 0; any && file < program->files.count; file++) {
        uint32_t start = program->parts[file].border + 1;
        if (d->snapshot->borrowed[file])
            whittle_put(d, start, start, "%s", d->snapshot->borrowed[file]);
    }
    whittle_offer(d, 1);
}
