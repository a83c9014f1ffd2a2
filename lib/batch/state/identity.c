/* A rebuilt compiler often has the same driver and the same version string, so the first run
 * watches the command on a trivial program and lists what it starts: cc1, the compiler behind a
 * wrapper, LLVM's shared libraries. Later runs only hash those files again. Content counts, not
 * time stamps, since the shards of a CI matrix each install their own copy. */
#include "batch/state/identity.h"

#include "base/fs.h"
#include "batch/work/sort.h"
#include "cmdline/mapping.h"
#include "cmdline/words.h"
#include "input/load.h"
#include "modes/kernel/kernel.h"
#include "toolchain/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static const char devices_tool[] = "the list of OpenCL devices";

bool whittle_identity_load(whittle_arena *arena, const whittle_store *store, whittle_identity *out)
{
    whittle_reader reader = whittle_store_read(arena, store, "identity");
    *out = (whittle_identity){ .commands = whittle_message_number(&reader) };
    out->description = whittle_message_text(&reader).bytes;
    while (!reader.broken && reader.rest.size) {
        const char *name = whittle_message_text(&reader).bytes;
        WHITTLE_PUSH(arena, &out->tools,
                     (whittle_tool){ .name = name, .content = whittle_message_number(&reader) });
    }
    return !reader.broken;
}

whittle_status whittle_identity_save(whittle_arena *arena, const whittle_store *store,
                                     const whittle_identity *identity, whittle_error *error)
{
    whittle_buffer record = whittle_store_record(arena);
    whittle_message_put_number(&record, identity->commands);
    whittle_message_put_text(&record, whittle_text_of(identity->description));
    WHITTLE_EACH (tool, &identity->tools) {
        whittle_message_put_text(&record, whittle_text_of(tool->name));
        whittle_message_put_number(&record, tool->content);
    }
    return whittle_store_write(store, "identity", &record, error);
}

const char *whittle_identity_compare(const whittle_identity *a, const whittle_identity *b)
{
    if (a->commands != b->commands)
        return "the command";
    WHITTLE_EACH (one, &a->tools)
        WHITTLE_EACH (other, &b->tools)
            if (strcmp(one->name, other->name) == 0 && one->content != other->content)
                return one->name;
    return NULL;
}

/* Part of the stored hash: never renumber. */
static int stored_kind(const whittle_batch *batch)
{
    const int numbers[] = { [WHITTLE_ORACLE_OWN] = batch->request->model.test.script ? 2 : 3,
                            [WHITTLE_ORACLE_CRASH] = 4,
                            [WHITTLE_ORACLE_RELEASE] = 5,
                            [WHITTLE_ORACLE_KERNEL] = 6 };
    return numbers[batch->model.kind];
}

static whittle_id hash_commands(const whittle_batch *batch, whittle_arena *arena)
{
    const whittle_oracle_settings *settings = &batch->model.oracle;
    const char *const parts[] = { batch->description,       settings->match,
                                  settings->launch,         settings->debug_device,
                                  settings->release_device, batch->request->options.file_name };
    whittle_buffer all = { .arena = arena };
    whittle_buffer_format(&all, "%d %a", stored_kind(batch), settings->tolerance);
    for (size_t i = 0; i < WHITTLE_COUNT(parts); i++)
        whittle_message_put_text(&all, whittle_text_of(parts[i] ? parts[i] : ""));
    WHITTLE_EACH (compiler, &settings->compilers)
        whittle_message_put_text(&all, whittle_text_of(*compiler));

    /* These add nothing unless they are set, so that the hash of a stored batch stays. */
    WHITTLE_EACH (variable, &settings->debug_environment)
        whittle_buffer_format(&all, "debug %s\n", *variable);
    WHITTLE_EACH (variable, &settings->release_environment)
        whittle_buffer_format(&all, "release %s\n", *variable);
    whittle_buffer_string(&all, settings->launch_text ? settings->launch_text : "");

    /* Of `$CC $CFLAGS {}`, the values are the command. */
    const whittle_pattern *variable =
        whittle_pattern_of(arena, "\\$\\{?(?!(?:PWD|HOME|TMPDIR)\\b)([A-Za-z_]\\w*)");
    whittle_match match;
    for (whittle_text rest = whittle_text_of(batch->description);
         whittle_pattern_next(arena, variable, &rest, &match);) {
        const char *value = getenv(whittle_text_copy(arena, match.groups[1]).bytes);
        whittle_message_put_text(&all, whittle_text_of(value ? value : ""));
    }
    return whittle_id_of(whittle_buffer_view(&all));
}

