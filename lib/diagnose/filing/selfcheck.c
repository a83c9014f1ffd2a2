/* Turns a program whose output is judged from outside into one that judges itself.
 *
 *     printf("%d\n", f(3));   ->   if (f(3) != 15) __builtin_abort();
 *
 * That may lose the failure, since the optimiser sees another program. So the second form keeps
 * each call, and only has it go to a function that compares. The caller runs them to choose. */
#include "diagnose/filing/parts.h"

#include "base/pattern.h"
#include "base/wordlist.h"
#include "diagnose/sites/sites.h"

#include <string.h>

extern const char whittle_embedded_check_output_h[];

typedef struct rewriter {
    whittle_arena *arena;
    const whittle_snapshot *snapshot;
    whittle_indices prints; /* the names in calls of printf, puts and putchar */
    whittle_sites form;     /* the one being made, as a single site */
} rewriter;

static const whittle_token *token_at(const rewriter *self, uint32_t token)
{
    return &self->snapshot->tokens[token];
}

static void begin(rewriter *self)
{
    self->form = (whittle_sites){ .arena = self->arena, .snapshot = self->snapshot };
    whittle_sites_add(&self->form, 0);
}

static void find_prints(rewriter *self)
{
    static const char names[] =
        "printf puts putchar __builtin_printf __builtin_puts __builtin_putchar";
    int depth = 0;

    for (uint32_t i = 1; i + 1 < self->snapshot->program->count; i++) {
        depth += (whittle_mark_at(self->snapshot, i) == '{') -
                 (whittle_mark_at(self->snapshot, i) == '}');
        if (depth > 0 && token_at(self, i - 1)->keyword != WHITTLE_KEYWORD_TYPE &&
            whittle_mark_at(self->snapshot, i + 1) == '(' && self->snapshot->facts[i + 1].partner &&
            whittle_wordlist_has(names, whittle_token_text(token_at(self, i))))
            WHITTLE_PUSH(self->arena, &self->prints, i);
    }
}

static uint32_t start_of_call(const rewriter *self, uint32_t name)
{
    return name > 2 && whittle_token_is(token_at(self, name - 2), "std") ? name - 2 : name;
}

/* Takes what the format's plain text prints from `*rest`, up to the next conversion. */
static bool skip_plain(whittle_text *format, whittle_text *rest)
{
    while (format->size && format->bytes[0] != '%') {
        size_t size = format->bytes[0] == '\\' && format->size > 1 ? 2 : 1;
        char letter = format->bytes[size - 1];
        if (size == 2 && (letter == 'n' || letter == 't'))
            letter = letter == 'n' ? '\n' : '\t';
        if (!rest->size || rest->bytes[0] != letter)
            return false;
        *format = (whittle_text){ format->bytes + size, format->size - size };
        *rest = (whittle_text){ rest->bytes + 1, rest->size - 1 };
    }
    return true;
}

/* Takes a conversion from `*format` and its number from `*rest`, and returns that as a literal. */
static const char *take_number(whittle_arena *arena, whittle_text *format, whittle_text *rest)
{
    whittle_match conversion, number;

    if (!whittle_pattern_next(arena, whittle_pattern_of(arena, "\\A%[\\d.]*([hlz]*)([diuxXaefg])"),
                              format, &conversion))
        return NULL;
    char letter = conversion.groups[2].bytes[0];
    bool hex = letter == 'x' || letter == 'X';
    const char *shape = hex                     ? "\\A *([[:xdigit:]]+)"
                        : letter == 'a'         ? "\\A *(-?0x[[:xdigit:].]+p[-+]\\d+)"
                        : strchr("efg", letter) ? "\\A *(-?[\\d.]+(?:e[-+]\\d+)?)"
                                                : "\\A *(?|(-\\d+)|0*(\\d+))";
    if (!whittle_pattern_next(arena, whittle_pattern_of(arena, shape), rest, &number))
        return NULL;
    return whittle_format(arena, "%s%.*s%s", hex ? "0x" : "", WHITTLE_SHOW(number.groups[1]),
                          letter == 'u' ? "u" : "");
}

/* The argument that starts at `*at`, as an operand of `!=`. Moves to the comma after it. */
static const char *take_argument(const rewriter *self, uint32_t *at, uint32_t close)
{
    uint32_t first = *at;
    bool plain = true;

    for (; *at < close && whittle_mark_at(self->snapshot, *at) != ',';
         *at = whittle_skip(self->snapshot, *at))
        plain &= *at == first || !whittle_operator_binding(token_at(self, *at));
    whittle_text text = whittle_program_text(self->snapshot->program, first, *at);
    return whittle_format(self->arena, plain ? "%.*s" : "(%.*s)", WHITTLE_SHOW(text));
}

