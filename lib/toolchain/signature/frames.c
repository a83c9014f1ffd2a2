/* A frame is named by its symbol without parameters, so that it reads the same mangled or not, and
 * else by its module and offset. Neither depends on where the program was loaded. */
#include "toolchain/signature/frames.h"

#include "base/fs.h"
#include "base/pattern.h"

#include <stdlib.h>
#include <string.h>

/* Groups: 1 and 2 are the symbol and the module, or the other way round; 3 is the offset. */
static const struct form {
    const char *pattern;
    bool module_first;
} forms[] = {
    /* glibc:  /lib/libLLVM.so(_ZN4llvm3fooEv+0x31)[0x7f03eb4a5291] */
    { "^([^\\s(][^(]*)\\(([^+)]*)\\+(0x[0-9a-f]+)\\) ?\\[0x[0-9a-f]+\\]$", true },
    { "^([^\\s(]+)() ?\\[(0x[0-9a-f]+)\\]$", true },
    /* LLVM and the sanitizers:  #5 0x7f53 in llvm::foo(int) (/lib/libLLVM.so+0xd9fc1d) */
    { "^ *#\\d+ 0x[0-9a-f]+ +(?:in )?(.*?) ?\\(([^()]+)\\+(0x[0-9a-f]+)\\)(?: \\(BuildId.*)?$",
      false },
    { "^ *#\\d+ (?:0x[0-9a-f]+ +)?(?:in )?(.+?)(?: \\S+:\\d+(?::\\d+)?)?$", false },
    /* LLVM with no symboliser. Only the offset within the page is the same in every run. */
    { "^\\d+ +(\\S+) +0x[0-9a-f]{12,} (.+) \\+ \\d+$", true },
    { "^\\d+ +(\\S+)() +0x[0-9a-f]{9,}([0-9a-f]{3})$", true },
    /* gcc:  0x8a31f2 build_ref_for_model(tree_node*) */
    { "^0x[0-9a-f]+ (\\S.*)$", false },
};

/* Frames that every crash has, or that report a fault which lies further out. */
static const char uninformative[] =
    "^(?:llvm::sys::|llvm::report_(?:fatal|bad_alloc)_error|llvm::llvm_unreachable_internal|"
    "llvm::CrashRecoveryContext::HandleExit|.*(?:SignalHandler|CrashRecoveryContextImpl|"
    "PrintStackTrace)|__restore_rt$|(?:__GI_)?_*(?:raise|abort|gsignal|pthread_kill\\w*)$|"
    "__assert|__libc_|crash_signal$|fancy_abort$|internal_error|diagnostic_|diagnostics::|"
    "\\?\\?\\?$|_start$|"
    "_*(?:interceptor|[almt]san|ubsan|sanitizer)(?:_|::))";
static const char runtime_module[] = "^lib(?:c|pthread|[almt]san|ubsan|clang_rt)[.-]";

struct whittle_frame_rules {
    const whittle_pattern *forms[WHITTLE_COUNT(forms)];
    const whittle_pattern *uninformative, *runtime_module;
};

const whittle_frame_rules *whittle_frame_rules_new(whittle_arena *arena)
{
    whittle_frame_rules *rules = WHITTLE_NEW(arena, whittle_frame_rules);
    for (size_t i = 0; i < WHITTLE_COUNT(forms); i++)
        rules->forms[i] = whittle_pattern_of(arena, forms[i].pattern);
    rules->uninformative = whittle_pattern_of(arena, uninformative);
    rules->runtime_module = whittle_pattern_of(arena, runtime_module);
    return rules;
}

/* From the C++ ABI, whose header is not C. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

/* "llvm::cast" for "Foo<int> llvm::cast<Foo<int> >(Bar*)", or for its mangled form. */
static const char *plain_name(whittle_arena *arena, whittle_text symbol)
{
    static const char anonymous[] = "(anonymous namespace)::";
    char *name = whittle_format(arena, "%.*s", WHITTLE_SHOW(symbol));
    char *demangled =
        whittle_starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    if (demangled) {
        whittle_arena_defer(arena, free, demangled);
        name = demangled;
    }
    for (char *at; (at = strstr(name, anonymous));)
        memmove(at, at + strlen(anonymous), strlen(at + strlen(anonymous)) + 1);

    int depth = 0;
    for (char *at = name; *at && (depth || *at != '('); at++) {
        depth += (*at == '<') - (*at == '>');
        if (!depth && *at == ' ' && at[1] && !strchr("(<", at[1]))
            name = at + 1;
    }
    name[strcspn(name, "(<")] = '\0';
    return name;
}

