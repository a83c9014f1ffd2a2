/* Varies a compiler call: fewer options, other optimisation levels, other versions. */
#include "toolchain/flags.h"

#include "base/shell.h"
#include "runner/command.h"

#include <string.h>

static whittle_status ask(const whittle_flag_search *search, const whittle_strings *call,
                          whittle_call_result *result, whittle_error *error)
{
    whittle_text messages = { 0 };
    return search->ask(search->context, call, result, &messages, error);
}

whittle_strings whittle_call_with(whittle_arena *arena, const whittle_strings *call,
                                  const char *flags)
{
    whittle_strings longer = { 0 }, more = whittle_shell_split(arena, flags);
    WHITTLE_EACH (word, call)
        WHITTLE_PUSH(arena, &longer, *word);
    WHITTLE_EACH (word, &more)
        WHITTLE_PUSH(arena, &longer, *word);
    return longer;
}

whittle_strings whittle_call_before_files(whittle_arena *arena, const whittle_strings *call,
                                          const char *flag)
{
    size_t at = 1;
    while (at < call->count && *call->items[at] == '-')
        at += whittle_option_takes_value(call->items[at]) && at + 1 < call->count ? 2 : 1;
    whittle_strings longer = { 0 };
    WHITTLE_EACH (word, call) {
        WHITTLE_PUSH(arena, &longer, *word);
        if (longer.count == at)
            WHITTLE_PUSH(arena, &longer, flag);
    }
    return longer;
}

bool whittle_call_finds_cc1(const whittle_strings *call, const char *const *word)
{
    return whittle_starts_with(*word, "-B") || (word > call->items && strcmp(word[-1], "-B") == 0);
}

/* An argument, with its value if that is a word of its own. */
typedef struct option {
    size_t first, count;
    bool dropped;
} option;

typedef struct reduction {
    const whittle_flag_search *search;
    const whittle_strings *call;
    WHITTLE_LIST(option) options; /* those that may go */
} reduction;

/* These choose what is produced, or are files. */
static bool must_stay(const char *word)
{
    static const char *const kept[] = { "-",  "-o",   "-c",        "-S",
                                        "-E", "-cc1", "-emit-obj", "-fsyntax-only" };
    for (size_t i = 0; i < WHITTLE_COUNT(kept); i++)
        if (strcmp(word, kept[i]) == 0)
            return true;
    return *word != '-';
}

static whittle_strings remaining(const reduction *reduce)
{
    whittle_strings call = { 0 };
    size_t next = 0;
    for (size_t i = 0; i < reduce->call->count;) {
        const option *here = next < reduce->options.count && reduce->options.items[next].first == i
                                 ? &reduce->options.items[next++]
                                 : NULL;
        if (here && here->dropped)
            i += here->count;
        else
            WHITTLE_PUSH(reduce->search->arena, &call, reduce->call->items[i++]);
    }
    return call;
}

/* Drops the options in [begin, end) all at once, or else each half in turn. */
static whittle_status drop_range(reduction *reduce, size_t begin, size_t end, whittle_error *error)
{
    if (begin == end)
        return WHITTLE_OK;
    for (size_t i = begin; i < end; i++)
        reduce->options.items[i].dropped = true;
    whittle_strings call = remaining(reduce);
    whittle_call_result result;
    WHITTLE_TRY(ask(reduce->search, &call, &result, error));
    if (result == WHITTLE_CALL_FAILS)
        return WHITTLE_OK;
    for (size_t i = begin; i < end; i++)
        reduce->options.items[i].dropped = false;
    if (end - begin == 1)
        return WHITTLE_OK;
    size_t middle = begin + (end - begin) / 2;
    WHITTLE_TRY(drop_range(reduce, begin, middle, error));
    return drop_range(reduce, middle, end, error);
}

