/* Reads an asm statement's instructions for what its constraints should say. A rewrite that cures
 * then confirms the reading. The order of operands and the names of registers are known for x86 in
 * AT&T syntax; early writes and access to memory are seen on any machine.
 *
 * It works on tokens, since an asm in a macro is in no tree. */
#include "modes/release/rewrites/rewrites.h"

#include "base/pattern.h"

#include <string.h>

enum {
    OUTPUTS = 1,
    INPUTS,
    CLOBBERS,
    LABELS
};

typedef struct operand {
    uint32_t constraint, open; /* tokens: the string, and the ( of its expression */
    const char *letters;       /* without the quotes */
    const char *reference;     /* a pattern for how the instructions name it */
    bool output, tied;
    size_t first, last; /* instructions that name it, from 1; or 0 */
} operand;

typedef struct statement {
    whittle_sites *sites;
    uint32_t open, end; /* the (, and the token after the clobbers */
    unsigned colons;
    bool is_volatile;
    const char *text; /* one instruction a line */
    whittle_strings instructions, clobbers;
    WHITTLE_LIST(operand) operands;

    whittle_strings faults;
    whittle_buffer missing; /* clobbers, each after a comma */
} statement;

/* By the name to give as a clobber: the constraint that stands for it, and what writes it. */
static const struct {
    const char *name, *letters, *names, *implied;
} registers[] = {
    { "eax", "aA", "[re]?ax|a[lh]",
      "^(i?div|mul)[bwlq]?\\s|^(rdtscp?|cpuid|syscall|lods|cmpxchg)" },
    { "ebx", "b", "[re]?bx|b[lh]", "^cpuid" },
    { "ecx", "c", "[re]?cx|c[lh]", "^(rep|loop|cpuid|rdtscp|syscall)" },
    { "edx", "dA", "[re]?dx|d[lh]", "^(i?div|mul)[wlq]?\\s|^(rdtscp?|cpuid|cdq$|cltd|cqt?o)" },
    { "esi", "S", "[re]?sil?", "\\b(movs|lods|cmps)[bwlq]$" },
    { "edi", "D", "[re]?dil?", "\\b(movs|stos|cmps|scas)[bwlq]$" },
    { "r11", "", "r11[dwb]?", "^syscall" },
};

static const char reads_only[] =
    "^(cmp[bwlq]?|test.?|push.?|bt[wlq]?|out.?|call.?|j\\w+|u?comis.|prefetch\\w*|clflush)\\s|"
    "^(i?mul|i?div)[bwlq]?\\s[^,]*$";
static const char updates[] = "^(lock\\s+)?(add|adc|sub|sbb|and|x?or|inc|dec|neg|not|s[ah][lr]d?|"
                              "r[oc][lr]|bswap|xchg|xadd|cmov\\w+|bt[src]|crc32)[bwlq]?\\s";
static const char touches_memory[] =
    "^(?!lea|nop|prefetch).*[(\\[][^)\\]]*%|\\b(movs|stos|lods|cmps|scas)[bwlq]$|"
    "^(syscall|svc|ecall|int\\s|call)";
static const char has_effect[] =
    "^(rdtscp?|rdrand|rdseed|rdpmc|in[bwl]\\s|syscall|svc|mrs|stmxcsr|fn?st[cs]w|lock)";

static bool matches(const statement *self, const char *pattern, const char *text)
{
    whittle_arena *arena = self->sites->arena;
    return whittle_pattern_find(arena, whittle_pattern_of(arena, pattern), whittle_text_of(text),
                                NULL);
}

static const char *unquoted(const statement *self, uint32_t at)
{
    const whittle_token *token = &self->sites->snapshot->tokens[at];
    return whittle_format(self->sites->arena, "%.*s", (int)token->size - 2, token->at + 1);
}

static void read_operand(statement *self, uint32_t at)
{
    const whittle_sites *sites = self->sites;
    const char *name = whittle_mark_at(sites->snapshot, at - 1) == ']' &&
                               sites->snapshot->tokens[at - 2].kind == WHITTLE_TOKEN_NAME
                           ? whittle_spelling(sites, at - 2, at - 1)
                           : "";
    operand next = { .constraint = at,
                     .open = at + 1,
                     .letters = unquoted(self, at),
                     .reference =
                         whittle_format(sites->arena, "(?<!%%)%%[a-zA-Z]?(%zu\\b|\\[\\Q%s\\E\\])",
                                        self->operands.count, name),
                     .output = self->colons == OUTPUTS };

    for (size_t i = 0; i < self->instructions.count; i++)
        if (matches(self, next.reference, self->instructions.items[i])) {
            next.first = next.first ? next.first : i + 1;
            next.last = i + 1;
        }
    size_t partner = (size_t)(next.letters[0] - '0');
    if (partner < self->operands.count)
        next.tied = self->operands.items[partner].tied = true;
    next.tied |= next.letters[0] == '[';
    WHITTLE_PUSH(sites->arena, &self->operands, next);
}

