/* Any process of the command could have written to the trace, so nothing in it is trusted. */
#include "runner/trace.h"

#include "base/fs.h"
#include "runner/preload/plan.h"

#include <stdlib.h>
#include <string.h>

typedef struct record {
    whittle_exec exec;
    whittle_fault fault;
    uint64_t about;
} record;

static void read_field(whittle_arena *arena, const char *field, record *out)
{
    const char *value = field + 1;
    switch (field[0]) {
    case WHITTLE_TRACE_PROGRAM:
        out->exec.program = out->fault.program = whittle_path_absolute(arena, "/", value);
        break;
    case WHITTLE_TRACE_FOLDER:
        out->exec.folder = value;
        break;
    case WHITTLE_TRACE_ARGUMENT:
        WHITTLE_PUSH(arena, &out->exec.arguments, value);
        break;
    case WHITTLE_TRACE_COMPILER:
        out->exec.compiler = true;
        break;
    case WHITTLE_TRACE_BUILT:
        out->exec.built = true;
        out->exec.built_argument = strtoull(value, NULL, 16);
        break;
    case WHITTLE_TRACE_SCRIPT:
        out->exec.script = true;
        break;
    case WHITTLE_TRACE_VARIABLE:
        WHITTLE_PUSH(arena, &out->exec.environment, value);
        break;
    case WHITTLE_TRACE_INPUT:
        out->exec.input = value;
        break;
    case WHITTLE_TRACE_TIME:
        out->exec.started = strtoull(value, NULL, 16);
        break;
    case WHITTLE_TRACE_ABOUT:
        out->about = strtoull(value, NULL, 16);
        break;
    case WHITTLE_TRACE_READ:
        WHITTLE_PUSH(arena, &out->exec.reads, value);
        break;
    case WHITTLE_TRACE_WRITE:
        WHITTLE_PUSH(arena, &out->exec.writes, value);
        break;
    case WHITTLE_TRACE_SIGNAL:
        out->fault.signal = (int)strtoul(value, NULL, 16);
        break;
    case WHITTLE_TRACE_MODULE:
        out->fault.module = value;
        break;
    case WHITTLE_TRACE_OFFSET:
        out->fault.offset = strtoull(value, NULL, 16);
        break;
    case WHITTLE_TRACE_OVERFLOW:
        out->fault.stack_overflow = true;
        break;
    default:
        break;
    }
}

static int compare_places(const void *place, const void *exec)
{
    uint64_t left = *(const uint64_t *)place, right = ((const whittle_exec *)exec)->place;
    return (left > right) - (left < right);
}

static whittle_exec *exec_at(const whittle_outcome *outcome, uint64_t place)
{
    const whittle_execs *execs = &outcome->execs;
    return execs->count
               ? bsearch(&place, execs->items, execs->count, sizeof *execs->items, compare_places)
               : NULL;
}

static void remove_marks(whittle_arena *arena, whittle_outcome *outcome, bool errors)
{
    whittle_text *stream = errors ? &outcome->err : &outcome->out, rest = *stream;
    whittle_buffer clean = { .arena = arena };
    whittle_mark mark = { .magic = WHITTLE_MARK_MAGIC };
    for (const char *found;
         (found = memmem(rest.bytes, rest.size, mark.magic, sizeof mark.magic)) &&
         (size_t)(found - rest.bytes) + sizeof mark <= rest.size;) {
        size_t before = (size_t)(found - rest.bytes);
        whittle_buffer_add(&clean, rest.bytes, before);
        memcpy(&mark, found, sizeof mark);
        rest = (whittle_text){ found + sizeof mark, rest.size - before - sizeof mark };

        whittle_exec *exec = exec_at(outcome, mark.place);
        if (exec)
            *(errors ? &exec->err_offset : &exec->out_offset) = clean.size;
    }
    if (rest.bytes != stream->bytes) {
        whittle_buffer_text(&clean, rest);
        *stream = whittle_buffer_view(&clean);
    }
}

void whittle_trace_read(whittle_arena *arena, whittle_text trace, const char *folder,
                        whittle_outcome *outcome)
{
    record next = { 0 };
    size_t place = 0;
    for (const char *end; (end = memchr(trace.bytes + place, '\0', trace.size - place));) {
        const char *field = trace.bytes + place;
        place = (size_t)(end + 1 - trace.bytes);
        if (field[0]) {
            read_field(arena, field, &next);
            continue;
        }
        whittle_exec *call = next.about ? exec_at(outcome, next.about) : NULL;
        if (call) {
            call->reads = next.exec.reads;
            call->writes = next.exec.writes;
        } else if (next.fault.program && next.fault.module) {
            WHITTLE_PUSH(arena, &outcome->faults, next.fault);
        } else if (next.exec.program && next.exec.folder &&
                   next.exec.built_argument < next.exec.arguments.count) {
            const char *inside = whittle_path_below(folder, next.exec.folder);
            next.exec.folder = inside ? inside : next.exec.folder;
            next.exec.place = place;
            WHITTLE_PUSH(arena, &outcome->execs, next.exec);
        }
        next = (record){ 0 };
    }
    if (outcome->execs.count) {
        remove_marks(arena, outcome, false);
        remove_marks(arena, outcome, true);
    }
}
