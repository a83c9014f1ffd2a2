/* A project's two builds, done again without its build system. Only what has changed is compiled.
 * docs/projects.md tells the whole course. */
#ifndef WHITTLE_MODES_RELEASE_PROJECT_REPLAY_H
#define WHITTLE_MODES_RELEASE_PROJECT_REPLAY_H

#include "diagnose/subject.h"
#include "modes/release/project/build.h"

typedef struct whittle_replay {
    whittle_build sides[2];
    whittle_fileset original; /* that the kept objects were made of */

    /* For each unit of the failing side, whether the failure needs it built that side's way; or
     * NULL. A setup of the failing side then changes only those. */
    const bool *guilty;
    bool rest_working; /* the others are taken from the working side */

    /* One compiler call does as well, so a result will not need the build system, and may lack
     * files that it names. */
    bool standalone;

    /* The original, with those functions of the guilty sources not optimised that the failure does
     * not need. It builds far quicker. Empty if they are not known. */
    whittle_fileset spared;
} whittle_replay;

/* The working side's unit of the same source as the failing side's, or NULL. */
const whittle_build_unit *whittle_replay_twin(const whittle_replay *replay,
                                              const whittle_build_unit *unit);

/* `path` or shell text of the watched job, for the job whose folder is `folder`. */
const char *whittle_build_moved(whittle_arena *arena, const whittle_build *build,
                                const char *folder, const char *text);

/* Shell text that runs the step, with `more` after its arguments. */
const char *whittle_step_line(whittle_arena *arena, const whittle_build *build, const char *folder,
                              const whittle_exec *step, const char *more);

/* Shell text that runs the program. `launcher` goes before it, or is NULL. */
const char *whittle_invocation_line(whittle_arena *arena, const whittle_build *build,
                                    const char *folder, const char *launcher);

/* Sets `*command` to build and run the subject's files in its slot, and `*kept` to the compiler
 * calls that it leaves out because their objects are at hand. */
whittle_status whittle_replay_command(const whittle_subject *subject, const whittle_replay *replay,
                                      const whittle_setup *setup, whittle_command *command,
                                      whittle_execs *kept, whittle_error *error);

/* A command that runs shell text of any length in the subject's slot. */
whittle_status whittle_long_command(const whittle_subject *subject, whittle_text script,
                                    whittle_command *out, whittle_error *error);

#endif
