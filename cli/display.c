/* One thread waits for signals, and wakes ten times a second to redraw. So the clock moves while
 * the library waits for a slow test, and no code here runs in a signal handler. */
#include "display.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    PLAIN_INTERVAL = 10, /* seconds between lines that are not live */
    WAKE = SIGURG        /* harmless if it arrives late */
};

static struct {
    pthread_mutex_t lock;
    pthread_t thread;
    whittle_display_options options;
    FILE *log;
    sigset_t signals;
    bool live, colour, drawn, news, stopping;
    char status[256];
    double started, last_line, cancelled_at;
    int signal;
} display = { .lock = PTHREAD_MUTEX_INITIALIZER };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

whittle_numeral whittle_display_number(double number)
{
    whittle_numeral out;
    char digits[21], *at = out.text;
    int count = snprintf(digits, sizeof digits, "%llu", (unsigned long long)(number + 0.5));

    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    *at = '\0';
    return out;
}

static void print_safely(FILE *stream, const char *format, va_list values)
{
    char *text;
    if (vasprintf(&text, format, values) < 0)
        return;
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t' &&
            !(*at == '\r' && at[1] == '\n'))
            *at = '?';
    fputs(text, stream);
    fflush(stream);
    free(text);
}

void whittle_display_print(FILE *stream, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_safely(stream, format, values);
    va_end(values);
}

void whittle_display_tell(FILE *stream, const char *format, ...)
{
    FILE *streams[] = { stream, display.log != stderr ? display.log : NULL };
    for (int i = 0; i < 2 && streams[i]; i++) {
        va_list values;
        va_start(values, format);
        print_safely(streams[i], format, values);
        va_end(values);
    }
}

static void erase(void)
{
    if (display.drawn)
        fputs("\r\033[K", stderr);
    display.drawn = false;
}

/* The time and as many fields as fit in `width` columns. */
static void compose(char line[static 512], int width)
{
    int seconds = (int)(now() - display.started);
    int used = seconds < 3600
                   ? sprintf(line, "%d:%02d", seconds / 60, seconds % 60)
                   : sprintf(line, "%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
    int columns = used;

    for (const char *field = display.status; *field && used < 240;) {
        int size = (int)strcspn(field, "\t");
        bool bright = display.colour && field == display.status;
        columns += size + 2;
        if (columns >= width)
            break;
        used += sprintf(line + used, bright ? "  \033[1;32m%.*s\033[0m" : "  %.*s", size, field);
        field += size + (field[size] == '\t');
    }
}

static void draw(void)
{
    char line[512];
    struct winsize window = { 0 };

    if (display.live) {
        /* A background job must not write over the prompt. */
        pid_t foreground = tcgetpgrp(STDERR_FILENO);
        if (!*display.status || (foreground > 0 && foreground != getpgrp()))
            return;
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
        compose(line, window.ws_col ? window.ws_col : 80);
        fprintf(stderr, "\r%s\033[K", line);
        display.drawn = true;
    } else if (display.news && now() - display.last_line >= PLAIN_INTERVAL) {
        compose(line, sizeof line);
        whittle_display_print(display.log, "%s\n", line);
        display.last_line = now();
        display.news = false;
    }
}

void whittle_display_status(const char *format, ...)
{
    char status[sizeof display.status];
    va_list values;
    va_start(values, format);
    vsnprintf(status, sizeof status, format, values);
    va_end(values);

    pthread_mutex_lock(&display.lock);
    display.news |= strcmp(status, display.status) != 0;
    memcpy(display.status, status, sizeof status);
    pthread_mutex_unlock(&display.lock);
}

void whittle_display_line(const char *format, ...)
{
    if (display.options.quiet)
        return;
    va_list values;
    va_start(values, format);
    pthread_mutex_lock(&display.lock);
    erase();
    print_safely(display.log, format, values);
    whittle_display_print(display.log, "\n");
    pthread_mutex_unlock(&display.lock);
    va_end(values);
}

/* Lets the signal do what it does by default. */
static void succumb(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    raise(number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
}

static void take_signal(int number)
{
    if (number == SIGTSTP) {
        display.options.pause(display.options.context, true);
        succumb(SIGTSTP);
        display.options.pause(display.options.context, false);
    } else if (!display.signal) {
        display.signal = number;
        display.cancelled_at = now();
        display.options.cancel(display.options.context);
    } else if (now() - display.cancelled_at > 2) {
        /* The user insists. Two signals close together are one: `timeout` sends it twice. */
        succumb(number);
    }
}

static void *watch(void *unused)
{
    for (bool stopping = false; !stopping;) {
        struct timespec tick = { .tv_sec = !display.live, .tv_nsec = display.live * 100000000L };
        int number = sigtimedwait(&display.signals, NULL, &tick);
        bool signalled = number > 0 && number != WAKE;

        pthread_mutex_lock(&display.lock);
        stopping = display.stopping;
        if (stopping || signalled)
            erase();
        else if (!display.options.quiet)
            draw();
        pthread_mutex_unlock(&display.lock);
        if (signalled)
            take_signal(number);
    }
    return unused;
}

static void add_unless_ignored(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaddset(&display.signals, number);
}

bool whittle_display_start(const whittle_display_options *options)
{
    const char *terminal = getenv("TERM"), *no_colour = getenv("NO_COLOR");

    display.options = *options;
    display.log = options->log_path ? fopen(options->log_path, "ae") : stderr;
    if (!display.log) {
        whittle_display_print(stderr, "whittle: cannot write %s: %s\n", options->log_path,
                              strerror(errno));
        return false;
    }
    display.live = !options->quiet && display.log == stderr && isatty(STDERR_FILENO) &&
                   !(terminal && strcmp(terminal, "dumb") == 0);
    display.colour = display.live && !(no_colour && *no_colour);
    display.started = display.last_line = now();

    sigemptyset(&display.signals);
    sigaddset(&display.signals, SIGINT);
    sigaddset(&display.signals, SIGTERM);
    sigaddset(&display.signals, WAKE);
    add_unless_ignored(SIGHUP); /* nohup */
    add_unless_ignored(SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &display.signals, NULL);

    int cause = pthread_create(&display.thread, NULL, watch, NULL);
    if (cause != 0)
        whittle_display_print(stderr, "whittle: cannot start a thread: %s\n", strerror(cause));
    return cause == 0;
}

int whittle_display_stop(void)
{
    pthread_mutex_lock(&display.lock);
    display.stopping = true;
    pthread_kill(display.thread, WAKE);
    pthread_mutex_unlock(&display.lock);
    pthread_join(display.thread, NULL);
    return display.signal;
}
