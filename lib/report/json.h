/* Jansson under the rules of an arena: a NULL from it means that memory has run out. */
#ifndef WHITTLE_REPORT_JSON_H
#define WHITTLE_REPORT_JSON_H

#include "report/publish.h"
#include "report/report.h"

#include <jansson.h>

/* The value is released with the arena. */
json_t *whittle_json_own(whittle_arena *arena, json_t *value);

/* Both give a value that is released with the arena, or NULL if there is no JSON to be had. */
json_t *whittle_json_parse(whittle_arena *arena, whittle_text text);
json_t *whittle_json_read(whittle_arena *arena, const char *path);

/* The string as it is published, or null for NULL. */
json_t *whittle_json_string(const whittle_publisher *publisher, const char *string);

/* Both take over `value`, and return it. */
json_t *whittle_json_set(whittle_arena *arena, json_t *object, const char *key, json_t *value);
json_t *whittle_json_append(whittle_arena *arena, json_t *array, json_t *value);

/* A list of [tests, tokens] under the key "history". */
void whittle_json_set_history(whittle_arena *arena, json_t *object, const whittle_history *history);

/* With a final newline. */
whittle_text whittle_json_text(whittle_arena *arena, const json_t *value, size_t flags);

#endif
