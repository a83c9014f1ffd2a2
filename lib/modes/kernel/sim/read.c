/* The words of a file, and what comes before and after its arguments. */
#include "modes/kernel/sim/reader.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

whittle_status whittle_sim_refuse(whittle_sim_reader *in, const char *format, ...)
{
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return whittle_fail(in->error, WHITTLE_ERR_ARGUMENT, "%s:%u: %s", in->path, in->line, reason);
}

char whittle_sim_peek(whittle_sim_reader *in)
{
    const char *at = in->at;
    unsigned line = in->line;
    while (isspace((unsigned char)*at) || *at == '#') {
        line += *at == '\n';
        at += *at == '#' ? strcspn(at, "\n") : 1;
    }
    if (*at) {
        in->at = at;
        in->line = line;
    }
    return *at;
}

const char *whittle_sim_take(whittle_sim_reader *in, size_t size)
{
    in->at += size;
    return whittle_text_copy(in->arena, (whittle_text){ in->at - size, size }).bytes;
}

const char *whittle_sim_word(whittle_sim_reader *in)
{
    return whittle_sim_peek(in) ? whittle_sim_take(in, strcspn(in->at, WHITTLE_SIM_SPACES "\n#"))
                                : "";
}

bool whittle_sim_size(const char *word, size_t *size)
{
    char *end;
    *size = strtoul(word, &end, 10);
    return isdigit((unsigned char)*word) && !*end && *size > 0;
}

/* Oclgrind takes one word. A whole line that ends like a source file is a name with spaces. */
static const char *read_program(whittle_sim_reader *in)
{
    if (!whittle_sim_peek(in))
        return "";
    size_t size = strcspn(in->at, "\n");
    while (isspace((unsigned char)in->at[size - 1]))
        size--;
    bool whole = size > 3 && memcmp(in->at + size - 3, ".cl", 3) == 0;
    return whole ? whittle_sim_take(in, size) : whittle_sim_word(in);
}

static bool take_word(whittle_sim_reader *in, const char *word)
{
    whittle_sim_reader ahead = *in;
    bool found = strcmp(whittle_sim_word(&ahead), word) == 0;
    if (found)
        *in = ahead;
    return found;
}

static whittle_status read_sizes(whittle_sim_reader *in, const char *what, size_t *sizes)
{
    double items = 1;
    for (int i = 0; i < WHITTLE_DIMENSIONS; i++) {
        const char *word = whittle_sim_word(in);
        if (!whittle_sim_size(word, &sizes[i]))
            return whittle_sim_refuse(in, "the %s size needs three positive numbers, found '%.40s'",
                                      what, word);
        items *= (double)sizes[i];
    }
    return items > UINT32_MAX ? whittle_sim_refuse(in, "the %s size is past 2^32 work-items", what)
                              : WHITTLE_OK;
}

static whittle_status read_shape(whittle_sim_reader *in, whittle_launch *launch)
{
    WHITTLE_TRY(read_sizes(in, "global", launch->global));
    if (!take_word(in, "auto"))
        WHITTLE_TRY(read_sizes(in, "work-group", launch->local));
    for (int i = take_word(in, "offset") ? 0 : WHITTLE_DIMENSIONS; i < WHITTLE_DIMENSIONS; i++)
        if (!take_word(in, "0") && !whittle_sim_size(whittle_sim_word(in), &launch->offset[i]))
            return whittle_sim_refuse(in, "the offset needs three numbers");
    if (take_word(in, "dimensions") &&
        (!whittle_sim_size(whittle_sim_word(in), &launch->dimensions) ||
         launch->dimensions > WHITTLE_DIMENSIONS))
        return whittle_sim_refuse(in, "there are 1, 2 or 3 dimensions");
    return WHITTLE_OK;
}

static whittle_status check_sharing(whittle_sim_reader *in, const whittle_launch *launch)
{
    WHITTLE_EACH (argument, &launch->arguments) {
        if (!argument->shares)
            continue;
        const whittle_kernel_arg *owner = whittle_launch_find(launch, argument->shares);
        size_t size = owner ? whittle_kernel_arg_size(owner) : 0;
        if (!owner || owner->shares || owner->image.kind || argument->at > size ||
            whittle_kernel_arg_size(argument) > size - argument->at)
            return whittle_sim_refuse(
                in, "'%s' does not lie within a buffer '%.40s' that has its own values",
                argument->name, argument->shares);
    }
    return WHITTLE_OK;
}

static whittle_status refuse_kernel(whittle_sim_reader *in, const whittle_entry_points *entries,
                                    const char *name)
{
    whittle_buffer names = { .arena = in->arena };
    WHITTLE_EACH (entry, entries)
        whittle_buffer_format(&names, " %s", entry->name);
    return whittle_sim_refuse(in, "the program has no kernel '%.80s'; it has:%s", name,
                              whittle_buffer_view(&names).bytes);
}

whittle_status whittle_launch_read(whittle_arena *arena, const char *path, whittle_text text,
                                   const whittle_entry_points *entries, whittle_launch *out,
                                   whittle_error *error)
{
    text = whittle_text_without_bom(text);
    whittle_sim_reader in = { .arena = arena,
                              .error = error,
                              .path = path,
                              .at = whittle_text_with_line_feeds(arena, text).bytes,
                              .line = 1 };
    if (strlen(in.at) != text.size)
        return whittle_sim_refuse(&in, "the file holds a NUL byte; save it as UTF-8 or ASCII text");

    *out = (whittle_launch){ .program = read_program(&in) };
    out->kernel = whittle_sim_word(&in);
    if (!*out->kernel)
        return whittle_sim_refuse(
            &in, "expected the name of the program's file, then that of the kernel");
    const whittle_entry_point *entry =
        entries ? whittle_entry_point_find(entries, out->kernel) : NULL;
    if (entries && !entry)
        return refuse_kernel(&in, entries, out->kernel);

    WHITTLE_TRY(read_shape(&in, out));
    while (whittle_sim_peek(&in)) {
        size_t index = out->arguments.count;
        if (entry && index == entry->parameters.count)
            return whittle_sim_refuse(&in, "'%.40s' follows the last of the kernel's %zu arguments",
                                      whittle_sim_word(&in), index);
        whittle_kernel_arg argument = { 0 };
        WHITTLE_TRY(whittle_sim_read_argument(&in, entry ? &entry->parameters.items[index] : NULL,
                                              &argument));
        WHITTLE_PUSH(arena, &out->arguments, argument);
    }
    if (entry && out->arguments.count < entry->parameters.count)
        return whittle_sim_refuse(&in, "the file ends before the argument for '%s'",
                                  entry->parameters.items[out->arguments.count].name);
    return check_sharing(&in, out);
}
