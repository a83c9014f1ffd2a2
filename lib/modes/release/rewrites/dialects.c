/* Rewrites that do at one place what an option or a macro does everywhere. */
#include "modes/release/rewrites/rewrites.h"

#include "base/pattern.h"

const char whittle_other_macro[] = "WHITTLE_OTHER_SIDE";

/* assert(f())  ->  sizeof(f()) */
void whittle_rewrite_asserts(whittle_sites *sites)
{
    WHITTLE_EACH_SOURCE_TOKEN (at, sites)
        if (whittle_word_at(sites, at, "assert") &&
            whittle_mark_at(sites->snapshot, at + 1) == '(' &&
            !whittle_word_at(sites, at - 1, "define")) {
            whittle_sites_add(sites, at)->meaning = whittle_format(
                sites->arena,
                "The program needs the side effect of `%.120s`, and NDEBUG removes it. Move the "
                "work out of the assert.",
                whittle_spelling(sites, at, whittle_skip(sites->snapshot, at + 1)));
            whittle_site_replace(sites, at, at + 1, "sizeof");
        }
}

void whittle_rewrite_macro(whittle_sites *sites)
{
    WHITTLE_EACH_SOURCE_TOKEN (at, sites)
        if (whittle_word_at(sites, at, sites->context)) {
            whittle_sites_add(sites, at);
            whittle_site_replace(sites, at, at + 1, whittle_other_macro);
        }
}

void whittle_rewrite_plain_char(whittle_sites *sites)
{
    WHITTLE_EACH_SOURCE_TOKEN (at, sites)
        if (whittle_word_at(sites, at, "char") &&
            !whittle_one_of_at(sites, at - 1, "signed unsigned")) {
            whittle_sites_add(sites, at)->meaning =
                "The result depends on whether this `char` is signed. Say which it should be.";
            whittle_site_insert(sites, at, sites->context);
        }
}

/* enum colour { }  ->  enum __attribute__((packed)) colour { } */
static void pack(whittle_sites *sites, whittle_node_kind kind, const char *meaning)
{
    WHITTLE_EACH_NODE (type, sites->snapshot, kind)
        if (type->has_body) {
            whittle_sites_add(sites, type->first)->meaning = meaning;
            whittle_site_insert(sites, type->first + 1, " __attribute__((packed)) ");
        }
}

void whittle_rewrite_short_enums(whittle_sites *sites)
{
    pack(sites, WHITTLE_NODE_ENUM,
         "The result depends on the size of this enum. Keep its values in an integer type of a "
         "fixed size.");
}

void whittle_rewrite_packed_structs(whittle_sites *sites)
{
    pack(sites, WHITTLE_NODE_RECORD,
         "The result depends on the padding of this struct. Declare it packed, or do not rely on "
         "its layout.");
}

void whittle_rewrite_plain_bitfields(whittle_sites *sites)
{
    WHITTLE_EACH_NODE (width, sites->snapshot, WHITTLE_NODE_WIDTH) {
        const whittle_node *type = width->parent->parent->child;
        if (sites->snapshot->tokens[type->end - 1].keyword != WHITTLE_KEYWORD_TYPE ||
            whittle_one_of_at(sites, type->end - 1, "_Bool bool") ||
            whittle_node_word(sites->snapshot, type, "signed") ||
            whittle_node_word(sites->snapshot, type, "unsigned"))
            continue;
        whittle_sites_add(sites, width->first)->meaning =
            "The result depends on whether this bit-field is signed. Say which it should be.";
        whittle_site_replace(sites, type->first, type->first + 1,
                             whittle_format(sites->arena, "unsigned %s",
                                            whittle_spelling(sites, type->first, type->first + 1)));
    }
}

void whittle_rewrite_single_constants(whittle_sites *sites)
{
    const whittle_pattern *real =
        whittle_pattern_of(sites->arena, "(?i)^(?:0x.*p|(?!0x).*[.e])[-+\\d]*$");

    WHITTLE_EACH_SOURCE_TOKEN (at, sites) {
        const whittle_token *token = &sites->snapshot->tokens[at];
        if (token->kind != WHITTLE_TOKEN_NUMBER ||
            !whittle_pattern_find(sites->arena, real, whittle_token_text(token), NULL))
            continue;
        const char *number = whittle_spelling(sites, at, at + 1);
        whittle_sites_add(sites, at)->meaning = whittle_format(
            sites->arena, "The result depends on whether %s is a float or a double.", number);
        whittle_site_replace(sites, at, at + 1, whittle_format(sites->arena, "%sf", number));
    }
}

void whittle_rewrite_openmp(whittle_sites *sites)
{
    WHITTLE_EACH_SOURCE_TOKEN (at, sites)
        if (whittle_word_at(sites, at, "omp") && whittle_word_at(sites, at - 1, "pragma")) {
            whittle_sites_add(sites, at)->meaning =
                "The result depends on whether this OpenMP directive is obeyed.";
            whittle_site_replace(sites, at, at + 1, "ignored");
        }
}
