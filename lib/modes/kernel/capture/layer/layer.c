/* The layer's entry points, its folder and its table of objects. */
#include "modes/kernel/capture/layer/layer.h"

#include "base/fs.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define EXPORTED __attribute__((visibility("default")))

/* As in CL/cl_layer.h, which older headers lack. */
enum {
    LAYER_API_VERSION = 0x4240,
    LAYER_API_VERSION_100 = 100
};

enum {
    MOST_BYTES = 1 << 29 /* of one process's record */
};

const cl_icd_dispatch *whittle_next;
whittle_capture_tally *whittle_tally;

static char folder[PATH_MAX];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t saved;
static void *objects;

typedef struct work {
    void (*body)(whittle_arena *arena, void *context);
    void *context;
    whittle_arena *arena;
} work;

static whittle_status perform(void *context)
{
    const work *job = context;
    job->body(job->arena, job->context);
    return WHITTLE_OK;
}

void whittle_layer_work(void (*body)(whittle_arena *arena, void *context), void *context)
{
    work job = { .body = body, .context = context, .arena = whittle_arena_root() };
    whittle_error ignored;
    pthread_mutex_lock(&lock);
    if (job.arena)
        whittle_arena_guard(job.arena, perform, &job, &ignored);
    pthread_mutex_unlock(&lock);
    whittle_arena_free(job.arena);
}

uint64_t whittle_layer_hash(whittle_text text)
{
    return XXH3_64bits(text.bytes, text.size);
}

size_t whittle_layer_room(void)
{
    return MOST_BYTES - saved;
}

bool whittle_layer_save(whittle_arena *arena, const char *name, whittle_text text, bool replaces)
{
    whittle_error ignored;
    const char *path = whittle_path_join(arena, folder, name);
    const char *draft = whittle_format(arena, "%s/draft-%d", folder, getpid());
    if (!replaces && access(path, F_OK) == 0)
        return true;
    if (text.size > whittle_layer_room() || whittle_file_write(draft, text, 0600, &ignored) ||
        rename(draft, path) != 0)
        return false;
    saved += replaces ? 0 : text.size;
    return true;
}

void whittle_layer_remove(whittle_arena *arena, const char *name)
{
    unlink(whittle_path_join(arena, folder, name));
}

void whittle_layer_note(whittle_arena *arena, const char *sentence)
{
    whittle_text text = whittle_text_of(sentence);
    uint64_t hash = whittle_layer_hash(text);
    if (whittle_object_find(hash, WHITTLE_OBJECT_LAUNCH))
        return;
    whittle_object_add(arena, hash, WHITTLE_OBJECT_LAUNCH, 0);
    whittle_layer_save(arena, whittle_format(arena, "note-%016llx", (unsigned long long)hash), text,
                       true);
}

static int by_key(const void *left, const void *right)
{
    uint64_t a = ((const whittle_object *)left)->key, b = ((const whittle_object *)right)->key;
    return (a > b) - (a < b);
}

whittle_object *whittle_object_find(uint64_t key, whittle_object_kind kind)
{
    whittle_object **found = tfind(&(whittle_object){ .key = key }, &objects, by_key);
    return found && (*found)->kind == kind ? *found : NULL;
}

whittle_object *whittle_object_add(whittle_arena *arena, uint64_t key, whittle_object_kind kind,
                                   size_t size)
{
    whittle_object *fresh = calloc(1, sizeof *fresh), **found = NULL;
    if (fresh) {
        fresh->key = key;
        found = tsearch(fresh, &objects, by_key);
    }
    if (!found || *found != fresh)
        free(fresh);
    if (!found)
        whittle_arena_exhausted(arena);

    whittle_object *object = *found;
    whittle_arena_free(object->arena);
    *object = (whittle_object){ .key = key };
    if (size) {
        whittle_arena *own = whittle_arena_new(arena);
        object->data = whittle_arena_alloc(own, 1, size);
        whittle_arena_adopt(NULL, object->arena = own);
    }
    object->kind = kind;
    return object;
}

static bool open_record(void)
{
    const char *given = getenv(WHITTLE_CAPTURE_FOLDER), *seconds = getenv(WHITTLE_CAPTURE_TIMEOUT);
    char path[sizeof folder + 32];
    if (!given || snprintf(folder, sizeof folder, "%s", given) >= (int)sizeof folder)
        return false;
    whittle_watchdog_set(seconds ? (double)strtol(seconds, NULL, 10) : 0);
    mkdir(folder, 0700);
    snprintf(path, sizeof path, "%s/tally-%d", folder, getpid());
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    void *shared =
        ftruncate(file, sizeof *whittle_tally) == 0
            ? mmap(NULL, sizeof *whittle_tally, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
            : MAP_FAILED;
    close(file);
    whittle_tally = shared;
    return shared != MAP_FAILED;
}

EXPORTED cl_int clGetLayerInfo(cl_uint what, size_t size, void *value, size_t *needed);
EXPORTED cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *next, cl_uint *our_count,
                            const cl_icd_dispatch **ours);

cl_int clGetLayerInfo(cl_uint what, size_t size, void *value, size_t *needed)
{
    const cl_uint version = LAYER_API_VERSION_100;
    if (what != LAYER_API_VERSION || (value && size < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, &version, sizeof version);
    if (needed)
        *needed = sizeof version;
    return CL_SUCCESS;
}

/* A second loader in the process has a table of its own, and is left alone. */
cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *next, cl_uint *our_count,
                   const cl_icd_dispatch **ours)
{
    static cl_icd_dispatch theirs, table;
    if (whittle_next || !open_record())
        return CL_INVALID_VALUE;
    count = WHITTLE_MIN(count, sizeof table / sizeof(void *));
    memcpy(&theirs, next, count * sizeof(void *));
    whittle_next = &theirs;
    table = theirs;
    whittle_programs_hook(&table);
    whittle_arguments_hook(&table);
    whittle_launches_hook(&table);
    *our_count = count;
    *ours = &table;
    return CL_SUCCESS;
}