/* In pieces, since a compiler may be a gigabyte. */
static whittle_id hash_file(whittle_arena *arena, const char *path)
{
    enum {
        PIECE = 1 << 18
    };
    whittle_arena *scratch = whittle_arena_new(arena);
    char *piece = whittle_arena_alloc(scratch, PIECE, 1);
    uint64_t hash = 0;
    int file = path && whittle_path_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file >= 0) {
        for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(file, piece, PIECE))) > 0;)
            hash = XXH3_64bits_withSeed(piece, (size_t)got, hash);
        close(file);
    }
    whittle_arena_free(scratch);
    return hash;
}

static whittle_status hash_tool(const whittle_batch *batch, whittle_arena *arena,
                                whittle_tool *tool)
{
    const char *name = tool->name;
    if (strcmp(name, devices_tool) != 0) {
        tool->content =
            hash_file(arena, strchr(name, '/') ? name : whittle_path_search(arena, name));
        return WHITTLE_OK;
    }
    whittle_strings devices = { 0 };
    WHITTLE_TRY(whittle_kernel_devices(arena, batch->model.runner,
                                       batch->model.oracle.helper_folder, &devices, batch->error));
    tool->content = whittle_id_of(whittle_text_of(whittle_shell_join(arena, &devices)));
    return WHITTLE_OK;
}

/* By its bare name if PATH leads to it, so that a change of PATH is seen too. */
static void add_tool(whittle_arena *arena, whittle_strings *names, const char *path)
{
    const char *found = whittle_path_search(arena, whittle_path_base(path));
    const char *name = found && strcmp(found, path) == 0 ? whittle_path_base(path) : path;
    whittle_strings_add_once(arena, names, name);
}

static whittle_status add_libraries(const whittle_batch *batch, whittle_arena *arena,
                                    const char *program, whittle_strings *names)
{
    const char *real = whittle_path_real(arena, program);
    if (!real || !whittle_compiler_is_clang(real))
        return WHITTLE_OK;
    whittle_command command = { .arguments = whittle_shell_split(arena, "ldd"), .time_limit = 30 };
    whittle_outcome outcome;
    WHITTLE_PUSH(arena, &command.arguments, real);
    WHITTLE_TRY(
        whittle_run_once(arena, batch->model.runner, NULL, NULL, &command, &outcome, batch->error));
    const whittle_pattern *library = whittle_pattern_of(arena, "lib(?:LLVM|clang).* => (/.*) \\(");
    for (whittle_match match; whittle_pattern_next(arena, library, &outcome.out, &match);)
        add_tool(arena, names, whittle_text_copy(arena, match.groups[1]).bytes);
    return WHITTLE_OK;
}

/* The programs that the commands name, installed or not. */
static void add_named(const whittle_batch *batch, whittle_arena *arena, whittle_strings *names)
{
    const whittle_oracle_settings *settings = &batch->model.oracle;
    if (batch->script)
        add_tool(arena, names, batch->script);

    const char *const lines[] = { whittle_shell_join(arena, &settings->command), settings->debug,
                                  settings->release };
    for (size_t i = 0; i < WHITTLE_COUNT(lines); i++) {
        whittle_words words =
            whittle_words_read(arena, batch->model.folder, lines[i] ? lines[i] : "");
        WHITTLE_EACH (word, &words)
            if (word->role == WHITTLE_WORD_PROGRAM || word->role == WHITTLE_WORD_TOOL)
                add_tool(arena, names, word->path ? word->path : word->shell.text);
    }
}

