/* Outside the slot, a change meets one of three rules: a test of the user's own may do what it did
 * on the original; under an overlay anything goes, since it is thrown away; and without one, a job
 * may only make temporary files, which go when it ends. */
#include "runner/sandbox/supervisor.h"

#include "base/fs.h"
#include "runner/sandbox/grants.h"
#include "runner/sandbox/resolve.h"
#include "runner/sandbox/syscalls.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Then the keeper looks at the clock again. */
enum {
    MOST_CALLS_IN_A_ROW = 64
};

typedef struct change {
    whittle_supervisor *supervisor;
    whittle_sandbox *sandbox;
    const whittle_confinement *asked;
    whittle_arena *arena;

    whittle_access access;
    const char *path, *folder;
    mode_t type;      /* 0 if it is new */
    bool source_ours; /* of a rename: the jobs made what moves here */
} change;

static const char *kept(const change *c, const char *path)
{
    return whittle_format(c->sandbox->arena, "%s", path);
}

static void grant(const change *c, whittle_strings *known, const char *list, const char *path)
{
    if (!whittle_strings_contain(known, path) &&
        whittle_grants_add(c->arena, c->sandbox->grants, list, path))
        WHITTLE_PUSH(c->sandbox->arena, known, kept(c, path));
}

static whittle_grant_level mark_needed(const change *c)
{
    return c->access.kind == WHITTLE_ACCESS_ATTRIBUTES ? WHITTLE_GRANT_ATTRIBUTES
                                                       : WHITTLE_GRANT_ITSELF;
}

static void mark(const change *c)
{
    bool made = c->access.kind == WHITTLE_ACCESS_MAKE_FOLDER || c->source_ours;
    whittle_grants_mark(c->arena, c->sandbox->grants, c->path,
                        made ? WHITTLE_GRANT_TREE : mark_needed(c));
}

static bool is_marked(const change *c, const char *path, whittle_grant_level least)
{
    return whittle_grants_marked(c->arena, c->sandbox->grants, path, least);
}

static int refuse(const change *c, bool strays)
{
    whittle_job_reply *reply = c->supervisor->reply;
    if (!reply->outcome.refused)
        reply->outcome.refused = kept(c, c->path);
    reply->strayed |= strays;
    return EACCES;
}

/* Whether it lies in a tree that the test fills, such as a cache. A log in /tmp or in the home
 * folder does not make all of that one. */
static bool in_filled_tree(const change *c)
{
    const char *home = getenv("HOME");
    home = home ? whittle_path_real(c->arena, home) : NULL;
    WHITTLE_EACH (top, &c->sandbox->granted)
        if (whittle_path_below(*top, c->folder) && !whittle_folder_is_temporary(*top) &&
            !(home && whittle_path_below(*top, home)))
            return true;
    return false;
}

static int judge_own_test(const change *c)
{
    whittle_strings *granted = &c->sandbox->granted;
    if (c->asked->original) {
        bool in_place = c->type && c->access.kind < WHITTLE_ACCESS_REMOVE;
        if (!is_marked(c, c->folder, WHITTLE_GRANT_TREE) ||
            !whittle_path_is_within(granted, c->folder))
            grant(c, granted, WHITTLE_GRANTED_PATHS, in_place ? c->path : c->folder);
    } else if (!is_marked(c, c->path, mark_needed(c)) &&
               (c->type || !(whittle_strings_contain(granted, c->folder) || in_filled_tree(c)))) {
        return refuse(c, c->type && !in_filled_tree(c));
    }
    mark(c);
    return 0;
}

/* The top of the overlay that could take a write to `folder`, or NULL. A high one spares further
 * tries, but in a user namespace only our own folders can be copied into it. */
