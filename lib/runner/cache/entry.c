/* An entry is one file, which appears whole: the hash of each file that was read, then the files
 * that were made. A call keeps its few most recently used entries, so that the best program's
 * objects outlast the candidates' and the folder stays bounded. */
#include "runner/cache/entry.h"

#include "base/fs.h"
#include "base/hash.h"
#include "base/message.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_ENTRIES = 16
};

/* How the variables start that compilers and linkers heed. */
static const char *const heeded[] = {
    "PATH=",
    "CPATH=",
    "C_INCLUDE_PATH=",
    "CPLUS_INCLUDE_PATH=",
    "LIBRARY_PATH=",
    "COMPILER_PATH=",
    "GCC_",
    "CCC_",
    "CLANG_",
    "LD_LIBRARY_PATH=",
    "LD_RUN_PATH=",
    "LC_ALL=",
    "NVCC_",
    "OMPI_",
    "SOURCE_DATE_EPOCH=",
    "MPICH_",
    "DEPENDENCIES_",
};

/* LC_ALL=C overrules the rest of the locale, which libtool sets for its compiler calls. */
static bool is_heeded(const char *variable)
{
    const char *locale = getenv("LC_ALL");

    for (size_t i = 0; i < WHITTLE_COUNT(heeded); i++)
        if (whittle_starts_with(variable, heeded[i]))
            return true;
    return (whittle_starts_with(variable, "LANG") || whittle_starts_with(variable, "LC_")) &&
           !(locale && strcmp(locale, "C") == 0);
}

static const char *hash_of(whittle_arena *arena, whittle_text text)
{
    return whittle_hash_text(arena, whittle_hash_of(text.bytes, text.size));
}

/* The mapping lasts as long as the process, and only what is looked at is read. */
static bool map(const char *path, whittle_text *out, mode_t *mode)
{
    struct stat about;
    int file = open(path, O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return false;
    bool regular = fstat(file, &about) == 0 && S_ISREG(about.st_mode);
    *out = (whittle_text){ "", regular ? (size_t)about.st_size : 0 };
    *mode = regular ? about.st_mode & 0777 : 0;
    if (out->size > 0)
        out->bytes = mmap(NULL, out->size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return out->bytes != MAP_FAILED;
}

/* "" for a file that is not there. */
static const char *fingerprint(whittle_arena *arena, const char *path)
{
    whittle_text text;
    mode_t mode;
    return map(path, &text, &mode) ? hash_of(arena, text) : "";
}

const char *whittle_cache_shelf(whittle_arena *arena, const char *cache, char *const *words)
{
    whittle_buffer key = { .arena = arena };
    whittle_strings variables = { 0 };
    struct stat program = { 0 };

    stat(words[0], &program);
    whittle_buffer_format(&key, "%s %jd %jd.%ld\n", whittle_path_absolute(arena, NULL, "."),
                          (intmax_t)program.st_size, (intmax_t)program.st_mtim.tv_sec,
                          program.st_mtim.tv_nsec);
    for (; *words; words++)
        whittle_message_put_text(&key, whittle_text_of(*words));
    for (char **variable = environ; *variable; variable++)
        if (is_heeded(*variable))
            WHITTLE_PUSH(arena, &variables, *variable);
    whittle_strings_sort(&variables);
    whittle_message_put_strings(&key, &variables);
    return whittle_path_join(arena, cache, hash_of(arena, whittle_buffer_view(&key)));
}

static bool restore(whittle_arena *arena, const char *path, whittle_cache_entry *out)
{
    whittle_reader reader = { 0 };
    whittle_error ignored;
    mode_t mode;

    if (!map(path, &reader.rest, &mode))
        return false;
    out->reads = whittle_message_strings(arena, &reader);
    WHITTLE_EACH (read, &out->reads)
        if (!whittle_text_is(whittle_message_text(&reader), fingerprint(arena, *read)))
            return false;
    out->missed = whittle_message_strings(arena, &reader);
    WHITTLE_EACH (missed, &out->missed)
        if (access(*missed, F_OK) == 0)
            return false;
    out->streams[0] = whittle_message_text(&reader);
    out->streams[1] = whittle_message_text(&reader);
    out->writes = whittle_message_strings(arena, &reader);
    WHITTLE_EACH (written, &out->writes) {
        mode = (mode_t)whittle_message_number(&reader);
        whittle_text text = whittle_message_text(&reader);
        /* The compiler would not have made the folder. */
        if (reader.broken || !whittle_path_is_folder(whittle_path_folder(arena, *written)))
            return false;
        unlink(*written);
        if (whittle_file_write(*written, text, mode, &ignored) != WHITTLE_OK)
            return false;
    }
    utimensat(AT_FDCWD, path, NULL, 0);
    return !reader.broken;
}

static whittle_strings entries_of(whittle_arena *arena, const char *shelf)
{
    whittle_strings names = { 0 }, paths = { 0 };
    whittle_error ignored;

    whittle_folder_list(arena, shelf, &names, &ignored);
    WHITTLE_EACH (name, &names)
        if (**name != '.')
            WHITTLE_PUSH(arena, &paths, whittle_path_join(arena, shelf, *name));
    return paths;
}

bool whittle_cache_restore(whittle_arena *arena, const char *shelf, whittle_cache_entry *out)
{
    whittle_strings paths = entries_of(arena, shelf);

    WHITTLE_EACH (path, &paths)
        if (restore(arena, *path, out))
            return true;
    return false;
}

static void make_room(whittle_arena *arena, const char *shelf)
{
    whittle_strings paths = entries_of(arena, shelf);
    const char *oldest = NULL;
    double oldest_time = 0;

    WHITTLE_EACH (path, &paths) {
        struct stat about;
        if (stat(*path, &about) != 0)
            continue;
        double time = (double)about.st_mtim.tv_sec + (double)about.st_mtim.tv_nsec / 1e9;
        if (!oldest || time < oldest_time) {
            oldest = *path;
            oldest_time = time;
        }
    }
    if (oldest && paths.count >= MOST_ENTRIES)
        unlink(oldest);
}

void whittle_cache_store(whittle_arena *arena, const char *shelf, const whittle_cache_entry *entry)
{
    whittle_buffer record = { .arena = arena };
    whittle_error ignored;

    whittle_message_put_strings(&record, &entry->reads);
    WHITTLE_EACH (read, &entry->reads)
        whittle_message_put_text(&record, whittle_text_of(fingerprint(arena, *read)));
    whittle_message_put_strings(&record, &entry->missed);
    const char *name = hash_of(arena, whittle_buffer_view(&record));
    whittle_message_put_text(&record, entry->streams[0]);
    whittle_message_put_text(&record, entry->streams[1]);
    whittle_message_put_strings(&record, &entry->writes);
    WHITTLE_EACH (written, &entry->writes) {
        whittle_text text;
        mode_t mode;
        if (!map(*written, &text, &mode))
            return;
        whittle_message_put_number(&record, mode);
        whittle_message_put_text(&record, text);
    }
    make_room(arena, shelf);
    whittle_file_replace(whittle_path_join(arena, shelf, name), whittle_buffer_view(&record), 0600,
                         &ignored);
}
