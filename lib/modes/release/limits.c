#include "modes/release/limits.h"

/* Seconds. The runner cannot tell a program's time from its compiler's, so a working program is run
 * under a rising limit until it gets through. */
static const double lowest_step = 0.01, step_factor = 4, step_margin = 5;

/* The least that counts as a hang of the program, as a stall, and as a hang of the compiler. */
static const double shortest_hang = 0.2, shortest_stall = 1, shortest_build_hang = 2;

whittle_status whittle_release_run_within(whittle_release *self, whittle_side side,
                                          double cpu_limit, whittle_observation *out,
                                          whittle_error *error)
{
    whittle_diagnosis_tell(&self->diagnosis,
                           whittle_format(self->diagnosis.arena, "the %s build",
                                          self->diagnosis.evidence.side_names[side]));
    return whittle_subject_try(&self->diagnosis.original,
                               &(whittle_setup){ .side = side, .cpu_limit = cpu_limit }, out,
                               error);
}

whittle_status whittle_release_calibrate(whittle_release *self, whittle_side side,
                                         whittle_observation *out, whittle_error *error)
{
    double whole = self->diagnosis.original.sides[side].outcome.cpu_seconds;
    double least = self->calibrated ? self->cpu_limit / step_margin : lowest_step, step = least;

    for (;; step *= step_factor) {
        bool last = step >= whole;
        if (last)
            step = WHITTLE_MAX(whole, least);
        WHITTLE_TRY(
            whittle_release_run_within(self, side, last ? step_margin * step : step, out, error));
        if (last || out->outcome.ending != WHITTLE_OUT_OF_CPU)
            break;
    }
    self->cpu_limit = step_margin * step;
    self->calibrated = true;
    return WHITTLE_OK;
}

/* Unoptimised code may be far slower, and still not hang. */
static double slowdown(const whittle_release *self)
{
    return self->diagnosis.debug_fails ? 40 : 4;
}

double whittle_release_hang_limit(const whittle_release *self)
{
    double timeout = self->diagnosis.settings.timeout;
    double ample = self->calibrated ? self->cpu_limit : step_margin * lowest_step;
    return timeout > 0 ? timeout : step_margin * slowdown(self) * ample;
}

whittle_hang_policy whittle_release_hang_policy(const whittle_release *self)
{
    switch (self->diagnosis.evidence.failure.kind) {
    case WHITTLE_FAILURE_BUILD_HANG:
        return (whittle_hang_policy){ .least = shortest_build_hang,
                                      .most = self->build_cpu_limit,
                                      .factor = 50,
                                      .original = self->build_cpu_limit };
    case WHITTLE_FAILURE_STALL:
        return (whittle_hang_policy){ .least = shortest_stall,
                                      .most = self->time_limit,
                                      .factor = 10,
                                      .original = self->time_limit };
    default:
        /* Optimised code is hardly slower than the working side is allowed to be. */
        return (whittle_hang_policy){ .hurried = self->diagnosis.debug_fails ? 0 : self->cpu_limit,
                                      .least = shortest_hang,
                                      .most = WHITTLE_MIN(slowdown(self) * self->cpu_limit,
                                                          whittle_release_hang_limit(self)),
                                      .factor = 2.5 * slowdown(self),
                                      .original = whittle_release_hang_limit(self) };
    }
}
