#include "modes/kernel/probes/source.h"

#include "modes/kernel/launch/launch.h"
#include "modes/kernel/verdict/rules.h"
#include "source/lexer.h"

#include <string.h>

/* A word that starts with one of the prefixes shows the feature. */
static const struct sign {
    unsigned feature;
    bool in_condition; /* only in an #if or its like */
    const char *prefixes[6];
} signs[] = {
    { WHITTLE_CL_OPTION_MACROS,
      .prefixes = { "__FAST_RELAXED_MATH__", "__FAST_MATH__", "__FINITE_MATH_ONLY__",
                    "__OPTIMIZE__", "__NO_INLINE__" } },
    { WHITTLE_CL_FLOATS, .prefixes = { "float", "double", "half" } },
    { WHITTLE_CL_UNSPECIFIED, .prefixes = { "atom_", "atomic_", "native_", "half_" } },
    { WHITTLE_CL_DEVICE_MACROS, .in_condition = true,
      .prefixes = { "__", "cl_", "CL_", "POCL_", "FP_FAST" } },
};

static bool starts_with(const whittle_token *token, const char *prefix)
{
    return token->size >= strlen(prefix) && memcmp(token->at, prefix, strlen(prefix)) == 0;
}

static unsigned features_of(const whittle_token *token, bool in_condition)
{
    unsigned features = 0;
    for (const struct sign *sign = signs; sign < signs + WHITTLE_COUNT(signs); sign++)
        for (const char *const *prefix = sign->prefixes; *prefix; prefix++)
            if ((in_condition || !sign->in_condition) && starts_with(token, *prefix))
                features |= sign->feature;
    return features;
}

/* Without comments. Any file may be included, whatever its name. */
static void lex(whittle_arena *arena, const whittle_file *file, whittle_tokens *out)
{
    whittle_tokens all = { 0 };
    if (strcmp(file->name, WHITTLE_LAUNCH_NAME) != 0)
        whittle_lex(arena, file->text, WHITTLE_LANGUAGE_OPENCL, &all);
    WHITTLE_EACH (token, &all)
        if (token->kind != WHITTLE_TOKEN_COMMENT)
            WHITTLE_PUSH(arena, out, *token);
}

unsigned whittle_cl_features(whittle_arena *arena, const whittle_fileset *files)
{
    whittle_tokens tokens = { 0 };
    unsigned features = 0;
    bool in_condition = false;
    WHITTLE_EACH (file, files)
        lex(arena, file, &tokens);
    WHITTLE_EACH (token, &tokens) {
        if (token > tokens.items && whittle_token_opens_directive(token - 1))
            in_condition = starts_with(token, "if") || starts_with(token, "elif");
        features |= features_of(token, in_condition && (token->flags & WHITTLE_IN_DIRECTIVE));
    }
    return features;
}

bool whittle_cl_mentions(whittle_arena *arena, const whittle_fileset *files, const char *name)
{
    whittle_tokens tokens = { 0 };
    WHITTLE_EACH (file, files)
        lex(arena, file, &tokens);
    WHITTLE_EACH (token, &tokens)
        if (whittle_token_is(token, name))
            return true;
    return false;
}

/* What takes the token's place, or NULL. `before` is the number of tokens before it. */
typedef const char *replacer(const whittle_token *token, size_t before);

static whittle_fileset rewrite(whittle_arena *arena, const whittle_fileset *files,
                               const char *program, const char *first_line, replacer *replace)
{
    whittle_fileset changed = whittle_fileset_copy(arena, files);
    WHITTLE_EACH (file, &changed) {
        whittle_buffer out = { .arena = arena };
        whittle_tokens tokens = { 0 };
        const char *copied = whittle_text_without_bom(file->text).bytes;
        lex(arena, file, &tokens);
        whittle_buffer_string(&out, strcmp(file->name, program) == 0 ? first_line : "");
        WHITTLE_EACH (token, &tokens) {
            const char *text = replace(token, (size_t)(token - tokens.items));
            if (!text)
                continue;
            whittle_buffer_add(&out, copied, (size_t)(token->at - copied));
            whittle_buffer_string(&out, text);
            copied = token->at + token->size;
        }
        whittle_buffer_add(&out, copied, (size_t)(file->text.bytes + file->text.size - copied));
        file->text = whittle_buffer_view(&out);
    }
    return changed;
}

static const char *contraction_off(const whittle_token *token, size_t before)
{
    if (before >= 2 && whittle_token_is(token - 2, "_Pragma") &&
        whittle_text_contains(whittle_token_text(token), "FP_CONTRACT"))
        return "\"OPENCL FP_CONTRACT OFF\"";
    bool on = whittle_token_is(token, "ON") || whittle_token_is(token, "DEFAULT");
    return on && before >= 1 && whittle_token_is(token - 1, "FP_CONTRACT") ? "OFF" : NULL;
}

static const char *undefined_macro(const whittle_token *token, size_t before)
{
    (void)before;
    return features_of(token, false) & WHITTLE_CL_OPTION_MACROS ? "whittle_undefined" : NULL;
}

whittle_fileset whittle_cl_forbid_contraction(whittle_arena *arena, const whittle_fileset *files,
                                              const void *program)
{
    return rewrite(arena, files, program, "#pragma OPENCL FP_CONTRACT OFF\n", contraction_off);
}

whittle_fileset whittle_cl_hide_option_macros(whittle_arena *arena, const whittle_fileset *files,
                                              const void *program)
{
    return rewrite(arena, files, program, "", undefined_macro);
}
