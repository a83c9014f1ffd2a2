/* Compilers read C++ where libclang cannot be asked, since the input crashes it, or cannot be
 * believed, since the test's compiler asks for more. Their messages become diagnostics. */
#ifndef WHITTLE_ENGINE_VALIDITY_READERS_H
#define WHITTLE_ENGINE_VALIDITY_READERS_H

#include "engine/validity/validity.h"

/* Adds to `*out` what the check says of the program, as far as it gets. */
whittle_status whittle_check_read(const whittle_inspector *inspector, whittle_arena *arena,
                                  const whittle_program *program, const whittle_syntax_check *check,
                                  whittle_parse *out, whittle_error *error);

/* For whittle_parser_stand_in(), with an inspector. If libclang has crashed, a clang that gets to
 * the end is best. One that crashes has still shown all that leads up to the crash. So has the
 * test's own where libclang finds errors, past which that instantiates nothing. */
whittle_status whittle_probes_read(void *inspector, whittle_arena *arena,
                                   const whittle_program *program, whittle_parse *out,
                                   whittle_error *error);

#endif
