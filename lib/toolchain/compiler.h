/* What a compiler says about itself. Each function that takes a runner takes a slot. */
#ifndef WHITTLE_TOOLCHAIN_COMPILER_H
#define WHITTLE_TOOLCHAIN_COMPILER_H

#include "runner/runner.h"
#include "toolchain/call.h"

typedef enum whittle_family {
    WHITTLE_FAMILY_OTHER,
    WHITTLE_FAMILY_GCC,
    WHITTLE_FAMILY_CLANG
} whittle_family;

typedef struct whittle_compiler {
    const char *program; /* as the call names it */
    whittle_family family;
    const char *verbose; /* all of -v; "" if it says nothing */
    const char *version; /* "gcc 12.2.0"; the program's name if unknown */
    const char *number;  /* "12.2.0"; NULL if unknown */
    const char *target;  /* honours the call's --target; NULL if unknown */
} whittle_compiler;

whittle_status whittle_compiler_describe(whittle_arena *arena, whittle_runner *runner,
                                         const whittle_call *call, whittle_compiler *out,
                                         whittle_error *error);

/* The folder of a clang's own headers and run-time libraries, or "" if it does not say. */
whittle_status whittle_clang_resources(whittle_arena *arena, whittle_runner *runner,
                                       const char *clang, const char **out, whittle_error *error);

/* The other versions in PATH and beside the program: gcc-11 for gcc-12 or cc, clang-15 for
 * clang. One name for each distinct file, newest first as far as the names tell. Runs nothing. */
whittle_strings whittle_compiler_siblings(whittle_arena *arena, const whittle_compiler *compiler);

/* Likewise, all versions of gcc or clang for this machine: the C++ drivers if `like` is one. */
whittle_strings whittle_compilers_installed(whittle_arena *arena, whittle_family family,
                                            const char *like);

/* This machine's own compiler of a family, for the same language as `like`; or NULL. */
const char *whittle_host_compiler(whittle_arena *arena, whittle_family family, const char *like);

/* By the last part of its path, for where it has not been asked. */
bool whittle_compiler_is_cxx(const char *program);   /* g++, clang++-15, c++ */
bool whittle_compiler_is_clang(const char *program); /* clang++-15, afl-clang-fast */
bool whittle_compiler_is_nvcc(const char *program);

/* Whether the two names lead to one file. */
bool whittle_compilers_same(whittle_arena *arena, const char *one, const char *other);

/* Whether they are versions of one compiler. */
bool whittle_compilers_related(const whittle_compiler *one, const whittle_compiler *other);

#endif
