#include "tester/chance.h"

#include "base/text.h"

enum {
    STEADY_SAMPLE = 8, /* runs, for a failure that has always shown */
    WIDE_SAMPLE = 24,  /* for one that has not */
    FEWEST_RUNS = 2,
    MOST_TO_CURE = 200,
    MOST_TO_SHOW = 16
};

/* The risks that are accepted: of taking luck for a cure, and of missing a failure once. */
static const double false_cure = 0.001, missed_failure = 0.05;

/* Seconds to spend on each question. */
static const double retry_seconds = 3, steady_seconds = 2, wide_seconds = 10;

/* The chance that what happened `count` times in `runs` happens in each of `more`. */
static double chance_of_streak(unsigned count, unsigned runs, unsigned more)
{
    double chance = 1;
    for (unsigned i = 0; i < more; i++)
        chance *= (double)(count + 1 + i) / (runs + 2 + i);
    return chance;
}

double whittle_chance_of_passes(const whittle_tally *original, unsigned runs)
{
    return chance_of_streak(original->passes, original->runs, runs);
}

bool whittle_should_retry(const whittle_tally *original)
{
    return original->runs < WIDE_SAMPLE && original->seconds < retry_seconds;
}

unsigned whittle_samples_wanted(const whittle_tally *original, double seconds)
{
    unsigned sample = seconds < steady_seconds ? STEADY_SAMPLE : FEWEST_RUNS;

    if (original->failures < original->runs)
        sample = seconds < wide_seconds ? WIDE_SAMPLE : 0;
    return sample - WHITTLE_MIN(sample, original->runs);
}

bool whittle_may_be_luck(const whittle_tally *original, const whittle_tally *setup)
{
    if (setup->runs < FEWEST_RUNS)
        return true;
    return whittle_chance_of_passes(original, setup->runs) > false_cure &&
           (whittle_is_intermittent(original) ? setup->runs < MOST_TO_CURE
                                              : setup->seconds < steady_seconds);
}

unsigned whittle_runs_to_show_within(const whittle_tally *original, unsigned most)
{
    unsigned misses = original->runs - original->failures, runs = 1;

    while (misses > 0 && runs < most &&
           chance_of_streak(misses, original->runs, runs) > missed_failure)
        runs++;
    return runs;
}

unsigned whittle_runs_to_show(const whittle_tally *original)
{
    return whittle_runs_to_show_within(original, MOST_TO_SHOW);
}
