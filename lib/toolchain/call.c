#include "toolchain/call.h"

#include "base/shell.h"

#include <string.h>

static void add_words(whittle_arena *arena, whittle_call *call, const whittle_strings *words,
                      size_t at)
{
    while (at < words->count) {
        whittle_argument option = whittle_argument_read(arena, words, at);
        WHITTLE_PUSH(arena, &call->arguments, option);
        at += option.words.count;
    }
}

whittle_call whittle_call_parse(whittle_arena *arena, const whittle_strings *words)
{
    whittle_call call = { .program = words->count ? words->items[0] : NULL };
    add_words(arena, &call, words, 1);
    return call;
}

whittle_call whittle_call_of_options(whittle_arena *arena, const whittle_strings *words)
{
    whittle_call call = { 0 };
    add_words(arena, &call, words, 0);
    return call;
}

whittle_strings whittle_call_words(whittle_arena *arena, const whittle_call *call)
{
    whittle_strings words = { 0 };
    if (call->program)
        WHITTLE_PUSH(arena, &words, call->program);
    WHITTLE_EACH (option, &call->arguments)
        WHITTLE_APPEND(arena, &words, &option->words);
    return words;
}

const char *whittle_call_line(whittle_arena *arena, const whittle_call *call)
{
    whittle_strings words = whittle_call_words(arena, call);
    return whittle_shell_join(arena, &words);
}

const whittle_argument *whittle_call_last(const whittle_call *call, unsigned roles)
{
    const whittle_argument *found = NULL;
    WHITTLE_EACH (option, &call->arguments)
        found = option->roles & roles ? option : found;
    return found;
}

const whittle_argument *whittle_call_find(const whittle_call *call, const char *prefix)
{
    const whittle_argument *found = NULL;
    WHITTLE_EACH (option, &call->arguments)
        found = whittle_starts_with(option->words.items[0], prefix) ? option : found;
    return found;
}

const char *whittle_call_level(const whittle_call *call)
{
    const whittle_argument *level = whittle_call_find(call, "-O");

    if (level)
        return level->words.items[0];
    /* clang optimises OpenCL unless it is told not to. */
    WHITTLE_EACH (argument, &call->arguments)
        if ((strcmp(argument->name, "-x") == 0 && strcmp(argument->value, "cl") == 0) ||
            ((argument->roles & WHITTLE_ROLE_INPUT) && whittle_ends_with(argument->value, ".cl")))
            return whittle_call_find(call, "-cl-opt-disable") ? "-O0" : "-O2";
    return "-O0";
}

bool whittle_call_has(const whittle_call *call, const whittle_argument *option)
{
    WHITTLE_EACH (each, &call->arguments)
        if (strcmp(each->name, option->name) == 0 && strcmp(each->value, option->value) == 0)
            return true;
    return false;
}

static whittle_call filter(whittle_arena *arena, const whittle_call *call, unsigned roles,
                           bool wanted)
{
    whittle_call result = { .program = call->program };
    WHITTLE_EACH (option, &call->arguments)
        if (((option->roles & roles) != 0) == wanted)
            WHITTLE_PUSH(arena, &result.arguments, *option);
    return result;
}

whittle_call whittle_call_only(whittle_arena *arena, const whittle_call *call, unsigned roles)
{
    return filter(arena, call, roles, true);
}

whittle_call whittle_call_without(whittle_arena *arena, const whittle_call *call, unsigned roles)
{
    return filter(arena, call, roles, false);
}

whittle_call whittle_call_minus(whittle_arena *arena, const whittle_call *call,
                                const whittle_call *other)
{
    whittle_call result = { .program = call->program };
    WHITTLE_EACH (option, &call->arguments)
        if (!whittle_call_has(other, option))
            WHITTLE_PUSH(arena, &result.arguments, *option);
    return result;
}

whittle_call whittle_call_plus(whittle_arena *arena, const whittle_call *call,
                               const whittle_call *other)
{
    whittle_call result = whittle_call_without(arena, call, 0);
    WHITTLE_APPEND(arena, &result.arguments, &other->arguments);
    return result;
}

static whittle_call splice(whittle_arena *arena, const whittle_call *call, size_t at,
                           const char *flags)
{
    whittle_strings words = whittle_shell_split(arena, flags);
    whittle_call result = { .program = call->program };
    for (size_t i = 0; i <= call->arguments.count; i++) {
        if (i == at)
            add_words(arena, &result, &words, 0);
        if (i < call->arguments.count)
            WHITTLE_PUSH(arena, &result.arguments, call->arguments.items[i]);
    }
    return result;
}

whittle_call whittle_call_append(whittle_arena *arena, const whittle_call *call, const char *flags)
{
    return splice(arena, call, call->arguments.count, flags);
}

whittle_call whittle_call_insert(whittle_arena *arena, const whittle_call *call, const char *flags)
{
    /* Among options alone, what looks like an input is the value of one that we do not know. */
    size_t at = call->program ? 0 : call->arguments.count;
    while (at < call->arguments.count && !(call->arguments.items[at].roles & WHITTLE_ROLE_INPUT))
        at++;
    return splice(arena, call, at, flags);
}

whittle_call whittle_call_replace(whittle_arena *arena, const whittle_call *call, unsigned roles,
                                  const char *flags)
{
    whittle_call rest = whittle_call_without(arena, call, roles);
    return whittle_call_insert(arena, &rest, flags);
}