typedef struct read_frame {
    whittle_frame frame;
    bool runtime; /* in the C library or a sanitizer */
} read_frame;

static bool read_line(whittle_arena *arena, const whittle_frame_rules *rules, whittle_text line,
                      read_frame *out)
{
    enum {
        LONGEST = 4000
    };
    if (line.size > LONGEST ||
        !(whittle_text_contains(line, "0x") || whittle_text_contains(line, "#")))
        return false;
    for (size_t i = 0; i < WHITTLE_COUNT(forms); i++) {
        whittle_match match;
        if (!whittle_pattern_find(arena, rules->forms[i], line, &match))
            continue;
        whittle_text symbol = match.groups[forms[i].module_first ? 2 : 1];
        out->frame.module =
            whittle_text_copy(arena, match.groups[forms[i].module_first ? 1 : 2]).bytes;
        out->frame.place =
            whittle_format(arena, "%.*s+%.*s", WHITTLE_SHOW(symbol), WHITTLE_SHOW(match.groups[3]));
        const char *module = whittle_path_base(out->frame.module);
        out->runtime =
            whittle_pattern_find(arena, rules->runtime_module, whittle_text_of(module), NULL);
        out->frame.symbol = symbol.size > 0;
        out->frame.name = symbol.size ? plain_name(arena, symbol)
                                      : whittle_format(arena, "%s+%s%.*s", module,
                                                       match.groups[3].size == 3 ? "0x*" : "",
                                                       WHITTLE_SHOW(match.groups[3]));
        return true;
    }
    return false;
}

enum {
    /* LLVM prints 256 frames and the sanitizers about 250, whatever the real depth. */
    FULL_TRACE = 200,
    MOST_READ = 256,
    HANDLER_DEPTH = 12
};

/* The first by name among the frames that keep coming back. Where in the cycle the stack ran out
 * is a matter of chance. */
static const whittle_frame *cycle_frame(const read_frame *frames, size_t count)
{
    const whittle_frame *chosen = NULL;
    for (size_t i = count / 2; count >= FULL_TRACE && i < count; i++) {
        size_t repeats = 0;
        for (size_t j = 0; j < count; j++)
            repeats += strcmp(frames[i].frame.name, frames[j].frame.name) == 0;
        if (repeats < 4)
            return NULL;
        const whittle_frame *frame = &frames[i].frame;
        if (!chosen || frame->symbol > chosen->symbol ||
            (frame->symbol == chosen->symbol && strcmp(frame->name, chosen->name) < 0))
            chosen = frame;
    }
    return chosen;
}

whittle_frames whittle_frames_read(whittle_arena *arena, const whittle_frame_rules *rules,
                                   whittle_text output, size_t most)
{
    WHITTLE_LIST(read_frame) all = { 0 };
    for (whittle_text line; all.count < MOST_READ && whittle_text_next_line(&output, &line);) {
        read_frame frame;
        if (read_line(arena, rules, line, &frame))
            WHITTLE_PUSH(arena, &all, frame);
        else if (all.count && (line.size == 0 || line.bytes[0] != '\t'))
            break;
    }

    whittle_frames frames = { 0 };
    WHITTLE_EACH (each, &all)
        if (!each->runtime)
            WHITTLE_PUSH(arena, &frames.all, each->frame);
    const whittle_frame *cycle = cycle_frame(all.items, all.count);
    if (cycle) {
        frames.overflow = true;
        WHITTLE_PUSH(arena, &frames.top, *cycle);
        return frames;
    }

    /* A handler's own frames have no symbol to be known by, but end at the C library's
     * trampoline. */
    size_t first = 0;
    bool in_handler = all.count && strstr(all.items[0].frame.name, "PrintStackTrace");
    for (size_t i = 0; in_handler && !first && i < WHITTLE_MIN(all.count, HANDLER_DEPTH); i++)
        first = all.items[i].runtime ? i + 1 : 0;
    for (size_t i = first; i < all.count && frames.top.count < most; i++) {
        const read_frame *each = &all.items[i];
        if (!each->runtime && !whittle_pattern_find(arena, rules->uninformative,
                                                    whittle_text_of(each->frame.name), NULL))
            WHITTLE_PUSH(arena, &frames.top, each->frame);
    }
    return frames;
}
