/* Do the two sides compile different programs? Macros and dialect options change what the source
 * means, with no optimiser involved. The proof is the converse: the working side, given the
 * failing side's setting and nothing else, fails. A setting that merely cures may only be hiding
 * something, as assertions do when they keep a loop from being vectorised. */
#include "modes/release/inquiry.h"

#include "base/shell.h"
#include "modes/release/mends.h"

#include <string.h>

/* One difference, as the flags that put either side's choice into force. */
typedef struct setting {
    const char *name;
    const char *flags[2];
} setting;

typedef WHITTLE_LIST(setting) settings;

/* Options that change the language. `off` undoes one, where the other side is silent. */
static const struct {
    const char *prefix, *off;
} dialects[] = {
    { "-funsigned-char", "-fsigned-char" },
    { "-fsigned-char", "-funsigned-char" },
    { "-fshort-enums", "-fno-short-enums" },
    { "-fshort-wchar", "-fno-short-wchar" },
    { "-fpack-struct", "-fno-pack-struct" },
    { "-funsigned-bitfields", "-fsigned-bitfields" },
    { "-fsingle-precision-constant", "-fno-single-precision-constant" },
    { "-fopenmp", "-fno-openmp" },
    { "-ftrapv", "-fno-trapv" },
    { "-m32", "-m64" },
    { "-std=", "-std=gnu17" },
};

static const char *macro_name(whittle_arena *arena, const char *option)
{
    const char *text = whittle_shell_split(arena, option).items[0] + 2;
    return whittle_text_copy(arena, (whittle_text){ text, strcspn(text, "=(") }).bytes;
}

static bool sets_macro(const char *option)
{
    return whittle_starts_with(option, "-D") || whittle_starts_with(option, "-U");
}

/* The -D that is in force for the macro, or "". */
static const char *definition(whittle_arena *arena, const whittle_recipe *recipe, const char *name)
{
    const char *found = "";
    WHITTLE_EACH (option, &recipe->options)
        if (sets_macro(*option) && strcmp(macro_name(arena, *option), name) == 0)
            found = (*option)[1] == 'D' ? *option : "";
    return found;
}

static void add_macro(whittle_arena *arena, settings *list, const char *name,
                      const char *const definitions[2])
{
    setting macro = { name };

    WHITTLE_EACH (known, list)
        if (strcmp(known->name, name) == 0)
            return;
    if (strcmp(definitions[0], definitions[1]) == 0)
        return;

    for (int side = 0; side < 2; side++)
        macro.flags[side] = !*definitions[!side]
                                ? definitions[side]
                                : whittle_format(arena, "-U%s%s%s", name,
                                                 *definitions[side] ? " " : "", definitions[side]);
    WHITTLE_PUSH(arena, list, macro);
}

static bool optimises(const whittle_recipe *recipe)
{
    const char *level = whittle_recipe_option(recipe, "-O");
    return level && strcmp(level, "-O0") != 0;
}

static settings find_differences(const whittle_inquiry *inquiry)
{
    whittle_arena *arena = inquiry->arena;
    const whittle_recipe *recipes = inquiry->recipes;
    settings list = { 0 };

    for (int side = 1; side >= 0; side--)
        WHITTLE_EACH (option, &recipes[side].options) {
            if (!sets_macro(*option))
                continue;
            const char *name = macro_name(arena, *option);
            add_macro(arena, &list, name,
                      (const char *[]){ definition(arena, &recipes[0], name),
                                        definition(arena, &recipes[1], name) });
        }

    if (whittle_sources_mention(arena, inquiry->session->files, "\\b__OPTIMIZE__\\b"))
        add_macro(arena, &list, "__OPTIMIZE__",
                  (const char *[]){ optimises(&recipes[0]) ? "-D__OPTIMIZE__" : "",
                                    optimises(&recipes[1]) ? "-D__OPTIMIZE__" : "" });

    for (size_t i = 0; i < WHITTLE_COUNT(dialects); i++) {
        setting dialect = { dialects[i].prefix };
        for (int side = 0; side < 2; side++) {
            const char *option = whittle_recipe_option(&recipes[side], dialects[i].prefix);
            dialect.flags[side] = option ? option : dialects[i].off;
        }
        if (strcmp(dialect.flags[0], dialect.flags[1]) != 0)
            WHITTLE_PUSH(arena, &list, dialect);
    }
    return list;
}

static const char *join_flags(whittle_arena *arena, const settings *list, whittle_side side)
{
    whittle_buffer flags = { .arena = arena };
    WHITTLE_EACH (each, list)
        whittle_buffer_format(&flags, "%s%s", flags.size > 0 ? " " : "", each->flags[side]);
    return whittle_buffer_view(&flags).bytes;
}

