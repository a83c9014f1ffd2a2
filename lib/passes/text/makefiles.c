/* Deletes statements and compiler options of the build files that lie beside the sources. Each
 * edit costs a whole build, so the passes for text leave them to this one, which comes last. It
 * offers all that seems to play no part in the build at once, and what seems to be its core late.
 *
 *     CFLAGS = -Wall -O2   ->   CFLAGS = -O2
 */
#include "base/wordlist.h"
#include "passes/idiom.h"
#include "passes/text/plain.h"

#include <string.h>

/* Relative to the pass's rate: of a statement that seems needed, and the least of many such. */
static const double CORE_CHANCE = 0.2, LEAST_CHANCE = 0.01;

/* In a run no longer than this, those statements go one at a time. */
enum {
    FEW_STATEMENTS = 16
};

static const char *word_at(const whittle_draft *d, uint32_t token)
{
    return whittle_spell(d, token, whittle_end_of_word(d, token));
}

/* Not `-o` or `-p`, which shape a command. */
static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] && (word[2] || strchr("gOw", word[1]));
}

static bool is_idle_option(whittle_draft *d, const char *word)
{
    if (whittle_starts_with(word, "-I")) {
        WHITTLE_EACH_NODE (directive, d->snapshot, WHITTLE_NODE_DIRECTIVE)
            if (whittle_is_directive(d, directive, "include"))
                return false;
        return true;
    }
    return (whittle_starts_with(word, "-W") && !strchr(word, ',')) ||
           whittle_wordlist_has("-g -O0 -pedantic", whittle_text_of(word));
}

/* The first token after the `=` of `NAME = ...`, `NAME += ...` and so on; or 0. */
static uint32_t start_of_value(const whittle_draft *d, const whittle_node *statement)
{
    for (uint32_t i = statement->first + 1; i < WHITTLE_MIN(statement->first + 3, statement->end);
         i++)
        if (whittle_token_is(&d->tokens[i], "="))
            return i + 1;
    return 0;
}

static bool is_idle(whittle_draft *d, const whittle_node *statement)
{
    static const char chores[] = "clean: distclean: install: uninstall: dist: tags: .PHONY:";
    const char *head = word_at(d, statement->first);
    uint32_t value = start_of_value(d, statement);
    if (!value)
        return (*head == '#' && head[1] != '!') ||
               whittle_wordlist_has(chores, whittle_text_of(head));
    for (; value < statement->end; value = whittle_end_of_word(d, value))
        if (!is_idle_option(d, word_at(d, value)) && *d->tokens[value].at != '\\')
            return false;
    return true;
}

/* A rule, or a variable that holds sources or the level of optimisation. */
static bool is_core(whittle_draft *d, const whittle_node *statement)
{
    if (is_idle(d, statement))
        return false;
    uint32_t value = start_of_value(d, statement);
    const char *text = whittle_source(d, statement);
    return value ? strstr(text, ".c") || strstr(text, ".o") || strstr(text, "-O")
                 : strchr(text, ':') != NULL;
}

static void draft(whittle_draft *d, const whittle_node *const *statements, size_t count)
{
    double chance = 1;
    for (size_t i = 0; i < count; i++) {
        whittle_cut(d, statements[i]->first, statements[i]->end);
        chance *= is_core(d, statements[i]) ? CORE_CHANCE : 1;
    }
    if (chance == 1 || count == 1 || count > FEW_STATEMENTS)
        whittle_offer(d, WHITTLE_MAX(chance, LEAST_CHANCE));
    whittle_discard(d);
}

/* A variable's only option goes with the variable. */
static void add_options(whittle_draft *d, whittle_items *options, const whittle_node *statement)
{
    for (uint32_t first = statement->first, end; first < statement->end; first = end) {
        end = whittle_end_of_word(d, first);
        if (is_option(word_at(d, first)) &&
            !(end == statement->end && first == start_of_value(d, statement)))
            whittle_add_range(d, options, first, end);
    }
}

static void offer_edits(whittle_draft *d, const whittle_part *part)
{
    /* An indented line belongs to the one before it. */
    whittle_items statements = { 0 }, options = { 0 };
    for (uint32_t first = part->border + 1, end = first + 1; first < part->end; end++) {
        if (end == part->end || d->tokens[end].at[-1] == '\n') {
            whittle_add_range(d, &statements, first, end);
            first = end;
        }
    }
    WHITTLE_EACH (statement, &statements) {
        add_options(d, &options, *statement);
        if (is_idle(d, *statement))
            whittle_cut(d, (*statement)->first, (*statement)->end);
    }
    WHITTLE_EACH (option, &options)
        if (is_idle_option(d, word_at(d, (*option)->first)))
            whittle_cut(d, (*option)->first, (*option)->end);
    whittle_offer_urgently(d);

    whittle_split(d, &statements, draft);
    whittle_split(d, &options, whittle_cut_chunk);
}

void whittle_pass_makefiles(whittle_draft *d)
{
    const whittle_program *program = d->snapshot->program;
    for (size_t file = 0; file < program->files.count; file++)
        if (whittle_is_in_makefile(d, program->parts[file].border))
            offer_edits(d, &program->parts[file]);
}
