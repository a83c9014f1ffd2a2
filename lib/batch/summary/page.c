/* index.html. Whatever came from the user, a file or a tool goes through put(), so it stays text,
 * and none of it is ever written into an attribute or the script. */
#include "batch/summary/summary.h"

#include "report/publish.h"

#include <math.h>
#include <string.h>

extern const char whittle_embedded_page_html[], whittle_embedded_page_css[],
    whittle_embedded_page_js[];

enum {
    MOST_SOURCE_BYTES = 20000,
    MOST_NAMED = 200
};

typedef struct page {
    const whittle_batch *batch;
    whittle_buffer out;
    const whittle_publisher *publisher;
    const char *template; /* the part of page.html that is yet to be copied */
} page;

static void markup(page *self, const char *html)
{
    whittle_buffer_string(&self->out, html);
}

static void put_text(page *self, const char *before, whittle_text text, const char *after)
{
    markup(self, before);
    for (const char *at = whittle_publish(self->publisher, text); *at;) {
        size_t plain = strcspn(at, "<>&");
        whittle_buffer_add(&self->out, at, plain);
        at += plain;
        if (*at)
            whittle_buffer_format(&self->out, "&#%d;", *at++);
    }
    markup(self, after);
}

static void put(page *self, const char *before, const char *text, const char *after)
{
    put_text(self, before, whittle_text_of(text), after);
}

static double number_at(const json_t *array, size_t index)
{
    return fmax(json_number_value(json_array_get(array, index)), 0);
}

/* Tokens fall by orders of magnitude, so their axis is logarithmic. */
static void write_plot(page *self, const json_t *result)
{
    const double left = 52, top = 10, width = 336, height = 130;
    const json_t *history = json_object_get(result, "history");
    double tests = fmax(json_number_value(json_object_get(result, "tests")), 1), most = 10;
    size_t i;
    json_t *point;
    json_array_foreach (history, i, point)
        most = fmax(most, number_at(point, 1));
    int decades = (int)ceil(log10(fmin(most, 1e12)));

    markup(self, "<h3>Tokens against tests</h3>\n<svg viewBox=\"0 0 400 164\" role=\"img\" "
                 "aria-label=\"tokens against tests\">");
    for (int decade = 0; decade <= decades; decade++) {
        double y = top + height * (1 - (double)decade / decades);
        whittle_buffer_format(&self->out,
                              "<path d=\"M%.0f %.0fh%.0f\"/><text x=\"%.0f\" y=\"%.0f\" "
                              "text-anchor=\"end\">%.0f</text>",
                              left, y, width, left - 4, y + 4, pow(10, decade));
    }
    markup(self, "<path class=\"curve\" d=\"");
    json_array_foreach (history, i, point)
        whittle_buffer_format(&self->out, i ? "H%.0fV%.0f" : "M%.0f %.0f",
                              left + width * fmin(number_at(point, 0) / tests, 1),
                              top + height * (1 - log10(fmax(number_at(point, 1), 1)) / decades));
    whittle_buffer_format(&self->out,
                          "H%.0f\"/><text x=\"%.0f\" y=\"158\">0</text><text x=\"%.0f\" y=\"158\" "
                          "text-anchor=\"end\">%.0f tests</text></svg>\n",
                          left + width, left, left + width, tests);
}

static void write_field(page *self, const char *heading, const char *text)
{
    if (!text || !*text)
        return;
    put(self, "<h3>", heading, "</h3>");
    put(self, "<pre>\n", text, "</pre>\n");
}

static void write_result(page *self, whittle_arena *scratch, whittle_id id, const json_t *result)
{
    whittle_fileset files = whittle_reduced_files(scratch, &self->batch->store, id, result);
    WHITTLE_EACH (file, &files) {
        size_t size = WHITTLE_MIN(file->text.size, MOST_SOURCE_BYTES);
        put(self, "<h3>", file->name, "</h3>");
        put_text(self, "<pre class=\"source\">\n", (whittle_text){ file->text.bytes, size },
                 size < file->text.size ? "\n[...]</pre>\n" : "</pre>\n");
    }
    write_field(self, "Fails", whittle_string_at(result, "failing_command"));
    write_field(self, "Works", whittle_string_at(result, "working_command"));
    write_field(self, "Place in the original", whittle_string_at(result, "location"));
    const char *folder = whittle_reduction_folder(scratch, id);
    whittle_buffer_format(&self->out, "<h3>Report</h3><a href=\"%s/report.md\">%s/report.md</a>\n",
                          folder, folder);
}

