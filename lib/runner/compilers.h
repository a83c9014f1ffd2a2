/* Tells compiler drivers from other programs by name. Allocates nothing and calls only what is
 * safe after vfork, since the library that watches commands uses it too. */
#ifndef WHITTLE_RUNNER_COMPILERS_H
#define WHITTLE_RUNNER_COMPILERS_H

#include <stdbool.h>

/* `program` is a name or a path, such as cc, /opt/bin/xgcc or aarch64-linux-gnu-gcc-12. */
bool whittle_program_is_compiler(const char *program);

/* A program such as ccache, whose first argument is the compiler to run. */
bool whittle_program_is_compiler_wrapper(const char *program);

#endif
