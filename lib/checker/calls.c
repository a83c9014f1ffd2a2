/* Calls: what the callee is promised to do, and what the C library is known to do. */
#include "checker/unit.h"

#include "base/wordlist.h"

#include <string.h>

static const char prints[] =
    "printf fprintf vprintf vfprintf puts fputs putchar putc fputc fwrite write perror";
static const char signals[] = "raise abort sigsuspend sigprocmask pthread_sigmask";
static const char copies[] = "memcpy memmove";
static const char fills[] = "strcpy stpcpy strcat sprintf vsprintf fgets";
static const char handles[] = "signal __sysv_signal bsd_signal sigset";

static bool is_one_of(LLVMValueRef call, const char *names)
{
    LLVMValueRef callee = whittle_callee_of(call);
    return callee && LLVMIsDeclaration(callee) &&
           whittle_wordlist_has(names, whittle_text_of(whittle_value_name(callee)));
}

static bool is_pointer_argument(LLVMValueRef call, unsigned index)
{
    return index < LLVMGetNumArgOperands(call) && whittle_is_pointer(LLVMGetOperand(call, index));
}

static LLVMValueRef number_argument(LLVMValueRef call, unsigned index)
{
    LLVMValueRef value = index < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, index) : NULL;
    return value && LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMIntegerTypeKind ? value : NULL;
}

static void watch_library(whittle_function *function, LLVMValueRef call)
{
    const whittle_checked_unit *unit = function->unit;
    LLVMValueRef one = whittle_word(unit, 1), size = number_argument(call, 2);
    bool copy = LLVMIsAMemCpyInst(call) || LLVMIsAMemMoveInst(call) || is_one_of(call, copies);

    if (copy && size && is_pointer_argument(call, 1))
        whittle_watch_bytes(function, call, "read", LLVMGetOperand(call, 1), size, 0);
    if (is_pointer_argument(call, 0)) {
        LLVMValueRef first = LLVMGetOperand(call, 0);
        if (size && (copy || LLVMIsAMemSetInst(call) || is_one_of(call, "memset strncpy")))
            whittle_watch_bytes(function, call, "write", first, size, 0);
        else if (is_one_of(call, fills))
            whittle_watch_bytes(function, call, "write", first, one, WHITTLE_SITE_PERHAPS);
        else if (is_one_of(call, "snprintf vsnprintf fread qsort") && number_argument(call, 1))
            whittle_watch_bytes(function, call, "write", first, number_argument(call, 1),
                                WHITTLE_SITE_PERHAPS);
    }
    if (whittle_ends_with(whittle_callee_name(call), "scanf") &&
        LLVMIsDeclaration(whittle_callee_of(call)))
        for (unsigned i = LLVMCountParamTypes(LLVMGetCalledFunctionType(call));
             i > 0 && is_pointer_argument(call, i); i++)
            whittle_watch_bytes(function, call, "write", LLVMGetOperand(call, i), one,
                                WHITTLE_SITE_PERHAPS);

    whittle_put_before(unit, call);
    if (is_pointer_argument(call, 1) && is_one_of(call, handles))
        WHITTLE_HOOK(unit, "signal", LLVMGetOperand(call, 1));
    if (is_pointer_argument(call, 1) && is_one_of(call, "sigaction"))
        WHITTLE_HOOK(unit, "sigaction", LLVMGetOperand(call, 1));
    if (is_one_of(call, "setjmp _setjmp sigsetjmp __sigsetjmp") &&
        LLVMTypeOf(call) == LLVMInt32TypeInContext(unit->context)) {
        LLVMValueRef armed = whittle_local_words(function, 1);
        whittle_put_after(unit, call);
        WHITTLE_HOOK(unit, "setjmp", function->frame, call, armed);
    }
}

/* From LLVM 16 on one attribute says it, with a bit for reading and one for writing each kind of
 * memory. */
static unsigned purity_of(LLVMValueRef call)
{
    const uint64_t writing = 0xaaaaaaaa;
    LLVMAttributeRef memory = whittle_attribute_of(call, LLVMAttributeFunctionIndex, "memory");
    uint64_t effects = memory ? LLVMGetEnumAttributeValue(memory) : writing;

    if (LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(call)) && LLVMGetNumArgOperands(call) > 0)
        return 0;
    if (effects == 0 || whittle_attribute_of(call, LLVMAttributeFunctionIndex, "readnone"))
        return WHITTLE_SITE_CONST;
    return !(effects & writing) ||
                   whittle_attribute_of(call, LLVMAttributeFunctionIndex, "readonly")
               ? WHITTLE_SITE_PURE
               : 0;
}