static void write_detail(page *self, const whittle_bug *bug)
{
    whittle_arena *scratch = whittle_arena_new(self->out.arena);
    whittle_reduction_note note;
    const json_t *result =
        bug->best ? whittle_reduction_result(scratch, &self->batch->store, bug->best->id, &note)
                  : NULL;

    markup(self, "<tr class=\"more\"><td colspan=\"6\"><div class=\"panes\"><div>\n");
    if (result)
        write_result(self, scratch, bug->best->id, result);
    else
        write_field(self, "Not reduced",
                    bug->problem ? bug->problem : "Its turn has not come yet.");
    markup(self, "</div><div>\n");
    if (result)
        write_plot(self, result);

    markup(self, "<h3>Files</h3><pre class=\"files\">\n");
    for (size_t i = 0; i < WHITTLE_MIN(bug->files.count, MOST_NAMED); i++)
        put(self, "", bug->files.items[i]->file, "\n");
    if (bug->files.count > MOST_NAMED)
        markup(self, "[the rest are in results.jsonl]");
    markup(self, "</pre></div></div>\n");
    whittle_arena_free(scratch);
}

static void write_bug(page *self, const whittle_bug *bug, size_t place)
{
    const whittle_reduced *best = bug->best;
    whittle_buffer_format(
        &self->out, "<tbody id=\"%s\"%s><tr class=\"head\"><td><button>%zu</button><td>",
        whittle_id_name(self->out.arena, bug->id), place == 1 ? " class=\"open\"" : "", place);
    put(self, "<code>", whittle_bug_title(bug), "</code>");
    markup(self, bug->is_new ? " <span class=\"tag new\">new</span>" : "");
    markup(self, bug->example->weak ? " <span class=\"tag\">weak</span>" : "");
    markup(self, best && !best->over ? " <span class=\"tag\">unfinished</span>" : "");
    whittle_buffer_format(&self->out, "<td class=\"number\">%zu", bug->files.count);
    put(self, "<td class=\"word\">", best ? best->verdict : "not reduced", "<td>");
    for (size_t i = 0; best && i < best->workarounds.count; i++)
        put(self, i ? "<br><code>" : "<code>", best->workarounds.items[i], "</code>");
    markup(self, "<td class=\"number\">");
    if (best)
        whittle_buffer_format(&self->out, "%zu", best->tokens);
    markup(self, "\n");
    write_detail(self, bug);
    markup(self, "</tbody>\n");
}

static void write_other_files(page *self)
{
    const whittle_ledger *ledger = &self->batch->ledger;
    for (whittle_file_status status = WHITTLE_FILE_REJECTED; status < WHITTLE_FILE_STATUSES;
         status++) {
        size_t named = 0;
        if (!ledger->tally[status])
            continue;
        whittle_buffer_format(&self->out, "<details><summary>%zu %s</summary><table>\n",
                              ledger->tally[status], whittle_file_status_name(status));
        WHITTLE_EACH (record, &ledger->records) {
            if ((*record)->status != status || named++ >= MOST_NAMED)
                continue;
            put(self, "<tr><td><code>", (*record)->file, "</code><td>");
            if (*(*record)->detail)
                put(self, "<pre>", (*record)->detail, "</pre>\n");
        }
        markup(self, "</table>");
        markup(self, named > MOST_NAMED ? "<p>The rest are in results.jsonl." : "");
        markup(self, "</details>\n");
    }
}

/* Copies the template as far as the next `mark`, which it leaves out. */
static void advance_to(page *self, const char *mark)
{
    const char *at = strstr(self->template, mark);
    whittle_buffer_add(&self->out, self->template, (size_t)(at - self->template));
    self->template = at + strlen(mark);
}

static void fill(page *self, const char *mark, const char *html)
{
    advance_to(self, mark);
    markup(self, html);
}

whittle_text whittle_batch_page(const whittle_batch *batch, whittle_arena *arena,
                                const whittle_bugs *bugs)
{
    page self = { .batch = batch,
                  .out.arena = arena,
                  .publisher = whittle_publisher_new(arena, NULL, NULL),
                  .template = whittle_embedded_page_html };
    size_t count = bugs->list.count, files = batch->ledger.records.count;
    const char *title = whittle_format(arena, "%zu bug%s in %zu file%s", count,
                                       count == 1 ? "" : "s", files, files == 1 ? "" : "s");
    whittle_strings tallies = whittle_ledger_tallies(arena, &batch->ledger);

    fill(&self, "{{title}}", title);
    fill(&self, "{{style}}", whittle_embedded_page_css);
    fill(&self, "{{title}}", title);
    advance_to(&self, "{{tally}}");
    WHITTLE_EACH (tally, &tallies)
        put(&self, tally == tallies.items ? "" : ", ", *tally, "");
    advance_to(&self, "{{commands}}");
    put(&self, "", batch->description, "");
    advance_to(&self, "<!-- bugs -->");
    for (size_t i = 0; i < count; i++)
        write_bug(&self, bugs->list.items[i], i + 1);
    advance_to(&self, "<!-- other files -->");
    write_other_files(&self);
    fill(&self, "{{script}}", whittle_embedded_page_js);
    markup(&self, self.template);
    return whittle_buffer_view(&self.out);
}
