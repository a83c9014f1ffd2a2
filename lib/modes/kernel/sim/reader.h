/* What the parts of the reader share. Private to this folder. */
#ifndef WHITTLE_MODES_KERNEL_SIM_READER_H
#define WHITTLE_MODES_KERNEL_SIM_READER_H

#include "modes/kernel/sim/sim.h"

#define WHITTLE_SIM_SPACES " \t\r\f\v"

typedef struct whittle_sim_reader {
    whittle_arena *arena;
    whittle_error *error;
    const char *path;
    const char *at;
    unsigned line;
    size_t total; /* bytes of the arguments so far */
} whittle_sim_reader;

/* What a header says that the argument does not keep. */
typedef struct whittle_sim_header {
    size_t size;
    const char *fill, *range;
    bool hex;
    bool any_sign; /* the types are the compiler's layout, which does not show their signs */
} whittle_sim_header;

whittle_status whittle_sim_refuse(whittle_sim_reader *in, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The first character of the next word, or NUL. Stays on the last word's line at the end. */
char whittle_sim_peek(whittle_sim_reader *in);
const char *whittle_sim_take(whittle_sim_reader *in, size_t size);
const char *whittle_sim_word(whittle_sim_reader *in);
bool whittle_sim_size(const char *word, size_t *size);
whittle_status whittle_sim_read_header(whittle_sim_reader *in, whittle_sim_header *given,
                                       whittle_kernel_arg *argument);

/* A NULL `parameter` means that the file is ours, and the header's comment gives the name. */
whittle_status whittle_sim_read_argument(whittle_sim_reader *in, const whittle_parameter *parameter,
                                         whittle_kernel_arg *argument);

#endif
