/* A signature is a headline, then the pass, then the top frames if the headline names no place.
 *
 * The first row of the table that matches gives the headline: its groups, less the noise. The same
 * pieces, with `.*` for what was left out, make the patterns that scripts grep for. */
#include "toolchain/signature/signature.h"

#include "base/fs.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "toolchain/signature/frames.h"
#include "toolchain/signature/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* Those that a program brings upon itself. The last three are no crash of a tool. */
static const int signals[] = { SIGSEGV, SIGABRT, SIGBUS,  SIGFPE, SIGILL,
                               SIGTRAP, SIGALRM, SIGPIPE, SIGSYS };

/* Deeper frames tell how the compiler got there, which changes as the program shrinks. */
enum {
    TOP_FRAMES = 3
};

struct whittle_signature_rules {
    const whittle_pattern *headlines[WHITTLE_COUNT(headlines)], *details[WHITTLE_COUNT(details)];
    const whittle_pattern *signal_report, *noise, *gcc_pass, *llvm_pass, *function, *source_error,
        *bare;
    const whittle_frame_rules *frames;
};

const whittle_signature_rules *whittle_signature_rules_new(whittle_arena *arena)
{
    whittle_signature_rules *rules = WHITTLE_NEW(arena, whittle_signature_rules);
    for (size_t i = 0; i < WHITTLE_COUNT(headlines); i++)
        rules->headlines[i] = whittle_pattern_of(arena, headlines[i].pattern);
    for (size_t i = 0; i < WHITTLE_COUNT(details); i++)
        rules->details[i] = whittle_pattern_of(arena, details[i].pattern);
    rules->signal_report = whittle_pattern_of(arena, signal_report);
    rules->noise = whittle_pattern_of(arena, noise);
    rules->gcc_pass = whittle_pattern_of(arena, gcc_pass);
    rules->llvm_pass = whittle_pattern_of(arena, llvm_pass);
    rules->function = whittle_pattern_of(arena, function_named);
    rules->source_error = whittle_pattern_of(arena, source_error);
    rules->bare = whittle_pattern_of(arena, bare_headline);
    rules->frames = whittle_frame_rules_new(arena);
    return rules;
}

int whittle_signal_meant(int status, const char *words)
{
    for (size_t i = 0; i < WHITTLE_COUNT(signals); i++)
        if (status == 128 + signals[i] || whittle_starts_with(words, sigdescr_np(signals[i])))
            return signals[i];
    return 0;
}

static int crash_signal(int status, const char *words)
{
    int signal = whittle_signal_meant(status, words);
    return signal == SIGALRM || signal == SIGPIPE || signal == SIGSYS ? 0 : signal;
}

/* One extraction. */
typedef struct reading {
    whittle_arena *arena;
    const whittle_signature_rules *rules;
    const whittle_outcome *outcome;
    whittle_text output;
    const whittle_fileset *files; /* may be NULL */
    whittle_buffer text;
    whittle_signature *signature;
} reading;

#define GAP "\001"

