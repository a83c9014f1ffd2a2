#include "diagnose/flags/options.h"

#include "base/bisect.h"
#include "base/shell.h"
#include "diagnose/mode.h"
#include "runner/environment.h"

#include <string.h>

typedef struct dropping {
    whittle_subject *subject;
    whittle_call *call;
    unsigned kept; /* roles */
    whittle_call_question *ask;
    void *context;
} dropping;

whittle_call whittle_call_with_override(whittle_arena *arena, const whittle_call *call,
                                        const whittle_override *override)
{
    const char *flags = whittle_shell_join(arena, &override->add);
    whittle_call added = whittle_call_append(arena, &(whittle_call){ 0 }, flags);
    whittle_call dropped = whittle_call_of_options(arena, &override->drop);
    whittle_call changed = whittle_call_minus(arena, call, &dropped);

    changed.program = override->compiler ? override->compiler : call->program;
    if (added.arguments.count == 1 && whittle_call_last(&added, WHITTLE_ROLE_LEVEL))
        return whittle_call_replace(arena, &changed, WHITTLE_ROLE_LEVEL, flags);
    return whittle_call_plus(arena, &changed, &added);
}

static whittle_call remaining(const dropping *self, const bool *kept)
{
    whittle_call call = { .program = self->call->program };

    WHITTLE_EACH (argument, &self->call->arguments)
        if ((argument->roles & self->kept) || *kept++)
            WHITTLE_PUSH(self->subject->arena, &call.arguments, *argument);
    return call;
}

static whittle_status ask_fewer(void *context, const bool *kept, whittle_reply *reply,
                                whittle_error *error)
{
    const dropping *self = context;
    whittle_call call = remaining(self, kept);
    bool fails;

    WHITTLE_TRY(self->ask(self->context, &call, &fails, error));
    *reply = fails ? WHITTLE_REPLY_YES : WHITTLE_REPLY_NO;
    return WHITTLE_OK;
}

static whittle_status drop(dropping *self, whittle_error *error)
{
    whittle_arena *arena = self->subject->arena;
    size_t count = whittle_call_without(arena, self->call, self->kept).arguments.count;
    bool *kept = WHITTLE_ARRAY(arena, bool, count);
    whittle_status status = whittle_minimise(kept, count, ask_fewer, self, error);

    *self->call = remaining(self, kept);
    return status;
}

static bool is_native(const whittle_argument *argument)
{
    const char *word = argument->words.items[0];
    return whittle_starts_with(word, "-m") && whittle_ends_with(word, "=native");
}

/* What the driver makes of the options, which -### shows on the line for cc1. */
static whittle_status native_meaning(whittle_subject *subject, const whittle_call *call,
                                     const whittle_call *native, whittle_strings *meaning,
                                     whittle_error *error)
{
    whittle_arena *arena = subject->arena;
    whittle_call asked = whittle_call_only(arena, call, WHITTLE_ROLE_TOOL);
    whittle_strings words = { 0 };
    whittle_outcome outcome;

    asked = whittle_call_plus(arena, &asked, native);
    asked = whittle_call_append(arena, &asked, "'-###' -S -x c /dev/null");
    whittle_command command = { .arguments = whittle_call_words(arena, &asked),
                                .environment = whittle_tool_environment(arena) };
    WHITTLE_TRY(whittle_subject_execute(subject, &command, &outcome, error));
    for (whittle_text line; whittle_text_next_line(&outcome.err, &line);)
        if (line.size && line.bytes[0] == ' ' && whittle_text_contains(line, "cc1"))
            words = whittle_shell_split(arena, whittle_text_copy(arena, line).bytes);

    bool clang = whittle_strings_contain(&words, "-cc1");
    const char *before = "", *cpu = whittle_call_find(native, "-mcpu") ? "-mcpu" : "-march";
    WHITTLE_EACH (each, &words) {
        const char *word = *each, *flag = NULL;
        if (whittle_starts_with(before, "-target-cpu"))
            flag = whittle_format(arena, "%s=%s", cpu, word);
        else if (whittle_starts_with(before, "-target-feature") && *word)
            flag = whittle_format(arena, "-m%s%s", *word == '-' ? "no-" : "", word + 1);
        else if (whittle_text_is(whittle_text_of(before), "--param"))
            flag = whittle_format(arena, "--param=%s", word);
        else if (!clang &&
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
static whittle_status expand_native(dropping *self, whittle_error *error)
{
    whittle_arena *arena = self->subject->arena;
    whittle_call native = { 0 };
    whittle_strings meaning = { 0 };

    WHITTLE_EACH (argument, &self->call->arguments)
        if (is_native(argument))
            WHITTLE_PUSH(arena, &native.arguments, *argument);
    if (native.arguments.count > 0)
        WHITTLE_TRY(native_meaning(self->subject, self->call, &native, &meaning, error));
    for (; meaning.count > 0; meaning.count = meaning.count > 1) {
        whittle_call expanded = whittle_call_minus(arena, self->call, &native);
        whittle_call stage = whittle_call_only(arena, &expanded, WHITTLE_ROLE_STAGE);
        bool fails;

        stage.program = NULL;
        expanded = whittle_call_replace(arena, &expanded, WHITTLE_ROLE_STAGE,
                                        whittle_shell_join(arena, &meaning));
        expanded = whittle_call_insert(arena, &expanded, whittle_call_line(arena, &stage));
        WHITTLE_TRY(self->ask(self->context, &expanded, &fails, error));
        if (fails) {
            *self->call = expanded;
            return drop(self, error);
        }
    }
    return WHITTLE_OK;
}

whittle_status whittle_options_drop(whittle_subject *subject, whittle_call *call, unsigned kept,
                                    whittle_call_question *ask, void *context, whittle_error *error)
{
    dropping self = { .subject = subject,
                      .call = call,
                      .kept = kept | WHITTLE_ROLE_INPUT | WHITTLE_ROLE_OUTPUT | WHITTLE_ROLE_STAGE |
                              WHITTLE_ROLE_FRONT_END,
                      .ask = ask,
                      .context = context };
    size_t before = call->arguments.count;

    /* Twice, since an option may be needed only while a later one is there: -std=gnu11 after
     * -std=c89, or -I for an -include. */
    WHITTLE_TRY(drop(&self, error));
    if (call->arguments.count < before)
        WHITTLE_TRY(drop(&self, error));
    return expand_native(&self, error);
}

whittle_status whittle_survey_setup(whittle_subject *subject, const whittle_setup *setup,
                                    const char *name, whittle_strings *failing,
                                    whittle_strings *working, whittle_error *error)
{
    whittle_probe probe = { .question = WHITTLE_ASK_AGREEMENT, .setup = *setup };
    bool found;

    WHITTLE_TRY(
        whittle_probe_run(subject, &subject->diagnosis->evidence.tally, &probe, &found, error));
    if (probe.seen.comparison == WHITTLE_SAME_FAILURE)
        WHITTLE_PUSH(subject->arena, failing, name);
    else if (probe.seen.comparison == WHITTLE_WORKS)
        WHITTLE_PUSH(subject->arena, working, name);
    return WHITTLE_OK;
}
