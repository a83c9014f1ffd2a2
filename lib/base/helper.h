/* The helper programs, and the messages exchanged with them.
 *
 * A helper is no child of the calling process, so a host that ignores SIGCHLD or calls
 * waitpid(-1) never sees it. It runs in a session of its own, has its end of a socket as
 * descriptor WHITTLE_HELPER_SOCKET, and exits when that socket closes. */
#ifndef WHITTLE_BASE_HELPER_H
#define WHITTLE_BASE_HELPER_H

#include "base/text.h"

enum {
    WHITTLE_HELPER_SOCKET = 3
};

/* Looks in `folder` if that is not NULL, then relative to the library or executable, then in
 * the configured libexec. */
whittle_status whittle_helper_find(whittle_arena *arena, const char *folder, const char *name,
                                   const char **path, whittle_error *error);

/* The caller closes `*socket`. The helper's standard streams are /dev/null. */
whittle_status whittle_helper_start(const char *path, int *socket, whittle_error *error);

#endif
