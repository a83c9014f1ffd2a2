/* The user's terminal while a command runs: the status line, and the signals. A process has one
 * terminal, so there is one display. */
#ifndef WHITTLE_CLI_DISPLAY_H
#define WHITTLE_CLI_DISPLAY_H

#include <stdbool.h>
#include <stdio.h>

typedef struct whittle_display_options {
    bool quiet;
    const char *log_path; /* NULL is standard error */

    /* Called on the display's thread: for Ctrl-C, SIGTERM or SIGHUP, and around Ctrl-Z. */
    void (*cancel)(void *context);
    void (*pause)(void *context, int paused);
    void *context;
} whittle_display_options;

/* Comes before any other thread starts. False, with the cause printed, on failure. */
bool whittle_display_start(const whittle_display_options *options);

/* Returns the signal that cancelled the work, or 0. */
int whittle_display_stop(void);

/* Replaces the status. It is shown live on a terminal, and as an occasional line elsewhere. The
 * time is put in front, and tabs separate the fields; the first is highlighted, and the last go
 * first if the terminal is narrow. */
void whittle_display_status(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A line that stays, above the status. Nothing under --quiet. */
void whittle_display_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Like fprintf(), but users' text cannot command a terminal. Needs no display. */
void whittle_display_print(FILE *stream, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Prints to `stream`, and to the log file if there is one. */
void whittle_display_tell(FILE *stream, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* "1,234,567". */
typedef struct whittle_numeral {
    char text[32];
} whittle_numeral;

whittle_numeral whittle_display_number(double number);

#endif
