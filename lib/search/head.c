/* Moves the head of the tree by the answers.
 *
 * A win on another version is carried to the head at once, without a test of its own: the next
 * success vouches for the union. An attempt that is presumed to win is carried alike. If a version
 * turns out to have lost the failure, the head goes back, and later wins are carried again. */
#include "search/state.h"

#include <math.h>

enum {
    /* An attempt is started again if it costs this many times the head, and more. */
    RESTART_FACTOR = 4,
    RESTART_MARGIN = 2000
};

/* Wins are joined in one version as long as that is this likely to stand. */
static const double LEAST_UNION_CHANCE = 0.7;

/* A carried win may leave no less than this, relative to the share that it left when tested. */
static const double LEAST_LEFT_RATIO = 0.6;

static bool is_running(const whittle_attempt *attempt)
{
    return attempt->phase == WHITTLE_UNDER_WAY;
}

static bool is_uncarried_win(const whittle_attempt *attempt)
{
    return attempt->phase == WHITTLE_WON && !attempt->carrier;
}

static bool is_under_test(const whittle_search *s, const whittle_version_node *node)
{
    WHITTLE_EACH (each, &s->attempts)
        if (is_running(*each) && (*each)->carrier == node &&
            ((*each)->purpose == WHITTLE_TO_CHECK || !node->joins))
            return true;
    return false;
}

double whittle_search_doubt(const whittle_search *s)
{
    double prior = 1, evidence = 1;
    for (const whittle_version_node *node = s->tree.head;
         node->standing == WHITTLE_UNTESTED && !is_under_test(s, node); node = node->parent) {
        prior *= pow(whittle_tree_join_chance(&s->tree), (double)node->joins);
        evidence *= node->evidence;
    }
    return prior < 1 ? (1 - prior) / (1 - prior + prior * evidence) : 0;
}

static void move_head(whittle_search *s, whittle_version_node *node)
{
    whittle_search_drop_ready(s);
    whittle_tree_move_head(&s->tree, node);
    WHITTLE_EACH (attempt, &s->attempts)
        whittle_attempt_restate(s, *attempt);
}

static void go_back(whittle_search *s, whittle_version_node *node)
{
    move_head(s, node);
    whittle_search_forget_below(s);
}

/* Any union since the last version that stands, or is being tested, may be to blame. */
static void fall(whittle_search *s, whittle_version_node *node)
{
    do {
        node->standing = WHITTLE_FALLEN;
        node = node->parent;
    } while (node->standing == WHITTLE_UNTESTED && !is_under_test(s, node));
    s->tree.unions_fallen++;
    go_back(s, node);
}

void whittle_search_unpresume(whittle_search *s, whittle_attempt *attempt)
{
    if (attempt->carrier && attempt->carrier->standing == WHITTLE_UNTESTED)
        go_back(s, attempt->carrier->parent);
    whittle_tree_hold(&attempt->carrier, NULL);
}

void whittle_search_fail(whittle_search *s, whittle_attempt *attempt, whittle_fate fate)
{
    bool is_check = attempt->purpose == WHITTLE_TO_CHECK;
    attempt->phase = WHITTLE_FAILED;
    attempt->fate = fate;
    if (!is_check)
        attempt->parent->evidence *= 1 - attempt->chance;
    whittle_fates_write(s->by_text, s->arena,
                        is_check ? attempt->parent->hash : attempt->candidate.hash, fate);
    if (is_check && attempt->parent->standing == WHITTLE_UNTESTED)
        fall(s, attempt->parent);
    whittle_search_unpresume(s, attempt);
}

static whittle_version_node *find_untested(const whittle_tree *tree, whittle_hash hash)
{
    for (whittle_version_node *node = tree->head; node->standing == WHITTLE_UNTESTED;
         node = node->parent)
        if (whittle_hash_equal(node->hash, hash))
            return node;
    return NULL;
}

whittle_status whittle_search_win(whittle_search *s, whittle_attempt *attempt)
{
    whittle_tree *tree = &s->tree;
    const whittle_candidate *candidate = &attempt->candidate;
    attempt->phase = WHITTLE_WON;
    whittle_search_learn_win(s, attempt);

    whittle_version_node *known =
        candidate->is_made ? find_untested(tree, candidate->hash) : attempt->parent;
    if (!candidate->is_made || known) {
        whittle_tree_hold(&attempt->result, known);
        whittle_tree_hold(&attempt->carrier, known);
    } else {
        attempt->result = whittle_tree_add(tree, &candidate->version, candidate->hash, NULL);
        whittle_agenda_begin(attempt->result);
    }
    if (attempt->parent->standing == WHITTLE_UNTESTED)
        whittle_tree_vouch(tree, attempt->parent);
    whittle_tree_vouch(tree, attempt->result);

    if (!whittle_is_progress(tree->best->version.program, attempt->result->version.program))
        return WHITTLE_OK;
    whittle_search_move_lessons(s, attempt->result);
    whittle_tree_hold(&tree->best, attempt->result);
    return s->client->publish(s->client, tree->best->version.program, s->error);
}

