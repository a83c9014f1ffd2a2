/* The parts of host.c that are about the launch's arguments. */
#ifndef WHITTLE_MODES_KERNEL_REPORT_ARGUMENTS_H
#define WHITTLE_MODES_KERNEL_REPORT_ARGUMENTS_H

#include "modes/kernel/report/host.h"

typedef struct whittle_host_writer {
    const whittle_host *host;
    whittle_arena *arena;
    whittle_buffer out;
    whittle_strings inlined; /* headers that would add nothing if included now */
    bool floats, prints;     /* are compared */
} whittle_host_writer;

#define WHITTLE_PRINT(self, ...) whittle_buffer_format(&(self)->out, __VA_ARGS__)

bool whittle_host_compares(const whittle_host *host, const whittle_kernel_arg *argument);

/* In the order in which the program has them. */
void whittle_host_declare_arguments(whittle_host_writer *self);
void whittle_host_set_arguments(whittle_host_writer *self);
void whittle_host_read_results(whittle_host_writer *self);
void whittle_host_compare_results(whittle_host_writer *self);

#endif
