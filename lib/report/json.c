#include "report/json.h"

#include "base/fs.h"

static void release(void *value)
{
    json_decref(value);
}

json_t *whittle_json_own(whittle_arena *arena, json_t *value)
{
    if (!value)
        whittle_arena_exhausted(arena);
    whittle_arena_defer(arena, release, value);
    return value;
}

json_t *whittle_json_parse(whittle_arena *arena, whittle_text text)
{
    json_t *value = json_loadb(text.bytes, text.size, 0, NULL);
    return value ? whittle_json_own(arena, value) : NULL;
}

json_t *whittle_json_read(whittle_arena *arena, const char *path)
{
    whittle_text text;
    whittle_error ignored;
    return whittle_file_read(arena, path, &text, &ignored) ? NULL : whittle_json_parse(arena, text);
}

json_t *whittle_json_string(const whittle_publisher *publisher, const char *string)
{
    return string ? json_string(whittle_publish(publisher, whittle_text_of(string))) : json_null();
}

json_t *whittle_json_set(whittle_arena *arena, json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0)
        whittle_arena_exhausted(arena);
    return value;
}

json_t *whittle_json_append(whittle_arena *arena, json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        whittle_arena_exhausted(arena);
    return value;
}

void whittle_json_set_history(whittle_arena *arena, json_t *object, const whittle_history *history)
{
    json_t *points = whittle_json_set(arena, object, "history", json_array());
    WHITTLE_EACH (point, history)
        whittle_json_append(arena, points,
                            json_pack("[II]", (json_int_t)point->tests, (json_int_t)point->tokens));
}

whittle_text whittle_json_text(whittle_arena *arena, const json_t *value, size_t flags)
{
    flags |= JSON_REAL_PRECISION(6);
    size_t size = json_dumpb(value, NULL, 0, flags);
    char *bytes = whittle_arena_alloc(arena, size + 2, 1);
    if (size == 0 || json_dumpb(value, bytes, size, flags) != size)
        whittle_arena_exhausted(arena);
    bytes[size] = '\n';
    return (whittle_text){ bytes, size + 1 };
}
