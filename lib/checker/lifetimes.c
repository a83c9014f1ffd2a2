/* Where objects begin and end: constructors, destructors and realloc. */
#include "checker/unit.h"

#include <stdlib.h>
#include <string.h>

/* The C++ run time has it, and C has no header for it. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

/* A constructor or destructor has the name of its class. In the mangled name it is then C or D and
 * a digit, which is what this returns; or else NULL. */
static const char *structor_code(LLVMValueRef function)
{
    const char *name = whittle_value_name(function), *code = NULL;
    char *plain = whittle_starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;

    /* The variants of one demangle alike, and any other change of a digit would show. */
    for (const char *at = name; plain && !code && (at = strpbrk(at, "CD")); at++) {
        if (at[1] != '1' && at[1] != '2')
            continue;
        char *other = strdup(name);
        if (!other)
            break;
        other[at + 1 - name] = at[1] == '1' ? '2' : '1';
        char *other_plain = __cxa_demangle(other, NULL, NULL, NULL);
        code = other_plain && strcmp(plain, other_plain) == 0 ? at : NULL;
        free(other_plain);
        free(other);
    }
    free(plain);
    return code;
}

bool whittle_is_structor(const whittle_checked_unit *unit, LLVMValueRef function)
{
    return unit->cxx && structor_code(function);
}

static bool is_raw_storage(const whittle_checked_unit *unit, LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMIsAAllocaInst(variable) ? LLVMGetAllocatedType(variable)
                                                   : LLVMGlobalGetValueType(variable);

    return LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
           LLVMGetElementType(type) == LLVMInt8TypeInContext(unit->context);
}

/* Only whole objects that the program places itself are watched. A static one starts as zeros, and
 * so does one that is value-initialised, for which clang clears the memory just before. */
void whittle_watch_lifetime(whittle_function *function, LLVMValueRef call,
                            const whittle_ir_values *instructions)
{
    const whittle_checked_unit *unit = function->unit;
    LLVMValueRef callee = whittle_callee_of(call);
    const char *code = callee && unit->cxx && unit->lifetimes ? structor_code(callee) : NULL;
    LLVMAttributeRef bytes = code ? whittle_attribute_of(call, 1, "dereferenceable") : NULL;

    /* An empty class has one byte, which may be another object's. */
    if (!bytes || LLVMGetEnumAttributeValue(bytes) < 2)
        return;
    LLVMValueRef object = LLVMGetOperand(call, 0), base = whittle_base_of(unit->arena, object);
    bool begins = code[0] == 'C',
         is_variable = base && (LLVMIsAAllocaInst(base) || LLVMIsAGlobalVariable(base));
    if (!base || (is_variable && !is_raw_storage(unit, base)))
        return;
    if (LLVMIsAArgument(base) && (whittle_is_structor(unit, function->value) ||
                                  whittle_attribute_of(function->value, 1, "sret")))
        return;
    for (const LLVMValueRef *each = instructions->items; begins && *each != call; each++)
        if (LLVMIsAMemIntrinsic(*each) &&
            whittle_base_of(unit->arena, LLVMGetOperand(*each, 0)) == base)
            return;

    whittle_checked_site site = { .declared = whittle_place_of(unit, callee),
                                  .name =
                                      begins
                                          ? "that nothing has written since its constructor began"
                                          : "after its destructor ended" };
    if (begins)
        whittle_put_before(unit, call);
    else
        whittle_put_after(unit, call);
    WHITTLE_HOOK(unit, "lifeless", whittle_site_emit(unit, site, 0), object,
                 whittle_word(unit, LLVMGetEnumAttributeValue(bytes)));
}

/* ASan's realloc always moves the block, so it never runs the code that goes on with the old
 * pointer because the new one is equal. That pointer has to be one that the function gets once. */
void whittle_watch_realloc(whittle_function *function, LLVMValueRef call,
                           const whittle_ir_values *instructions)
{
    const whittle_checked_unit *unit = function->unit;

    if (strcmp(whittle_callee_name(call), "realloc") != 0 || !whittle_is_pointer(call) ||
        LLVMGetNumArgOperands(call) != 2)
        return;
    LLVMValueRef old = whittle_without_casts(LLVMGetOperand(call, 0));
    if (!LLVMIsAArgument(old) &&
        !(LLVMIsAInstruction(old) &&
          LLVMGetInstructionParent(old) == LLVMGetEntryBasicBlock(function->value)))
        return;

    LLVMValueRef alive = whittle_local_words(function, 1);
    LLVMBuildStore(unit->builder, whittle_word(unit, 1), alive);
    whittle_put_after(unit, call);
    LLVMBuildStore(
        unit->builder,
        LLVMBuildZExt(unit->builder, LLVMBuildIsNull(unit->builder, call, ""), unit->word, ""),
        alive);

    WHITTLE_EACH (each, instructions) {
        if ((!LLVMIsALoadInst(*each) && !LLVMIsAStoreInst(*each)) ||
            whittle_base_of(unit->arena, LLVMGetOperand(*each, LLVMIsAStoreInst(*each) ? 1 : 0)) !=
                old)
            continue;
        whittle_checked_site site = {
            .place = whittle_place_of(unit, *each),
            .declared = whittle_place_of(unit, call),
            .name = "access through a dead pointer, which was given to realloc"
        };
        whittle_put_before(unit, *each);
        WHITTLE_HOOK(unit, "requirement", whittle_site_emit(unit, site, 0),
                     LLVMBuildLoad2(unit->builder, unit->word, alive, ""));
    }
}
