#include "base/fs.h"
#include "report/folder.h"
#include "report/json.h"
#include "report/publish.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void publishing_hides_who_and_where(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        { "/home/ada/gcc/bin/gcc -I/home/ada/inc", "~/gcc/bin/gcc -I~/inc" },
        { "/home/ada/work/src/a.c:3 in /home/ada/work", "src/a.c:3 in ." },
        { "/tmp/w-1/0002/job/a.c", "a.c" },
        { "--prefix=/scratch/ada/gcc by ada@host", "--prefix=/scratch/user/gcc by user@host" },
        { "/home/adam/x; int ada = b/ada;", "/home/adam/x; int ada = b/ada;" },
        { "caf\xc3\xa9 caf\xe9 \xed\xa0\x80",
          "caf\xc3\xa9 caf\xef\xbf\xbd \xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd" },
        { "\033[1;31merror\033[0m\r\n", "error\n" },
    };
    setenv("HOME", "/home/ada/", 1);
    setenv("USER", "ada", 1);
    const whittle_publisher *publisher =
        whittle_publisher_new(whittle_test_arena(), "/home/ada/work", "/tmp/w-1");
    for (size_t i = 0; i < WHITTLE_COUNT(rows); i++)
        assert_string_equal(whittle_publish(publisher, whittle_text_of(rows[i][0])), rows[i][1]);
}

static whittle_report report_of(const whittle_finding *finding, const char *name,
                                whittle_text source)
{
    whittle_fileset *files = WHITTLE_ARRAY(whittle_test_arena(), whittle_fileset, 2);
    WHITTLE_PUSH(whittle_test_arena(), files, (whittle_file){ name, source });
    return (whittle_report){ .finding = finding, .files = files, .extras = files + 1 };
}

static void json_is_valid_whatever_the_bytes(void **state)
{
    (void)state;
    static const char bytes[] = "a\"\\\n\x01\x7f\x80\xbf\xc0\xc2\xe0\xa0\xed\xf0\xf4\x90\xff";
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        char noise[24] = { 0 };
        for (size_t i = 0; i + 1 < sizeof noise; i++)
            noise[i] = bytes[whittle_test_random(&seed, sizeof bytes - 1)];
        whittle_finding finding = { .kind = "crash", .signature = noise };
        whittle_report report = report_of(&finding, noise, whittle_text_of(noise));
        whittle_text text = whittle_report_json(whittle_test_arena(), &report);
        json_t *parsed = json_loadb(text.bytes, text.size, 0, NULL);
        assert_true(json_is_string(json_object_get(parsed, "signature")));
        json_decref(parsed);
    }
}

static void text_stays_text_in_markdown(void **state)
{
    (void)state;
    whittle_finding finding = { .kind = "crash",
                                .title = "<img src=x> [a](b)\n# c",
                                .signature = "a `b`" };
    WHITTLE_PUSH(whittle_test_arena(), &finding.probes,
                 (whittle_probe_row){ "x|y", WHITTLE_PROBE_NOT_RUN, "`a<b` but a<b" });
    whittle_report report = report_of(&finding, "a.c", whittle_text_of("/*\n````\n*/"));
    whittle_text page = whittle_report_markdown(whittle_test_arena(), &report);
    assert_true(whittle_starts_with(page.bytes, "# \\<img src=x> [a\\](b) # c\n"));
    assert_non_null(strstr(page.bytes, "`` a `b` ``"));
    assert_non_null(strstr(page.bytes, "\n`````c\n/*\n````\n*/\n`````\n"));
    assert_non_null(strstr(page.bytes, "| x\\|y | not run | `a<b` but a\\<b |"));
}

static void a_fault_in_the_program_invites_no_bug_report(void **state)
{
    (void)state;
    whittle_finding finding = { .kind = "release", .cause = WHITTLE_CAUSE_UNDEFINED_BEHAVIOUR };
    whittle_report report = report_of(&finding, "a.c", whittle_text_of("int a;"));
    whittle_text page = whittle_report_markdown(whittle_test_arena(), &report);
    assert_non_null(strstr(page.bytes, "The program is at fault"));
}

