/* No version number tells what a kernel allows: Ubuntu grants the namespace and then refuses the
 * mounts, and an overlay mounts on some file systems where it cannot hide a folder. So a child
 * tries each kind for real. */
#include "runner/sandbox/sandbox.h"

#include "base/fs.h"
#include "runner/sandbox/syscalls.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool behaves(whittle_sandbox *sandbox, const char *folder)
{
    bool layered = *sandbox->request->confinement.root;
    return whittle_sandbox_enter(sandbox) &&
           (layered ? rmdir(folder) == 0 && mkdir(folder, 0700) == 0 : rmdir(folder) != 0) &&
           whittle_sandbox_listen(sandbox) >= 0;
}

static bool works(whittle_arena *arena, const char *scratch, whittle_sandbox_kind kind)
{
    const char *root = whittle_path_join(arena, scratch, "trial-root");
    const char *folder = whittle_path_join(arena, root, "folder");
    whittle_job_request request = {
        .slot = whittle_path_join(arena, scratch, "trial"),
        .confinement = { .kind = kind,
                         .root = kind == WHITTLE_SANDBOX_OVERLAYS ? root : "",
                         .log = "" },
    };
    whittle_sandbox sandbox;
    whittle_error error;
    pid_t child = -1;
    if (whittle_folder_make(folder, &error) == WHITTLE_OK &&
        whittle_folder_make(whittle_path_join(arena, request.slot, WHITTLE_SLOT_WORK), &error) ==
            WHITTLE_OK &&
        whittle_sandbox_prepare(arena, &request, &sandbox, &error) == WHITTLE_OK)
        child = fork();
    if (child == 0) {
        if (behaves(&sandbox, folder))
            raise(SIGSTOP);
        _exit(1);
    }

    int status = 0;
    bool ready = child > 0 && waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status);
    bool readable = ready && whittle_process_string(arena, child, (uintptr_t)root);
    if (ready) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
    whittle_tree_remove(root, &error);
    whittle_tree_remove(request.slot, &error);
    return readable;
}

whittle_sandbox_kind whittle_sandbox_choose(whittle_arena *arena, const char *scratch)
{
    whittle_sandbox_kind kind = WHITTLE_SANDBOX_OVERLAYS;
    while (kind != WHITTLE_SANDBOX_NONE && !works(arena, scratch, kind))
        kind--;
    return kind;
}
