/* Instruments a unit in two sweeps. The first sees the locals as the source declares them. Then the
 * simple ones go into registers, which lets the second see what each pointer is based on.
 *
 * A function that is left alone is like one of the C library to the run time, so that is safe. */
#include "checker/unit.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

static bool can_instrument(const whittle_checked_unit *unit, LLVMValueRef function)
{
    whittle_ir_values instructions = whittle_instructions_of(unit->arena, function);

    /* Nothing may come between a musttail call and its return, and a coroutine's frame moves. */
    WHITTLE_EACH (each, &instructions)
        if ((LLVMIsACallInst(*each) && LLVMIsTailCall(*each) && !whittle_is_marker(*each)) ||
            whittle_starts_with(whittle_callee_name(*each), "llvm.coro."))
            return false;
    return instructions.count > 0 && LLVMGetSubprogram(function) &&
           LLVMGetLinkage(function) != LLVMAvailableExternallyLinkage &&
           !whittle_attribute_of(function, LLVMAttributeFunctionIndex, "naked");
}

static void open_frame(whittle_function *function)
{
    const whittle_checked_unit *unit = function->unit;
    LLVMValueRef first = function->frame = whittle_local_words(function, WHITTLE_FRAME_WORDS);

    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    whittle_put_before(unit, first);
    function->entered =
        WHITTLE_HOOK(unit, "enter", function->frame, LLVMConstNull(unit->pointer), function->value);
}

static LLVMValueRef describe(whittle_function *function)
{
    const whittle_checked_unit *unit = function->unit;
    whittle_buffer names = { .arena = unit->arena };
    whittle_checked_site site = { .place = whittle_place_of(unit, function->value),
                                  .name = whittle_function_name(unit, function->value),
                                  .number = whittle_restrict_parameters(function) };

    for (unsigned i = 0; i < LLVMCountParams(function->value); i++) {
        const char *name = whittle_value_name(LLVMGetParam(function->value, i));
        whittle_buffer_add(&names, name, strlen(name) + 1);
        if (whittle_attribute_of(function->value, i + 1, "byval"))
            site.flags = WHITTLE_SITE_COPIED_INTO;
    }
    site.bytes = names.bytes;
    return whittle_site_emit(unit, site, names.size);
}

static bool is_own_allocation(LLVMValueRef call)
{
    LLVMValueRef callee = whittle_callee_of(call);

    return callee && whittle_attribute_of(call, LLVMAttributeReturnIndex, "noalias") &&
           !whittle_attribute_of(call, LLVMAttributeFunctionIndex, "allocsize") &&
           !whittle_starts_with(whittle_value_name(callee), "_Zn");
}

static void watch(whittle_function *function)
{
    const whittle_checked_unit *unit = function->unit;
    whittle_ir_values all = whittle_instructions_of(unit->arena, function->value);

    LLVMSetOperand(function->entered, 1, describe(function));
    whittle_find_holders(function, &all);
    WHITTLE_EACH (each, &all)
        if (LLVMIsABranchInst(*each))
            whittle_watch_loop(function, *each);
    WHITTLE_EACH (each, &all) {
        if (is_own_allocation(*each))
            WHITTLE_PUSH(unit->arena, &function->fresh, *each);
        whittle_watch_lifetime(function, *each, &all);
        whittle_watch_realloc(function, *each, &all);
        whittle_watch_holder(function, *each);
    }
    WHITTLE_EACH (each, &all) {
        if (LLVMIsALoadInst(*each) || LLVMIsAStoreInst(*each) || LLVMIsAAtomicRMWInst(*each) ||
            LLVMIsAAtomicCmpXchgInst(*each)) {
            whittle_watch_access(function, *each);
        } else if (LLVMIsAFenceInst(*each) || LLVMIsACallBrInst(*each) || LLVMIsAVAArgInst(*each)) {
            whittle_watch_unseen(function, *each);
        } else if (LLVMIsAReturnInst(*each)) {
            whittle_put_before(unit, *each);
            WHITTLE_HOOK(unit, "leave", function->frame);
        } else if (LLVMIsAUnreachableInst(*each) &&
                   whittle_attribute_of(function->value, LLVMAttributeFunctionIndex, "noreturn")) {
            whittle_watch_return(unit, *each, function->value);
        } else if (whittle_is_call(*each) &&
                   !whittle_starts_with(whittle_callee_name(*each), "whittle_on_")) {
            whittle_watch_call(function, *each);
        }
    }
}

