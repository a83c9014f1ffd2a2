/* The bookkeeping that all probes share. */
#include "modes/release/inquiry.h"

#include "base/fs.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

whittle_status whittle_inquiry_try(whittle_inquiry *inquiry, const whittle_variant *variant,
                                   whittle_lead *out, whittle_error *error)
{
    *out = (whittle_lead){ .variant = *variant };
    return whittle_variant_try(inquiry->session, inquiry->reader, &out->variant, &out->sight,
                               error);
}

void whittle_inquiry_note(whittle_inquiry *inquiry, const char *name, whittle_probe_result result,
                          const char *detail)
{
    WHITTLE_PUSH(inquiry->arena, &inquiry->finding->probes,
                 (whittle_probe_row){ name, result, detail });
}

void whittle_inquiry_say(whittle_inquiry *inquiry, const char *format, ...)
{
    char sentence[2048];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    WHITTLE_PUSH(inquiry->arena, &inquiry->finding->evidence,
                 whittle_format(inquiry->arena, "%s", sentence));
}

/* A program that no longer crashes or hangs, and prints something wrong instead, is not cured.
 * But other output is to be expected where rounding or the configuration differs. */
static bool is_cured(const whittle_inquiry *inquiry, const whittle_remedy *remedy)
{
    const whittle_sight *sight = &remedy->lead.sight;
    bool may_differ = remedy->hint == WHITTLE_HINT_FLOATING_POINT || inquiry->configurations_differ;

    return whittle_sight_result(sight, may_differ) == WHITTLE_CALL_WORKS;
}

whittle_status whittle_inquiry_try_remedy(whittle_inquiry *inquiry, whittle_remedy *remedy,
                                          bool *cures, whittle_error *error)
{
    whittle_variant variant =
        whittle_variant_of(inquiry->arena, remedy->flags, inquiry->pair->failing, remedy->flags);
    const whittle_sight *sight = &remedy->lead.sight;

    *cures = true;
    for (int runs = inquiry->pair->unreliable ? WHITTLE_UNRELIABLE_RUNS : 1; *cures && runs > 0;
         runs--) {
        WHITTLE_TRY(whittle_inquiry_try(inquiry, &variant, &remedy->lead, error));
        *cures = is_cured(inquiry, remedy);
    }

    if (sight->obstacle) {
        whittle_inquiry_note(inquiry, variant.name, WHITTLE_PROBE_NOT_RUN, sight->obstacle);
    } else if (*cures) {
        whittle_inquiry_note(inquiry, variant.name, WHITTLE_PROBE_CURES,
                             sight->behaviour == WHITTLE_DIFFERS ? "some output still differs"
                                                                 : NULL);
        WHITTLE_PUSH(inquiry->arena, &inquiry->remedies, *remedy);
    } else {
        whittle_inquiry_note(inquiry, variant.name, WHITTLE_PROBE_NO_EFFECT,
                             sight->behaviour == WHITTLE_FAILS ? NULL : "it fails in another way");
    }
    return WHITTLE_OK;
}

const whittle_remedy *whittle_inquiry_remedy(const whittle_inquiry *inquiry, const char *flags)
{
    WHITTLE_EACH (remedy, &inquiry->remedies)
        if (flags && strcmp(remedy->flags, flags) == 0)
            return remedy;
    return NULL;
}

const whittle_remedy *whittle_inquiry_hinted(const whittle_inquiry *inquiry, whittle_hint hint)
{
    WHITTLE_EACH (remedy, &inquiry->remedies)
        if (remedy->hint == hint)
            return remedy;
    return NULL;
}

bool whittle_sources_mention(whittle_arena *arena, const whittle_fileset *files,
                             const char *pattern)
{
    const whittle_pattern *compiled = whittle_pattern_of(arena, pattern);
    WHITTLE_EACH (file, files)
        if (whittle_file_language(file) < WHITTLE_LANGUAGE_TEXT &&
            whittle_pattern_find(arena, compiled, file->text, NULL))
            return true;
    return false;
}

bool whittle_sources_use_threads(whittle_arena *arena, const whittle_fileset *files)
{
    return whittle_sources_mention(arena, files,
                                   "\\b(pthread_create|thrd_create|std::j?thread|std::async)\\b");
}

const char *whittle_host_compiler(whittle_arena *arena, whittle_family family, const char *like)
{
    bool cxx = strstr(whittle_path_base(like), "++");
    const char *name =
        family == WHITTLE_FAMILY_CLANG ? (cxx ? "clang++" : "clang") : (cxx ? "g++" : "gcc");
    if (whittle_path_search(arena, name))
        return name;

    /* Distributions also ship compilers under numbered names alone. */
    whittle_compiler unnumbered = { .program = name, .family = family };
    whittle_strings numbered = whittle_compiler_siblings(arena, &unnumbered);
    return numbered.count > 0 ? numbered.items[numbered.count - 1] : NULL;
}

static bool unsigned_char_target(const whittle_compiler *compiler)
{
    static const char *const machines[] = { "aarch64", "arm", "powerpc", "ppc", "riscv", "s390" };

    for (size_t i = 0; compiler->target && i < WHITTLE_COUNT(machines); i++)
        if (whittle_starts_with(compiler->target, machines[i]))
            return true;
    return false;
}

whittle_variant whittle_variant_on_host(const whittle_inquiry *inquiry, whittle_variant variant,
                                        const char *compiler)
{
    const whittle_recipe *recipe = &inquiry->recipes[variant.side];

    variant.on_host = true;
    variant.override.compiler = compiler;
    if (inquiry->emulated)
        variant.name = whittle_format(inquiry->arena, "%s, on the host", variant.name);
    if (inquiry->emulated && !whittle_recipe_option(recipe, "-fsigned-char") &&
        !whittle_recipe_option(recipe, "-funsigned-char"))
        whittle_variant_add(inquiry->arena, &variant,
                            unsigned_char_target(&inquiry->compilers[variant.side])
                                ? "-funsigned-char"
                                : "-fsigned-char");
    return variant;
}