static const char *layer_for(whittle_arena *arena, const char *folder)
{
    if (access(folder, W_OK) != 0 || whittle_folder_has_mounts(folder))
        return NULL;
    for (;;) {
        const char *above = whittle_path_folder(arena, folder);
        if (!whittle_path_is_ours(folder) || !whittle_path_is_ours(above) ||
            whittle_folder_has_mounts(above))
            return folder;
        folder = above;
    }
}

static bool is_layered(const change *c)
{
    return (*c->asked->root && whittle_path_below(c->asked->root, c->folder)) ||
           whittle_path_is_within(&c->sandbox->layers, c->path);
}

/* Whether the file is in an upper layer: the job's own, or one of the candidate's. */
static bool is_in_slot(const change *c)
{
    char stored[PATH_MAX];
    struct stat about;
    return whittle_slot_stored(c->sandbox->request->slot, c->asked->root, c->path, stored) &&
           lstat(stored, &about) == 0;
}

static int judge_built_in(const change *c)
{
    whittle_supervisor *supervisor = c->supervisor;
    if (whittle_path_is_within(&supervisor->made, c->path))
        return 0;
    bool layered = is_layered(c), theirs = c->type && !(layered && is_in_slot(c));
    if (theirs && c->asked->original)
        mark(c);
    supervisor->reply->strayed |= theirs && !is_marked(c, c->path, mark_needed(c));
    if (layered)
        return 0;

    if (c->asked->kind == WHITTLE_SANDBOX_OVERLAYS) {
        const char *top = c->asked->original ? layer_for(c->arena, c->folder) : NULL;
        if (top)
            grant(c, &c->sandbox->layers, WHITTLE_GRANTED_LAYERS, top);
        supervisor->reply->repeat |= top && whittle_strings_contain(&c->sandbox->layers, top);
    } else if (!c->type && c->access.unique && whittle_folder_is_temporary(c->folder)) {
        /* With a fixed name, the jobs would take each other's files. */
        whittle_strings known =
            whittle_grants_read(c->arena, c->sandbox->grants, WHITTLE_GRANTED_PATHS);
        if (c->asked->original)
            grant(c, &known, WHITTLE_GRANTED_PATHS, c->folder);
        WHITTLE_PUSH(c->sandbox->arena, &supervisor->made, kept(c, c->path));
        return 0;
    }
    return refuse(c, false);
}

/* Whether jobs may treat the file as their own, and not only write to it. */
static bool is_ours(const change *c)
{
    whittle_grant_level least = S_ISDIR(c->type) ? WHITTLE_GRANT_TREE : WHITTLE_GRANT_ITSELF;
    return whittle_path_is_within(&c->sandbox->unguarded, c->path) ||
           whittle_path_is_within(&c->supervisor->made, c->path) ||
           (c->asked->own_test ? is_marked(c, c->path, least) : is_layered(c));
}

/* Returns an errno, or 0 to leave the call to the kernel. */
static int judge(const change *c)
{
    whittle_access_kind kind = c->access.kind;
    bool bound_to_fail = c->type ? kind >= WHITTLE_ACCESS_MAKE : !c->access.creates;
    bool stores_nothing =
        kind == WHITTLE_ACCESS_WRITE &&
        (S_ISCHR(c->type) || S_ISDIR(c->type) || (S_ISFIFO(c->type) && !c->asked->own_test));
    if (kind <= WHITTLE_ACCESS_READ || bound_to_fail || stores_nothing ||
        whittle_path_is_within(&c->sandbox->unguarded, c->path))
        return 0;
    /* A second name would be a way in. Callers take this error as the cue to copy. */
    if (kind == WHITTLE_ACCESS_LINK)
        return is_ours(c) ? 0 : EXDEV;
    return c->asked->own_test ? judge_own_test(c) : judge_built_in(c);
}

