/* What AFL++, libFuzzer and honggfuzz leave behind, and a name for it that a compiler takes. */
#ifndef WHITTLE_BATCH_FUZZERS_H
#define WHITTLE_BATCH_FUZZERS_H

#include "driver/driver.h"

/* Whether the file is named as one of those fuzzers names a crash or a hang. */
bool whittle_path_is_finding(const char *path);

/* Whether these are the entries of AFL's folder for one fuzzer, and which of them hold findings. */
bool whittle_names_are_afl(const whittle_strings *names);
bool whittle_afl_keeps_findings(const char *name);

/* Whether the file needs another name: it has no ending, or a fuzzer's name. */
bool whittle_path_is_nameless(const char *path);

/* "input", with the file's own ending if that is a source's, or else one that fits the commands. */
const char *whittle_plain_name(whittle_arena *arena, const whittle_driver_request *model,
                               const char *path, whittle_text text);

#endif