static whittle_status drop_options(const whittle_flag_search *search, whittle_strings *call,
                                   whittle_error *error)
{
    reduction reduce = { search, call, { 0 } };
    for (size_t i = 1, count; i < call->count; i += count) {
        count = whittle_option_takes_value(call->items[i]) && i + 1 < call->count ? 2 : 1;
        if (!must_stay(call->items[i]))
            WHITTLE_PUSH(search->arena, &reduce.options, (option){ i, count, false });
    }
    WHITTLE_TRY(drop_range(&reduce, 0, reduce.options.count, error));
    *call = remaining(&reduce);
    return WHITTLE_OK;
}

static bool is_native(const char *word)
{
    return whittle_starts_with(word, "-m") && whittle_ends_with(word, "=native");
}

/* What the driver makes of the options, which -### shows on the line for cc1. */
static whittle_status native_meaning(const whittle_flag_search *search, const whittle_strings *call,
                                     whittle_strings *meaning, whittle_error *error)
{
    whittle_arena *arena = search->arena;
    whittle_strings asked = { 0 };
    WHITTLE_EACH (word, call)
        if (word == call->items || is_native(*word) || whittle_call_finds_cc1(call, word))
            WHITTLE_PUSH(arena, &asked, *word);
    whittle_command command = { .arguments =
                                    whittle_call_with(arena, &asked, "'-###' -S -x c /dev/null"),
                                .environment = whittle_tool_environment(arena) };
    whittle_outcome outcome;
    WHITTLE_TRY(whittle_run_once(arena, search->runner, NULL, NULL, &command, &outcome, error));

    whittle_strings words = { 0 };
    for (whittle_text line; whittle_text_next_line(&outcome.err, &line);)
        if (line.size && line.bytes[0] == ' ' && whittle_text_contains(line, "cc1"))
            words = whittle_shell_split(arena, whittle_text_copy(arena, line).bytes);
    const char *before = "";
    WHITTLE_EACH (each, &words) {
        const char *word = *each, *flag = NULL;
        if (whittle_starts_with(before, "-target-cpu"))
            flag = whittle_format(
                arena, "%s=%s", whittle_strings_contain(call, "-mcpu=native") ? "-mcpu" : "-march",
                word);
        else if (whittle_starts_with(before, "-target-feature") && *word)
            flag = whittle_format(arena, "-m%s%s", *word == '-' ? "no-" : "", word + 1);
        else if (whittle_text_is(whittle_text_of(before), "--param"))
            flag = whittle_format(arena, "--param=%s", word);
        else if (search->compiler->family == WHITTLE_FAMILY_GCC &&
                 (whittle_starts_with(word, "-m") || whittle_starts_with(word, "--param=")))
            flag = word;
        if (flag)
            WHITTLE_PUSH(arena, meaning, flag);
        before = word;
    }
    return WHITTLE_OK;
}

/* Tries the whole meaning, then the processor's name alone: clang's driver has no flag for some
 * of the features that it passes on. */
static whittle_status expand_native(const whittle_flag_search *search, whittle_strings *call,
                                    whittle_error *error)
{
    bool native = false;
    WHITTLE_EACH (word, call)
        native |= is_native(*word);
    if (!native)
        return WHITTLE_OK;
    whittle_strings meaning = { 0 };
    WHITTLE_TRY(native_meaning(search, call, &meaning, error));

    for (; meaning.count; meaning.count = meaning.count > 1) {
        whittle_strings expanded = { 0 };
        bool placed = false;
        WHITTLE_EACH (word, call) {
            if (!is_native(*word))
                WHITTLE_PUSH(search->arena, &expanded, *word);
            for (size_t i = 0; is_native(*word) && !placed && i < meaning.count; i++)
                WHITTLE_PUSH(search->arena, &expanded, meaning.items[i]);
            placed |= is_native(*word);
        }
        whittle_call_result result;
        WHITTLE_TRY(ask(search, &expanded, &result, error));
        if (result == WHITTLE_CALL_FAILS) {
            *call = expanded;
            return drop_options(search, call, error);
        }
    }
    return WHITTLE_OK;
}

