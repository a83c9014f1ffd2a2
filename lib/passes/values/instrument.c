/* Writes the instrumented copy of a program.
 *
 *     return a + 1;   ->   note(0, 0, -1); return (int)note((int)note(a, 1, -1) + 1, 2, 1);
 *
 * Sites are numbered children first, so a full expression owns a range of numbers, and names the
 * first of them for the samples to be taken together. */
#include "passes/idiom.h"
#include "passes/values/values.h"

/* Needs no header, and keeps to C89 with GNU extensions. */
static const char runtime[] =
    "__extension__ typedef unsigned long long whittle_word;\n"
    "static struct { whittle_word count, varied, latest, samples[%d]; } whittle_traces[%zu];\n"
    "extern int whittle_open(const char *, int, ...) __asm__(\"open\");\n"
    "extern long whittle_write(int, const void *, unsigned long) __asm__(\"write\");\n"
    "__attribute__((unused)) static whittle_word whittle_note(whittle_word v, int k, int from) {\n"
    "    static unsigned seed = 1;\n"
    "    int last = %d, j, i;\n"
    "    if (whittle_traces[k].count++ && v != whittle_traces[k].latest)\n"
    "        whittle_traces[k].varied = 1;\n"
    "    whittle_traces[k].latest = v;\n"
    "    for (j = 0; from >= 0 && j <= last; j++) {\n"
    "        seed = seed * 1103515245u + 12345u;\n"
    "        if (j == last || (j ? (seed >> 8) %% whittle_traces[k].count == 0\n"
    "                            : whittle_traces[k].count == 1))\n"
    "            for (i = from; i <= k; i++)\n"
    "                whittle_traces[i].samples[j] = whittle_traces[i].latest;\n"
    "    }\n"
    "    return v;\n"
    "}\n"
    "__attribute__((unused)) static double whittle_note_real(double v, int k, int from) {\n"
    "    union { double real; whittle_word bits; } u;\n"
    "    u.real = v;\n"
    "    whittle_note(u.bits, k, from);\n"
    "    return v;\n"
    "}\n"
    "__attribute__((destructor)) static void whittle_report(void) {\n"
    "    int file = whittle_open(\"%s%zu\", 0301, 0600); /* O_WRONLY | O_CREAT | O_EXCL */\n"
    "    if (file >= 0 && whittle_write(file, whittle_traces, sizeof whittle_traces))\n"
    "        return;\n"
    "}\n";

typedef struct writer {
    whittle_draft reader;
    whittle_values *values;
    whittle_buffer out;
    const char *copied;
    size_t file, sites;
} writer;

static void copy_to(writer *w, const char *stop)
{
    if (stop > w->copied)
        whittle_buffer_add(&w->out, w->copied, (size_t)(stop - w->copied));
    w->copied = WHITTLE_MAX(w->copied, stop);
}

static void copy_through(writer *w, const whittle_node *node)
{
    const whittle_token *last = &w->reader.tokens[node->end - 1];
    copy_to(w, last->at + last->size);
}

static size_t add_site(writer *w, const whittle_node *node)
{
    const whittle_token *tokens = w->reader.tokens;
    bool is_statement = whittle_node_is_item(node);
    WHITTLE_PUSH(w->out.arena, &w->values->sites,
                 (whittle_traced_site){ .first_id = tokens[node->first].id,
                                        .last_id = is_statement ? 0 : tokens[node->end - 1].id,
                                        .is_statement = is_statement,
                                        .file = w->file,
                                        .number = w->sites });
    return w->sites++;
}

/* Is it evaluated when compiling, or not at all, or perhaps not what it seems? */
static bool is_left_alone(const writer *w, const whittle_node *node)
{
    if (node->kind == WHITTLE_NODE_DECLARATION)
        return whittle_node_word(w->reader.snapshot, node->child, "static");
    if (node->kind == WHITTLE_NODE_CALL && node->child->entity)
        return node->child->entity->kind == WHITTLE_ENTITY_MACRO;
    return node->value || node->first == node->end || node->kind == WHITTLE_NODE_SPECIFIERS ||
           node->kind == WHITTLE_NODE_BOUND || node->kind == WHITTLE_NODE_SIZEOF ||
           node->kind == WHITTLE_NODE_ASM || node->kind == WHITTLE_NODE_OPAQUE ||
           node->kind == WHITTLE_NODE_STATEMENT_VALUE;
}

