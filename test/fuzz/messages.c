/* What the runner's processes send, and the trace that a watched command leaves. */
#include "fuzz.h"
#include "runner/protocol.h"
#include "runner/trace.h"

static void check_request(whittle_arena *arena, whittle_text message)
{
    whittle_job_request request;
    if (!whittle_job_request_decode(arena, (whittle_reader){ message }, &request))
        return;
    message = whittle_job_request_encode(arena, &request);
    bool decodes_again = whittle_job_request_decode(arena, (whittle_reader){ message }, &request);
    assert(decodes_again);
}

static void check_trace(whittle_arena *arena, whittle_text trace)
{
    whittle_outcome outcome = { .out = trace, .err = { "", 0 } };
    whittle_trace_read(arena, trace, "/work", &outcome);
    WHITTLE_EACH (exec, &outcome.execs) {
        assert(exec->program[0] == '/' && exec->built_argument < exec->arguments.count);
        assert(exec->out_offset <= outcome.out.size && exec->err_offset == 0);
    }
}

void whittle_fuzz(whittle_arena *arena, whittle_text input)
{
    check_request(arena, input);
    check_trace(arena, input);
    whittle_job_reply reply;
    if (whittle_job_reply_decode((whittle_reader){ input }, &reply))
        assert(reply.outcome.err.bytes[reply.outcome.err.size] == '\0');
}
