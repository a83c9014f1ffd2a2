/* One run that shows something settles a probe. A run that shows nothing may be luck, so it is
 * repeated: always for a cure, and for the other questions if the failure is intermittent. */
#include "diagnose/probe.h"

#include <string.h>

/* After this long, a probe that is no cure makes do with the runs that it has had. */
static const double search_seconds = 3;

static const struct {
    whittle_probe_result quiet, shown;
} results[] = {
    [WHITTLE_ASK_CURE] = { WHITTLE_PROBE_CURES, WHITTLE_PROBE_NO_EFFECT },
    [WHITTLE_ASK_TRIGGER] = { WHITTLE_PROBE_NO_EFFECT, WHITTLE_PROBE_FOUND },
    [WHITTLE_ASK_CHANGE] = { WHITTLE_PROBE_CLEAN, WHITTLE_PROBE_FOUND },
    [WHITTLE_ASK_DEFECTS] = { WHITTLE_PROBE_CLEAN, WHITTLE_PROBE_FOUND },
    [WHITTLE_ASK_AGREEMENT] = { WHITTLE_PROBE_AGREES, WHITTLE_PROBE_DISAGREES },
};

bool whittle_probe_works(const whittle_probe *probe, const whittle_observation *seen)
{
    return seen->comparison == WHITTLE_WORKS ||
           (seen->comparison == WHITTLE_OTHER_OUTPUT && probe->may_differ);
}

static bool shows_something(const whittle_probe *probe)
{
    if (probe->question == WHITTLE_ASK_DEFECTS)
        return probe->seen.defects.count > 0;
    if (probe->question == WHITTLE_ASK_TRIGGER)
        return probe->seen.comparison == WHITTLE_SAME_FAILURE;
    return !whittle_probe_works(probe, &probe->seen);
}

static bool wants_more(const whittle_probe *probe, const whittle_tally *original)
{
    if (probe->seen.obstacle || shows_something(probe) ||
        !whittle_may_be_luck(original, &probe->tally))
        return false;
    return probe->question == WHITTLE_ASK_CURE || probe->must_be_sure ||
           (whittle_is_intermittent(original) && probe->tally.seconds < search_seconds);
}

static whittle_status repeat(whittle_subject *subject, const whittle_tally *original,
                             whittle_probe *probe, whittle_error *error)
{
    probe->tally = (whittle_tally){ 0 };
    do {
        subject->repeats = probe->tally.runs > 0;
        whittle_status status = whittle_subject_try(subject, &probe->setup, &probe->seen, error);
        subject->repeats = false;
        WHITTLE_TRY(status);
        whittle_tally_add(&probe->tally, &probe->seen);
    } while (wants_more(probe, original));
    return WHITTLE_OK;
}

static const char *describe_quiet(whittle_arena *arena, const whittle_probe *probe,
                                  const whittle_tally *original)
{
    unsigned runs = probe->tally.runs;

    if (runs == 1)
        return NULL;
    return whittle_format(
        arena, "in all of %u runs%s%s", runs,
        whittle_is_intermittent(original)
            ? whittle_format(arena, ", which chance alone gives 1 time in %.0f",
                             1 / whittle_chance_of_passes(original, runs))
            : "",
        probe->seen.comparison == WHITTLE_OTHER_OUTPUT ? "; some output still differs" : "");
}

static const char *describe_shown(whittle_arena *arena, const whittle_probe *probe)
{
    const whittle_observation *seen = &probe->seen;

    if (probe->question == WHITTLE_ASK_DEFECTS) {
        const whittle_defect *first = &seen->defects.items[0];
        return first->location ? whittle_format(arena, "%s: %s", first->location, first->message)
                               : first->message;
    }
    if (probe->question != WHITTLE_ASK_CURE || seen->comparison != WHITTLE_SAME_FAILURE)
        return whittle_format(arena, "it %s", whittle_failure_describe(arena, &seen->failure));
    return probe->tally.runs > 1 ? whittle_format(arena, "it fails in run %u", probe->tally.runs)
                                 : NULL;
}

