/* Tells the engine how to treat a kernel: the launch is edited by a pass of ours alone, and the
 * names that tie it to the source stay as they are. */
#include "modes/kernel/launch/shrink.h"
#include "modes/kernel/state.h"
#include "syntax/snapshot.h"

/* The smallest edit that turns one text into the other, so that edits of other lines can join. */
static whittle_byte_edit edit_between(size_t file, whittle_text before, whittle_text after)
{
    size_t head = 0, tail = 0, shorter = WHITTLE_MIN(before.size, after.size);
    while (head < shorter && before.bytes[head] == after.bytes[head])
        head++;
    while (head + tail < shorter &&
           before.bytes[before.size - 1 - tail] == after.bytes[after.size - 1 - tail])
        tail++;
    return (whittle_byte_edit){ .file = file,
                                .begin = head,
                                .end = before.size - tail,
                                .text = { after.bytes + head, after.size - head - tail } };
}

/* The original's parameters that the kernel still seems to have. Only a driver can be sure, since
 * a macro may hide them, but a wrong guess merely costs a test. */
static whittle_entry_point remaining_parameters(const whittle_kernel *kernel, whittle_arena *arena,
                                                const whittle_fileset *files,
                                                const whittle_launch *launch)
{
    const whittle_entry_point *original =
        whittle_kernel_entry(launch, &kernel->diagnosis.original.sides[WHITTLE_FAILING]);
    if (!original)
        return (whittle_entry_point){ 0 };
    const whittle_snapshot *snapshot =
        whittle_snapshot_build(arena, whittle_program_new(arena, files, false));
    WHITTLE_EACH_NODE (function, snapshot, WHITTLE_NODE_FUNCTION) {
        const whittle_node *head = function->child->next;
        if (!whittle_token_is(&snapshot->tokens[head->op], original->name))
            continue;
        whittle_entry_point remaining = { .name = original->name };
        for (uint32_t i = head->op + 1; i < head->end; i++)
            WHITTLE_EACH (parameter, &original->parameters)
                if (whittle_token_is(&snapshot->tokens[i], parameter->name))
                    WHITTLE_PUSH(arena, &remaining.parameters, *parameter);
        return remaining;
    }
    return *original;
}

static whittle_status propose_launches(void *context, whittle_arena *arena,
                                       const whittle_fileset *files, whittle_byte_candidates *out)
{
    const whittle_kernel *kernel = context;
    whittle_launch launch = whittle_kernel_launch(arena, files);
    if (!launch.kernel)
        return WHITTLE_OK;
    whittle_entry_point entry = remaining_parameters(kernel, arena, files, &launch);
    const whittle_file *file = whittle_fileset_find(files, WHITTLE_LAUNCH_NAME);
    whittle_launches launches = whittle_launch_shrink(arena, &launch, &entry);
    WHITTLE_EACH (smaller, &launches) {
        whittle_byte_edits edits = { 0 };
        WHITTLE_PUSH(arena, &edits,
                     edit_between((size_t)(file - files->items), file->text,
                                  whittle_launch_write(arena, smaller)));
        WHITTLE_PUSH(arena, out, edits);
    }
    return WHITTLE_OK;
}

void whittle_kernel_advise(whittle_oracle *oracle, whittle_advice *advice)
{
    whittle_kernel *kernel = (whittle_kernel *)oracle;
    whittle_arena *arena = kernel->diagnosis.arena;
    whittle_launch launch = whittle_kernel_own_launch(kernel);
    kernel->reducing = true;
    WHITTLE_EACH (option, &kernel->builds[WHITTLE_FAILING].options.arguments)
        if (option->roles & WHITTLE_ROLE_LANGUAGE)
            WHITTLE_PUSH(arena, &advice->parse_flags,
                         whittle_format(arena, "%s%s", option->name,
                                        whittle_cl_option_value(arena, option)));
    if (!launch.kernel)
        return;
    advice->runs = true;
    WHITTLE_PUSH(
        arena, &advice->passes,
        (whittle_outside_pass){ .name = "launch", .propose = propose_launches, .context = kernel });
    WHITTLE_PUSH(arena, &advice->frozen, WHITTLE_LAUNCH_NAME);
    WHITTLE_PUSH(arena, &advice->fixed_names, launch.kernel);
    WHITTLE_EACH (argument, &launch.arguments)
        WHITTLE_PUSH(arena, &advice->fixed_names, argument->name);
}