static void log_path(const change *c, char letter, const char *path)
{
    const whittle_job_request *request = c->sandbox->request;
    const char *root = *c->asked->root
                           ? c->asked->root
                           : whittle_path_join(c->arena, request->slot, WHITTLE_SLOT_WORK);
    const char *name = whittle_path_below(root, path);
    if (!name && letter != WHITTLE_LOG_OPENED)
        return;
    WHITTLE_PUSH(c->sandbox->arena, &c->supervisor->log,
                 whittle_format(c->sandbox->arena, "%c%s", letter, name ? name : path));
}

/* Under both of its names, since the input knows a link's target by the link. */
static void log_access(const change *c)
{
    whittle_access_kind kind = c->access.kind;
    if (c->type) {
        char letter = c->access.reads ? WHITTLE_LOG_OPENED : WHITTLE_LOG_SEEN;
        const char *spelt = whittle_path_absolute(c->arena, "/", c->access.path);
        log_path(c, letter, c->path);
        if (strcmp(spelt, c->path) != 0)
            log_path(c, letter, spelt);
    }
    if (kind > WHITTLE_ACCESS_LINK && (c->type || c->access.creates))
        log_path(c, WHITTLE_LOG_WRITTEN, c->path);
}

static int answer(whittle_supervisor *supervisor, whittle_arena *arena,
                  const struct seccomp_notif *call)
{
    change c = { .supervisor = supervisor,
                 .sandbox = supervisor->sandbox,
                 .asked = &supervisor->sandbox->request->confinement,
                 .arena = arena };
    whittle_accesses accesses = whittle_syscalls_decode(arena, call);
    WHITTLE_EACH (access, &accesses) {
        whittle_resolved file = { .error = EACCES };
        if (access->path)
            file = (access->kind > WHITTLE_ACCESS_READ ? whittle_path_resolve : whittle_path_find)(
                arena, (pid_t)call->pid, access->path, access->follows);
        if (file.error && access->kind > WHITTLE_ACCESS_READ)
            return file.error;
        if (!file.path)
            continue;

        c.access = *access;
        c.path = file.path;
        c.folder = whittle_path_folder(arena, file.path);
        c.type = file.type;
        if (*c.asked->log)
            log_access(&c);
        bool moves_ours = accesses.count > 1 && S_ISDIR(c.type) && is_ours(&c);
        int error = judge(&c);
        if (error)
            return error;
        c.source_ours = moves_ours;
    }
    return 0;
}

void whittle_supervisor_hasten(int listener)
{
    /* SECCOMP_IOCTL_NOTIF_SET_FLAGS and SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP, of Linux 6.6. */
    ioctl(listener, SECCOMP_IOW(4, uint64_t), 1UL);
}

bool whittle_supervisor_serve(whittle_supervisor *supervisor, int listener)
{
    struct pollfd waiting = { .fd = listener, .events = POLLIN };
    for (int i = 0; i < MOST_CALLS_IN_A_ROW && !supervisor->reply->repeat &&
                    poll(&waiting, 1, 0) > 0 && waiting.revents & POLLIN;
         i++) {
        struct seccomp_notif call = { 0 };
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
            continue;
        whittle_arena *arena = whittle_arena_new(supervisor->sandbox->arena);
        int error = answer(supervisor, arena, &call);
        whittle_arena_free(arena);
        struct seccomp_notif_resp response = {
            .id = call.id, .error = -error, .flags = error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE
        };
        TEMP_FAILURE_RETRY(ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response));
    }
    return !(waiting.revents & POLLHUP);
}

whittle_status whittle_supervisor_finish(whittle_supervisor *supervisor, whittle_error *error)
{
    WHITTLE_EACH (path, &supervisor->made)
        whittle_tree_remove(*path, error);

    whittle_arena *arena = supervisor->sandbox->arena;
    const char *path = supervisor->sandbox->request->confinement.log;
    whittle_strings distinct = whittle_strings_distinct(arena, &supervisor->log);
    if (distinct.count && !whittle_list_file_add(arena, path, &distinct))
        return whittle_fail_errno(error, "cannot write %s", path);
    return WHITTLE_OK;
}