whittle_status whittle_flags_reduce(const whittle_flag_search *search, whittle_strings *call,
                                    whittle_error *error)
{
    /* Twice, since an option may be needed only while a later one is there: -std=gnu11 after
     * -std=c89, or -I for an -include. */
    size_t before = call->count;
    WHITTLE_TRY(drop_options(search, call, error));
    if (call->count < before && call->count > 2)
        WHITTLE_TRY(drop_options(search, call, error));
    return expand_native(search, call, error);
}

static bool is_level(const char *word)
{
    return whittle_starts_with(word, "-O") || strcmp(word, "-cl-opt-disable") == 0;
}

whittle_strings whittle_call_at_level(whittle_arena *arena, const whittle_strings *call,
                                      const char *level)
{
    whittle_strings other = { 0 };
    WHITTLE_EACH (word, call) {
        if (word == call->items || !is_level(*word))
            WHITTLE_PUSH(arena, &other, *word);
    }
    return whittle_call_before_files(arena, &other, level);
}

whittle_status whittle_flags_levels(const whittle_flag_search *search, const whittle_strings *call,
                                    whittle_strings *failing, whittle_strings *working,
                                    whittle_error *error)
{
    static const char *const levels[] = { "-O0", "-O1", "-O2", "-O3", "-Os" };
    if (search->compiler->family == WHITTLE_FAMILY_OTHER)
        return WHITTLE_OK;
    const char *own = NULL;
    WHITTLE_EACH (word, call)
        own = is_level(*word) ? *word : own;
    /* clang optimises OpenCL unless it is told not to. */
    bool opencl = whittle_strings_contain(call, "cl");
    WHITTLE_EACH (word, call)
        opencl |= whittle_ends_with(*word, ".cl");
    own = own ? own : opencl ? "-O2" : "-O0";

    WHITTLE_PUSH(search->arena, failing, own);
    for (size_t i = 0; i < WHITTLE_COUNT(levels); i++) {
        if (strcmp(levels[i], own) == 0)
            continue;
        whittle_strings other = whittle_call_at_level(search->arena, call, levels[i]);
        whittle_call_result result;
        WHITTLE_TRY(ask(search, &other, &result, error));
        if (result != WHITTLE_CALL_OTHER)
            WHITTLE_PUSH(search->arena, result == WHITTLE_CALL_FAILS ? failing : working,
                         levels[i]);
    }
    return WHITTLE_OK;
}

whittle_status whittle_flags_versions(const whittle_flag_search *search,
                                      const whittle_strings *call, whittle_strings *failing,
                                      whittle_strings *working, whittle_error *error)
{
    whittle_arena *arena = search->arena;
    WHITTLE_PUSH(arena, failing, search->compiler->version);
    whittle_strings siblings = whittle_compiler_siblings(arena, search->compiler);
    WHITTLE_EACH (sibling, &siblings) {
        /* -B would have the other driver run this one's cc1. */
        whittle_strings other = { 0 };
        WHITTLE_PUSH(arena, &other, *sibling);
        WHITTLE_EACH (word, call)
            if (word != call->items && !whittle_call_finds_cc1(call, word))
                WHITTLE_PUSH(arena, &other, *word);

        whittle_compiler compiler;
        WHITTLE_TRY(whittle_compiler_describe(arena, search->runner, &other, &compiler, error));
        bool same_target =
            !compiler.target || !search->compiler->target ||
            strncmp(compiler.target, search->compiler->target, strcspn(compiler.target, "-")) == 0;
        if (!same_target || whittle_strings_contain(failing, compiler.version) ||
            whittle_strings_contain(working, compiler.version))
            continue;
        whittle_call_result result;
        WHITTLE_TRY(ask(search, &other, &result, error));
        if (result != WHITTLE_CALL_OTHER)
            WHITTLE_PUSH(arena, result == WHITTLE_CALL_FAILS ? failing : working, compiler.version);
    }
    return WHITTLE_OK;
}
