/* A plan has a handful of fields, so each question scans it. */
#include "runner/preload/plan.h"

#include "runner/layout.h"
#include "runner/preload/target.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

whittle_watch_plan whittle_watch_plan_load(void)
{
    const char *watch = whittle_environment_find(environ, WHITTLE_WATCH_VARIABLE);
    int file = watch && *watch ? whittle_open_unseen(watch + 1, O_RDONLY) : -1;
    struct stat about;
    if (file < 0)
        return (whittle_watch_plan){ 0 };

    size_t size = fstat(file, &about) == 0 ? (size_t)about.st_size : 0;
    const char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return (whittle_watch_plan){ .bytes = bytes,
                                 .size = bytes == MAP_FAILED ? 0 : size,
                                 .below_compiler = watch[0] == '+' };
}

const char *whittle_watch_plan_next(const whittle_watch_plan *plan, char kind, const char *after)
{
    const char *field = after ? after + strlen(after) + 1 : plan->bytes;
    for (; field < plan->bytes + plan->size; field += strlen(field) + 1)
        if (field[0] == kind)
            return field + 1;
    return NULL;
}

bool whittle_watch_plan_has(const whittle_watch_plan *plan, char kind, const char *value)
{
    for (const char *each = NULL; (each = whittle_watch_plan_next(plan, kind, each));)
        if (strcmp(each, value) == 0)
            return true;
    return false;
}

bool whittle_watch_plan_is_built(const whittle_watch_plan *plan, const char *path)
{
    const char *slot = whittle_watch_plan_next(plan, WHITTLE_PLAN_SLOT, NULL);
    const char *root = whittle_watch_plan_next(plan, WHITTLE_PLAN_ROOT, NULL);
    char stored[PATH_MAX];
    return slot && root && whittle_slot_stored(slot, root, path, stored) &&
           access(stored, F_OK) == 0 && !whittle_watch_plan_has(plan, WHITTLE_PLAN_GIVEN, stored);
}

void whittle_watch_record_text(whittle_watch_record *record, char kind, const char *value)
{
    *record->end = kind;
    record->end = stpcpy(record->end + 1, value) + 1;
}

void whittle_watch_record_number(whittle_watch_record *record, char kind, uint64_t value)
{
    char digits[17] = { 0 };
    for (int i = 15; i >= 0; i--, value /= 16)
        digits[i] = "0123456789abcdef"[value % 16];
    whittle_watch_record_text(record, kind, digits);
}

uint64_t whittle_watch_record_write(whittle_watch_record *record, const whittle_watch_plan *plan)
{
    *record->end++ = '\0';
    const char *path = whittle_watch_plan_next(plan, WHITTLE_PLAN_TRACE, NULL);
    int trace = path ? whittle_open_unseen(path, O_WRONLY | O_APPEND) : -1;
    if (trace < 0)
        return 0;
    ssize_t size = record->end - record->start;
    bool written = write(trace, record->start, (size_t)size) == size;
    off_t place = lseek(trace, 0, SEEK_CUR);
    close(trace);
    return written && place > 0 ? (uint64_t)place : 0;
}
