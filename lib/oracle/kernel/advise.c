/* Tells the engine how to treat a kernel: the launch is edited by a pass of ours alone, and the
 * names that tie it to the source stay as they are. */
#include "oracle/kernel/shrink.h"
#include "oracle/kernel/state.h"
#include "oracle/shell.h"
#include "source/lexer.h"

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

static whittle_status propose_launches(void *context, whittle_arena *arena,
                                       const whittle_fileset *files, whittle_byte_candidates *out)
{
    const whittle_kernel *kernel = context;
    whittle_launch launch = whittle_kernel_launch_of(kernel, arena, files);
    if (!launch.kernel)
        return WHITTLE_OK;
    whittle_tokens tokens = { 0 };
    WHITTLE_EACH (file, files)
        if (strcmp(file->name, WHITTLE_LAUNCH_NAME) != 0)
            whittle_lex(arena, file->text, WHITTLE_LANGUAGE_OPENCL, &tokens);
    whittle_strings live = { 0 };
    WHITTLE_EACH (argument, &launch.arguments)
        WHITTLE_EACH (token, &tokens)
            if (whittle_token_is(token, argument->name) &&
                !whittle_strings_contain(&live, argument->name))
                WHITTLE_PUSH(arena, &live, argument->name);

    const whittle_file *file = whittle_fileset_find(files, WHITTLE_LAUNCH_NAME);
    whittle_launches launches = whittle_launch_shrink(arena, &launch, &live);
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
