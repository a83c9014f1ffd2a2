#include "base/bisect.h"

whittle_status whittle_bisect(whittle_bounds *bounds, whittle_bisect_question *ask, void *context,
                              whittle_error *error)
{
    while (bounds->low + 1 < bounds->high) {
        size_t middle = bounds->low + (bounds->high - bounds->low) / 2;
        whittle_reply reply = WHITTLE_REPLY_STOP;
        WHITTLE_TRY(ask(context, middle, &reply, error));
        if (reply == WHITTLE_REPLY_STOP)
            break;
        *(reply == WHITTLE_REPLY_YES ? &bounds->high : &bounds->low) = middle;
    }
    return WHITTLE_OK;
}

typedef struct minimiser {
    bool *kept;
    whittle_minimise_question *ask;
    void *context;
    bool stopped;
} minimiser;

static void mark(bool *kept, size_t begin, size_t end, bool value)
{
    for (size_t i = begin; i < end; i++)
        kept[i] = value;
}

/* `needed` says that dropping the whole range is known not to do. `*gone` says that it went. */
static whittle_status drop_range(minimiser *m, size_t begin, size_t end, bool needed, bool *gone,
                                 whittle_error *error)
{
    *gone = false;
    if (begin == end || m->stopped)
        return WHITTLE_OK;
    if (!needed) {
        whittle_reply reply = WHITTLE_REPLY_STOP;
        mark(m->kept, begin, end, false);
        whittle_status status = m->ask(m->context, m->kept, &reply, error);
        *gone = status == WHITTLE_OK && reply == WHITTLE_REPLY_YES;
        m->stopped = reply == WHITTLE_REPLY_STOP;
        mark(m->kept, begin, end, !*gone);
        WHITTLE_TRY(status);
    }
    if (*gone || end - begin == 1)
        return WHITTLE_OK;

    /* With the first half gone, dropping the second is the question that was just answered. */
    size_t middle = begin + (end - begin) / 2;
    bool half_gone;
    WHITTLE_TRY(drop_range(m, begin, middle, false, &half_gone, error));
    return drop_range(m, middle, end, half_gone, &half_gone, error);
}

whittle_status whittle_minimise(bool *kept, size_t count, whittle_minimise_question *ask,
                                void *context, whittle_error *error)
{
    minimiser m = { .kept = kept, .ask = ask, .context = context };
    bool gone;
    mark(kept, 0, count, true);
    return drop_range(&m, 0, count, false, &gone, error);
}