static bool compare_call(rewriter *self, uint32_t name, whittle_text *rest)
{
    uint32_t close = self->snapshot->facts[name + 1].partner, at = name + 3;
    whittle_text format = whittle_token_text(token_at(self, name + 2));
    whittle_buffer differs = { .arena = self->arena };

    if (format.size < 2 || format.bytes[0] != '"' ||
        whittle_mark_at(self->snapshot, close + 1) != ';')
        return false;
    format = (whittle_text){ format.bytes + 1, format.size - 2 };
    while (skip_plain(&format, rest) && format.size) {
        const char *number = take_number(self->arena, &format, rest);
        if (!number || at + 1 >= close || whittle_mark_at(self->snapshot, at++) != ',')
            return false;
        whittle_buffer_format(&differs, "%s%s != %s", differs.size ? " || " : "",
                              take_argument(self, &at, close), number);
    }
    whittle_site_replace(&self->form, start_of_call(self, name), close + 1,
                         whittle_format(self->arena, "if (%s) __builtin_abort()",
                                        whittle_buffer_view(&differs).bytes));
    return differs.size && !format.size && at == close;
}

/* If each call prints numbers, and runs once and in the order of the text. */
static bool compare_in_place(rewriter *self, whittle_text printed)
{
    begin(self);
    WHITTLE_EACH (name, &self->prints)
        if (!compare_call(self, *name, &printed))
            return false;
    return printed.size == 0;
}

static whittle_text compare_by_function(rewriter *self, whittle_text printed)
{
    whittle_buffer out = { .arena = self->arena };

    begin(self);
    whittle_text checker = whittle_text_of(strstr(whittle_embedded_check_output_h, "static "));
    checker = whittle_text_replace(self->arena, checker, "SIZE",
                                   whittle_format(self->arena, "%zu", printed.size + 2));
    checker = whittle_text_replace(self->arena, checker, "EXPECTED",
                                   whittle_text_escape(self->arena, printed));
    whittle_buffer_format(&out, "%s\n", checker.bytes);
    WHITTLE_EACH (name, &self->prints) {
        whittle_text called = whittle_token_text(token_at(self, *name));
        whittle_site_replace(&self->form, start_of_call(self, *name), *name + 2,
                             whittle_text_contains(called, "puts")      ? "check_output(\"%s\\n\", "
                             : whittle_text_contains(called, "putchar") ? "check_output(\"%c\", "
                                                                        : "check_output(");
    }
    whittle_buffer_text(&out, whittle_sites_text(&self->form));
    return whittle_buffer_view(&out);
}

/* Each `return` of main. */
static bool abort_on_status(rewriter *self)
{
    begin(self);
    WHITTLE_EACH_NODE (function, self->snapshot, WHITTLE_NODE_FUNCTION) {
        if (!whittle_token_is(token_at(self, function->child->next->op), "main"))
            continue;
        WHITTLE_EACH_INSIDE (node, function) {
            if (node->kind != WHITTLE_NODE_RETURN || !node->child)
                continue;
            whittle_text value =
                whittle_program_text(self->snapshot->program, node->child->first, node->child->end);
            bool last = node->parent->parent == function && !node->next;
            if (!whittle_text_is(value, "0"))
                whittle_site_replace(
                    &self->form, node->first, node->end,
                    node->child->kind == WHITTLE_NODE_LITERAL
                        ? "__builtin_abort();"
                        : whittle_format(self->arena,
                                         last ? "if (%.*s) __builtin_abort();"
                                              : "{ if (%.*s) __builtin_abort(); return 0; }",
                                         WHITTLE_SHOW(value)));
        }
    }
    return self->form.list.items[0].edits.count > 0;
}

whittle_texts whittle_selfchecks(whittle_arena *arena, const whittle_file *source,
                                 whittle_failure_kind kind, whittle_text printed)
{
    enum {
        MOST_PRINTED = 2000
    };
    whittle_fileset *files = WHITTLE_NEW(arena, whittle_fileset);
    whittle_texts texts = { 0 };

    WHITTLE_PUSH(arena, files, *source);
    rewriter self = { .arena = arena,
                      .snapshot =
                          whittle_snapshot_build(arena, whittle_program_new(arena, files, false)) };
    if (!whittle_failure_in_results(kind)) {
        if (kind == WHITTLE_FAILURE_STATUS && abort_on_status(&self))
            WHITTLE_PUSH(arena, &texts, whittle_sites_text(&self.form));
        WHITTLE_PUSH(arena, &texts, source->text);
        return texts;
    }
    find_prints(&self);
    if (!self.prints.count || printed.size > MOST_PRINTED)
        return texts;
    if (compare_in_place(&self, printed))
        WHITTLE_PUSH(arena, &texts, whittle_sites_text(&self.form));
    WHITTLE_PUSH(arena, &texts, compare_by_function(&self, printed));
    return texts;
}