static void split_instructions(statement *self, whittle_text template)
{
    whittle_arena *arena = self->sites->arena;
    const whittle_pattern *gap =
        whittle_pattern_of(arena, "(?:\\s|\\\\t)*(?:^|\\\\n|;|$)(?:\\s|\\\\[nt]|;|\\w+:)*");
    whittle_text rest =
        whittle_pattern_replace(arena, whittle_pattern_of(arena, "\\\\t"),
                                whittle_pattern_replace(arena, gap, template, "\n"), " ");

    self->text = rest.bytes;
    for (whittle_text line; whittle_text_next_line(&rest, &line);)
        if (line.size > 0)
            WHITTLE_PUSH(arena, &self->instructions, whittle_text_copy(arena, line).bytes);
}

/* False unless it has instructions and constraints. */
static bool read_statement(whittle_sites *sites, uint32_t at, statement *self)
{
    const whittle_snapshot *snapshot = sites->snapshot;
    whittle_buffer template = { .arena = sites->arena };

    *self = (statement){ .sites = sites, .missing.arena = sites->arena };
    while (snapshot->tokens[++at].kind == WHITTLE_TOKEN_KEYWORD)
        self->is_volatile |=
            whittle_text_contains(whittle_token_text(&snapshot->tokens[at]), "vol");
    uint32_t close = snapshot->facts[at].partner;
    self->open = at;
    for (at++; at < close; at = whittle_skip(snapshot, at)) {
        uint32_t mark = whittle_mark_at(sites->snapshot, at);
        unsigned colons = mark == ':' ? 1 : mark == WHITTLE_PAIR(':', ':') ? 2 : 0;
        if (self->colons + colons >= LABELS)
            break;
        if (colons > 0 && self->colons == 0)
            split_instructions(self, whittle_buffer_view(&template));
        self->colons += colons;
        if (snapshot->tokens[at].kind != WHITTLE_TOKEN_STRING || snapshot->tokens[at].size < 2)
            continue;
        if (self->colons == 0)
            whittle_buffer_string(&template, unquoted(self, at));
        else if (self->colons == CLOBBERS)
            WHITTLE_PUSH(sites->arena, &self->clobbers, unquoted(self, at));
        else if (whittle_mark_at(sites->snapshot, at + 1) == '(' && snapshot->facts[at + 1].partner)
            read_operand(self, at);
    }
    self->end = at;
    return self->instructions.count > 0;
}

static void note(statement *self, const char *fault, const char *name)
{
    WHITTLE_PUSH(self->sites->arena, &self->faults,
                 whittle_format(self->sites->arena, "%s%s", fault, name));
}

static const char *quoted(const statement *self, const operand *which)
{
    return whittle_format(self->sites->arena, "`%s`",
                          whittle_spelling(self->sites, which->open + 1,
                                           self->sites->snapshot->facts[which->open].partner));
}

static bool in_register(const operand *which)
{
    return strpbrk(which->letters, "rqQgxvwabcdSD");
}

/* Whether an instruction has `pattern` as its last operand, and writes it. */
static bool writes(const statement *self, const char *pattern)
{
    const char *last = whittle_format(self->sites->arena, "[\\s,](%s)$", pattern);

    WHITTLE_EACH (instruction, &self->instructions)
        if (matches(self, last, *instruction) && !matches(self, reads_only, *instruction))
            return true;
    return false;
}

static bool written_early(const statement *self, const operand *output)
{
    WHITTLE_EACH (input, &self->operands)
        if (!input->output && !input->tied && (in_register(input) || strchr(input->letters, 'm')) &&
            output->first && output->first < input->last)
            return true;
    return false;
}

static bool read_first(const statement *self, const operand *output)
{
    const char *instruction = output->first ? self->instructions.items[output->first - 1] : "";
    const char *twice =
        whittle_format(self->sites->arena, "%s\\s*,\\s*%s", output->reference, output->reference);

    return output->letters[0] == '=' && !output->tied && matches(self, updates, instruction) &&
           !matches(self, twice, instruction);
}

static void check_output(statement *self, const operand *output, bool any)
{
    bool early = in_register(output) && !strchr(output->letters, '&') &&
                 (any || written_early(self, output));
    bool updated = read_first(self, output);

    if (early)
        note(self, "lacks `&` for an output that it writes before it has read all inputs, ",
             quoted(self, output));
    if (updated)
        note(self, "has `=` where it needs `+` for an output that it also reads, ",
             quoted(self, output));
    if (early || updated)
        whittle_site_replace(self->sites, output->constraint, output->constraint + 1,
                             whittle_format(self->sites->arena, "\"%.1s%s%s\"",
                                            updated ? "+" : output->letters, early ? "&" : "",
                                            output->letters + (output->letters[0] != '\0')));
}

static bool has_letter(const statement *self, const char *letters, bool output)
{
    WHITTLE_EACH (each, &self->operands)
        if (each->output == output && strpbrk(each->letters, letters))
            return true;
    return false;
}

