/* The frames of a backtrace, in any of the forms that compilers and sanitizers print. */
#ifndef WHITTLE_TOOLCHAIN_FRAMES_H
#define WHITTLE_TOOLCHAIN_FRAMES_H

#include "base/text.h"

typedef struct whittle_frame_rules whittle_frame_rules;

typedef struct whittle_frame {
    const char *name;           /* "llvm::APInt::udiv", or "libLLVM-14.so.1+0x2fac477" */
    bool symbol;                /* the first of those forms */
    const char *module, *place; /* as printed: a path or "", and "_ZN4llvm3fooEv+0x31" */
} whittle_frame;

typedef struct whittle_frames {
    WHITTLE_LIST(whittle_frame) all; /* but for those of the C library and the sanitizers */
    WHITTLE_LIST(whittle_frame) top; /* innermost first, past the crash handler and the C library */
    bool overflow;                   /* endless recursion; `top` is one frame of the cycle */
} whittle_frames;

const whittle_frame_rules *whittle_frame_rules_new(whittle_arena *arena);

/* Of the first backtrace in `output`. */
whittle_frames whittle_frames_read(whittle_arena *arena, const whittle_frame_rules *rules,
                                   whittle_text output, size_t most);

#endif
