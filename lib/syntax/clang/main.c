/* whittle-parser: the only program of ours that links libclang.
 *
 * For each socket that the library sends, it forks a supervisor. That forks a worker, which answers
 * requests. When the input kills the worker, or
 * keeps it busy for too long, the supervisor says so and forks another, which spares loading
 * LLVM again. The files are mirrored in a private folder, so that #include finds them. */
#include "base/fs.h"
#include "base/helper.h"
#include "base/shell.h"
#include "syntax/clang/preambles.h"
#include "syntax/clang/preludes.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define GCC_HEADER "/whittle/gcc.h"

extern const char whittle_embedded_cuda_inc[];

typedef struct worker {
    CXIndex index, index_after_prelude; /* the second shows no cursors of that */
    whittle_arena *arena;               /* of this request */
    whittle_fileset mirrored;           /* by the last one */
    volatile bool *busy;                /* shared with the supervisor */
    whittle_preambles preambles;
    whittle_error error;
} worker;

static whittle_status mirror(worker *w, const whittle_fileset *files)
{
    bool same_names = files->count == w->mirrored.count;
    for (size_t i = 0; same_names && i < files->count; i++)
        same_names = strcmp(files->items[i].name, w->mirrored.items[i].name) == 0;
    if (!same_names) {
        whittle_strings names = { 0 };
        WHITTLE_TRY(whittle_folder_list(w->arena, ".", &names, &w->error));
        WHITTLE_EACH (name, &names)
            WHITTLE_TRY(whittle_tree_remove(*name, &w->error));
    }

    /* A lone file needs no disk. */
    for (size_t i = 0; files->count > 1 && i < files->count; i++) {
        const whittle_file *file = &files->items[i];
        if (!same_names || !whittle_text_equal(file->text, w->mirrored.items[i].text))
            WHITTLE_TRY(whittle_file_write(file->name, file->text, 0600, &w->error));
    }
    w->mirrored = *files;
    return WHITTLE_OK;
}

static void note_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data)
{
    (void)stack;
    (void)depth;
    whittle_reading *reading = data;
    const char *path = whittle_reading_string(reading, clang_getFileName(file));
    if (*path == '/')
        return;
    const whittle_file *found =
        whittle_fileset_find(reading->files, whittle_path_absolute(reading->arena, "/", path) + 1);
    if (!found || found >= reading->files->items + reading->ours)
        return;
    uint32_t index = (uint32_t)(found - reading->files->items);
    WHITTLE_EACH (opened, &reading->opened)
        if (opened->file == index)
            return;
    WHITTLE_PUSH(reading->arena, &reading->opened,
                 (whittle_opened){ .handle = file, .file = index });
}

