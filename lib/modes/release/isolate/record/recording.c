#include "modes/release/isolate/record/recording.h"

#include "base/shell.h"
#include "diagnose/sites/sites.h"
#include "syntax/cxx.h"
#include "syntax/definitions.h"

#include <stdlib.h>
#include <string.h>

extern const char whittle_embedded_recorder_c[], whittle_embedded_record_h[];

#define FOLDER ".whittle-recording"

extern const char whittle_embedded_recording_prelude_h[];

static bool list_c_arguments(whittle_arena *arena, const whittle_snapshot *snapshot, uint32_t name,
                             whittle_strings *out)
{
    const whittle_node *function =
        whittle_node_above(snapshot->facts[name].node, WHITTLE_NODE_FUNCTION);

    /* Those of the declarator, and not of a pointer to a function among them. */
    const whittle_node *parameters =
        function ? whittle_node_find(function->child->next, WHITTLE_NODE_PARAMETERS) : NULL;
    if (!parameters)
        return false;
    WHITTLE_EACH_CHILD (parameter, parameters) {
        const whittle_node *declarator = whittle_node_find(parameter, WHITTLE_NODE_DECLARATOR);
        if (!declarator || !declarator->op)
            continue;
        whittle_text own = whittle_token_text(&snapshot->tokens[declarator->op]);
        WHITTLE_PUSH(
            arena, out,
            whittle_format(arena, "&%.*s, sizeof %.*s", WHITTLE_SHOW(own), WHITTLE_SHOW(own)));
    }
    return true;
}

/* A constructor or a destructor cannot be called on an object as it was. */
static bool list_cxx_arguments(whittle_arena *arena, const whittle_snapshot *cxx,
                               const whittle_decl *function, whittle_strings *out)
{
    if (!whittle_decl_is(function, WHITTLE_DECL_FUNCTION))
        return false;
    unsigned flags = function->flags;
    WHITTLE_EACH (twin, &function->twins)
        flags |= (*twin)->flags;
    if (function->owner && !(flags & WHITTLE_DECL_STATIC))
        WHITTLE_PUSH(arena, out, "this, 0UL");
    WHITTLE_EACH (each, &function->parameters) {
        const whittle_decl *parameter = *each;
        const char *name =
            whittle_text_copy(arena, whittle_token_text(&cxx->tokens[parameter->name])).bytes;
        bool is_none = parameter->end == parameter->start + 1 &&
                       (whittle_token_is(&cxx->tokens[parameter->start], "void") ||
                        whittle_mark_at(cxx, parameter->start) == WHITTLE_DOTS);
        if (is_none)
            continue;
        flags |= parameter->flags & WHITTLE_DECL_PACK;
        WHITTLE_PUSH(arena, out,
                     parameter->name ? whittle_format(arena,
                                                      "__builtin_addressof(%s), 0UL + "
                                                      "whittle_size<__decltype(%s)>::value",
                                                      name, name)
                                     : "(void *)0, 0UL");
    }
    return !(flags & (WHITTLE_DECL_CONSTRUCTOR | WHITTLE_DECL_DESTRUCTOR | WHITTLE_DECL_PACK));
}

static void mark_entry(whittle_sites *sites, const whittle_snapshot *cxx,
                       const whittle_definition *function, size_t number)
{
    const whittle_decl *decl = cxx ? cxx->cxx->facts[function->token].within : NULL;
    whittle_buffer text = { .arena = sites->arena };
    whittle_strings arguments = { 0 };

    if (whittle_mark_at(sites->snapshot, function->body.first) != '{' ||
        !(cxx ? list_cxx_arguments(sites->arena, cxx, decl, &arguments)
              : list_c_arguments(sites->arena, sites->snapshot, function->token, &arguments)))
        return;
    if (decl && (decl->flags & WHITTLE_DECL_CONSTEXPR))
        whittle_buffer_string(&text, "if (!__builtin_is_constant_evaluated()) ");
    whittle_buffer_format(&text, "whittle_enter(%zu, __builtin_frame_address(0), %zu", number,
                          arguments.count);
    WHITTLE_EACH (argument, &arguments)
        whittle_buffer_format(&text, ", %s", *argument);
    whittle_buffer_string(&text, ");");
    whittle_sites_add(sites, function->token);
    whittle_site_insert(sites, function->body.first + 1, whittle_buffer_view(&text).bytes);
}

/* Lines keep their numbers, by which classes are found again. */
whittle_fileset whittle_recording_sources(whittle_arena *arena, const whittle_fileset *files,
                                          const whittle_snapshot *snapshot,
                                          const whittle_snapshot *cxx,
                                          const whittle_strings *targets)
{
    whittle_sites sites = { .arena = arena, .snapshot = snapshot };
    whittle_definitions functions = whittle_definitions_of(arena, snapshot);
    whittle_buffer text = { .arena = arena };

    WHITTLE_EACH (function, &functions)
        WHITTLE_EACH (name, targets)
            if (strcmp(function->name, *name) == 0)
                mark_entry(&sites, cxx, function, (size_t)(name - targets->items));
    whittle_buffer_format(&text, "%s#line 1\n", whittle_embedded_recording_prelude_h);
    whittle_buffer_text(&text, whittle_sites_text(&sites));

    whittle_fileset all =
        whittle_fileset_with(arena, files, cxx ? FOLDER "/program.cpp" : FOLDER "/program.c",
                             whittle_buffer_view(&text));
    all = whittle_fileset_with(arena, &all, FOLDER "/record.h",
                               whittle_text_of(whittle_embedded_record_h));
    return whittle_fileset_with(arena, &all, FOLDER "/recorder.c",
                                whittle_text_of(whittle_embedded_recorder_c));
}