static bool writes_register(const statement *self, size_t which)
{
    return matches(self, registers[which].implied, self->text) ||
           writes(self, whittle_format(self->sites->arena, "%%%%(%s)", registers[which].names));
}

/* An input that changes gets a copy of its own, which is no fix to keep. */
static void check_input(statement *self, const operand *input, bool any, whittle_site *site)
{
    bool changed = any || writes(self, input->reference);

    for (size_t i = 0; i < WHITTLE_COUNT(registers); i++)
        changed |= strpbrk(input->letters, registers[i].letters) &&
                   !has_letter(self, registers[i].letters, true) && writes_register(self, i);
    if (!changed || input->tied || !strpbrk(input->letters, "rqabcdSD"))
        return;
    note(self, "changes an input, which should be a `+` output, ", quoted(self, input));
    whittle_site_insert(self->sites, input->open + 1, "({ __typeof__((");
    uint32_t close = self->sites->snapshot->facts[input->open].partner;
    whittle_site_insert(self->sites, close,
                        whittle_format(self->sites->arena,
                                       ") + 0) copy_ = %s; __asm__ __volatile__(\"\" : "
                                       "\"+r\"(copy_)); copy_; })",
                                       whittle_spelling(self->sites, input->open, close + 1)));
    site->fixes = false;
}

static void need_clobber(statement *self, const char *name, const char *spellings)
{
    const char *pattern = whittle_format(self->sites->arena, "^%%?(%s)$", spellings);

    WHITTLE_EACH (clobber, &self->clobbers)
        if (matches(self, pattern, *clobber))
            return;
    WHITTLE_PUSH(self->sites->arena, &self->clobbers, name);
    whittle_buffer_format(&self->missing, ", \"%s\"", name);
    note(self, "lacks the clobber ", whittle_format(self->sites->arena, "\"%s\"", name));
}

static void check_clobbers(statement *self, bool any)
{
    whittle_arena *arena = self->sites->arena;
    const whittle_pattern *numbered = whittle_pattern_of(arena, "%%(r\\d+|[xy]mm\\d+)[dwb]?$");
    whittle_text rest = whittle_text_of(self->text);
    bool has_clobbers = self->clobbers.count > 0, stands_for_memory = false;

    WHITTLE_EACH (each, &self->operands)
        stands_for_memory |= strchr(each->letters, 'm') && !each->first;
    if (any || (!stands_for_memory && matches(self, touches_memory, self->text)))
        need_clobber(self, "memory", "memory");

    /* One that saves registers may well restore them. */
    if (!matches(self, "^(pop|xchg)", self->text)) {
        for (size_t i = 0; i < WHITTLE_COUNT(registers); i++)
            if (writes_register(self, i) && !has_letter(self, registers[i].letters, true) &&
                !has_letter(self, registers[i].letters, false))
                need_clobber(self, registers[i].name, registers[i].names);
        for (whittle_match match; whittle_pattern_next(arena, numbered, &rest, &match);) {
            const char *name = whittle_text_copy(arena, match.groups[1]).bytes;
            need_clobber(self, name, name);
        }
    }
    if (self->missing.size > 0)
        whittle_site_insert(
            self->sites, self->end,
            whittle_format(arena, "%.*s%s", 2 * (int)(CLOBBERS - self->colons),
                           " : :", whittle_buffer_view(&self->missing).bytes + !has_clobbers));
}

static void add_statement(statement *self, uint32_t at, bool any)
{
    whittle_sites *sites = self->sites;
    whittle_site *site = whittle_sites_add(sites, at);
    whittle_buffer meaning = { .arena = sites->arena };

    site->fixes = !any;
    WHITTLE_EACH (each, &self->operands)
        if (each->output)
            check_output(self, each, any);
        else
            check_input(self, each, any, site);
    check_clobbers(self, any);
    if (!self->is_volatile && self->operands.count > 0 && self->operands.items[0].output &&
        (any || matches(self, has_effect, self->text) ||
         strstr(whittle_buffer_view(&self->missing).bytes, "memory"))) {
        note(self, "is not `volatile`, though it does more than compute its outputs", "");
        whittle_site_insert(sites, self->open, " __volatile__");
    }

    WHITTLE_EACH (fault, &self->faults)
        whittle_buffer_format(&meaning, "%s%s", meaning.size ? "; it " : "The asm statement ",
                              *fault);
    whittle_buffer_string(&meaning, ".");
    site->meaning = any ? NULL : whittle_buffer_view(&meaning).bytes;
    sites->list.count -= self->faults.count == 0;
}

static void add_statements(whittle_sites *sites, bool any)
{
    statement self;

    WHITTLE_EACH_SOURCE_TOKEN (at, sites)
        if (sites->snapshot->tokens[at].keyword == WHITTLE_KEYWORD_ASM &&
            read_statement(sites, at, &self))
            add_statement(&self, at, any);
}

void whittle_rewrite_constraints(whittle_sites *sites)
{
    add_statements(sites, false);
}

void whittle_rewrite_any_asm(whittle_sites *sites)
{
    add_statements(sites, true);
}
