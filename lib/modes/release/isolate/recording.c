#include "modes/release/isolate/recording.h"

#include "base/shell.h"
#include "diagnose/sites.h"

#include <stdlib.h>
#include <string.h>

extern const char whittle_embedded_recorder_c[], whittle_embedded_record_h[];

#define FOLDER ".whittle-recording"

static void mark_entry(whittle_sites *sites, const whittle_node *function, size_t number)
{
    const whittle_snapshot *snapshot = sites->snapshot;
    whittle_buffer arguments = { .arena = sites->arena };
    size_t count = 0;

    /* Those of the declarator, and not of a pointer to a function among them. */
    WHITTLE_EACH_CHILD (parameter,
                        whittle_node_find(function->child->next, WHITTLE_NODE_PARAMETERS)) {
        const whittle_node *declarator = whittle_node_find(parameter, WHITTLE_NODE_DECLARATOR);
        if (!declarator || !declarator->op)
            continue;
        whittle_text name = whittle_token_text(&snapshot->tokens[declarator->op]);
        whittle_buffer_format(&arguments, ", &%.*s, sizeof %.*s", WHITTLE_SHOW(name),
                              WHITTLE_SHOW(name));
        count++;
    }
    whittle_sites_add(sites, function->first);
    whittle_site_insert(sites, whittle_node_last(function)->first + 1,
                        whittle_format(sites->arena,
                                       "extern void whittle_enter(int, void *, int, ...);\n"
                                       "whittle_enter(%zu, __builtin_frame_address(0), %zu%s);\n",
                                       number, count, whittle_buffer_view(&arguments).bytes));
}

whittle_fileset whittle_recording_sources(whittle_arena *arena, const whittle_fileset *files,
                                          const whittle_snapshot *snapshot,
                                          const whittle_strings *targets)
{
    whittle_sites sites = { .arena = arena, .snapshot = snapshot };

    WHITTLE_EACH_NODE (function, snapshot, WHITTLE_NODE_FUNCTION)
        WHITTLE_EACH (name, targets)
            if (whittle_token_is(&snapshot->tokens[function->child->next->op], *name) &&
                whittle_node_find(function->child->next, WHITTLE_NODE_PARAMETERS))
                mark_entry(&sites, function, (size_t)(name - targets->items));

    whittle_fileset all = whittle_fileset_with(
        arena, files, FOLDER "/program.c",
        whittle_sites_edit(arena, &snapshot->program->files, &sites).items[0].text);
    all = whittle_fileset_with(arena, &all, FOLDER "/record.h",
                               whittle_text_of(whittle_embedded_record_h));
    return whittle_fileset_with(arena, &all, FOLDER "/recorder.c",
                                whittle_text_of(whittle_embedded_recorder_c));
}

/* Position independent, so that no small number passes for an address. */
const char *whittle_recording_build(whittle_arena *arena, const char *compiler, const char *options,
                                    const char *libraries, const char *program)
{
    return whittle_format(
        arena,
        "cd " FOLDER " &&\n"
        "%s %s -O0 -w -gdwarf-4 -g -fPIE -fno-lto -fno-builtin -U_FORTIFY_SOURCE -Dregister= "
        "-fsanitize=thread -finstrument-functions -fsanitize-coverage=trace-pc -c program.c &&\n"
        "%s -O1 -w -D_GNU_SOURCE -fPIE -fno-builtin -c recorder.c && rm -f %s &&\n"
        "%s -pie program.o recorder.o %s -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memcmp "
        "-Wl,--wrap=longjmp,--wrap=_longjmp,--wrap=siglongjmp -o %s",
        compiler, options, compiler, program, compiler, libraries, program);
}

const char *whittle_recording_setting(whittle_arena *arena, size_t target, const char *path)
{
    return whittle_format(arena, "export WHITTLE_TARGET=%zu WHITTLE_RECORDING=%s", target,
                          whittle_shell_quote(arena, path));
}

const char *whittle_recording_name(const whittle_recording *recording, uint64_t address)
{
#define SPELL(name) #name,
    static const char *const names[] = { WHITTLE_LIBRARY_NAMES(SPELL) };

    WHITTLE_EACH (name, &recording->names)
        if (name->address == address && name->value < WHITTLE_COUNT(names))
            return names[name->value];
    const whittle_routine *function =
        address >= recording->image.start && address < recording->image.end
            ? whittle_routine_at(recording->info, address - recording->image.start)
            : NULL;
    return function ? function->name : NULL;
}

static void read_general(whittle_arena *arena, const whittle_call_record *record,
                         whittle_recording *out)
{
    whittle_extent extent = { record->address, record->value };

    if (record->kind == WHITTLE_RECORD_IMAGE)
        out->image = extent;
    else if (record->kind == WHITTLE_RECORD_STACK)
        out->stack = extent;
    else if (record->kind == WHITTLE_RECORD_NAME)
        WHITTLE_PUSH(arena, &out->names, *record);
    else if (record->kind == WHITTLE_RECORD_ALLOCATED)
        WHITTLE_PUSH(arena, &out->allocations,
                     (whittle_extent){ record->address, record->address + record->value });
}

static void read_call(whittle_arena *arena, const whittle_call_record *record,
                      whittle_recording *out)
{
    bool names = record->kind == WHITTLE_RECORD_RAN || record->kind >= WHITTLE_RECORD_ENTERED;
    const char *name = names ? whittle_recording_name(out, record->address) : NULL;
    whittle_recorded_call *call = out->calls.count ? &out->calls.items[out->calls.count - 1] : NULL;

    if (record->kind == WHITTLE_RECORD_RAN && name)
        whittle_dictionary_add(&out->ran, whittle_text_of(name));
    else if (record->kind == WHITTLE_RECORD_CALL)
        WHITTLE_PUSH(arena, &out->calls,
                     (whittle_recorded_call){
                         .allocations = WHITTLE_MIN(record->value, out->allocations.count),
                         .entered.arena = arena });
    else if (call && record->kind == WHITTLE_RECORD_ENTERED && name)
        whittle_dictionary_add(&call->entered, whittle_text_of(name));
    else if (call && record->kind == WHITTLE_RECORD_ESCAPED)
        call->escaped = name;
    else if (call && record->kind > WHITTLE_RECORD_CALL && record->size <= sizeof record->value)
        WHITTLE_PUSH(arena, &call->records, *record);
}

static int smaller_first(const void *first, const void *second)
{
    const whittle_recorded_call *a = first, *b = second;

    if (a->records.count != b->records.count)
        return a->records.count < b->records.count ? -1 : 1;
    return (a->allocations > b->allocations) - (a->allocations < b->allocations);
}

/* What is general may be written after the calls that it came before, so it is read first. */
whittle_recording whittle_recording_read(whittle_arena *arena, const whittle_debuginfo *info,
                                         whittle_text log)
{
    whittle_recording out = { .info = info, .ran.arena = arena };

    for (int pass = 0; pass < 2; pass++)
        for (size_t at = 0; at + sizeof(whittle_call_record) <= log.size;
             at += sizeof(whittle_call_record)) {
            whittle_call_record record;
            memcpy(&record, log.bytes + at, sizeof record);
            (pass == 0 ? read_general : read_call)(arena, &record, &out);
        }
    if (out.calls.count > 1)
        qsort(out.calls.items, out.calls.count, sizeof *out.calls.items, smaller_first);
    return out;
}