static bool is_noted(const writer *w, const whittle_node *node)
{
    return whittle_node_is_expression(node) && whittle_is_number(node->type) &&
           node->kind != WHITTLE_NODE_PARENTHESES && node->kind != WHITTLE_NODE_LITERAL &&
           whittle_is_read(&w->reader, node) &&
           !(whittle_is_operator(&w->reader, node, WHITTLE_NODE_BINARY, ",") &&
             whittle_is_discarded(&w->reader, node));
}

static bool is_counted(const whittle_node *node)
{
    return whittle_node_is_item(node) && node->kind > WHITTLE_NODE_CXX &&
           node->parent->kind >= WHITTLE_NODE_BLOCK && node->kind != WHITTLE_NODE_CASE &&
           node->kind != WHITTLE_NODE_LABEL &&
           !(node->parent->kind == WHITTLE_NODE_FOR && node->next) &&
           node->parent->kind != WHITTLE_NODE_SWITCH;
}

static const char *note_for(const whittle_node *node)
{
    return node->type->kind == WHITTLE_TYPE_FLOAT ? "whittle_note_real" : "whittle_note";
}

static void write_node(writer *w, const whittle_node *node, bool inside);

static void write_children(writer *w, const whittle_node *node, bool inside)
{
    const whittle_node *left = node->child;
    if (node->kind == WHITTLE_NODE_ASSIGN && w->reader.tokens[node->op].size > 1 && inside &&
        whittle_is_number(left->type) && !whittle_has_effects(&w->reader, left)) {
        copy_to(w, w->reader.tokens[left->next->first].at);
        whittle_buffer_format(&w->out, "(%s(%s, %zu, -1), ", note_for(left),
                              whittle_source(&w->reader, left), add_site(w, left));
        write_node(w, left->next, inside);
        copy_through(w, node);
        whittle_buffer_string(&w->out, ")");
        return;
    }
    WHITTLE_EACH_CHILD (child, node)
        write_node(w, child, inside);
}

/* `inside`: it is part of an expression that is noted. */
static void write_node(writer *w, const whittle_node *node, bool inside)
{
    bool counted = is_counted(node), braces = counted && node->parent->kind != WHITTLE_NODE_BLOCK;
    bool noted = !node->value && is_noted(w, node);
    size_t from = w->sites;
    if (node->first == node->end)
        return;
    copy_to(w, w->reader.tokens[node->first].at);
    if (counted)
        whittle_buffer_format(&w->out, "%swhittle_note(0, %zu, -1); ", braces ? "{ " : " ",
                              add_site(w, node));
    if (noted)
        whittle_buffer_format(
            &w->out, " (%s)%s((",
            whittle_is_discarded(&w->reader, node) ? "void" : node->type->spelling, note_for(node));

    if (!is_left_alone(w, node))
        write_children(w, node, inside || noted);
    copy_through(w, node);
    if (noted)
        whittle_buffer_format(&w->out, "), %zu, %ld)", add_site(w, node), inside ? -1 : (long)from);
    if (braces)
        whittle_buffer_string(&w->out, " }");
}

static whittle_text write_file(writer *w, const whittle_node *unit, const char *path)
{
    whittle_text text = w->reader.snapshot->program->files.items[w->file].text;
    w->out.size = w->sites = 0;
    w->copied = w->reader.tokens[unit->first].at;
    WHITTLE_EACH_CHILD (item, unit)
        if (item->kind == WHITTLE_NODE_FUNCTION)
            write_node(w, whittle_node_last(item), false);
    if (!w->sites)
        return text;
    copy_to(w, text.bytes + text.size);

    whittle_buffer whole = { .arena = w->out.arena };
    whittle_buffer_format(&whole, runtime, WHITTLE_SAMPLES, w->sites, WHITTLE_SAMPLES - 1, path,
                          w->file);
    whittle_buffer_text(&whole, whittle_buffer_view(&w->out));
    return whittle_buffer_view(&whole);
}

whittle_fileset whittle_instrument(whittle_arena *arena, const whittle_snapshot *snapshot,
                                   const char *path, whittle_values *out)
{
    const whittle_program *program = snapshot->program;
    whittle_fileset files = whittle_fileset_copy(arena, &program->files);
    const char *escaped = whittle_text_escape(arena, whittle_text_of(path));

    writer w = { .reader = whittle_draft_reader(arena, snapshot), .values = out, .out = { arena } };
    WHITTLE_EACH_NODE (unit, snapshot, WHITTLE_NODE_UNIT) {
        w.file = whittle_program_file_of(program, unit->first - 1);
        if (program->parts[w.file].language == WHITTLE_LANGUAGE_C &&
            !whittle_file_is_header(&files.items[w.file]))
            files.items[w.file].text = write_file(&w, unit, escaped);
    }
    return files;
}