static whittle_status list_tools(const whittle_batch *batch, whittle_arena *arena,
                                 const whittle_strings *files, whittle_strings *names)
{
    if (batch->model.kind == WHITTLE_ORACLE_KERNEL) {
        WHITTLE_PUSH(arena, names, devices_tool);
        return WHITTLE_OK;
    }
    add_named(batch, arena, names);

    whittle_execs execs = { 0 };
    WHITTLE_TRY(whittle_sort_rehearse(batch, arena, files, &execs, batch->error));
    const char *scratch = whittle_path_folder(arena, whittle_runner_folder(batch->model.runner));
    WHITTLE_EACH (exec, &execs) {
        /* A new grep or sh changes nothing, and may differ between the nodes of a cluster. */
        bool plumbing = !exec->compiler && (whittle_path_below("/usr/bin", exec->program) ||
                                            whittle_path_below("/bin", exec->program));
        if (plumbing || exec->built || whittle_path_below(scratch, exec->program))
            continue;
        add_tool(arena, names, exec->program);
        if (exec->compiler)
            WHITTLE_TRY(add_libraries(batch, arena, exec->program, names));
    }
    return WHITTLE_OK;
}

static whittle_status identify(const whittle_batch *batch, whittle_arena *arena,
                               const whittle_strings *names, whittle_identity *out)
{
    *out = (whittle_identity){ .commands = hash_commands(batch, arena),
                               .description = batch->description };
    WHITTLE_EACH (name, names) {
        whittle_tool tool = { .name = *name };
        WHITTLE_TRY(hash_tool(batch, arena, &tool));
        WHITTLE_PUSH(arena, &out->tools, tool);
    }
    return WHITTLE_OK;
}

static whittle_status find_change(const whittle_batch *batch, whittle_arena *arena,
                                  const char **change)
{
    whittle_identity stored, present;
    whittle_strings names = { 0 };
    *change = "the format of the stored state";
    if (!whittle_identity_load(arena, &batch->store, &stored))
        return WHITTLE_OK;
    if (stored.commands == hash_commands(batch, arena))
        WHITTLE_EACH (tool, &stored.tools)
            WHITTLE_PUSH(arena, &names, tool->name);
    WHITTLE_TRY(identify(batch, arena, &names, &present));
    *change = whittle_identity_compare(&stored, &present);
    return WHITTLE_OK;
}

static whittle_status start_afresh(whittle_batch *batch, whittle_arena *arena,
                                   const whittle_strings *files, const char *change)
{
    const whittle_store *store = &batch->store;
    bool used = access(whittle_store_path(arena, store, "sorted"), F_OK) == 0;
    if (!whittle_store_lock(store, WHITTLE_LOCK_USE, F_WRLCK))
        return whittle_fail(batch->error, WHITTLE_ERR_BUSY,
                            "another run of whittle is writing to %s, and %s differs here",
                            store->shown, change);
    if (!batch->request->model.paths.count)
        return whittle_fail(batch->error, WHITTLE_ERR_ARGUMENT,
                            "%s has changed since %s was sorted", change, store->shown);

    /* A command that cannot be run at all is found out here, before anything is moved. */
    whittle_strings names = { 0 };
    whittle_identity identity;
    WHITTLE_TRY(list_tools(batch, arena, files, &names));
    WHITTLE_TRY(identify(batch, arena, &names, &identity));
    if (used) {
        const char *aside;
        WHITTLE_TRY(whittle_store_set_aside(arena, store, &aside, batch->error));
        whittle_batch_note(batch,
                           "%s has changed, so every file is run again; the old results are in %s",
                           change, whittle_path_join(arena, store->shown, aside));
    }
    return whittle_identity_save(arena, store, &identity, batch->error);
}

whittle_status whittle_identity_establish(whittle_batch *batch, whittle_arena *arena,
                                          const whittle_strings *files)
{
    const char *change;
    WHITTLE_TRY(find_change(batch, arena, &change));
    if (change)
        WHITTLE_TRY(start_afresh(batch, arena, files, change));
    if (!whittle_store_lock(&batch->store, WHITTLE_LOCK_USE, F_RDLCK))
        return whittle_fail_errno(batch->error, "cannot lock %s", batch->store.shown);
    return WHITTLE_OK;
}
