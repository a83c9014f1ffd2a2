#include "modes/release/isolate/units.h"

#include "base/dictionary.h"
#include "base/fs.h"
#include "toolchain/compiler.h"
#include "toolchain/symbols.h"

typedef struct linkage {
    whittle_strings imports;
    bool needed;
} linkage;

whittle_language whittle_unit_language(const whittle_build_unit *unit)
{
    whittle_language language = whittle_file_language(&(whittle_file){ .name = unit->source });

    return language == WHITTLE_LANGUAGE_C &&
                   whittle_compiler_is_cxx(unit->step.exec.arguments.items[0])
               ? WHITTLE_LANGUAGE_CXX
               : language;
}

static bool is_guilty(const whittle_replay *replay, size_t unit)
{
    return replay->guilty && replay->guilty[unit];
}

whittle_unit_choice whittle_units_all(whittle_arena *arena, const whittle_replay *replay)
{
    const whittle_build *build = &replay->sides[WHITTLE_FAILING];
    whittle_unit_choice all = { .language = whittle_unit_language(&build->units.items[0]) };
    whittle_dictionary sources = { .arena = arena };

    for (size_t i = 0; i < build->units.count; i++)
        if (is_guilty(replay, i))
            all.language = whittle_unit_language(&build->units.items[i]);
    if (all.language != WHITTLE_LANGUAGE_C && all.language != WHITTLE_LANGUAGE_CXX)
        return (whittle_unit_choice){ 0 };
    for (int innocent = 0; innocent <= 1; innocent++) {
        all.guilty = all.merged.count;
        for (size_t i = 0; i < build->units.count; i++) {
            const whittle_build_unit *unit = &build->units.items[i];
            /* A source may go into a static library and a shared one. */
            if (is_guilty(replay, i) != innocent &&
                whittle_dictionary_add(&sources, whittle_text_of(unit->source)))
                WHITTLE_PUSH(
                    arena, whittle_unit_language(unit) == all.language ? &all.merged : &all.linked,
                    unit);
        }
        if (!innocent && all.linked.count > 0)
            return (whittle_unit_choice){ 0 };
    }
    return all;
}

/* From the working side's object, in which no call has been optimised away. */
static void read_linkage(whittle_arena *arena, const whittle_build_unit *twin, linkage *out,
                         whittle_dictionary *definers)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    whittle_strings exports = { 0 };
    whittle_text object;
    whittle_error ignored;

    if (twin && twin->object &&
        whittle_file_read(scratch, twin->object, &object, &ignored) == WHITTLE_OK) {
        whittle_symbols_imported(arena, object, &out->imports);
        whittle_symbols_exported(scratch, object, &exports);
    }
    WHITTLE_EACH (name, &exports)
        whittle_dictionary_put(definers, whittle_text_of(*name), out);
    whittle_arena_free(scratch);
}

static void need(linkage *unit, const whittle_dictionary *definers)
{
    if (!unit || unit->needed)
        return;
    unit->needed = true;
    WHITTLE_EACH (name, &unit->imports)
        need(whittle_dictionary_get(definers, whittle_text_of(*name)), definers);
}

whittle_unit_choice whittle_units_needed(whittle_arena *arena, const whittle_replay *replay,
                                         const whittle_unit_choice *all)
{
    whittle_unit_choice some = { .language = all->language, .guilty = all->guilty };
    linkage *units = WHITTLE_ARRAY(arena, linkage, all->merged.count);
    whittle_dictionary definers = { .arena = arena };

    for (size_t i = 0; i < all->merged.count; i++)
        read_linkage(arena, whittle_replay_twin(replay, all->merged.items[i]), &units[i],
                     &definers);
    for (size_t i = 0; i < all->guilty; i++)
        need(&units[i], &definers);
    for (size_t i = 0; i < all->merged.count; i++)
        WHITTLE_PUSH(arena, units[i].needed ? &some.merged : &some.linked, all->merged.items[i]);
    WHITTLE_APPEND(arena, &some.linked, &all->linked);
    return some;
}