static bool read_unit(worker *w, whittle_reading *reading, uint64_t wishes, whittle_strings flags)
{
    const whittle_file *file = &reading->files->items[reading->main_file];
    const char *path = whittle_format(w->arena, "./%s", file->name);
    whittle_text text = file->text;
    WHITTLE_PUSH(w->arena, &flags, "-resource-dir=" WHITTLE_CLANG_RESOURCES);
    CXIndex index =
        whittle_prelude_load(w->arena, w->index, &flags) ? w->index_after_prelude : w->index;
    bool as_cxx = whittle_strings_contain(&flags, "-xc++");
    if (as_cxx && index != w->index)
        text = whittle_without_launches(w->arena, text);
    if (as_cxx && whittle_restate_for_clang(w->arena, &text))
        WHITTLE_PUSH(w->arena, &flags, "-include" GCC_HEADER);
    struct CXUnsavedFile unsaved[] = {
        { path, text.bytes, text.size },
        { GCC_HEADER, whittle_gcc_header, strlen(whittle_gcc_header) },
        { WHITTLE_CUDA_HEADER, whittle_embedded_cuda_inc, strlen(whittle_embedded_cuda_inc) },
    };
    unsigned options = CXTranslationUnit_KeepGoing;
    options |= wishes & WHITTLE_WISH_HEADERS ? CXTranslationUnit_DetailedPreprocessingRecord : 0;
    options |= wishes & WHITTLE_WISH_NO_BODIES ? CXTranslationUnit_SkipFunctionBodies : 0;
    whittle_strings more =
        whittle_shell_split(w->arena, wishes & WHITTLE_WISH_PROBES ? WHITTLE_PROBE_FLAGS : "");
    WHITTLE_APPEND(w->arena, &flags, &more);
    bool kept = !wishes && as_cxx && index == w->index &&
                whittle_preambles_parse(&w->preambles, w->index, reading, &flags,
                                        (whittle_unsaved_files){ unsaved, WHITTLE_COUNT(unsaved),
                                                                 WHITTLE_COUNT(unsaved) });
    if (!kept && clang_parseTranslationUnit2(index, path, flags.items, (int)flags.count, unsaved,
                                             WHITTLE_COUNT(unsaved), options,
                                             &reading->unit) != CXError_Success)
        return false;

    reading->opened.count = 0;
    WHITTLE_PUSH(w->arena, &reading->opened,
                 (whittle_opened){ .handle = clang_getFile(reading->unit, path),
                                   .file = (uint32_t)reading->main_file });
    if (reading->files->count > 1)
        clang_getInclusions(reading->unit, note_inclusion, reading);

    whittle_reading_diagnostics(reading);
    if (wishes & WHITTLE_WISH_TREE)
        whittle_reading_cursors(reading);
    if (wishes & WHITTLE_WISH_HEADERS) {
        whittle_reading_skipped(reading);
        if (!(wishes & WHITTLE_WISH_PROBES))
            whittle_reading_borrow(reading);
    }
    WHITTLE_EACH (opened, &reading->opened)
        reading->described[opened->file] = true;
    if (!kept)
        clang_disposeTranslationUnit(reading->unit);
    return true;
}

static void report_crash(whittle_arena *arena)
{
    whittle_buffer reply = { .arena = arena };
    whittle_message_put_number(&reply, WHITTLE_RECORD_CRASH);
    whittle_message_send(WHITTLE_HELPER_SOCKET, whittle_buffer_view(&reply));
}

static void limit_cpu(size_t bytes)
{
    struct itimerval limit = { .it_value = { .tv_sec = 10 + (time_t)(bytes / 200000) } };
    setitimer(ITIMER_PROF, &limit, NULL);
}

static bool answer(worker *w, whittle_reader *request, whittle_buffer *reply)
{
    uint64_t wishes = whittle_message_number(request);
    uint64_t ours = whittle_message_number(request);
    whittle_fileset files = { 0 };
    for (uint64_t left = whittle_message_number(request); left && !request->broken; left--) {
        const char *name = whittle_message_text(request).bytes;
        WHITTLE_PUSH(w->arena, &files,
                     (whittle_file){ .name = name, .text = whittle_message_text(request) });
    }
    if (mirror(w, &files) != WHITTLE_OK) {
        w->mirrored.count = 0;
        return false;
    }

    whittle_reading reading = { .arena = w->arena,
                                .reply = reply,
                                .files = &files,
                                .ours = WHITTLE_MIN(ours, files.count),
                                .wishes = wishes,
                                .described = WHITTLE_ARRAY(w->arena, bool, files.count) };
    for (uint64_t left = whittle_message_number(request); left; left--) {
        reading.main_file = whittle_message_number(request);
        whittle_strings flags = whittle_message_strings(w->arena, request);
        limit_cpu(whittle_fileset_bytes(&files));
        if (request->broken || reading.main_file >= files.count ||
            !read_unit(w, &reading, wishes, flags))
            return false;
    }
    if (wishes & WHITTLE_WISH_VERSION) {
        const char *version = whittle_reading_string(&reading, clang_getClangVersion());
        whittle_message_put_number(reply, WHITTLE_RECORD_VERSION);
        whittle_message_put_text(reply, whittle_text_of(version));
    }
    whittle_message_put_number(reply, WHITTLE_RECORD_END);
    return true;
}

