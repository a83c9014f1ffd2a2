/* What one watched build did, as far as its program needs it: enough to do it again without the
 * build system. Paths are absolute, as the watched job had them. */
#ifndef WHITTLE_MODES_RELEASE_PROJECT_BUILD_H
#define WHITTLE_MODES_RELEASE_PROJECT_BUILD_H

#include "runner/runner.h"
#include "toolchain/call.h"

/* A call of the compiler or the archiver. */
typedef struct whittle_step {
    whittle_exec exec; /* its folder is absolute */
    const char *output;
} whittle_step;

/* A source, and the step that makes its object. */
typedef struct whittle_build_unit {
    whittle_step step;
    const char *source;
    const char *name;       /* of the source in the input; NULL if it is generated */
    whittle_strings inputs; /* the input's files that it reads, by name */
    const char *object;     /* a copy of what it made of the original; NULL until there is one */
} whittle_build_unit;

/* A file that was written once the first test had started. */
typedef struct whittle_late_file {
    const char *path;
    uint64_t written;
    const char *copy; /* NULL if it is too large to keep */
} whittle_late_file;

/* All else that the build wrote, such as generated headers and the links to a shared library. */
typedef struct whittle_leftovers {
    const char *store;        /* has the job's folder as "in", and the rest of the world as "out" */
    whittle_strings products; /* the objects, libraries and programs, which are not kept; sorted */
    whittle_strings generated; /* once a generator that the build compiled had started; sorted */
    WHITTLE_LIST(whittle_late_file) late;
} whittle_leftovers;

/* How the program is run, as shell text that goes `cd folder; setting; before program after`. */
typedef struct whittle_invocation {
    const whittle_exec *exec; /* of the first native program in it */
    const char *folder, *setting, *before, *program, *after;
    bool by_script; /* `program` is a script, such as libtool's */
} whittle_invocation;

typedef struct whittle_build {
    const char *home; /* the watched job's folder */
    whittle_leftovers leftovers;
    WHITTLE_LIST(whittle_build_unit) units;
    WHITTLE_LIST(whittle_step) links; /* and archives, in order */
    whittle_invocation run;
} whittle_build;

/* Whether the execs show a build system, or several sources that are worth keeping apart. */
bool whittle_build_is_project(whittle_arena *arena, const whittle_execs *execs,
                              const whittle_fileset *files);

/* Fills in the steps that lead to the built programs among `execs` from `first` to `last`. False
 * if something that they need was made in a way that cannot be done again. */
bool whittle_build_learn(whittle_arena *arena, const whittle_input *input,
                         const whittle_execs *execs, const whittle_exec *first,
                         const whittle_exec *last, whittle_build *build);

/* Cuts the paths of a program and its twin down to where they part: their build folders. */
void whittle_build_folders(whittle_arena *arena, const char **program, const char **twin);

/* Sets the unit's `inputs` from a run of its step in a job whose folder was `folder`. */
void whittle_unit_learn_inputs(whittle_arena *arena, const whittle_input *input, const char *folder,
                               const whittle_strings *reads, whittle_build_unit *unit);

/* leftovers.c. Takes them from the slot after a watched run. What was written after `program`
 * started is set aside as `late`. */
whittle_status whittle_leftovers_keep(whittle_arena *arena, whittle_runner *runner,
                                      const whittle_slot *slot, const whittle_input *input,
                                      const whittle_execs *execs, const whittle_exec *program,
                                      whittle_leftovers *out, whittle_error *error);

/* Gives `build` those late files of `from` that were there when its `test` started, for that test's
 * `twin`. Takes out the others, or all of them unless `wanted`. */
whittle_status whittle_leftovers_lend(whittle_arena *arena, const whittle_build *from,
                                      const whittle_exec *test, const whittle_build *build,
                                      const whittle_exec *twin, bool wanted, whittle_error *error);

/* Adds the unit's object, from a slot in which its step has just run at `output`. */
whittle_status whittle_leftovers_add_object(whittle_arena *arena, const whittle_slot *slot,
                                            const whittle_build *build, const char *output,
                                            whittle_build_unit *unit, whittle_error *error);

/* Where we keep the file that the build left at `path`, or NULL. */
const char *whittle_leftovers_find(whittle_arena *arena, const whittle_build *build,
                                   const char *path);

/* Shell text that puts them into the job whose folder is `folder`. */
const char *whittle_leftovers_restore(whittle_arena *arena, const whittle_leftovers *leftovers,
                                      const char *folder);

#endif
