/* Each row is a tool's output in the form that the tool prints, and the signature that it gets. */
#include "base/pattern.h"
#include "support/support.h"
#include "toolchain/signature/signature.h"

#include <signal.h>

#define LLVM_HANDLER                                                                               \
    "/l/libLLVM.so(_ZN4llvm3sys15PrintStackTraceERNS_11raw_ostreamEi+0x31)[0x7f0000001000]\n"      \
    "/l/libLLVM.so(+0xdcb83f)[0x7f0000002000]\n"                                                   \
    "/l/libc.so.6(+0x3c050)[0x7f0000003000]\n"

static const struct row {
    const char *name;
    long status;
    const char *output, *signature, *function;
    bool weak;
} rows[] = {
    { "an ordinary error", 1, "a.c:1:1: error: expected ';'\n", NULL },
    { "source that quotes a crash", 1,
      "a.c:9:3: error: no puts\n  9 | puts(\"a.c: internal compiler error: in f, at x.c:1\");\n"
      "puts(\"fatal error: error in backend: no\");\n",
      NULL },
    { "a quote in the file's name", 1, "a\"b.c:1:1: internal compiler error: in f, at x.cc:1\n",
      "internal compiler error: in f, at x.cc:1" },
    { "a message from a tool that succeeds", 0, "a.c:1:1: internal compiler error: no\n", NULL },
    { "a kill from outside", 137, "gcc: fatal error: Killed signal terminated program cc1\n",
      NULL },
    { "gcc, at a place", 1,
      "a.c: In function 'warned':\na.c:1:1: warning: unused\nduring RTL pass: expand\n"
      "my file.c: In function 'f':\nmy file.c:3:1: internal compiler error: in emit, at "
      "../../gcc/expr.cc:40\n0x8a31f2 emit(rtx_def*)\n\t../../gcc/expr.cc:40\n",
      "internal compiler error: in emit, at expr.cc:40 in pass 'expand'", "f" },
    { "gcc, by a signal", 1,
      "during GIMPLE pass: fre\na.c: In function \xe2\x80\x98g\xe2\x80\x99:\n"
      "a.c:3:1: internal compiler error: Segmentation fault\n    3 | }\n      | ^\n"
      "0xd1 crash_signal\n\ttoplev.cc:3\n0x7f ???\n\tsigaction.c:0\n"
      "0xa1 vn_lookup(tree_node*, int)\n\tvn.cc:5\n0xa2 dom::walk(bb*)\n\tdom.cc:7\n",
      "internal compiler error: Segmentation fault in pass 'fre' at vn_lookup < dom::walk", "g" },
    { "gcc, with no pass or frame", 1, "a.c:3:1: internal compiler error: Segmentation fault\n",
      "internal compiler error: Segmentation fault", NULL, true },
    { "gcc, an instruction", 1,
      "a.c:5:1: error: unrecognizable insn:\n    5 | }\n      | ^\n"
      "(insn 9 8 10 2 (set (mem:DI (plus:DI (reg:DI 7) (const_int 8)) [0])\n"
      "        (rotate:DI (reg:DI 90)\nduring RTL pass: vregs\n"
      "a.c:5:1: internal compiler error: in extract_insn, at recog.cc:2791\n",
      "internal compiler error: in extract_insn, at recog.cc:2791 (rotate:DI) in pass 'vregs'" },
    { "gcc, an instruction from a macro", 1,
      "a.c:1:9: error: unrecognizable insn:\n    1 | #define F }\n      |           ^\n"
      "a.c:5:1: note: in expansion of macro 'F'\n    5 | F\n      | ^\n"
      "(insn 9 8 10 2 (set (reg:DF 85)\n        (const_int 49))\nduring RTL pass: vregs\n"
      "a.c:1:9: internal compiler error: in extract_insn, at recog.cc:2791\n",
      "internal compiler error: in extract_insn, at recog.cc:2791 (const_int) in pass 'vregs'" },
    { "gcc 16, with its reporting frames", 4,
      "a.c:3:1: internal compiler error: Segmentation fault\n"
      "0xd1 diagnostics::context::diagnostic_impl(rich_location*, char const*)\n\t???:0\n"
      "0xd2 internal_error(char const*, ...)\n\t???:0\n0xa1 fold(tree_node*)\n\t???:0\n",
      "internal compiler error: Segmentation fault at fold" },
    { "pcc, from its handler", 1, "major internal compiler error: id:000001,sig:11, line 2\n",
      "internal compiler error", NULL, true },
    { "pcc, at its limit of errors", 1, "a.c, line 16: compiler error: too many errors\n", NULL },
    { "a message that tells only where in the input", 1, "internal error in sub/a.c, line 3\n",
      "internal error in ..., line ...", NULL, true },
    { "gcc, a verifier", 1,
      "a.c:2:5: error: definition in block 3 does not dominate use in block 12\n"
      "during GIMPLE pass: pre\na.c:2:5: internal compiler error: verify_ssa failed\n",
      "internal compiler error: verify_ssa failed (definition in block ... does not dominate use "
      "in "
      "block ...) in pass 'pre'" },
    { "gcc, whose cc1 died", 4,
      "gcc: internal compiler error: Segmentation fault signal terminated program cc1\n", "SIGSEGV",
      NULL, true },
    { "an assertion", 134,
      "clang: /src/llvm/lib/IR/Value.cpp:505: void llvm::Value::doRAUW(llvm::Value*): Assertion "
      "`New && \"null!\"' failed.\nStack dump:\n"
      "2.\tRunning pass \"instcombine<max=1>\" on function \"main\"\n",
      "Value.cpp:505 Assertion `New && \"null!\"' failed in pass 'instcombine'", "main" },
    { "unreachable", 134, "bad kind\nUNREACHABLE executed at /src/lib/Sema/Sema.cpp:77!\n",
      "UNREACHABLE executed at Sema.cpp:77" },
    { "a node", 70,
      "fatal error: error in backend: Cannot select: t12: v2i8 = ctpop t3\nIn function: k\n",
      "error in backend: Cannot select: v2i8 = ctpop", "k" },
    { "a generic instruction", 70,
      "fatal error: error in backend: unable to legalize instruction: %3:_(s8), %4:_(s1) = nsw "
      "G_SMULO %1:_, %2:_ (in function: G_ADD)\n",
      "error in backend: unable to legalize instruction: G_SMULO", "G_ADD" },
    { "a type in the message", 70,
      "fatal error: error in backend: unable to lower arguments: void (%struct.T*)* (in "
      "function: G_f)\n",
      "error in backend: unable to lower arguments", "G_f" },
    { "any other back-end message", 1, "LLVM ERROR: no room for 'name' in r12 at 0x1f\n",
      "LLVM ERROR: no room for ... in r... at ..." },
    { "mangled frames", 139,
      "Stack dump:\n1.\ta.c:1:1: parsing function body 'f'\n" LLVM_HANDLER
      "/l/libLLVM.so(_ZNK4llvm4Type6getPtrEv+0x1d)[0x7f0000004000]\n"
      "/l/libclang.so(+0xd4be22)[0x7f0000005000]\n"
      "/l/libclang.so(_ZN12_GLOBAL__N_17Emitter5visitEv+0x2)[0x7f0000006000]\n"
      "/l/libclang.so(+0x1)[0x7f0000007000]\n",
      "SIGSEGV at llvm::Type::getPtr < libclang.so+0xd4be22 < Emitter::visit", "f" },
    { "a template with a return type", 139,
      "Stack dump:\n" LLVM_HANDLER
      "/l/libLLVM.so(_ZN4llvm4castIiEENS_8OptionalIT_EEPv+0x1d)[0x7f0000004000]\n",
      "SIGSEGV at llvm::cast" },
    { "symbolised frames", 1,
      "Stack dump:\n #0 0x00007f01 llvm::sys::PrintStackTrace(llvm::raw_ostream&) "
      "(/l/libLLVM.so+0x1)\n"
      " #1 0x00007f02 (/l/libc.so.6+0x3c050)\n"
      " #2 0x00007f03 llvm::Type::getPtr() const /src/Type.h:10:3\n"
      " #3 0x00007f04 (/l/libclang.so+0xd4be22)\n"
      " #4 0x00007f05 (anonymous namespace)::Emitter::visit() (/l/libclang.so+0x99)\n"
      "clang: error: unable to execute command: Segmentation fault\n",
      "SIGSEGV at llvm::Type::getPtr < libclang.so+0xd4be22 < Emitter::visit" },
    { "AddressSanitizer", 1,
      "==41==ERROR: AddressSanitizer: heap-use-after-free on address 0x602 at pc 0x55\nREAD\n"
      "    #0 0x7f in __interceptor_strlen ../asan.cpp:3\n    #1 0x55 in lookup /src/sym.c:12\n"
      "    #2 0x56 in parse /src/parse.c:80:2\n\nfreed by:\n    #0 0x57 in drop /src/sym.c:4\n",
      "AddressSanitizer: heap-use-after-free at lookup < parse" },
    { "UBSan, which carries on", 0,
      "/src/fold.c:31:9: runtime error: signed integer overflow: 7 + 2147483647\n",
      "fold.c:31 runtime error" },
    { "pcc", 1, "a.c, line 22: compiler error: Cannot generate code, node 0x55aa op %\n",
      "compiler error: Cannot generate code, node ... op %" },
    { "make, telling of a signal", 2, "make: *** [Makefile:2: a.o] Aborted\n", "SIGABRT", NULL,
      true },
    { "a shell's status", 136, "", "SIGFPE", NULL, true },
};

