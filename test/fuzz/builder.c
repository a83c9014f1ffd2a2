/* The lexical builder makes a tree of any text, with each node inside its parent. The layout of
 * that text is a program too. */
#include "fuzz.h"
#include "syntax/cxx.h"

static void check_tree(whittle_arena *arena, const whittle_program *program)
{
    const whittle_snapshot *snapshot = whittle_program_has_cxx(program)
                                           ? whittle_snapshot_build_cxx(arena, program)
                                           : whittle_snapshot_build(arena, program);
    WHITTLE_EACH_NODE (unit, snapshot, WHITTLE_NODE_UNIT) {
        WHITTLE_EACH_INSIDE (node, unit) {
            assert(node->first <= node->end && node->end <= program->count);
            assert(node == unit ||
                   (node->parent->first <= node->first && node->end <= node->parent->end));
        }
    }
}

void whittle_fuzz(whittle_arena *arena, whittle_text input)
{
    static const char *const names[] = { "a.c", "a.cl", "a.cpp", "a.txt" };
    whittle_file file = { names[input.size % WHITTLE_COUNT(names)], input };
    const whittle_program *program =
        whittle_program_new(arena, &(whittle_fileset){ &file, 1 }, false);
    check_tree(arena, program);
    check_tree(arena, whittle_program_apply(arena, program, &(whittle_edits){ 0 }, true));
}
