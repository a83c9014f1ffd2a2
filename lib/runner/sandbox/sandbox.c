/* Works out in the keeper what a job may write, so that the child has only system calls to make. */
#include "runner/sandbox/sandbox.h"

#include "base/fs.h"
#include "runner/sandbox/grants.h"
#include "runner/sandbox/syscalls.h"

#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *const temporary_folders[] = { "/tmp", "/var/tmp", "/dev/shm" };

bool whittle_folder_is_temporary(const char *path)
{
    for (size_t i = 0; i < WHITTLE_COUNT(temporary_folders); i++)
        if (strcmp(path, temporary_folders[i]) == 0)
            return true;
    return false;
}

bool whittle_path_is_within(const whittle_strings *tops, const char *path)
{
    WHITTLE_EACH (top, tops)
        if (whittle_path_below(*top, path))
            return true;
    return false;
}

static whittle_strings outermost(whittle_arena *arena, whittle_strings paths)
{
    whittle_strings tops = { 0 };
    paths = whittle_strings_distinct(arena, &paths);
    WHITTLE_EACH (path, &paths)
        if (!whittle_path_is_within(&tops, *path))
            WHITTLE_PUSH(arena, &tops, *path);
    return tops;
}

static void find_writable(whittle_sandbox *sandbox)
{
    whittle_arena *arena = sandbox->arena;
    const whittle_confinement *asked = &sandbox->request->confinement;
    WHITTLE_PUSH(arena, &sandbox->unguarded, sandbox->request->slot);
    WHITTLE_PUSH(arena, &sandbox->unguarded, "/proc");
    WHITTLE_APPEND(arena, &sandbox->unguarded, &asked->writable);

    if (asked->kind == WHITTLE_SANDBOX_OVERLAYS && !asked->own_test) {
        sandbox->layers =
            outermost(arena, whittle_grants_read(arena, sandbox->grants, WHITTLE_GRANTED_LAYERS));
        return;
    }
    sandbox->granted = whittle_grants_read(arena, sandbox->grants, WHITTLE_GRANTED_PATHS);
    for (size_t i = 0; (asked->own_test || asked->original) && i < WHITTLE_COUNT(temporary_folders);
         i++)
        WHITTLE_PUSH(arena, &sandbox->granted, temporary_folders[i]);
}

static whittle_status add_overlay(whittle_sandbox *sandbox, whittle_mount overlay,
                                  whittle_error *error)
{
    /* A volatile overlay leaves a note there that makes the next mount fail. */
    overlay.work = whittle_format(sandbox->arena, "%s/" WHITTLE_SLOT_MOUNTS "/%zu",
                                  sandbox->request->slot, sandbox->mounts.count);
    WHITTLE_TRY(whittle_folder_empty(overlay.work, error));
    WHITTLE_PUSH(sandbox->arena, &sandbox->mounts, overlay);
    return overlay.required ? WHITTLE_OK : whittle_folder_make(overlay.upper, error);
}

/* At one path, the candidate's overlay goes on top. */
static int outer_first(const void *first, const void *second)
{
    const whittle_mount *a = first, *b = second;
    int order = strcmp(a->path, b->path);
    return order ? order : a->required - b->required;
}

static whittle_status plan_mounts(whittle_sandbox *sandbox, whittle_error *error)
{
    whittle_arena *arena = sandbox->arena;
    const whittle_job_request *request = sandbox->request;
    const whittle_confinement *asked = &request->confinement;
    if (*asked->root) {
        const char *upper = whittle_path_join(arena, request->slot, WHITTLE_SLOT_WORK);
        WHITTLE_TRY(add_overlay(
            sandbox, (whittle_mount){ .path = asked->root, .upper = upper, .required = true },
            error));
    }
    WHITTLE_EACH (top, &sandbox->layers) {
        const char *upper =
            whittle_format(arena, "%s/" WHITTLE_SLOT_LAYERS "%s", request->slot, *top);
        WHITTLE_TRY(add_overlay(sandbox, (whittle_mount){ .path = *top, .upper = upper }, error));
    }

    whittle_strings paths = { 0 };
    WHITTLE_APPEND(arena, &paths, &sandbox->unguarded);
    WHITTLE_APPEND(arena, &paths, &sandbox->granted);
    if (asked->own_test && asked->original)
        WHITTLE_PUSH(arena, &paths, "/");
    /* A file that is a mount of its own could not be replaced, though its folder is writable. */
    if (sandbox->mounts.count == 0)
        paths = outermost(arena, paths);
    WHITTLE_EACH (path, &paths)
        WHITTLE_PUSH(arena, &sandbox->mounts, (whittle_mount){ .path = *path });
    qsort(sandbox->mounts.items, sandbox->mounts.count, sizeof(whittle_mount), outer_first);
    return WHITTLE_OK;
}

whittle_status whittle_sandbox_prepare(whittle_arena *arena, const whittle_job_request *request,
                                       whittle_sandbox *out, whittle_error *error)
{
    *out = (whittle_sandbox){
        .arena = arena,
        .request = request,
        .grants =
            whittle_path_join(arena, whittle_path_folder(arena, request->slot), WHITTLE_GRANTS),
        .user_map = whittle_format(arena, "%u %u 1", geteuid(), geteuid()),
        .group_map = whittle_format(arena, "%u %u 1", getegid(), getegid()),
    };
    if (request->confinement.kind == WHITTLE_SANDBOX_NONE)
        return WHITTLE_OK;
    find_writable(out);
    WHITTLE_TRY(plan_mounts(out, error));
    return whittle_syscalls_filter(*request->confinement.log, &out->filter, error);
}

bool whittle_sandbox_enter(whittle_sandbox *sandbox)
{
    whittle_sandbox_kind kind = sandbox->request->confinement.kind;
    if (kind == WHITTLE_SANDBOX_NONE)
        return true;
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           (kind == WHITTLE_SANDBOX_LANDLOCK ? whittle_landlock_enter(sandbox)
                                             : whittle_mounts_enter(sandbox));
}

int whittle_sandbox_listen(const whittle_sandbox *sandbox)
{
    /* Kernels before 5.16 would otherwise slow the job down, to guard it against Spectre. */
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                        SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                        &sandbox->filter);
}