/* Even without optimisation, the code generator drops a pure call whose result is not used. */
static void withdraw_purity(const whittle_checked_unit *unit, LLVMValueRef function)
{
    static const char *const names[] = { "readnone", "readonly", "memory" };
    whittle_ir_values instructions = whittle_instructions_of(unit->arena, function);

    for (size_t i = 0; i < WHITTLE_COUNT(names) && !LLVMGetIntrinsicID(function); i++) {
        unsigned kind = LLVMGetEnumAttributeKindForName(names[i], strlen(names[i]));
        if (!kind)
            continue;
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind);
        WHITTLE_EACH (each, &instructions)
            if (whittle_is_call(*each))
                LLVMRemoveCallSiteEnumAttribute(*each, LLVMAttributeFunctionIndex, kind);
    }
}

static whittle_status instrument(whittle_checked_unit *unit, whittle_error *error)
{
    WHITTLE_LIST(whittle_function) functions = { 0 };
    whittle_ir_values globals = { 0 };

    for (LLVMValueRef each = LLVMGetFirstGlobal(unit->module); each; each = LLVMGetNextGlobal(each))
        WHITTLE_PUSH(unit->arena, &globals, each);
    for (LLVMValueRef each = LLVMGetFirstFunction(unit->module); each;
         each = LLVMGetNextFunction(each))
        if (can_instrument(unit, each))
            WHITTLE_PUSH(unit->arena, &functions,
                         (whittle_function){ .unit = unit, .value = each });

    WHITTLE_EACH (function, &functions) {
        open_frame(function);
        whittle_declare_locals(function);
    }
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(unit->module, "mem2reg", NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (failure)
        return whittle_fail(error, WHITTLE_ERR_SYSTEM, "%s", LLVMGetErrorMessage(failure));
    WHITTLE_EACH (function, &functions)
        watch(function);
    whittle_declare_globals(unit, &globals);

    for (LLVMValueRef each = LLVMGetFirstFunction(unit->module); each;
         each = LLVMGetNextFunction(each))
        withdraw_purity(unit, each);
    LLVMStripModuleDebugInfo(unit->module);
    return WHITTLE_OK;
}

whittle_status whittle_unit_instrument(whittle_checked_unit *unit, const char *path,
                                       whittle_error *error)
{
    LLVMMemoryBufferRef buffer;
    char *message = NULL;

    unit->context = LLVMContextCreate();
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message) ||
        LLVMParseBitcodeInContext2(unit->context, buffer, &unit->module))
        return whittle_fail(error, WHITTLE_ERR_SYSTEM, "cannot read %s", path);
    LLVMDisposeMemoryBuffer(buffer);
#if LLVM_VERSION_MAJOR == 19 || LLVM_VERSION_MAJOR == 20
    LLVMSetIsNewDbgInfoFormat(unit->module, false);
#endif
    unit->layout = LLVMGetModuleDataLayout(unit->module);
    unit->builder = LLVMCreateBuilderInContext(unit->context);
    unit->pointer = LLVMPointerType(LLVMInt8TypeInContext(unit->context), 0);
    unit->word = LLVMInt64TypeInContext(unit->context);
    unit->has_union = !unit->cxx && whittle_mentions_union(unit);

    whittle_status status = instrument(unit, error);
    if (status == WHITTLE_OK && LLVMVerifyModule(unit->module, LLVMReturnStatusAction, &message))
        status = whittle_fail(error, WHITTLE_ERR_SYSTEM, "%s", message);
    if (status == WHITTLE_OK && LLVMWriteBitcodeToFile(unit->module, path) != 0)
        status = whittle_fail(error, WHITTLE_ERR_SYSTEM, "cannot write %s", path);
    LLVMDisposeMessage(message);
    LLVMDisposeBuilder(unit->builder);
    LLVMDisposeModule(unit->module);
    LLVMContextDispose(unit->context);
    return status;
}
