#include "source/fileset.h"

#include "source/lexer.h"

#include <string.h>

static const struct ending {
    const char *text;
    whittle_language language;
    bool header;
} endings[] = {
    { ".c", WHITTLE_LANGUAGE_C, false },        { ".i", WHITTLE_LANGUAGE_C, false },
    { ".h", WHITTLE_LANGUAGE_C, true },         { ".inc", WHITTLE_LANGUAGE_C, true },
    { ".def", WHITTLE_LANGUAGE_C, true },       { ".cl", WHITTLE_LANGUAGE_OPENCL, false },
    { ".ocl", WHITTLE_LANGUAGE_OPENCL, false }, { ".clh", WHITTLE_LANGUAGE_OPENCL, true },
    { ".cc", WHITTLE_LANGUAGE_CXX, false },     { ".cpp", WHITTLE_LANGUAGE_CXX, false },
    { ".cxx", WHITTLE_LANGUAGE_CXX, false },    { ".c++", WHITTLE_LANGUAGE_CXX, false },
    { ".C", WHITTLE_LANGUAGE_CXX, false },      { ".ii", WHITTLE_LANGUAGE_CXX, false },
    { ".cp", WHITTLE_LANGUAGE_CXX, false },     { ".CPP", WHITTLE_LANGUAGE_CXX, false },
    { ".hh", WHITTLE_LANGUAGE_CXX, true },      { ".hpp", WHITTLE_LANGUAGE_CXX, true },
    { ".hxx", WHITTLE_LANGUAGE_CXX, true },     { ".cu", WHITTLE_LANGUAGE_CUDA, false },
    { ".cuh", WHITTLE_LANGUAGE_CUDA, true },    { ".CL", WHITTLE_LANGUAGE_OPENCL, false },
};

static const struct ending *ending_of(const whittle_file *file)
{
    for (size_t i = 0; i < WHITTLE_COUNT(endings); i++)
        if (whittle_ends_with(file->name, endings[i].text))
            return &endings[i];
    return NULL;
}

whittle_language whittle_file_language(const whittle_file *file)
{
    const struct ending *ending = ending_of(file);
    if (ending)
        return ending->language;
    return file->text.size && memchr(file->text.bytes, '\0', file->text.size)
               ? WHITTLE_LANGUAGE_BINARY
               : WHITTLE_LANGUAGE_TEXT;
}

bool whittle_path_is_source(const char *path)
{
    return whittle_language_is_source(whittle_file_language(&(whittle_file){ .name = path }));
}

bool whittle_file_is_header(const whittle_file *file)
{
    const struct ending *ending = ending_of(file);
    return ending && ending->header;
}

const whittle_file *whittle_fileset_find(const whittle_fileset *files, const char *name)
{
    WHITTLE_EACH (file, files)
        if (strcmp(file->name, name) == 0)
            return file;
    return NULL;
}

bool whittle_fileset_holds(const whittle_fileset *files, const char *name)
{
    size_t size = strlen(name);
    WHITTLE_EACH (file, files)
        if (size == 0 || (whittle_starts_with(file->name, name) &&
                          (file->name[size] == '\0' || file->name[size] == '/')))
            return true;
    return false;
}

whittle_fileset whittle_fileset_with(whittle_arena *arena, const whittle_fileset *files,
                                     const char *name, whittle_text text)
{
    whittle_fileset changed = { 0 };
    WHITTLE_EACH (file, files) {
        WHITTLE_PUSH(arena, &changed, *file);
        if (strcmp(file->name, name) == 0)
            changed.items[changed.count - 1].text = text;
    }
    if (!whittle_fileset_find(files, name))
        WHITTLE_PUSH(arena, &changed, (whittle_file){ .name = name, .text = text, .mode = 0644 });
    return changed;
}

whittle_fileset whittle_fileset_without(whittle_arena *arena, const whittle_fileset *files,
                                        const char *name)
{
    whittle_fileset kept = { 0 };
    WHITTLE_EACH (file, files)
        if (strcmp(file->name, name) != 0)
            WHITTLE_PUSH(arena, &kept, *file);
    return kept;
}

whittle_fileset whittle_fileset_copy(whittle_arena *arena, const whittle_fileset *files)
{
    whittle_fileset copy = { 0 };
    WHITTLE_EACH (file, files)
        WHITTLE_PUSH(arena, &copy,
                     (whittle_file){ .name = whittle_format(arena, "%s", file->name),
                                     .text = whittle_text_copy(arena, file->text),
                                     .mode = file->mode });
    return copy;
}

whittle_hash whittle_fileset_hash(const whittle_fileset *files)
{
    whittle_hash chain[3] = { 0 };
    WHITTLE_EACH (file, files) {
        chain[1] = whittle_hash_of(file->name, strlen(file->name));
        chain[2] = whittle_hash_of(file->text.bytes, file->text.size);
        chain[0] = whittle_hash_of(chain, sizeof chain);
    }
    return chain[0];
}

size_t whittle_fileset_bytes(const whittle_fileset *files)
{
    size_t bytes = 0;
    WHITTLE_EACH (file, files)
        bytes += file->text.size;
    return bytes;
}
