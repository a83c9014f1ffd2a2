/* The files that a compiler and its children open, for whittle-cache.
 *
 * They go to a descriptor that the cache hands down, each as one of these letters, an absolute
 * path and a NUL. */
#ifndef WHITTLE_RUNNER_PRELOAD_ACCESSES_H
#define WHITTLE_RUNNER_PRELOAD_ACCESSES_H

/* Holds the descriptor, a space and its inode, since a process may have closed it and used the
 * number again. */
#define WHITTLE_ACCESSES_VARIABLE "WHITTLE_ACCESSES"

enum {
    WHITTLE_FILE_READ = 'r',
    WHITTLE_FILE_MISSED = 'm',  /* looked for, and not there */
    WHITTLE_FILE_WRITTEN = 'w', /* from nothing */
    WHITTLE_FILE_CHANGED = 'c',
    WHITTLE_FILE_UNKNOWN = '?' /* its path could not be told */
};

#endif
