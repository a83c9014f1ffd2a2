/* What the mode does for a project, as opposed to a program of a few files. */
#ifndef WHITTLE_MODES_RELEASE_PROJECT_H
#define WHITTLE_MODES_RELEASE_PROJECT_H

#include "modes/release/probes/probes.h"

/* adopt.c. After one run of each line. If a replay shows the failure too, it takes their place. */
whittle_status whittle_project_adopt(whittle_release *release, bool *adopted, whittle_error *error);

/* Before a reduction of the project's own files: sets the replay's `standalone`. */
whittle_status whittle_project_try_standalone(whittle_release *release, whittle_error *error);

/* narrow.c. Finds the files and the function that the failure needs built its own way, and puts
 * them into the replay and the facts. */
whittle_status whittle_project_narrow(whittle_subject *original, whittle_facts *facts,
                                      whittle_error *error);

#endif