whittle_status whittle_probe_run(whittle_subject *subject, const whittle_tally *original,
                                 whittle_probe *probe, bool *found, whittle_error *error)
{
    *found = true;
    if (probe->search && !probe->obstacle)
        WHITTLE_TRY(probe->search(subject, probe, found, error));
    if (!*found || probe->result != WHITTLE_PROBE_NOT_RUN)
        return WHITTLE_OK;

    if (!probe->obstacle) {
        WHITTLE_TRY(repeat(subject, original, probe, error));
        probe->obstacle = probe->seen.obstacle;
    }
    if (probe->obstacle) {
        probe->detail = probe->obstacle;
    } else if (shows_something(probe)) {
        probe->result = results[probe->question].shown;
        probe->detail = describe_shown(subject->arena, probe);
    } else {
        probe->result = results[probe->question].quiet;
        probe->detail = describe_quiet(subject->arena, probe, original);
    }
    return WHITTLE_OK;
}

const whittle_probe *whittle_probe_with(const whittle_evidence *evidence, int topic,
                                        whittle_probe_result result)
{
    WHITTLE_EACH (probe, &evidence->probes)
        if ((*probe)->topic == topic && (*probe)->result == result)
            return *probe;
    return NULL;
}

const whittle_probe *whittle_probe_ran(const whittle_evidence *evidence, int topic)
{
    WHITTLE_EACH (probe, &evidence->probes)
        if ((*probe)->topic == topic && (*probe)->result != WHITTLE_PROBE_NOT_RUN)
            return *probe;
    return NULL;
}

const whittle_probe *whittle_probe_named(const whittle_evidence *evidence, const char *name)
{
    for (size_t i = evidence->probes.count; name && i-- > 0;)
        if (strcmp(evidence->probes.items[i]->name, name) == 0)
            return evidence->probes.items[i];
    return NULL;
}

bool whittle_finding_lists(const whittle_finding *finding, const char *probe)
{
    WHITTLE_EACH (row, &finding->probes)
        if (strcmp(row->name, probe) == 0)
            return true;
    return false;
}

void whittle_probe_report(whittle_arena *arena, const whittle_probe *probe,
                          whittle_finding *finding)
{
    if (!probe->unlisted)
        WHITTLE_PUSH(arena, &finding->probes,
                     (whittle_probe_row){
                         .name = probe->name, .result = probe->result, .detail = probe->detail });
    if (probe->workaround && probe->result == WHITTLE_PROBE_CURES)
        whittle_strings_add_once(arena, &finding->workarounds, probe->name);
    if (probe->pass)
        finding->pass = probe->pass;
    if (probe->function) {
        finding->function = probe->function;
        finding->location = probe->location;
        finding->function_workaround =
            probe->result == WHITTLE_PROBE_CURES ? probe->attribute : NULL;
    }
}

void whittle_verdict_say(whittle_verdict *verdict, const char *format, ...)
{
    whittle_buffer sentence = { .arena = verdict->arena };
    va_list arguments;

    va_start(arguments, format);
    whittle_buffer_vformat(&sentence, format, arguments);
    va_end(arguments);
    WHITTLE_PUSH(verdict->arena, &verdict->sentences, whittle_buffer_view(&sentence).bytes);
}

const whittle_rule *whittle_rules_apply(whittle_arena *arena, const whittle_rule *rules,
                                        unsigned round, const whittle_evidence *evidence,
                                        whittle_verdict *out)
{
    for (const whittle_rule *rule = rules; rule->apply; rule++) {
        *out = (whittle_verdict){ .arena = arena };
        if (rule->round <= round && rule->apply(evidence, out))
            return rule;
    }
    *out = (whittle_verdict){ .arena = arena };
    return NULL;
}
