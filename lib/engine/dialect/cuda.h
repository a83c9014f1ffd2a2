/* How the compilers of CUDA differ from those of C++. A file is compiled for the device and for the
 * host, with other macros, and each time after a prelude that declares the run time. */
#ifndef WHITTLE_ENGINE_DIALECT_CUDA_H
#define WHITTLE_ENGINE_DIALECT_CUDA_H

#include "toolchain/compiler.h"

/* The options of a call that suit any stage, with only the first of its devices. */
whittle_call whittle_cuda_options(whittle_arena *arena, const whittle_strings *words);

/* The option with which -E shows that side. NULL if it needs none. */
const char *whittle_cuda_side_option(const char *compiler, bool device);

/* nvcc's output with the keywords as people write them, and without the pragmas that belong to the
 * next declaration, which would outlive it. */
whittle_text whittle_cuda_respell(whittle_arena *arena, whittle_text preprocessed);

/* nvcc has no overloads by side, so what it has preprocessed is read as C++, with these flags. */
extern const char whittle_cuda_as_cxx[];

#endif
