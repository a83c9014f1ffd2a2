/* Makes a user's command work on a copy of the input: in a job without an overlay, and in the
 * scripts of the output folder.
 *
 * A mapped command starts in the folder that stands in for the input's root. It names no path of
 * that folder, so one mapping serves every job and script. Paths below the root become relative,
 * the files that it names beside the root come inside, and ccache is left out. */
#ifndef WHITTLE_CMDLINE_MAPPING_H
#define WHITTLE_CMDLINE_MAPPING_H

#include "runner/outcome.h"

whittle_strings whittle_map_arguments(whittle_arena *arena, const whittle_input *input,
                                      const whittle_strings *arguments);

/* Begins with a `cd` if the input has a `folder`. Adds to the extras the files that it brings
 * inside, and an empty one in each folder that the line expects and would otherwise miss. */
const char *whittle_map_line(whittle_arena *arena, whittle_input *input, const char *line);

/* The command that runs a user's line in a job: as it was typed under an overlay, or else `mapped`,
 * which whittle_map_line() made of it. */
whittle_command whittle_line_command(const whittle_input *input, const char *typed,
                                     const char *mapped);

/* Proves that the command builds the slot's files: it has to stumble over an #error put in
 * place of each source. Otherwise returns WHITTLE_ERR_VACUOUS, and names the path that escapes.
 * Takes a slot, and runs the command once. */
whittle_status whittle_map_prove(whittle_arena *arena, whittle_runner *runner,
                                 const whittle_input *input, const whittle_command *command,
                                 whittle_error *error);

/* The two halves of that proof, for an oracle that judges the outcome itself: the files with an
 * #error in place of each source, and WHITTLE_ERR_VACUOUS if the watched `outcome` shows a
 * compiler reading an original, or if the caller found it `unchanged`. */
whittle_fileset whittle_map_poison(whittle_arena *arena, const whittle_input *input);
whittle_status whittle_map_check(whittle_arena *arena, const whittle_input *input,
                                 const whittle_outcome *outcome, bool unchanged,
                                 whittle_error *error);

#endif