static whittle_status try_converse(whittle_inquiry *inquiry, const settings *list,
                                   whittle_lead *out, whittle_error *error)
{
    const whittle_pair *pair = inquiry->pair;
    const char *flags = join_flags(inquiry->arena, list, pair->failing);
    const char *name =
        whittle_format(inquiry->arena, "%s build with %s", whittle_side_name(pair->working), flags);
    whittle_variant variant = whittle_variant_of(inquiry->arena, name, pair->working, flags);

    return whittle_inquiry_try(inquiry, &variant, out, error);
}

static bool fails(const whittle_lead *lead)
{
    return !lead->sight.obstacle && lead->sight.behaviour == WHITTLE_FAILS;
}

/* Halves the list for as long as one half is enough. */
static whittle_status narrow(whittle_inquiry *inquiry, settings *list, whittle_error *error)
{
    while (list->count > 1) {
        size_t half = list->count / 2;
        settings part = { list->items, half };
        whittle_lead lead;

        WHITTLE_TRY(try_converse(inquiry, &part, &lead, error));
        if (!fails(&lead)) {
            part.items += half;
            part.count = list->count - half;
            WHITTLE_TRY(try_converse(inquiry, &part, &lead, error));
        }
        if (!fails(&lead))
            break;
        *list = part;
        inquiry->converse = lead;
    }
    return WHITTLE_OK;
}

static whittle_status locate(whittle_inquiry *inquiry, const setting *cause, whittle_error *error)
{
    whittle_arena *arena = inquiry->arena;
    const whittle_session *session = inquiry->session;
    whittle_finding *finding = inquiry->finding;
    whittle_match match;

    if (strcmp(cause->flags[inquiry->pair->failing], "-UNDEBUG") == 0 &&
        whittle_pattern_find(arena, whittle_pattern_of(arena, "^\\S+: (\\S+:\\d+: .*Assertion .*)"),
                             session->actual.err, &match)) {
        finding->location =
            whittle_defect_locate(arena, inquiry->reader, match.groups[1], session->files);
        whittle_inquiry_say(inquiry,
                            "An assertion fails, and the other build does not check it: %.*s",
                            WHITTLE_SHOW(match.groups[1]));
    } else if (strcmp(cause->name, "NDEBUG") == 0) {
        WHITTLE_TRY(whittle_locate_assertion(inquiry, &finding->location, error));
        if (finding->location)
            whittle_inquiry_say(inquiry,
                                "The assert at %s has a side effect that the program needs, and "
                                "NDEBUG removes it. Move the work out of the assert.",
                                finding->location);
    }

    if (!finding->location && cause->name[0] != '-') {
        const char *test =
            whittle_format(arena, "^[ \\t]*#[ \\t]*(el)?if.*\\b\\Q%s\\E\\b", cause->name);
        finding->location = whittle_locate_only(arena, session->files, test);
    }
    return WHITTLE_OK;
}

whittle_status whittle_probe_configuration(whittle_inquiry *inquiry, whittle_error *error)
{
    const whittle_pair *pair = inquiry->pair;
    settings list = find_differences(inquiry);
    whittle_lead lead;
    bool cures;

    inquiry->configurations_differ = list.count > 0;
    if (!list.items) {
        whittle_inquiry_note(inquiry, "-D and -U", WHITTLE_PROBE_CLEAN,
                             "both builds have the same macros and dialect");
        return WHITTLE_OK;
    }

    WHITTLE_TRY(try_converse(inquiry, &list, &lead, error));
    if (!fails(&lead)) {
        whittle_inquiry_note(inquiry, lead.variant.name,
                             lead.sight.obstacle ? WHITTLE_PROBE_NOT_RUN : WHITTLE_PROBE_NO_EFFECT,
                             lead.sight.obstacle);
    } else {
        inquiry->converse = lead;
        WHITTLE_TRY(narrow(inquiry, &list, error));
        whittle_inquiry_note(inquiry, inquiry->converse.variant.name, WHITTLE_PROBE_FOUND,
                             "it fails in the same way");
        whittle_inquiry_say(inquiry,
                            "The two builds do not compile the same program: with %s and no other "
                            "change, the %s build fails in the same way.",
                            join_flags(inquiry->arena, &list, pair->failing),
                            whittle_side_name(pair->working));
        if (list.count == 1)
            WHITTLE_TRY(locate(inquiry, list.items, error));
    }

    whittle_remedy remedy = { join_flags(inquiry->arena, &list, pair->working),
                              WHITTLE_HINT_CONFIGURATION };
    return whittle_inquiry_try_remedy(inquiry, &remedy, &cures, error);
}
