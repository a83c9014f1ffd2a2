/* Runs a mode's probes, round by round, and applies its rules after each. */
#ifndef WHITTLE_DIAGNOSE_ROUNDS_H
#define WHITTLE_DIAGNOSE_ROUNDS_H

#include "diagnose/mode.h"

/* `subject` shows the failure, and `evidence` has no probes yet. Whatever the status, the evidence
 * holds the probes that finished, and the verdict is that of the last whole round. For the
 * original, the finding gets the cause as soon as a rule names one. For other files the rounds end
 * there. */
whittle_status whittle_rounds_run(whittle_subject *subject, whittle_evidence *evidence,
                                  whittle_verdict *verdict, whittle_error *error);

#endif
