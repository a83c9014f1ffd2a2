/* Each encoder stands next to its decoder, and the two list the fields in the same order. */
#include "runner/protocol.h"

#include <math.h>

static void put_string(whittle_buffer *message, const char *string)
{
    whittle_message_put_text(message, whittle_text_of(string ? string : ""));
}

/* Rounds up, so that a tiny limit does not become no limit. */
static void put_seconds(whittle_buffer *message, double seconds)
{
    whittle_message_put_number(message, (uint64_t)ceil(fmin(fmax(seconds, 0), 1e9) * 1e6));
}

static double take_seconds(whittle_reader *reader)
{
    return (double)whittle_message_number(reader) / 1e6;
}

static void put_room(whittle_buffer *message, whittle_room room)
{
    for (size_t i = 0; i < WHITTLE_RESOURCE_COUNT; i++)
        whittle_message_put_number(message, room.of[i]);
}

static whittle_room take_room(whittle_reader *reader)
{
    whittle_room room;
    for (size_t i = 0; i < WHITTLE_RESOURCE_COUNT; i++)
        room.of[i] = whittle_message_number(reader);
    return room;
}

whittle_text whittle_job_request_encode(whittle_arena *arena, const whittle_job_request *request)
{
    const whittle_command *command = &request->command;
    const whittle_override override =
        command->override ? *command->override : (whittle_override){ 0 };
    whittle_buffer message = { .arena = arena };
    put_string(&message, request->slot);
    whittle_message_put_strings(&message, &request->programs);
    put_string(&message, request->preload);
    put_room(&message, request->room);
    whittle_message_put_number(&message, request->confinement.kind);
    whittle_message_put_strings(&message, &request->confinement.writable);
    put_string(&message, request->confinement.root);
    put_string(&message, request->confinement.log);
    whittle_message_put_number(&message, request->confinement.own_test);
    whittle_message_put_number(&message, request->confinement.original);
    put_string(&message, command->folder);
    whittle_message_put_strings(&message, &command->arguments);
    whittle_message_put_strings(&message, &command->environment);
    put_seconds(&message, command->time_limit);
    put_seconds(&message, command->cpu_limit);
    put_seconds(&message, command->built_cpu_limit);
    whittle_message_put_number(&message, command->locate_faults);
    whittle_message_put_number(&message, command->tap_input);
    whittle_message_put_number(&message, command->caching);
    whittle_message_put_number(&message, command->resident);
    put_string(&message, request->cache_program);
    whittle_message_put_strings(&message, &override.add);
    whittle_message_put_strings(&message, &override.drop);
    put_string(&message, override.compiler);
    return whittle_buffer_view(&message);
}

bool whittle_job_request_decode(whittle_arena *arena, whittle_reader reader,
                                whittle_job_request *out)
{
    whittle_override *override = WHITTLE_NEW(arena, whittle_override);
    *out = (whittle_job_request){ .command.override = override };
    whittle_command *command = &out->command;
    out->slot = whittle_message_text(&reader).bytes;
    out->programs = whittle_message_strings(arena, &reader);
    out->preload = whittle_message_text(&reader).bytes;
    out->room = take_room(&reader);
    out->confinement.kind = (whittle_sandbox_kind)whittle_message_number(&reader);
    out->confinement.writable = whittle_message_strings(arena, &reader);
    out->confinement.root = whittle_message_text(&reader).bytes;
    out->confinement.log = whittle_message_text(&reader).bytes;
    out->confinement.own_test = whittle_message_number(&reader);
    out->confinement.original = whittle_message_number(&reader);
    command->folder = whittle_message_text(&reader).bytes;
    command->arguments = whittle_message_strings(arena, &reader);
    command->environment = whittle_message_strings(arena, &reader);
    command->time_limit = take_seconds(&reader);
    command->cpu_limit = take_seconds(&reader);
    command->built_cpu_limit = take_seconds(&reader);
    command->locate_faults = whittle_message_number(&reader);
    command->tap_input = whittle_message_number(&reader);
    command->caching = (whittle_caching)whittle_message_number(&reader);
    command->resident = whittle_message_number(&reader);
    out->cache_program = whittle_message_text(&reader).bytes;
    override->add = whittle_message_strings(arena, &reader);
    override->drop = whittle_message_strings(arena, &reader);
    whittle_text compiler = whittle_message_text(&reader);
    override->compiler = compiler.size ? compiler.bytes : NULL;
    return !reader.broken && command->arguments.count > 0;
}

whittle_text whittle_job_reply_encode(whittle_arena *arena, const whittle_job_reply *reply)
{
    const whittle_outcome *outcome = &reply->outcome;
    whittle_buffer message = { .arena = arena };
    whittle_buffer_reserve(&message, outcome->out.size + outcome->err.size + 256);
    put_string(&message, reply->failure);
    put_room(&message, reply->used);
    whittle_message_put_number(&message, reply->repeat);
    whittle_message_put_number(&message, reply->strayed);
    put_string(&message, outcome->refused);
    whittle_message_put_number(&message, outcome->ending);
    whittle_message_put_number(&message, (uint64_t)outcome->code);
    put_seconds(&message, outcome->seconds);
    put_seconds(&message, outcome->cpu_seconds);
    whittle_message_put_text(&message, outcome->out);
    whittle_message_put_text(&message, outcome->err);
    return whittle_buffer_view(&message);
}

bool whittle_job_reply_decode(whittle_reader reader, whittle_job_reply *out)
{
    *out = (whittle_job_reply){ 0 };
    whittle_outcome *outcome = &out->outcome;
    out->failure = whittle_message_text(&reader).bytes;
    out->used = take_room(&reader);
    out->repeat = whittle_message_number(&reader);
    out->strayed = whittle_message_number(&reader);
    whittle_text refused = whittle_message_text(&reader);
    outcome->refused = refused.size ? refused.bytes : NULL;
    uint64_t ending = whittle_message_number(&reader);
    outcome->ending = (whittle_ending)ending;
    outcome->code = (int)whittle_message_number(&reader);
    outcome->seconds = take_seconds(&reader);
    outcome->cpu_seconds = take_seconds(&reader);
    outcome->out = whittle_message_text(&reader);
    outcome->err = whittle_message_text(&reader);
    return !reader.broken && ending <= WHITTLE_INTERRUPTED;
}
