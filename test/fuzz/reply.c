/* Whatever the parser process replies, the exact builder stays inside the program. The linker puts
 * the two functions below in place of the ones that would start that process. */
#include "base/helper.h"
#include "base/message.h"
#include "fuzz.h"
#include "syntax/parser.h"

#include <stdlib.h>
#include <sys/socket.h>

__typeof__(whittle_helper_find) __wrap_whittle_helper_find;
__typeof__(whittle_helper_start) __wrap_whittle_helper_start;

static whittle_arena *current;
static whittle_text reply;

whittle_status __wrap_whittle_helper_find(whittle_arena *arena, const char *folder,
                                          const char *name, const char **path, whittle_error *error)
{
    (void)arena, (void)folder, (void)error;
    *path = name;
    return WHITTLE_OK;
}

whittle_status __wrap_whittle_helper_start(const char *path, int *socket, whittle_error *error)
{
    (void)path, (void)error;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        abort();
    whittle_arena_defer_close(current, ends[1]);
    whittle_message_send(ends[1], reply);
    shutdown(ends[1], SHUT_WR);
    *socket = ends[0];
    return WHITTLE_OK;
}

void whittle_fuzz(whittle_arena *arena, whittle_text input)
{
    whittle_file file = { whittle_fuzz_choose(&input, 2) ? "a.c" : "a.cpp",
                          whittle_text_of("#if 0\nx\n#endif\nstruct s { int a; } v;\n"
                                          "int f(int n) { if (n) return v.a + 1; }\n") };

    /* A byte for each number, or most replies would be malformed from the start. */
    whittle_buffer numbers = { .arena = arena };
    bool raw = whittle_fuzz_choose(&input, 4) == 0;
    for (size_t i = 0; i < input.size; i++) {
        if (input.bytes[i] & 0x80)
            whittle_message_put_text(&numbers, whittle_text_of(input.bytes[i] % 2 ? "1" : ""));
        else
            whittle_message_put_number(&numbers, (uint64_t)input.bytes[i]);
    }
    whittle_message_put_number(&numbers, WHITTLE_RECORD_END);
    reply = raw ? input : whittle_buffer_view(&numbers);
    current = arena;

    const whittle_program *program =
        whittle_program_new(arena, &(whittle_fileset){ &file, 1 }, false);
    whittle_snapshot *snapshot;
    whittle_error error;
    whittle_status status =
        (whittle_program_has_cxx(program) ? whittle_parser_snapshot_cxx : whittle_parser_snapshot)(
            whittle_parser_new(arena, NULL, NULL), arena, program,
            &(whittle_units){ &(whittle_unit){ file.name }, 1 }, &snapshot, &error);
    assert(status == WHITTLE_OK);
    WHITTLE_EACH_NODE (unit, snapshot, WHITTLE_NODE_UNIT)
        WHITTLE_EACH_INSIDE (node, unit)
            assert(node->end <= program->count);
}