/* Adds `words`, in which GAP stands for something left out, as a pattern for grep -E. */
static void add_pattern(reading *read, const char *words)
{
    whittle_buffer pattern = { .arena = read->arena };
    for (; *words; words++) {
        if (*words == *GAP)
            whittle_buffer_string(&pattern, ".*");
        else
            whittle_buffer_format(&pattern, strchr("\\.[(){*+?^$|", *words) ? "\\%c" : "%c",
                                  *words);
    }
    WHITTLE_PUSH(read->arena, &read->signature->patterns, whittle_buffer_view(&pattern).bytes);
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* With a gap for each of the input's names, and for the folders in front of it. */
static whittle_text without_names(const reading *read, whittle_text text)
{
    for (size_t i = 0; read->files && i < read->files->count; i++) {
        const char *name = whittle_path_base(read->files->items[i].name);
        const char *at = memmem(text.bytes, text.size, name, strlen(name)), *begin = at;
        if (!at)
            continue;
        whittle_text after = { at + strlen(name),
                               text.size - strlen(name) - (size_t)(at - text.bytes) };
        if ((at > text.bytes && is_in_word(at[-1])) || (after.size && is_in_word(*after.bytes)))
            continue;
        while (at > text.bytes && at[-1] == '/' && begin > text.bytes && !strchr(" (", begin[-1]))
            begin--;
        text = whittle_text_of(whittle_format(read->arena, "%.*s" GAP "%.*s",
                                              (int)(begin - text.bytes), text.bytes,
                                              WHITTLE_SHOW(without_names(read, after))));
    }
    return text;
}

static void add_groups(reading *read, const whittle_match *match, size_t first, bool exact)
{
    enum {
        LONGEST = 300
    };
    whittle_buffer line = { .arena = read->arena };
    const char *end = NULL; /* of the group before */
    for (size_t i = first; i < WHITTLE_MATCH_GROUPS; i++) {
        whittle_text group = match->groups[i];
        if (group.size == 0)
            continue;
        if (!exact)
            group = whittle_pattern_replace(read->arena, read->rules->noise,
                                            without_names(read, group), GAP);
        group.size = WHITTLE_MIN(group.size, LONGEST);

        const char *begin = match->groups[i].bytes;
        if (end && end < begin) {
            bool same_line = !memchr(end, '\n', (size_t)(begin - end));
            if (!same_line) {
                add_pattern(read, whittle_buffer_view(&line).bytes);
                line.size = 0;
            }
            whittle_buffer_string(&line, same_line ? GAP : "");
            whittle_buffer_string(&read->text, " ");
        }
        end = begin + match->groups[i].size;
        whittle_buffer_text(&line, group);
        for (const char *at = group.bytes; at < group.bytes + group.size; at++)
            whittle_buffer_add(&read->text, *at == *GAP ? "..." : at, *at == *GAP ? 3 : 1);
    }
    add_pattern(read, whittle_buffer_view(&line).bytes);
}

/* The row that matches, or `count`. Starts at the needle's line, past any flood of warnings. */
static size_t find_rule(const reading *read, const rule *table,
                        const whittle_pattern *const *patterns, size_t count, whittle_match *match)
{
    bool failed = !whittle_outcome_succeeded(read->outcome);
    whittle_text all = read->output;
    for (size_t i = 0; i < count; i++) {
        if (!failed && !(table[i].traits & ANY_STATUS))
            continue;
        const char *at = memmem(all.bytes, all.size, table[i].needle, strlen(table[i].needle));
        if (!at)
            continue;
        while (at > all.bytes && at[-1] != '\n')
            at--;
        whittle_text rest = { at, all.size - (size_t)(at - all.bytes) };
        if (whittle_pattern_find(read->arena, patterns[i], rest, match))
            return i;
    }
    return count;
}

/* Group 1 of the last match, or NULL. */
static const char *last_group(const reading *read, const whittle_pattern *pattern,
                              whittle_text rest)
{
    whittle_text found = { 0 };
    for (whittle_match match; whittle_pattern_next(read->arena, pattern, &rest, &match);)
        found = match.groups[1];
    return found.size ? whittle_text_copy(read->arena, found).bytes : NULL;
}

/* The signal that ended the command or a part of it, or 0. A kill from outside is no crash. */
static int find_signal(const reading *read, bool *printed)
{
    const whittle_outcome *outcome = read->outcome;
    if (outcome->ending == WHITTLE_SIGNALLED)
        return crash_signal(128 + outcome->code, "");
    if (outcome->code == 0)
        return 0;
    if (crash_signal(outcome->code, ""))
        return outcome->code - 128;

    const char *report = last_group(read, read->rules->signal_report, read->output);
    *printed = report != NULL;
    return report ? crash_signal(128 + (int)(strtol(report, NULL, 10) % 128), report) : 0;
}

static bool add_frames(reading *read, const char *from)
{
    whittle_text rest = { from, read->output.size - (size_t)(from - read->output.bytes) };
    whittle_frames frames = whittle_frames_read(read->arena, read->rules->frames, rest, TOP_FRAMES);
    if (frames.overflow)
        whittle_buffer_string(&read->text, ", stack overflow");

    /* Offsets hold for one build of the compiler, so scripts use them only for want of better. */
    bool has_better = read->signature->pass != NULL;
    WHITTLE_EACH (frame, &frames.top)
        has_better |= frame->symbol;
    WHITTLE_EACH (frame, &frames.top) {
        if (frame == frames.top.items + 1)
            read->signature->uncalled = read->text.size;
        whittle_buffer_format(&read->text, "%s%s", frame == frames.top.items ? " at " : " < ",
                              frame->name);
        const char *last = strrchr(frame->name, frame->symbol ? ':' : '+');
        last = last ? last + 1 : frame->name;
        if (frame->symbol || !has_better)
            add_pattern(read, whittle_starts_with(last, "0x*") ? last + 3 : last);
    }
    return frames.top.count > 0;
}

/* `signal` is 0 for whichever the tool has handled. */
static bool add_fault(reading *read, int signal)
{
    read->signature->wants_fault = true;
    WHITTLE_EACH (fault, &read->outcome->faults) {
        if ((signal && fault->signal != signal) || !(fault->stack_overflow || *fault->module))
            continue;
        if (fault->stack_overflow)
            whittle_buffer_format(&read->text, ", stack overflow in %s",
                                  whittle_path_base(fault->program));
        else
            whittle_buffer_format(&read->text, " at %s+0x%" PRIx64,
                                  whittle_path_base(fault->module), fault->offset);
        return !fault->stack_overflow;
    }
    return false;
}

static void add_pass(reading *read, const char *headline)
{
    const whittle_signature_rules *rules = read->rules;
    whittle_signature *signature = read->signature;
    signature->pass = last_group(read, rules->llvm_pass, read->output);
    bool llvm = signature->pass != NULL;

    /* gcc names the function of every warning, so only the last one before the crash counts. */
    whittle_text before = { read->output.bytes, (size_t)(headline - read->output.bytes) };
    whittle_text after = { headline, read->output.size - before.size };
    signature->function = last_group(read, rules->function, after);
    if (!signature->function)
        signature->function = last_group(read, rules->function, before);
    const char *during = llvm ? NULL : last_group(read, rules->gcc_pass, before);
    if (during) {
        signature->pass = strrchr(during, ' ') + 1;
        signature->pass_kind = whittle_starts_with(during, "GIMPLE") ? "tree"
                               : whittle_starts_with(during, "RTL")  ? "rtl"
                               : whittle_starts_with(during, "IPA")  ? "ipa"
                                                                     : NULL;
    }
    if (!signature->pass)
        return;
    whittle_buffer_format(&read->text, " in pass '%s'", signature->pass);
    add_pattern(read, whittle_format(read->arena, llvm ? "Running pass " GAP "%s" : " pass: %s",
                                     signature->pass));
}

static bool add_signal(reading *read, bool certain, int *signal)
{
    bool printed = false;
    *signal = find_signal(read, &printed);
    if (!*signal) {
        whittle_buffer_string(&read->text, "crash");
        return certain;
    }
    whittle_buffer_string(&read->text, whittle_signal_name(read->arena, *signal));
    if (printed)
        WHITTLE_PUSH(read->arena, &read->signature->patterns,
                     whittle_format(read->arena, "%s|(code|Error) %d|signal %d",
                                    sigdescr_np(*signal), 128 + *signal, *signal));
    else
        read->signature->signal = *signal;
    return true;
}

/* With a gap for each NUL, since its pieces become strings. */
static whittle_text both_streams(whittle_arena *arena, const whittle_outcome *outcome)
{
    whittle_buffer both = { .arena = arena };
    whittle_buffer_reserve(&both, outcome->out.size + 1 + outcome->err.size);
    whittle_buffer_text(&both, outcome->out);
    whittle_buffer_string(&both, outcome->out.size ? "\n" : "");
    whittle_buffer_text(&both, outcome->err);
    for (char *at = both.bytes; (at = memchr(at, '\0', (size_t)(both.bytes + both.size - at)));)
        *at = *GAP;
    return whittle_buffer_view(&both);
}

/* Whether the headline, after its opening words, has none of its own. */
static bool says_nothing(const reading *read)
{
    return whittle_pattern_find(read->arena, read->rules->bare,
                                (whittle_text){ read->text.bytes, read->text.size }, NULL);
}

bool whittle_signature_extract(whittle_arena *arena, const whittle_signature_rules *rules,
                               const whittle_outcome *outcome, whittle_signature *out)
{
    return whittle_signature_of(arena, rules, outcome, NULL, out);
}

bool whittle_signature_of(whittle_arena *arena, const whittle_signature_rules *rules,
                          const whittle_outcome *outcome, const whittle_fileset *files,
                          whittle_signature *out)
{
    *out = (whittle_signature){ 0 };
    reading read = { .arena = arena,
                     .rules = rules,
                     .outcome = outcome,
                     .output = both_streams(arena, outcome),
                     .files = files,
                     .text = { .arena = arena },
                     .signature = out };

    whittle_match match;
    bool succeeded = whittle_outcome_succeeded(outcome);
    for (whittle_text line, rest = read.output; !succeeded && whittle_text_next_line(&rest, &line);)
        out->errors +=
            (whittle_text_contains(line, "error: ") || whittle_text_contains(line, ", line ")) &&
            whittle_pattern_find(arena, rules->source_error, line, NULL);
    if (outcome->ending != WHITTLE_EXITED && outcome->ending != WHITTLE_SIGNALLED)
        return false;

    size_t row = find_rule(&read, headlines, rules->headlines, WHITTLE_COUNT(headlines), &match);
    bool found = row < WHITTLE_COUNT(headlines);
    unsigned traits = found ? headlines[row].traits : SIGNAL;
    const char *headline = found ? match.groups[0].bytes : read.output.bytes;
    int signal = 0;
    if (!(traits & SIGNAL))
        add_groups(&read, &match, 1, traits & EXACT);
    else if (!add_signal(&read, found, &signal))
        return false;
    if (!signal && (traits & SIGNAL))
        add_pattern(&read, whittle_text_copy(arena, match.groups[0]).bytes);

    if (!(traits & (EXACT | SIGNAL)) && says_nothing(&read))
        traits |= FRAMES | HANDLED;
    if (traits & DETAIL) {
        row = find_rule(&read, details, rules->details, WHITTLE_COUNT(details), &match);
        if (row < WHITTLE_COUNT(details)) {
            whittle_buffer_string(&read.text, " (");
            add_groups(&read, &match, 2, details[row].traits & EXACT);
            whittle_buffer_string(&read.text, ")");
        }
    }
    out->headline = read.text.size;
    add_pass(&read, headline);
    out->unplaced = read.text.size;
    out->unplaced_patterns = out->patterns.count;
    if (traits & (FRAMES | SIGNAL)) {
        bool placed = add_frames(&read, headline) ||
                      ((signal || (traits & HANDLED)) && add_fault(&read, signal));
        out->weak = !placed && !out->pass;
    }

    out->text = whittle_buffer_view(&read.text).bytes;
    out->uncalled = out->uncalled ? out->uncalled : read.text.size;
    return true;
}

whittle_signature whittle_signature_of_error(whittle_arena *arena, whittle_text message,
                                             const whittle_pattern *varies, const char *mark)
{
    whittle_signature signature = { .text = (varies ? whittle_pattern_replace(arena, varies,
                                                                              message, mark)
                                                    : whittle_text_copy(arena, message))
                                                .bytes };

    add_pattern(&(reading){ .arena = arena, .signature = &signature },
                varies ? whittle_pattern_replace(arena, varies, message, GAP).bytes
                       : signature.text);
    return signature;
}

whittle_frames whittle_signature_frames(whittle_arena *arena, const whittle_signature_rules *rules,
                                        whittle_text output, size_t most)
{
    return whittle_frames_read(arena, rules->frames, output, most);
}

bool whittle_signatures_agree_unplaced(const whittle_signature *one, const whittle_signature *other)
{
    return one->text && other->text && one->unplaced == other->unplaced &&
           strncmp(one->text, other->text, one->unplaced) == 0;
}

const char *whittle_signature_condition(whittle_arena *arena, const whittle_signature *signature)
{
    whittle_buffer condition = { .arena = arena };
    if (signature->signal)
        whittle_buffer_format(&condition, "[ \"$status\" -eq %d ]", 128 + signature->signal);
    WHITTLE_EACH (pattern, &signature->patterns)
        whittle_buffer_format(&condition, "%sgrep -aqE %s%s \"$log\"",
                              condition.size ? " &&\n    " : "", **pattern == '-' ? "-e " : "",
                              whittle_shell_quote(arena, *pattern));
    return whittle_buffer_view(&condition).bytes;
}
