/* Tells the engine how to treat a kernel: the launch is edited by a pass of ours alone, and the
 * names that tie it to the source stay as they are. */
#include "base/shell.h"
#include "modes/kernel/shrink.h"
#include "modes/kernel/state.h"
#include "syntax/snapshot.h"

#include <string.h>

/* The smallest edit that turns one text into the other, so that edits of other lines can join. */
static whittle_byte_edit edit_between(size_t file, whittle_text before, whittle_text after)
{
    size_t head = 0, tail = 0, shorter = WHITTLE_MIN(before.size, after.size);
    while (head < shorter && before.bytes[head] == after.bytes[head])
        head++;
    while (head + tail < shorter &&
           before.bytes[before.size - 1 - tail] == after.bytes[after.size - 1 - tail])
        tail++;
    return (whittle_byte_edit){
        file, head, before.size - tail, { after.bytes + head, after.size - head - tail }
    };
}

/* The original's parameters that the kernel still seems to have. Only a driver can be sure, since
 * a macro may hide them, but a wrong guess merely costs a test. */
static whittle_entry_point remaining_parameters(const whittle_kernel *kernel, whittle_arena *arena,
                                                const whittle_fileset *files)
{
    const whittle_entry_point *original =
        whittle_entry_point_find(&kernel->shown.failing.entries, kernel->launch.kernel);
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
    whittle_launch launch = whittle_kernel_launch_of(kernel, arena, files);
    if (!launch.kernel)
        return WHITTLE_OK;
    whittle_entry_point entry = remaining_parameters(kernel, arena, files);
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
    whittle_arena *arena = kernel->arena;
    whittle_strings options =
        whittle_options_pick(arena, &kernel->sides.failing.options, WHITTLE_OPTION_TEXT);
    WHITTLE_EACH (option, &options) {
        const char *value = *option + 2 + strspn(*option + 2, " \t");
        if (*value == '"')
            value = whittle_shell_split(arena, value).items[0];
        WHITTLE_PUSH(arena, &advice->parse_flags, whittle_format(arena, "%.2s%s", *option, value));
    }
    if (!kernel->launcher.launch)
        return;
    advice->runs = true;
    WHITTLE_PUSH(arena, &advice->passes,
                 (whittle_outside_pass){ "launch", propose_launches, kernel });
    WHITTLE_PUSH(arena, &advice->frozen, WHITTLE_LAUNCH_NAME);
    WHITTLE_PUSH(arena, &advice->fixed_names, kernel->launch.kernel);
    WHITTLE_EACH (argument, &kernel->launch.arguments)
        WHITTLE_PUSH(arena, &advice->fixed_names, argument->name);
}
