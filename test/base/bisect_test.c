#include "base/bisect.h"
#include "support/support.h"

enum {
    ITEMS = 8
};

typedef struct subject {
    size_t secret; /* the first yes, or one bit for each item that is needed */
    size_t asked, budget;
    bool fails; /* when the budget is spent, in place of stopping */
    bool seen[1 << ITEMS];
} subject;

static whittle_status answer(subject *s, size_t question, bool yes, whittle_reply *reply)
{
    assert_false(s->seen[question]);
    s->seen[question] = true;
    if (s->asked++ < s->budget) {
        *reply = yes ? WHITTLE_REPLY_YES : WHITTLE_REPLY_NO;
        return WHITTLE_OK;
    }
    *reply = s->fails ? WHITTLE_REPLY_YES : WHITTLE_REPLY_STOP;
    return s->fails ? WHITTLE_ERR_CANCELLED : WHITTLE_OK;
}

static whittle_status is_past(void *context, size_t point, whittle_reply *reply,
                              whittle_error *error)
{
    (void)error;
    subject *s = context;
    assert_in_range(point, 1, 63);
    return answer(s, point, point >= s->secret, reply);
}

static size_t bits_of(const bool *kept)
{
    size_t bits = 0;
    for (size_t i = 0; i < ITEMS; i++)
        bits |= (size_t)kept[i] << i;
    return bits;
}

static whittle_status has_needed(void *context, const bool *kept, whittle_reply *reply,
                                 whittle_error *error)
{
    (void)error;
    subject *s = context;
    return answer(s, bits_of(kept), (bits_of(kept) & s->secret) == s->secret, reply);
}

static void bisection_finds_every_boundary(void **state)
{
    (void)state;
    for (size_t first = 1; first <= 64; first++) {
        subject s = { .secret = first, .budget = 6 };
        whittle_bounds bounds = { .high = 64 };
        assert_int_equal(whittle_bisect(&bounds, is_past, &s, NULL), WHITTLE_OK);
        assert_int_equal(bounds.low, first - 1);
        assert_int_equal(bounds.high, first);
    }
}

static void minimiser_finds_every_subset(void **state)
{
    (void)state;
    for (size_t needed = 0; needed < 1 << ITEMS; needed++) {
        subject s = { .secret = needed, .budget = 2 * ITEMS };
        bool kept[ITEMS];
        assert_int_equal(whittle_minimise(kept, ITEMS, has_needed, &s, NULL), WHITTLE_OK);
        assert_int_equal(bits_of(kept), needed);
    }
}

static void nothing_is_asked_about_nothing(void **state)
{
    (void)state;
    subject s = { 0 };
    assert_int_equal(whittle_bisect(&(whittle_bounds){ 0 }, is_past, &s, NULL), WHITTLE_OK);
    assert_int_equal(whittle_minimise(NULL, 0, has_needed, &s, NULL), WHITTLE_OK);
    assert_int_equal(s.asked, 0);
}

static void an_early_end_keeps_what_is_known(void **state)
{
    (void)state;
    for (int fails = 0; fails < 2; fails++) {
        whittle_status status = fails ? WHITTLE_ERR_CANCELLED : WHITTLE_OK;
        subject s = { .secret = 20, .budget = 2, .fails = fails };
        whittle_bounds bounds = { .high = 64 };
        assert_int_equal(whittle_bisect(&bounds, is_past, &s, NULL), status);
        assert_int_equal(bounds.low, 16);
        assert_int_equal(bounds.high, 32);

        s = (subject){ .secret = 0x80, .budget = 2, .fails = fails };
        bool kept[ITEMS];
        assert_int_equal(whittle_minimise(kept, ITEMS, has_needed, &s, NULL), status);
        assert_int_equal(bits_of(kept), 0xf0);
        assert_int_equal(s.asked, 3);
    }
}

int main(void)
{
    WHITTLE_ADD_TEST(bisection_finds_every_boundary);
    WHITTLE_ADD_TEST(minimiser_finds_every_subset);
    WHITTLE_ADD_TEST(nothing_is_asked_about_nothing);
    WHITTLE_ADD_TEST(an_early_end_keeps_what_is_known);
    return whittle_test_run(NULL, NULL);
}
