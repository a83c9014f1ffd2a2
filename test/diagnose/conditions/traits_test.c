/* The variants of each kind of trait, and the phrases made of their answers. */
#include "diagnose/conditions/traits.h"

#include "support/support.h"

#include <string.h>

typedef struct subject {
    const whittle_program *program;
    whittle_traits traits;
} subject;

static subject study(const char *name, const char *source, bool runs)
{
    whittle_arena *arena = whittle_test_arena();
    whittle_fileset files = { 0 };
    WHITTLE_PUSH(arena, &files, (whittle_file){ name, whittle_text_of(source), 0644 });
    const whittle_program *program = whittle_program_new(arena, &files, false);
    whittle_situation situation = { .runs = runs };
    return (subject){ program, whittle_traits_find(arena, whittle_snapshot_build(arena, program),
                                                   &situation) };
}

static whittle_variant *find(const subject *self, const char *trait, const char *label)
{
    WHITTLE_EACH (each, &self->traits)
        WHITTLE_EACH (variant, &each->variants)
            if (strcmp(each->subject, trait) == 0 && strcmp(variant->label, label) == 0)
                return variant;
    return NULL;
}

/* The variant's text without white space; "" if there is no such variant. */
static const char *text_of(const subject *self, const char *trait, const char *label)
{
    const whittle_variant *variant = find(self, trait, label);
    if (!variant)
        return "";
    const whittle_program *changed =
        whittle_program_apply(whittle_test_arena(), self->program, &variant->edits, false);
    whittle_buffer text = { .arena = whittle_test_arena() };
    for (uint32_t i = 1; i < changed->count; i++)
        whittle_buffer_text(&text, whittle_token_text(&changed->tokens[i]));
    return whittle_buffer_view(&text).bytes;
}

static void varies_a_kernel(void **state)
{
    (void)state;
    subject self = study("a.cl", "void f(local float4 *p) { p->zw *= native_sin(1); }", false);
    assert_string_equal(text_of(&self, "the swizzle `.zw` on the left of an assignment", "`.xy`"),
                        "voidf(localfloat4*p){p->xy*=native_sin(1);}");
    assert_string_equal(text_of(&self, "the address space `local` of `p`", "`global`"),
                        "voidf(globalfloat4*p){p->zw*=native_sin(1);}");
    assert_string_equal(text_of(&self, "the vector width of `float4`", "`float2`"),
                        "voidf(localfloat2*p){p->xy*=native_sin(1);}");
    assert_string_equal(text_of(&self, "the built-in `native_sin`", "`native_tan`"),
                        "voidf(localfloat4*p){p->zw*=native_tan(1);}");
    assert_string_equal(text_of(&self, "the operator `*=` in `p->zw *= native_sin(1)`", "`/=`"),
                        "voidf(localfloat4*p){p->zw/=native_sin(1);}");
    assert_string_equal(text_of(&self, "no call of `f`", "a call from a kernel"),
                        "voidf(localfloat4*p){p->zw*=native_sin(1);}"
                        "kernelvoida(localfloat4*p){f(p);}");
}

static void varies_a_program(void **state)
{
    (void)state;
    subject self = study("a.c",
                         "volatile int a; int f(int b) { return b - a * 2 + __builtin_clzl(b); }"
                         "int main() { f(1); }",
                         true);
    assert_non_null(strstr(text_of(&self, "the operator `*` in `a * 2`", "`+`"), "b-(a+2)+"));
    assert_non_null(strstr(text_of(&self, "the built-in `__builtin_clzl`", "`__builtin_ctzl`"),
                           "__builtin_ctzl(b)"));
    assert_true(whittle_starts_with(
        text_of(&self, "the qualifier `volatile` of `a`", "no qualifier"), "inta;"));
    assert_true(whittle_ends_with(text_of(&self, "a call of `f`", "no call"), "{(void)0;}"));
    assert_true(whittle_starts_with(text_of(&self, "the type `int` of `b`", "`long`"),
                                    "volatileinta;intf(longb)"));

    self = study("a.c", "int a, *p = &a; void f(int); int main() { f((int)1.5); }", false);
    assert_string_equal(
        text_of(&self, "the type `int` of `a`, `p`, parameter 1 of `f` and `(int)1.5`", "`long`"),
        "longa,*p=&a;voidf(long);intmain(){f((long)1.5);}");
}

static void leaves_protected_text(void **state)
{
    (void)state;
    subject self = study("a.c", "/* whittle:keep */ const /* whittle:end */ static int a;", false);
    assert_null(find(&self, "the qualifier `const` of `a`", "no qualifier"));
    assert_non_null(find(&self, "the keyword `static` of `a`", "no keyword"));
}

static void phrases_only_what_was_answered(void **state)
{
    (void)state;
    whittle_arena *arena = whittle_test_arena();
    subject self = study("a.c", "void f(int a) { a *= 2; }", false);
    const char *trait = "the operator `*=` in `a *= 2`";
    find(&self, trait, "`=`")->answer = WHITTLE_ANSWER_NO;
    find(&self, trait, "`+=`")->answer = WHITTLE_ANSWER_TIMED_OUT;
    find(&self, trait, "`-=`")->answer = find(&self, trait, "`/=`")->answer = WHITTLE_ANSWER_YES;
    whittle_finding finding = { 0 };
    WHITTLE_PUSH(arena, &finding.failing_levels, "-O2");
    WHITTLE_PUSH(arena, &finding.working_levels, "-O0");

    whittle_traits_phrase(arena, &self.traits, &finding);
    assert_int_equal(finding.needed.count, 2);
    assert_string_equal(finding.needed.items[0], "the optimisation level `-O2` (not with `-O0`)");
    assert_string_equal(finding.needed.items[1], "the operator `*=` in `a *= 2` (not with `=`)");
    assert_int_equal(finding.also_fails.count, 1);
    assert_string_equal(finding.also_fails.items[0],
                        "`-=` or `/=` in place of the operator `*=` in `a *= 2`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(varies_a_kernel),
        cmocka_unit_test(varies_a_program),
        cmocka_unit_test(leaves_protected_text),
        cmocka_unit_test(phrases_only_what_was_answered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
