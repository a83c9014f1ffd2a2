/* What crashes look like, as PCRE2 patterns. For signature.c alone. To teach whittle another tool,
 * add a row to `headlines` and the tool's output to test/toolchain/signature_test.c. */
#ifndef WHITTLE_TOOLCHAIN_SIGNATURE_TABLE_H
#define WHITTLE_TOOLCHAIN_SIGNATURE_TABLE_H

/* The start of a line that is no quotation of the source: those are indented or hold a string.
 * A file's name in front may hold a quote all the same. */
#define OWN "^(?![ \\t#])(?:[^(;\\n]*?:\\d+:\\d+: |[^\"\\n]*?)"
#define ICE OWN "(internal compiler error: "
#define BACKEND OWN "(?|(error in backend: )|(LLVM ERROR: ))"

enum {
    EXACT = 1,       /* names a place in the compiler, so nothing in it is noise */
    FRAMES = 2,      /* says too little by itself */
    DETAIL = 4,      /* gcc has said more in an error just before */
    SIGNAL = 8,      /* says only that there was a signal */
    ANY_STATUS = 16, /* the tool may carry on and succeed */
    HANDLED = 32     /* the tool says this from its handler of a signal */
};

typedef struct rule {
    const char *needle; /* a quick test for whether the pattern can match */
    const char *pattern;
    unsigned traits;
} rule;

static const rule headlines[] = {
    { "Sanitizer",
      "^(?:==\\d+==)? ?(?:ERROR|WARNING): (\\w+Sanitizer: "
      "(?:data race|detected memory leaks|attempting [\\w-]+|[\\w-]+))",
      EXACT | FRAMES | ANY_STATUS },
    { "runtime error: ", "^\\S*?([\\w.+-]+:\\d+)(?::\\d+)?: (runtime error): ",
      EXACT | ANY_STATUS },
    { "Assertion ", OWN "([\\w.+-]+:\\d+): .*?: (Assertion [`'].*' failed)", EXACT },
    { "UNREACHABLE", "^(UNREACHABLE executed at) .*?([\\w.+-]+:\\d+)", EXACT },
    { "panicked at", "^thread .* (panicked at) (?:'.*', )?\\S*?([\\w.+-]+:\\d+)", EXACT },

    { "Cannot select", BACKEND "(Cannot select:) (?:0x[0-9a-f]+|t\\d+): ([\\w,]+ = [\\w:]+)",
      EXACT },
    { "Cannot select", BACKEND "(Cannot select: (?:target )?intrinsic %[\\w.]+)", EXACT },
    { "G_", BACKEND "((?:unable to|cannot) [\\w -]+:) (?:[^=\\n]*= )?(?:[a-z]+ )*(G_\\w+)", EXACT },
    { "unable to", BACKEND "(unable to translate instruction: \\w+|unable to [\\w ]*\\w)", EXACT },
    { "error in backend", BACKEND "(.*?)(?: \\(in function: .*)?$", 0 },
    { "LLVM ERROR", BACKEND "(.*?)(?: \\(in function: .*)?$", 0 },

    { "signal terminated", OWN "(internal compiler error:) .* signal terminated program", SIGNAL },
    { "internal compiler",
      ICE "(?:in (?:extract|final_scan|curr_insn|lra_)|unable).*, at \\S+:\\d+)", EXACT | DETAIL },
    { "internal compiler", ICE ".*\\bin .+, at) \\S*?([\\w.+-]+:\\d+)", EXACT },
    { "internal compiler", ICE "\\W*verify_\\w+\\W* failed)", EXACT | DETAIL },
    { "internal compiler",
      ICE "(?:Segmentation fault|Aborted|Bus error|Floating point "
          "exception|Illegal instruction))",
      EXACT | FRAMES },
    { "internal compiler", "^(?:major )?(internal compiler error): .*, line \\d+$",
      EXACT | FRAMES | HANDLED }, /* pcc */
    { "internal compiler", ICE ".+)", 0 },
    { "bailing out", OWN "(confused by earlier errors), bailing out", EXACT | FRAMES },

    /* pcc, tcc and chibicc. */
    { "compiler error: ", OWN "line \\d+: (compiler error: (?!too many errors).+)", 0 },
    { "internal compiler", OWN "error: (internal compiler error)\\n\\S*?([\\w.+-]+:\\d+)", EXACT },
    { "internal error", OWN "(internal error(?: at|:| in) .+)", 0 },

    { "terminate called", "^(terminate called after throwing an instance of '.*')",
      EXACT | FRAMES },
    { "", "^(?:Stack dump:|PLEASE submit a bug report)()", SIGNAL },
};

/* What gcc says before an ICE whose place many bugs share. */
static const rule details[] = {
    { "insn",
      "error: (?:unrecognizable insn|insn does not satisfy its constraints|could not split "
      "insn|unable to generate reloads for):?\\n(?:(?: |.*: note: ).*\\n)*?"
      "\\((?:jump_|call_)?insn.*?"
      "(?:\\n.*?){0,2}?\\(set (\\((?:[^()]++|(?1))*\\))\\s*\\(([\\w:]+)",
      EXACT },
    { "error: ", OWN ": error: ()(.+)", 0 },
};

/* How a driver, a shell or make tells of a child's signal. */
static const char signal_report[] =
    OWN "(?|(Segmentation fault|Aborted|Bus error|Floating point exception|Illegal instruction|"
        "Trace/breakpoint trap)(?: signal terminated| \\(core dumped\\)|$)|"
        "(?:failed with exit code|\\] Error) (13[2-69])\\b|terminated (?:with|by) signal (\\d+))";

/* Addresses, numbered registers and values, and the input's own names and lines. */
static const char noise[] = "0x[0-9a-f]+|\\S+\\.(?:c|i|h|cl|cpp|ii|cu|s)(?:(?::\\d+)+:?|\\b)|"
                            "[%$@][\\w.$]+|"
                            "(?<!\\w)[`'][^'\\n]*'|\\xE2\\x80\\x98.*?\\xE2\\x80\\x99|\"[^\"\\n]*\"|"
                            "(?<=\\bfunction )\\w+$|(?<=\\b[rtv])\\d+\\b|(?<![\\w:])-?\\d+\\b|"
                            "[\\x00-\\x1f\\x7f]";

/* What is left of a headline that told only where in the input the tool was. */
static const char bare_headline[] =
    "^[\\w ]*error(?:\\W|\\b(?:at|in|on|near|line|column|file)\\b)*$";

static const char gcc_pass[] = "^during (\\w+ pass: \\S+)";
static const char llvm_pass[] = "^\\d+\\.\\tRunning pass (?|'(.+?)' on|\"([^\"<(\\n]+))";
static const char function_named[] =
    "(?|on function ['\"]@?([\\w$]+)|parsing function body '([\\w$]+)|"
    "(?:Generating code for|LLVM IR generation of) declaration '([\\w$]+)|"
    "^(?! ).*\\b[Ii]n function:? (?:'|\\xE2\\x80\\x98)?([\\w$]+))";
static const char source_error[] =
    OWN "(?::\\d+: (?:fatal )?error: |, line \\d+: (?!warning|compiler))";

#endif
