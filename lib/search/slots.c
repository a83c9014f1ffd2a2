/* Keeps the tester's slots busy.
 *
 * Attempts are chosen on the assumption that those under way fail. With one job the next is made
 * while the test runs, so the order of attempts depends only on the answers, never on the clock.
 * With more, each is made by the thread that tests it, and a slot may go one step deeper instead:
 * to the version that an attempt under way would make. */
#include "search/state.h"

enum {
    LARGEST_AHEAD = 50000, /* tokens; above it, nothing is made ahead */
    SLOTS_PER_RANKING = 4  /* each so many attempts under way, a ranking serves for one more */
};

/* While an attempt with a higher chance is under way, the next is not made ahead. */
static const double LIKELY = 0.7;

/* The least chance of a head that rests on presumptions, and the share of the free slots that a
 * wrong presumption is taken to waste. */
static const double LEAST_HEAD_CHANCE = 0.7, WASTED_SHARE = 0.5;

/* The search widens early if the attempts under way are this likely all to fail. */
static const double LEAST_CHANCE_OF_NO_WIN = 0.4;

size_t whittle_search_running(const whittle_search *s)
{
    size_t count = 0;
    WHITTLE_EACH (attempt, &s->attempts)
        count += (*attempt)->phase <= WHITTLE_WITHDRAWN;
    return count;
}

static size_t free_slots(const whittle_search *s)
{
    size_t width = whittle_tester_width(s->tester);
    return width - WHITTLE_MIN(whittle_search_running(s), width);
}

/* The lowest, so that no more parsers start than are ever busy at once. */
static unsigned free_lane(const whittle_search *s)
{
    for (unsigned lane = 1;; lane++) {
        bool taken = false;
        WHITTLE_EACH (attempt, &s->attempts)
            taken |= (*attempt)->phase <= WHITTLE_WITHDRAWN && (*attempt)->candidate.lane == lane;
        if (!taken)
            return lane;
    }
}

static void launch(whittle_search *s, whittle_attempt *attempt)
{
    whittle_order *order = &attempt->candidate.order;
    if (!order->files)
        attempt->candidate.lane = free_lane(s);
    WHITTLE_PUSH(s->arena, &s->attempts, attempt);
    if (attempt->purpose == WHITTLE_TO_OBSERVE)
        whittle_tester_observe(s->tester, order->files, attempt);
    else if (order->files)
        whittle_tester_submit(s->tester, order->files, attempt);
    else
        whittle_tester_order(s->tester, order);
}

void whittle_search_check_head(whittle_search *s)
{
    whittle_attempt *attempt = whittle_attempt_new(s, WHITTLE_TO_CHECK);
    whittle_tree_hold(&attempt->carrier, s->tree.head);
    launch(s, attempt);
}

static bool must_pause(const whittle_search *s)
{
    WHITTLE_EACH (attempt, &s->attempts)
        if ((*attempt)->purpose == WHITTLE_TO_OBSERVE && whittle_tester_width(s->tester) == 1)
            return true;
    return whittle_tester_spent(s->tester) || whittle_search_is_checkpoint_due(s);
}

/* The more slots ride on a union, the less doubt it takes to give it a test of its own. */
void whittle_search_check_if_due(whittle_search *s)
{
    double doubt = whittle_search_doubt(s);
    if (doubt * doubt * 2 * whittle_tester_width(s->tester) >= 1 && free_slots(s) && !must_pause(s))
        whittle_search_check_head(s);
}

static whittle_attempt *take_instrumented(whittle_search *s)
{
    whittle_survey *survey = &s->tree.head->agenda.survey;
    whittle_attempt *attempt = whittle_attempt_new(s, WHITTLE_TO_OBSERVE);
    whittle_fileset files = whittle_fileset_copy(attempt->arena, survey->instrumented);
    attempt->candidate.order.files = whittle_arena_copy(attempt->arena, &files, 1, sizeof files);
    survey->instrumented = NULL;
    return attempt;
}

/* The place of the next choice from `from` on that may lead an attempt, or past the end. */
static size_t next_leader(const whittle_search *s, const whittle_ranking *ranking, size_t from)
{
    double least = WHITTLE_LEAST_SCORE_PER_GRAIN * (double)s->tree.head->agenda.grain;
    for (; from < ranking->choices.count; from++) {
        const whittle_choice *choice = ranking->choices.items[from];
        if (from && choice->score < least)
            break;
        if (whittle_table_read(&s->by_edits, choice->key).fate == WHITTLE_FATE_OPEN)
            return from;
    }
    return SIZE_MAX;
}

/* Goes down the ranking until a candidate is valid and new. */
static whittle_status make_ready(whittle_search *s, const whittle_ranking *ranking)
{
    for (size_t i = 0; !s->ready && (i = next_leader(s, ranking, i)) != SIZE_MAX; i++) {
        whittle_attempt *attempt = whittle_attempt_gather(s, ranking, i);
        whittle_order *order = &attempt->candidate.order;
        order->arena = whittle_arena_new(attempt->arena);
        WHITTLE_TRY(order->make(order, s->error));
        whittle_search_learn_objections(s, attempt);
        if (order->files) {
            s->ready = attempt;
        } else {
            WHITTLE_PUSH(s->arena, &s->attempts, attempt);
            whittle_search_dismiss(s, attempt);
        }
    }
    return WHITTLE_OK;
}

