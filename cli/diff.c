/* --print-diff. Each best goes into a file in memory, and diff(1) compares it with the last. */
#include "cli.h"
#include "display.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* One text for all the files, so that a file that goes shows as well. */
static int write_out(const whittle_files *files)
{
    int out = memfd_create("best", MFD_CLOEXEC);
    FILE *stream = out < 0 ? NULL : fdopen(dup(out), "w");
    if (!stream)
        return out;
    for (size_t i = 0, size; i < whittle_files_count(files); i++) {
        const char *text = whittle_files_text(files, i, &size);
        fprintf(stream, "==> %s <==\n", whittle_files_name(files, i));
        fwrite(text, 1, size, stream);
        if (size && text[size - 1] != '\n')
            fputc('\n', stream);
    }
    fclose(stream);
    return out;
}

static void show_difference(int before, int after)
{
    char old_path[32], new_path[32], *line = NULL;
    char *words[] = { "diff",          "-au",    "-F^==> ", "--label=before",
                      "--label=after", old_path, new_path,  NULL };
    int out = memfd_create("diff", MFD_CLOEXEC);
    FILE *stream = out < 0 ? NULL : fdopen(out, "r");
    if (!stream)
        return;

    /* Duplicating a descriptor onto itself lets the child inherit it. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, before, before);
    posix_spawn_file_actions_adddup2(&actions, after, after);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    snprintf(old_path, sizeof old_path, "/dev/fd/%d", before);
    snprintf(new_path, sizeof new_path, "/dev/fd/%d", after);

    pid_t child;
    int cause = posix_spawnp(&child, "diff", &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause == 0)
        waitpid(child, NULL, 0);
    else
        whittle_display_line("whittle: cannot run diff: %s", strerror(cause));

    rewind(stream);
    for (size_t room = 0; getline(&line, &room, stream) > 0;)
        whittle_display_line("%.*s", (int)strcspn(line, "\n"), line);
    free(line);
    fclose(stream);
}

void whittle_cli_diff(whittle_cli_differ *differ, const whittle_files *best)
{
    int after = write_out(best);
    if (differ->before >= 0 && after >= 0)
        show_difference(differ->before, after);
    if (differ->before >= 0)
        close(differ->before);
    differ->before = after;
}