static void withdraw(whittle_search *s, whittle_attempt *attempt)
{
    attempt->phase = WHITTLE_WITHDRAWN;
    whittle_tester_withdraw(s->tester, attempt);
}

/* False if nothing more is to come of the attempt. */
static bool follow_up(whittle_search *s, whittle_attempt *attempt)
{
    whittle_standing carried = attempt->carrier ? attempt->carrier->standing : WHITTLE_UNTESTED;
    if (carried == WHITTLE_FALLEN || carried == WHITTLE_ABANDONED)
        whittle_tree_hold(&attempt->carrier, NULL);
    switch (attempt->phase) {
    case WHITTLE_UNDER_WAY:
        if (attempt->purpose != WHITTLE_TO_OBSERVE && whittle_is_given_up(attempt->parent))
            withdraw(s, attempt);
        return true;
    case WHITTLE_UNTRIED:
        return attempt->candidate.members.count &&
               attempt->candidate.members.items[0].objection == WHITTLE_NOT_NEW &&
               !whittle_search_learn_from_twin(s, attempt);
    case WHITTLE_FAILED:
        if (attempt->parent->standing == WHITTLE_STANDS)
            whittle_search_learn_failure(s, attempt);
        return attempt->parent->standing == WHITTLE_UNTESTED;
    case WHITTLE_WON:
        return carried == WHITTLE_UNTESTED || carried == WHITTLE_ABANDONED;
    default:
        return true;
    }
}

/* The end of one attempt may be what an earlier one waits for. */
static void follow_all_up(whittle_search *s)
{
    for (size_t before = SIZE_MAX; s->attempts.count < before;) {
        before = s->attempts.count;
        size_t kept = 0;
        WHITTLE_EACH (each, &s->attempts) {
            if (follow_up(s, *each))
                s->attempts.items[kept++] = *each;
            else
                whittle_attempt_drop(s, *each);
        }
        s->attempts.count = kept;
    }
}

void whittle_search_dismiss(whittle_search *s, whittle_attempt *attempt)
{
    attempt->phase = WHITTLE_UNTRIED;
    whittle_search_unpresume(s, attempt);
    follow_all_up(s);
}

/* Makes a child of the head the head, if these edits are progress and valid. */
static whittle_status extend(whittle_search *s, const whittle_edits *edits, bool lays_out,
                             size_t joins, bool *done)
{
    whittle_version_node *head = s->tree.head;
    whittle_program_version version =
        whittle_version_derive(s->arena, head->version.program, s->next_id, edits, lays_out);
    whittle_hash hash = whittle_fileset_hash(&version.program->files);

    whittle_vetting vetting = { .arena = version.arena,
                                .parent = &head->version,
                                .candidate = &version,
                                .scrutiny = WHITTLE_SECOND_LOOK };
    whittle_validity validity = WHITTLE_INVALID;
    if (whittle_is_progress(head->version.program, version.program) &&
        whittle_fates_read(s->by_text, hash) <= WHITTLE_FATE_UNDER_WAY)
        WHITTLE_TRY(s->client->vet(s->client, &vetting, &validity, s->error));
    *done = validity == WHITTLE_VALID;
    if (!*done) {
        whittle_arena_free(version.arena);
        return WHITTLE_OK;
    }
    s->next_id = version.program->next_id;
    whittle_version_node *child = whittle_tree_add(&s->tree, &version, hash, head);
    child->joins = joins;
    whittle_agenda_inherit(&s->tree, edits, child);
    move_head(s, child);
    whittle_tree_hold(&child, NULL);
    return WHITTLE_OK;
}

static double tokens_left(const whittle_version_node *node, const whittle_edits *edits)
{
    double left = node->version.program->count;
    WHITTLE_EACH (edit, edits)
        left -= edit->end - edit->first;
    return left;
}

/* Adds the attempt's edits to a union for the head, unless they clash with it or add nothing.
 *
 * Two wins that each keep a different copy of the trigger would together keep none. The sign of it
 * is that the later now takes a far larger share of the program than it did. */
static bool join(const whittle_search *s, whittle_arena *arena, const whittle_attempt *attempt,
                 whittle_edits *edits)
{
    const whittle_version_node *head = s->tree.head;
    whittle_edits joined;
    if ((!attempt->edits_at_head.count &&
         (!attempt->lays_out || head->version.program->laid_out)) ||
        !whittle_edits_merge(arena, edits, &attempt->edits_at_head, &joined))
        return false;
    double left_then =
        tokens_left(attempt->parent, &attempt->edits) / attempt->parent->version.program->count;
    if (tokens_left(head, &joined) < LEAST_LEFT_RATIO * left_then * tokens_left(head, edits))
        return false;
    *edits = joined;
    return true;
}