/* Ranking takes time, so with many attempts under way one serves for several that lie apart. */
static void launch_from(whittle_search *s, const whittle_ranking *ranking)
{
    size_t first = s->attempts.count;
    size_t wanted = WHITTLE_MIN(1 + whittle_search_running(s) / SLOTS_PER_RANKING, free_slots(s));
    for (size_t i = 0; wanted && !must_pause(s) && (i = next_leader(s, ranking, i)) != SIZE_MAX;
         i++) {
        bool apart = true;
        for (size_t other = first; other < s->attempts.count; other++)
            apart &= !whittle_edits_overlap(&s->attempts.items[other]->edits,
                                            &ranking->choices.items[i]->proposal->edits);
        if (apart)
            launch(s, whittle_attempt_gather(s, ranking, i));
        wanted -= apart;
    }
}

/* The attempt under way that is better built on than the next choice is tested, or NULL. Its
 * version should offer as much as it did itself, and if it fails, the free slots are wasted. */
static whittle_attempt *choose_presumption(const whittle_search *s, double next_score)
{
    double chance = 1, most = 0, others = (double)free_slots(s) - 1;
    WHITTLE_EACH (each, &s->attempts)
        if ((*each)->phase == WHITTLE_UNDER_WAY && (*each)->carrier &&
            (*each)->carrier->standing == WHITTLE_UNTESTED)
            chance *= (*each)->chance;

    whittle_attempt *choice = NULL;
    WHITTLE_EACH (each, &s->attempts) {
        whittle_attempt *attempt = *each;
        double merit = attempt->chance * attempt->score -
                       next_score * (1 + (1 - attempt->chance) * others * WASTED_SHARE);
        if (whittle_attempt_is_pending(attempt) && attempt->is_presumable &&
            chance * attempt->chance >= LEAST_HEAD_CHANCE && merit > most) {
            most = merit;
            choice = attempt;
        }
    }
    return choice;
}

/* What would be done once the attempts under way have failed is done now, if they probably will. */
static bool use_idle_slot(whittle_search *s, const whittle_ranking *ranking)
{
    if (!ranking->is_deferred && whittle_search_forget_old(s))
        return true;
    if (whittle_search_doubt(s) > 0) {
        whittle_search_check_head(s);
        return true;
    }
    double no_win = 1;
    WHITTLE_EACH (attempt, &s->attempts)
        if (whittle_attempt_is_pending(*attempt))
            no_win *= 1 - (*attempt)->chance;
        else if ((*attempt)->purpose == WHITTLE_TO_OBSERVE)
            return false;
    return !ranking->is_deferred && no_win > LEAST_CHANCE_OF_NO_WIN && whittle_search_widen(s);
}

/* `*more` says that it is worth another turn. */
static whittle_status take_turn(whittle_search *s, whittle_arena *scratch, bool *more)
{
    whittle_ranking ranking;
    WHITTLE_TRY(whittle_search_rank(s, scratch, &ranking));
    size_t count = ranking.choices.count;
    whittle_attempt *presumed = NULL;
    *more = true;
    if (s->tree.head->agenda.survey.instrumented)
        s->ready = take_instrumented(s);
    else if (whittle_tester_width(s->tester) == 1 && count)
        return make_ready(s, &ranking);
    else if (whittle_tester_width(s->tester) > 1 &&
             (presumed = choose_presumption(s, count ? ranking.choices.items[0]->score : 0)))
        return whittle_search_presume(s, presumed);
    else if (count)
        launch_from(s, &ranking);
    else
        *more = free_slots(s) && whittle_search_running(s) && use_idle_slot(s, &ranking);
    return WHITTLE_OK;
}

/* Working ahead is wasted if the test under way succeeds, and costly on a large program. */
static bool should_work_ahead(const whittle_search *s)
{
    WHITTLE_EACH (attempt, &s->attempts)
        if ((*attempt)->phase != WHITTLE_UNTRIED && (*attempt)->chance > LIKELY)
            return false;
    return whittle_tester_width(s->tester) == 1 && !s->ready &&
           s->tree.head->version.program->count < LARGEST_AHEAD;
}

whittle_status whittle_search_fill(whittle_search *s)
{
    for (bool more = true; more && !must_pause(s);) {
        whittle_search_check_if_due(s);
        if (s->ready && free_slots(s)) {
            launch(s, s->ready);
            s->ready = NULL;
            continue;
        }
        if (!free_slots(s) && !should_work_ahead(s))
            break;
        whittle_arena *scratch = whittle_arena_new(s->arena);
        WHITTLE_TRY(take_turn(s, scratch, &more));
        whittle_arena_free(scratch);
        more &= whittle_tester_width(s->tester) == 1 || s->ready ||
                !whittle_tester_has_answer(s->tester);
    }
    return WHITTLE_OK;
}