static const whittle_signature_rules *rules;

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_arena *arena = whittle_test_arena();
    whittle_outcome outcome = { .code = row->status, .err = whittle_text_of(row->output) };
    whittle_signature seen;
    assert_int_equal(whittle_signature_extract(arena, rules, &outcome, &seen),
                     row->signature != NULL);
    if (!row->signature)
        return;
    assert_string_equal(seen.text, row->signature);
    assert_string_equal(seen.function ? seen.function : "", row->function ? row->function : "");
    assert_int_equal(seen.weak, row->weak);

    /* What a script looks for is there. */
    assert_true(seen.patterns.count || seen.signal);
    WHITTLE_EACH (pattern, &seen.patterns)
        assert_true(
            whittle_pattern_find(arena, whittle_pattern_of(arena, *pattern), outcome.err, NULL));
    assert_true(!seen.signal || row->status == 128 + seen.signal);
}

static void a_bare_signal_gets_its_place(void **state)
{
    (void)state;
    whittle_outcome outcome = { .ending = WHITTLE_SIGNALLED, .code = SIGSEGV };
    WHITTLE_PUSH(whittle_test_arena(), &outcome.faults,
                 (whittle_fault){ "/bin/cc", SIGSEGV, "/lib/libcc.so", 0x1a2b });
    whittle_signature seen;
    assert_true(whittle_signature_extract(whittle_test_arena(), rules, &outcome, &seen));
    assert_string_equal(seen.text, "SIGSEGV at libcc.so+0x1a2b");
    assert_false(seen.weak);
}