whittle_status whittle_search_presume(whittle_search *s, whittle_attempt *attempt)
{
    whittle_arena *scratch = whittle_arena_new(s->arena);
    whittle_edits edits = { 0 };
    bool done = false;
    if (join(s, scratch, attempt, &edits))
        WHITTLE_TRY(extend(s, &edits, attempt->lays_out, attempt->parent != s->tree.head, &done));
    whittle_arena_free(scratch);
    attempt->is_presumable = done;
    if (done)
        whittle_tree_hold(&attempt->carrier, s->tree.head);
    return WHITTLE_OK;
}

/* The largest first. The best is the head's child in the simplest case, and needs no carrying. */
static whittle_attempts list_uncarried_wins(const whittle_search *s, whittle_arena *arena)
{
    whittle_attempts wins = { 0 };
    WHITTLE_EACH (each, &s->attempts) {
        if (!is_uncarried_win(*each))
            continue;
        WHITTLE_PUSH(arena, &wins, *each);
        size_t i = wins.count - 1;
        for (; i > 0 &&
               ((*each)->result == s->tree.best || (wins.items[i - 1]->result != s->tree.best &&
                                                    wins.items[i - 1]->gain < (*each)->gain));
             i--)
            wins.items[i] = wins.items[i - 1];
        wins.items[i] = *each;
    }
    return wins;
}

/* Carries the first win, with as many others as are likely to stand. One that cannot be carried
 * has had its try as long as the head stays on its way. */
static whittle_status carry(whittle_search *s, whittle_arena *arena, const whittle_attempts *wins)
{
    whittle_attempt *first = wins->items[0];
    whittle_attempts joined = { 0 };
    WHITTLE_PUSH(arena, &joined, first);
    whittle_edits alone = { 0 };
    bool done = false;
    if (first->result == s->tree.best && first->parent == s->tree.head) {
        whittle_agenda_inherit(&s->tree, &first->edits, first->result);
        move_head(s, first->result);
    } else if (join(s, arena, first, &alone)) {
        whittle_edits edits = alone;
        bool lays_out = first->lays_out;
        double most = log(LEAST_UNION_CHANCE) / log(whittle_tree_join_chance(&s->tree));
        for (size_t i = 1; i < wins->count && (double)(joined.count + 1) <= most; i++) {
            if (!join(s, arena, wins->items[i], &edits))
                continue;
            WHITTLE_PUSH(arena, &joined, wins->items[i]);
            lays_out |= wins->items[i]->lays_out;
        }
        WHITTLE_TRY(extend(s, &edits, lays_out, joined.count, &done));
        if (!done && joined.count > 1) {
            joined.count = 1;
            WHITTLE_TRY(extend(s, &alone, first->lays_out, 1, &done));
        }
    }
    WHITTLE_EACH (win, &joined)
        whittle_tree_hold(&(*win)->carrier, s->tree.head);
    return WHITTLE_OK;
}

/* An attempt is moot once its work is done, or once it would be quicker to start it again. */
static void withdraw_the_moot(whittle_search *s)
{
    WHITTLE_EACH (each, &s->attempts)
        if (is_running(*each) && (*each)->purpose == WHITTLE_TO_REDUCE && (*each)->carrier &&
            (*each)->carrier->standing == WHITTLE_UNTESTED)
            return;
    double most = RESTART_FACTOR * (double)s->tree.head->version.program->cost + RESTART_MARGIN;
    WHITTLE_EACH (each, &s->attempts) {
        whittle_attempt *attempt = *each;
        bool vouched = attempt->carrier && attempt->carrier->standing == WHITTLE_STANDS;
        bool idle = whittle_attempt_is_pending(attempt) &&
                    ((!attempt->edits_at_head.count && !attempt->lays_out) ||
                     (double)attempt->lesson.cost - attempt->gain > most);
        if (is_running(attempt) && (vouched || idle))
            withdraw(s, attempt);
    }
}

whittle_status whittle_search_settle(whittle_search *s)
{
    whittle_tree *tree = &s->tree;
    for (bool settled = false; !settled;) {
        follow_all_up(s);
        whittle_arena *scratch = whittle_arena_new(s->arena);
        whittle_attempts wins = list_uncarried_wins(s, scratch);
        bool ahead = whittle_is_progress(tree->best->version.program, tree->head->version.program);
        if (wins.count && ahead)
            whittle_search_check_if_due(s);
        if (wins.count)
            WHITTLE_TRY(carry(s, scratch, &wins));
        else if (!ahead && tree->head != tree->best)
            go_back(s, tree->best);
        else
            settled = true;
        whittle_arena_free(scratch);
    }
    withdraw_the_moot(s);
    return WHITTLE_OK;
}

void whittle_search_retreat(whittle_search *s)
{
    for (whittle_version_node *node = s->tree.head; node->standing == WHITTLE_UNTESTED;
         node = node->parent)
        node->standing = WHITTLE_FALLEN;
    go_back(s, s->tree.best);
    follow_all_up(s);
}
