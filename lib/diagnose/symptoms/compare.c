/* Outputs are compared line by line, and lines field by field, with a second run of the reference
 * alongside to show which fields are noise. If the two reference runs do not line up (threads, or
 * progress lines), only the lines that both printed are looked for, in any order. */
#include "diagnose/symptoms/compare.h"

#include "base/shell.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char space[] = " \t\r\n", punctuation[] = ",;:=()[]{}<>|\"'";

static bool among(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

static whittle_text take(whittle_text *rest, size_t size)
{
    whittle_text taken = { rest->bytes, size };
    if (size > 0)
        *rest = (whittle_text){ rest->bytes + size, rest->size - size };
    return taken;
}

/* Empty at the end. */
static whittle_text next_field(whittle_text *rest)
{

    while (rest->size > 0 && among(rest->bytes[0], space))
        take(rest, 1);
    if (rest->size > 0 && among(rest->bytes[0], punctuation))
        return take(rest, 1);

    size_t size = 0;
    while (size < rest->size && !among(rest->bytes[size], space) &&
           !among(rest->bytes[size], punctuation))
        size++;
    return take(rest, size);
}

static size_t count_fields(whittle_text line)
{
    size_t count = 0;
    while (next_field(&line).size > 0)
        count++;
    return count;
}

/* Reads the number that a field starts with, and leaves its unit in `*field`. */
static bool take_number(whittle_text *field, double *number)
{
    char digits[512], *end;
    if (field->size == 0 || field->size >= sizeof digits)
        return false;
    memcpy(digits, field->bytes, field->size);
    digits[field->size] = '\0';
    *number = strtod(digits, &end);
    take(field, (size_t)(end - digits));
    return end != digits;
}

static bool is_any(whittle_text field, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (field.size == strlen(words[i]) && strncasecmp(field.bytes, words[i], field.size) == 0)
            return true;
    return false;
}

static bool is_duration(whittle_text field, whittle_text after)
{
    static const char *const units[] = { "s",    "ms",    "us",           "ns",          "sec",
                                         "secs", "msec",  "usec",         "nsec",        "seconds",
                                         "µs",   "ticks", "milliseconds", "microseconds" };
    double number;
    if (!take_number(&field, &number) || !isfinite(number))
        return false;

    whittle_text unit = field.size > 0 ? field : next_field(&after);
    if (unit.size > 0 && unit.bytes[unit.size - 1] == '.')
        unit.size--;
    return is_any(unit, units, WHITTLE_COUNT(units));
}

/* %p pads with no zeros. */
static bool is_address(whittle_text field)
{
    return field.size >= 8 && field.size <= 14 && memcmp(field.bytes, "0x", 2) == 0 &&
           field.bytes[2] != '0';
}

bool whittle_numbers_close(double a, double b, double tolerance)
{
    if (!isfinite(a) || !isfinite(b))
        return a == b || (isnan(a) && isnan(b));
    return fabs(a - b) <= tolerance * fmax(fabs(a), fabs(b));
}

/* Whether two different fields count as the same. `after` follows the first. */
static bool excused(const whittle_leeway *leeway, whittle_text a, whittle_text b,
                    whittle_text after)
{
    const whittle_strings *labels = &leeway->labels;
    double x, y;

    if (leeway->durations && is_duration(a, after) && is_duration(b, after))
        return true;
    if (leeway->addresses && is_address(a) && is_address(b))
        return true;
    if (is_any(a, labels->items, labels->count) && is_any(b, labels->items, labels->count))
        return true;
    return leeway->tolerance > 0 && take_number(&a, &x) && take_number(&b, &y) &&
           whittle_text_equal(a, b) && whittle_numbers_close(x, y, leeway->tolerance);
}

static bool lines_differ(const whittle_leeway *leeway, whittle_text expected, whittle_text again,
                         whittle_text actual, whittle_difference *first)
{
    if (whittle_text_equal(expected, actual) || whittle_text_equal(again, actual))
        return false;

    size_t count = count_fields(expected);
    if (count != count_fields(again))
        return false;
    if (count != count_fields(actual))
        return true;

    /* White space may follow the width of an overlooked field, but is a difference on its own. */
    bool overlooked = false;
    for (size_t i = 0, words = 0; i < count; i++) {
        whittle_text a = next_field(&expected), noise = next_field(&again), b = next_field(&actual);
        bool are_words = !among(a.bytes[0], punctuation) && !among(b.bytes[0], punctuation);
        words += are_words;
        if (whittle_text_equal(a, b))
            continue;
        if (whittle_text_equal(a, noise) && !excused(leeway, a, b, expected)) {
            first->word = are_words ? words : 0;
            first->actual_word = b;
            return true;
        }
        overlooked = true;
    }
    return !overlooked;
}

static int order_lines(const void *left, const void *right)
{
    const whittle_text *a = left, *b = right;
    int order = memcmp(a->bytes, b->bytes, WHITTLE_MIN(a->size, b->size));
    return order != 0 ? order : (a->size > b->size) - (a->size < b->size);
}

static whittle_texts sorted(whittle_arena *arena, whittle_texts lines)
{
    lines.items = whittle_arena_copy(arena, lines.items, lines.count, sizeof *lines.items);
    qsort(lines.items, lines.count, sizeof *lines.items, order_lines);
    return lines;
}

static bool holds(const whittle_texts *sorted_lines, const whittle_text *line)
{
    return bsearch(line, sorted_lines->items, sorted_lines->count, sizeof *line, order_lines);
}

/* False if lines come, go or change places between the two. */
static bool line_up(whittle_arena *arena, const whittle_texts *expected, const whittle_texts *again)
{
    if (expected->count != again->count)
        return false;

    whittle_texts others = { 0 };
    bool moved = false;
    for (size_t i = 0; i < expected->count; i++) {
        if (whittle_text_equal(expected->items[i], again->items[i]))
            continue;
        if (others.count == 0)
            others = sorted(arena, *again);
        moved = moved || holds(&others, &expected->items[i]);
    }
    return !moved;
}

static whittle_text line_at(const whittle_texts *lines, size_t index)
{
    whittle_text line = whittle_text_of("");
    if (index < lines->count) {
        whittle_text whole = lines->items[index];
        whittle_text_next_line(&whole, &line);
    }
    return line;
}

bool whittle_outputs_differ(whittle_arena *arena, const whittle_leeway *leeway,
                            whittle_text expected, whittle_text again, whittle_text actual,
                            whittle_difference *first)
{
    if (whittle_text_equal(expected, actual) || whittle_text_equal(again, actual))
        return false;

    whittle_texts a = whittle_text_lines(arena, expected), noise = whittle_text_lines(arena, again),
                  b = whittle_text_lines(arena, actual);
    whittle_difference found = { .unordered = !line_up(arena, &a, &noise) };
    size_t at = 0;

    if (!found.unordered) {
        while (at < a.count && at < b.count &&
               !lines_differ(leeway, a.items[at], noise.items[at], b.items[at], &found))
            at++;
        if (at == a.count && at == b.count)
            return false;
    } else {
        whittle_texts repeated = sorted(arena, noise), printed = sorted(arena, b);
        while (at < a.count && (!holds(&repeated, &a.items[at]) || holds(&printed, &a.items[at])))
            at++;
        if (at == a.count)
            return false;
    }
    found.line = at + 1;
    found.expected = line_at(&a, at);
    if (first)
        *first = found;
    return true;
}

static const char *quoted(whittle_arena *arena, whittle_text text)
{
    return whittle_shell_quote(arena, whittle_text_copy(arena, text).bytes);
}

const char *whittle_difference_filter(whittle_arena *arena, const whittle_leeway *leeway,
                                      const whittle_difference *difference)
{
    const char *between =
        whittle_shell_quote(arena, whittle_format(arena, " \\t\\r\\n%s", punctuation));

    if (difference->unordered)
        return whittle_format(arena, "grep -aFx -e %s | uniq", quoted(arena, difference->expected));
    if (difference->word == 0)
        return whittle_format(arena, "sed -n %zup | tr -cs %s w | tr -d ' '", difference->line,
                              between);

    const char *word =
        whittle_format(arena, "sed -n %zup | tr %s '[\\n*]' | grep -a . | sed -n %zup",
                       difference->line, between, difference->word);
    if (leeway->tolerance == 0)
        return word;
    return whittle_format(arena, "%s | grep -aFx -e %s", word,
                          quoted(arena, difference->actual_word));
}

static bool has_value(whittle_text output, const char *const *names, size_t count)
{
    for (whittle_text field = next_field(&output); field.size > 0; field = next_field(&output)) {
        if (among(field.bytes[0], "+-"))
            take(&field, 1);
        if (field.size > 0 && among(field.bytes[field.size - 1], ".%"))
            field.size--;
        if (is_any(field, names, count))
            return true;
    }
    return false;
}

bool whittle_output_has_nan(whittle_text output)
{
    static const char *const names[] = { "nan" };
    return has_value(output, names, WHITTLE_COUNT(names));
}

bool whittle_output_has_infinity(whittle_text output)
{
    static const char *const names[] = { "inf", "infinity" };
    return has_value(output, names, WHITTLE_COUNT(names));
}
