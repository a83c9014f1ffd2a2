/* How often to repeat a run, given that a failure may stay away by chance.
 *
 * Nothing is assumed about the failure's rate beyond the runs that were seen (Laplace's rule of
 * succession). Eight failures in eight runs leave one chance in 2,002 that the next five all work,
 * so five runs prove a cure. After eight in twenty-four it takes about thirty. */
#ifndef WHITTLE_TESTER_CHANCE_H
#define WHITTLE_TESTER_CHANCE_H

#include <stdbool.h>

/* Runs of one setup. Those that are neither went wrong in another way. */
typedef struct whittle_tally {
    unsigned runs, failures, passes;
    double seconds;
} whittle_tally;

/* The share of the runs that showed the failure; 0 if there were none. */
static inline double whittle_tally_rate(const whittle_tally *tally)
{
    return tally->runs ? (double)tally->failures / tally->runs : 0;
}

/* Each `original` below is the tally of the failing side as the user gave it. */

static inline bool whittle_is_intermittent(const whittle_tally *original)
{
    return original->passes > 0;
}

/* The chance that `runs` more of its runs would all work. */
double whittle_chance_of_passes(const whittle_tally *original, unsigned runs);

/* Whether to look once more for a failure that has not shown yet. */
bool whittle_should_retry(const whittle_tally *original);

/* How many more runs of a failure would tell its rate, after `seconds` of such runs. */
unsigned whittle_samples_wanted(const whittle_tally *original, double seconds);

/* Whether a setup whose runs have all worked needs more to show that the failure is gone. One that
 * has never stayed away is given the benefit of the doubt where runs are slow. */
bool whittle_may_be_luck(const whittle_tally *original, const whittle_tally *setup);

/* How many runs make it likely that a failure which is there shows: up to `most`, or up to what a
 * diagnosis spends on that. */
unsigned whittle_runs_to_show_within(const whittle_tally *original, unsigned most);
unsigned whittle_runs_to_show(const whittle_tally *original);

#endif
