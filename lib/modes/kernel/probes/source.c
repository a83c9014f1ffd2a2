#include "modes/kernel/probes/source.h"

#include "base/wordlist.h"
#include "modes/kernel/launch/launch.h"
#include "modes/kernel/probes/features.h"
#include "source/lexer.h"

#include <string.h>

/* Without comments. Any file may be included, whatever its name. */
static void lex(whittle_arena *arena, const whittle_file *file, whittle_tokens *out)
{
    if (strcmp(file->name, WHITTLE_LAUNCH_NAME) != 0)
        whittle_lex_only(arena, file->text, WHITTLE_LANGUAGE_OPENCL, WHITTLE_LEX_CODE, out);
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
    bool listed = whittle_wordlist_has(WHITTLE_CL_OPTION_MACRO_NAMES, whittle_token_text(token));
    return listed ? "whittle_undefined" : NULL;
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