static void folders_are_resumed_refused_or_passed_over(void **state)
{
    (void)state;
    whittle_arena *arena = whittle_test_arena(), *run = whittle_arena_new(arena);
    char top[] = "/tmp/whittle-output-XXXXXX";
    assert_non_null(mkdtemp(top));
    whittle_output_request mine = { top, "out/", false, { 1, 1 } },
                           other = { top, "out", false, { 2, 2 } };
    whittle_output output, second;
    whittle_error error;

    assert_int_equal(whittle_output_claim(run, &mine, &output, &error), WHITTLE_OK);
    assert_string_equal(output.shown, "out");
    assert_int_equal(whittle_output_claim(run, &mine, &second, &error), WHITTLE_ERR_BUSY);
    assert_int_equal(whittle_output_claim(run, &other, &second, &error), WHITTLE_OK);
    assert_string_equal(second.shown, "out-2");

    whittle_fileset best = { 0 }, saved, present;
    WHITTLE_PUSH(arena, &best, (whittle_file){ "src/a.c", { "a\0b", 3 } });
    assert_int_equal(whittle_output_save(run, &output, &best, &error), WHITTLE_OK);
    assert_int_equal(
        whittle_output_record(run, &output, &(whittle_output_state){ .tests = 7 }, &error),
        WHITTLE_OK);
    whittle_arena_free(run);

    run = whittle_arena_new(arena);
    assert_int_equal(whittle_output_claim(run, &mine, &output, &error), WHITTLE_OK);
    assert_true(output.resumed);
    assert_int_equal(output.earlier.tests, 7);
    assert_int_equal(whittle_output_load(run, &output, &best, &saved, &present, &error),
                     WHITTLE_OK);
    assert_int_equal(present.count, 0);
    assert_int_equal(saved.count, 1);
    assert_true(whittle_text_equal(saved.items[0].text, best.items[0].text));
    assert_int_equal(
        whittle_output_record(run, &output, &(whittle_output_state){ .finished = true }, &error),
        WHITTLE_OK);
    whittle_arena_free(run);

    run = whittle_arena_new(arena);
    assert_int_equal(whittle_output_claim(run, &mine, &output, &error), WHITTLE_OK);
    assert_string_equal(output.shown, "out-3");

    /* Only whittle's own output is ever removed. */
    assert_int_equal(whittle_file_write(whittle_path_join(arena, top, "mine/notes"),
                                        whittle_text_of(""), 0644, &error),
                     WHITTLE_OK);
    whittle_output_request exact = { .folder = top, .name = "mine", .exact = true };
    assert_int_equal(whittle_output_claim(run, &exact, &output, &error), WHITTLE_OK);
    assert_int_equal(access(whittle_path_join(arena, top, "mine.kept/notes"), F_OK), 0);
    exact.name = "out";
    assert_int_equal(whittle_output_claim(run, &exact, &output, &error), WHITTLE_OK);
    assert_false(output.resumed);
    assert_int_equal(access(whittle_path_join(arena, top, "out.kept"), F_OK), -1);
    assert_int_equal(
        whittle_output_claim(
            run,
            &(whittle_output_request){ .folder = top, .name = "out", .exact = true, .key.low = 1 },
            &second, &error),
        WHITTLE_ERR_BUSY);
    whittle_arena_free(run);
    assert_int_equal(whittle_tree_remove(top, &error), WHITTLE_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(publishing_hides_who_and_where),
        cmocka_unit_test(json_is_valid_whatever_the_bytes),
        cmocka_unit_test(text_stays_text_in_markdown),
        cmocka_unit_test(a_fault_in_the_program_invites_no_bug_report),
        cmocka_unit_test(folders_are_resumed_refused_or_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