/* Position independent, so that no small number passes for an address. With its assertions,
 * libstdc++ leaves std::string to the program, where the recorder sees it. */
const char *whittle_recording_build(whittle_arena *arena, bool cxx, const char *check,
                                    const char *compiler, const char *options,
                                    const char *libraries, const char *program)
{
    return whittle_format(
        arena,
        "cd " FOLDER " &&\n"
        "%s %s -O0 -w -gdwarf-4 -g -fPIE -fno-lto -fno-builtin -U_FORTIFY_SOURCE -Dregister= "
        "-fsanitize=thread%s%s -finstrument-functions -fsanitize-coverage=trace-pc -c %s &&\n"
        "%s -O1 -w -D_GNU_SOURCE -DSEEKS_FAULT=%d -fPIE -fno-builtin -c -xc recorder.c && rm -f %s "
        "&&\n"
        "%s -pie program.o recorder.o %s -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memcmp "
        "-Wl,--wrap=longjmp,--wrap=_longjmp,--wrap=siglongjmp,--wrap=__cxa_begin_catch -o %s",
        compiler, options, check ? "," : "", check ? check : "",
        cxx ? "-D_GLIBCXX_ASSERTIONS program.cpp" : "program.c", compiler, check != NULL, program,
        compiler, libraries, program);
}

static const whittle_routine *routine_around(const whittle_recording *recording, uint64_t address)
{
    return whittle_extent_holds(recording->image, address)
               ? whittle_routine_around(recording->info, address - recording->image.start)
               : NULL;
}

const char *whittle_recording_setting(whittle_arena *arena, size_t target, const char *path,
                                      double seconds)
{
    return whittle_format(arena,
                          "export WHITTLE_TARGET=%zu WHITTLE_SECONDS=%d WHITTLE_RECORDING=%s",
                          target, (int)seconds + 1, whittle_shell_quote(arena, path));
}

const char *whittle_recording_name(const whittle_recording *recording, uint64_t address)
{
#define SPELL(name) #name,
    static const char *const names[] = { WHITTLE_LIBRARY_NAMES(SPELL) };

    WHITTLE_EACH (name, &recording->names)
        if (name->address == address && name->value < WHITTLE_COUNT(names))
            return names[name->value];
    const whittle_routine *function = routine_around(recording, address);
    return function && !function->method && function->offset == address - recording->image.start
               ? function->spelling
               : NULL;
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
    const whittle_routine *function =
        routine_around(out, record->kind == WHITTLE_RECORD_TABLE ? record->value : record->address);
    const char *name = function ? function->name : NULL;
    whittle_recorded_call *call = out->calls.count ? &out->calls.items[out->calls.count - 1] : NULL;

    if (record->kind == WHITTLE_RECORD_RAN && name &&
        !whittle_dictionary_get(&out->ran, whittle_text_of("main")))
        whittle_dictionary_add(&out->early, whittle_text_of(name));
    if (record->kind == WHITTLE_RECORD_RAN && name)
        whittle_dictionary_add(&out->ran, whittle_text_of(name));
    else if (record->kind == WHITTLE_RECORD_TABLE && function && function->method)
        WHITTLE_PUSH(arena, &out->tables,
                     (whittle_virtual_table){ .address = record->address,
                                              .offset = record->size,
                                              .type = function->parameters.items[0].type->target });
    else if (record->kind == WHITTLE_RECORD_CALL)
        WHITTLE_PUSH(arena, &out->calls,
                     (whittle_recorded_call){
                         .function = function,
                         .allocations = WHITTLE_MIN(record->value, out->allocations.count),
                         .entered.arena = arena });
    else if (call && record->kind == WHITTLE_RECORD_ENTERED && name)
        whittle_dictionary_add(&call->entered, whittle_text_of(name));
    else if (call && record->kind == WHITTLE_RECORD_FAULTY)
        call->faulty = true;
    else if (call && record->kind == WHITTLE_RECORD_ESCAPED)
        call->escaped = name;
    else if (call && record->kind > WHITTLE_RECORD_CALL && record->size <= sizeof record->value)
        WHITTLE_PUSH(arena, &call->records, *record);
}

static int likelier_first(const void *first, const void *second)
{
    const whittle_recorded_call *a = first, *b = second;

    if (a->faulty != b->faulty)
        return a->faulty ? -1 : 1;
    if (a->records.count != b->records.count)
        return a->records.count < b->records.count ? -1 : 1;
    return (a->allocations > b->allocations) - (a->allocations < b->allocations);
}

/* What is general may be written after the calls that it came before, so it is read first. */
whittle_recording whittle_recording_read(whittle_arena *arena, const whittle_debuginfo *info,
                                         whittle_text log)
{
    whittle_recording out = { .info = info, .ran.arena = arena, .early.arena = arena };

    for (int pass = 0; pass < 2; pass++)
        for (size_t at = 0; at + sizeof(whittle_call_record) <= log.size;
             at += sizeof(whittle_call_record)) {
            whittle_call_record record;
            memcpy(&record, log.bytes + at, sizeof record);
            (pass == 0 ? read_general : read_call)(arena, &record, &out);
        }
    if (out.calls.count > 1)
        qsort(out.calls.items, out.calls.count, sizeof *out.calls.items, likelier_first);
    return out;
}