static void recursion_reads_the_same_wherever_the_stack_ends(void **state)
{
    (void)state;
    static const char *const cycle[] = { "visit", "expand", "fold" };
    for (size_t start = 0; start < WHITTLE_COUNT(cycle); start++) {
        whittle_buffer output = { .arena = whittle_test_arena() };
        whittle_buffer_string(&output, "Stack dump:\n" LLVM_HANDLER);
        for (size_t i = start; i < start + 253; i++)
            whittle_buffer_format(&output, "/l/cc(%s+0x1)[0x7f00]\n", cycle[i % 3]);
        whittle_outcome outcome = { .code = 139, .err = whittle_buffer_view(&output) };
        whittle_signature seen;
        assert_true(whittle_signature_extract(whittle_test_arena(), rules, &outcome, &seen));
        assert_string_equal(seen.text, "SIGSEGV, stack overflow at expand");
    }
}

/* Output is cut short, interleaved or binary when a compiler dies. */
static void damaged_output_gives_one_line_or_nothing(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        whittle_arena *arena = whittle_arena_new(whittle_test_arena());
        whittle_buffer output = { .arena = arena };
        for (int piece = 0; piece < 3; piece++) {
            whittle_text text =
                whittle_text_of(rows[whittle_test_random(&seed, WHITTLE_COUNT(rows))].output);
            whittle_buffer_add(&output, text.bytes,
                               whittle_test_random(&seed, (uint32_t)text.size + 1));
            whittle_buffer_add(&output, &"\n\0\xff'"[whittle_test_random(&seed, 4)], 1);
        }
        whittle_outcome outcome = { .code = 1, .err = whittle_buffer_view(&output) };
        whittle_signature seen;
        if (whittle_signature_extract(arena, rules, &outcome, &seen)) {
            assert_true(*seen.text && !whittle_text_contains(whittle_text_of(seen.text), "\n"));
            assert_true(*whittle_signature_condition(arena, &seen));
        }
        whittle_arena_free(arena);
    }
}

int main(void)
{
    rules = whittle_signature_rules_new(whittle_test_arena());
    WHITTLE_ADD_TEST(damaged_output_gives_one_line_or_nothing);
    WHITTLE_ADD_TEST(a_bare_signal_gets_its_place);
    WHITTLE_ADD_TEST(recursion_reads_the_same_wherever_the_stack_ends);
    WHITTLE_ADD_ROWS(rows, name, check_row);
    return whittle_test_run(NULL, NULL);
}
