/* Makes GNU ld link a small program three times as fast.
 *
 * Most of such a link goes into reading the thousands of symbols of the C library and the
 * compiler's run times. So the linker is shown copies that have only the symbols which the objects
 * name. That link runs in a child, and counts only if it succeeds in silence. Otherwise the linker
 * starts again, with the real libraries. The program is the same either way, but for the order of
 * its imports. */
#ifndef WHITTLE_RUNNER_PRELOAD_LINKER_H
#define WHITTLE_RUNNER_PRELOAD_LINKER_H

/* Before main(), in any process below a compiler. Does not return if the quick link has done the
 * job. */
void whittle_linker_begin(char *const *arguments);

/* The file to open in place of one that the process wants to read. Mostly that is `path`. */
const char *whittle_linker_view(const char *path);

#endif