static whittle_status serve(void *context)
{
    worker *w = context;
    whittle_arena *root = w->arena, *previous = NULL;
    w->index = clang_createIndex(0, 0);
    w->index_after_prelude = clang_createIndex(1, 0);
    for (;; previous = w->arena) {
        w->arena = whittle_arena_new(root);
        whittle_reader request;
        if (!whittle_message_receive(w->arena, WHITTLE_HELPER_SOCKET, &request))
            return WHITTLE_OK;
        *w->busy = true;
        whittle_buffer reply = { .arena = w->arena };
        bool answered = answer(w, &request, &reply);
        *w->busy = false;
        if (answered)
            whittle_message_send(WHITTLE_HELPER_SOCKET, whittle_buffer_view(&reply));
        else
            report_crash(w->arena);
        whittle_arena_free(previous);
    }
}

/* Waits for the worker to end, which closes `lifeline`. Ends it if the library goes first. */
static bool outlive(pid_t child, int lifeline)
{
    struct pollfd watched[] = { { .fd = WHITTLE_HELPER_SOCKET, .events = POLLRDHUP },
                                { .fd = lifeline, .events = POLLIN } };
    while (poll(watched, WHITTLE_COUNT(watched), -1) < 0 && errno == EINTR)
        continue;
    kill(child, SIGKILL);
    close(lifeline);
    return waitpid(child, NULL, 0) == child && !watched[0].revents;
}

/* Returns when the library has gone, or when a worker has died between two requests. The
 * library then finds the socket closed, and starts over. */
static whittle_status supervise(void *context)
{
    worker *w = context;
    for (;;) {
        *w->busy = false;
        int lifeline[2];
        pid_t child = pipe(lifeline) == 0 ? fork() : -1;
        if (child == 0)
            _exit(whittle_arena_guard(w->arena, serve, w, &w->error));
        if (child < 0)
            return WHITTLE_OK;
        close(lifeline[1]);
        if (!outlive(child, lifeline[0]) || !*w->busy)
            return WHITTLE_OK;
        report_crash(w->arena);
    }
}

static int attend(void)
{
    static worker w;
    w.arena = whittle_arena_root();
    w.busy = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!w.arena || w.busy == MAP_FAILED)
        return EXIT_FAILURE;

    const char *temporary = getenv("TMPDIR");
    char *folder = whittle_format(
        w.arena, "%s/whittle-parser-XXXXXX",
        whittle_path_absolute(w.arena, NULL, temporary && *temporary ? temporary : "/tmp"));
    if (!mkdtemp(folder))
        return EXIT_FAILURE;

    /* Precompiled headers go there too, beside the mirror. */
    setenv("TMPDIR", folder, 1);
    if (chdir(folder) == 0 && mkdir("mirror", 0700) == 0 && chdir("mirror") == 0)
        whittle_arena_guard(w.arena, supervise, &w, &w.error);
    whittle_tree_remove(folder, &w.error);
    return EXIT_SUCCESS;
}

/* Unloading LLVM takes time while the library is waiting, so no process returns from here. */
int main(void)
{
    setenv("LIBCLANG_NOTHREADS", "1", 1);
    setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });

    char byte;
    for (int socket; whittle_byte_receive(WHITTLE_HELPER_SOCKET, &byte, &socket); close(socket)) {
        if (fork() == 0)
            _exit(dup2(socket, WHITTLE_HELPER_SOCKET) < 0 || close(socket) ? EXIT_FAILURE
                                                                           : attend());
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
    }
    while (wait(NULL) > 0)
        continue;
    _exit(EXIT_SUCCESS);
}