static void emit_call(whittle_function *function, LLVMValueRef at, whittle_checked_site site,
                      size_t size, LLVMValueRef callee)
{
    const whittle_checked_unit *unit = function->unit;

    site.place = whittle_place_of(unit, at);
    whittle_put_before(unit, at);
    WHITTLE_HOOK(unit, "call", function->frame, whittle_site_emit(unit, site, size),
                 callee ? callee : LLVMConstNull(unit->pointer));
}

void whittle_watch_unseen(whittle_function *function, LLVMValueRef instruction)
{
    emit_call(function, instruction, (whittle_checked_site){ 0 }, 0, NULL);
}

static void watch_intrinsic(whittle_function *function, LLVMValueRef call)
{
    const whittle_checked_unit *unit = function->unit;
    bool has_pointer = false;

    if (strcmp(whittle_callee_name(call), "llvm.assume") == 0) {
        whittle_checked_site site = { .place = whittle_place_of(unit, call),
                                      .name = "an assumption is false" };
        whittle_put_before(unit, call);
        WHITTLE_HOOK(unit, "requirement", whittle_site_emit(unit, site, 0),
                     LLVMGetOperand(call, 0));
    }
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        has_pointer |= is_pointer_argument(call, i);
    if (has_pointer && !whittle_is_marker(call) && !LLVMIsAMemIntrinsic(call))
        whittle_watch_unseen(function, call);
}

void whittle_watch_return(const whittle_checked_unit *unit, LLVMValueRef end, LLVMValueRef function)
{
    whittle_checked_site site = { .place = whittle_place_of(unit, end),
                                  .declared = whittle_place_of(unit, function),
                                  .name = whittle_format(unit->arena,
                                                         "'%s' is declared noreturn, but returns",
                                                         whittle_function_name(unit, function)),
                                  .flags = WHITTLE_SITE_FATAL };

    if (whittle_is_call(end))
        whittle_put_after(unit, end);
    else
        whittle_put_before(unit, end);
    WHITTLE_HOOK(unit, "requirement", whittle_site_emit(unit, site, 0), whittle_word(unit, 0));
}

/* UBSan checks returns_nonnull only where the definition has it. */
static void watch_result(const whittle_checked_unit *unit, LLVMValueRef call, LLVMValueRef callee)
{
    whittle_checked_site site = {
        .place = whittle_place_of(unit, call),
        .name = whittle_format(unit->arena, "'%s' is declared returns_nonnull, but returns null",
                               whittle_function_name(unit, callee))
    };

    whittle_put_after(unit, call);
    WHITTLE_HOOK(unit, "requirement", whittle_site_emit(unit, site, 0),
                 LLVMBuildIsNotNull(unit->builder, call, ""));
}

void whittle_watch_call(whittle_function *function, LLVMValueRef call)
{
    const whittle_checked_unit *unit = function->unit;
    LLVMValueRef callee = whittle_callee_of(call), address = LLVMGetCalledValue(call);
    char roots[WHITTLE_PARAMETERS];
    whittle_checked_site site = { .bytes = roots, .flags = purity_of(call) };

    watch_library(function, call);
    if (whittle_starts_with(whittle_callee_name(call), "llvm.")) {
        watch_intrinsic(function, call);
        return;
    }
    /* A function that is only there to be inlined may have no address. */
    if (LLVMIsAInlineAsm(address) ||
        (callee && LLVMGetLinkage(callee) == LLVMAvailableExternallyLinkage &&
         whittle_attribute_of(callee, LLVMAttributeFunctionIndex, "alwaysinline"))) {
        whittle_watch_unseen(function, call);
        return;
    }
    for (unsigned i = 0; i < WHITTLE_PARAMETERS; i++)
        roots[i] = (char)whittle_root_of(function,
                                         is_pointer_argument(call, i)
                                             ? whittle_base_of(unit->arena, LLVMGetOperand(call, i))
                                             : NULL);
    if ((callee && whittle_is_structor(unit, callee)) || whittle_attribute_of(call, 1, "sret"))
        site.flags |= WHITTLE_SITE_BUILDS;
    if (is_one_of(call, prints) || whittle_starts_with(whittle_callee_name(call), "_ZNSols"))
        site.flags |= WHITTLE_SITE_PRINTS;
    if (is_one_of(call, signals))
        site.flags |= WHITTLE_SITE_SIGNALS;
    emit_call(function, call, site, sizeof roots, address);
    if (callee && whittle_attribute_of(call, LLVMAttributeFunctionIndex, "noreturn"))
        whittle_watch_return(unit, call, callee);
    if (callee && LLVMIsACallInst(call) &&
        whittle_attribute_of(call, LLVMAttributeReturnIndex, "nonnull") &&
        !whittle_attribute_of(call, LLVMAttributeReturnIndex, "dereferenceable"))
        watch_result(unit, call, callee);
}
