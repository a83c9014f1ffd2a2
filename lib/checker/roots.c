/* What a pointer is based on, once locals are in registers. */
#include "checker/unit.h"

static bool is_offset(LLVMValueRef value)
{
    return LLVMIsAGetElementPtrInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

static bool is_choice(LLVMValueRef value)
{
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

LLVMValueRef whittle_base_of(whittle_arena *arena, LLVMValueRef pointer)
{
    whittle_ir_values seen = { 0 };
    LLVMValueRef base = NULL;

    WHITTLE_PUSH(arena, &seen, pointer);
    for (size_t i = 0; i < seen.count; i++) {
        LLVMValueRef value = whittle_without_casts(seen.items[i]);
        while (is_offset(value))
            value = whittle_without_casts(LLVMGetOperand(value, 0));

        if (!is_choice(value)) {
            if (base && base != value)
                return NULL;
            base = value;
            continue;
        }
        for (int k = LLVMIsASelectInst(value) ? 1 : 0; k < LLVMGetNumOperands(value); k++)
            if (!whittle_ir_values_contain(&seen, LLVMGetOperand(value, (unsigned)k)))
                WHITTLE_PUSH(arena, &seen, LLVMGetOperand(value, (unsigned)k));
    }
    return base;
}

unsigned whittle_root_of(const whittle_function *function, LLVMValueRef base)
{
    if (!base)
        return WHITTLE_ROOT_UNKNOWN;
    for (unsigned i = 0; i < WHITTLE_MIN(LLVMCountParams(function->value), WHITTLE_PARAMETERS); i++)
        if (LLVMGetParam(function->value, i) == base)
            return whittle_attribute_of(function->value, i + 1, "byval") ? WHITTLE_ROOT_LOCAL : i;
    if (LLVMIsAGlobalVariable(base))
        return WHITTLE_ROOT_GLOBAL;
    if (LLVMIsAAllocaInst(base))
        return WHITTLE_ROOT_LOCAL;
    if (LLVMIsALoadInst(base) && function->keeps_restrict)
        return WHITTLE_ROOT_LOADED;
    return whittle_ir_values_contain(&function->fresh, base) ? WHITTLE_ROOT_FRESH
                                                             : WHITTLE_ROOT_UNKNOWN;
}

/* False if the pointer becomes a number, on which any other pointer may then be based. */
static bool follow(whittle_function *function, LLVMValueRef parameter)
{
    whittle_arena *arena = function->unit->arena;
    whittle_ir_values derived = { 0 };
    bool stays_pointer = true;

    WHITTLE_PUSH(arena, &derived, parameter);
    for (size_t i = 0; i < derived.count; i++) {
        whittle_ir_values users = whittle_users_of(arena, derived.items[i]);
        WHITTLE_EACH (user, &users) {
            if (is_offset(*user) || is_choice(*user) || LLVMIsABitCastInst(*user)) {
                if (!whittle_ir_values_contain(&derived, *user))
                    WHITTLE_PUSH(arena, &derived, *user);
            } else if (LLVMIsAPtrToIntInst(*user)) {
                stays_pointer = function->keeps_restrict = false;
            } else if (LLVMIsAStoreInst(*user)) {
                function->keeps_restrict &= LLVMGetOperand(*user, 0) != derived.items[i];
            } else {
                function->keeps_restrict &=
                    LLVMIsALoadInst(*user) || LLVMIsAICmpInst(*user) || LLVMIsAMemIntrinsic(*user);
            }
        }
    }
    return stays_pointer;
}

unsigned whittle_restrict_parameters(whittle_function *function)
{
    LLVMValueRef value = function->value;
    unsigned bits = 0;

    function->keeps_restrict = true;
    for (unsigned i = 0; i < WHITTLE_MIN(LLVMCountParams(value), WHITTLE_PARAMETERS); i++)
        if (whittle_attribute_of(value, i + 1, "noalias") &&
            !whittle_attribute_of(value, i + 1, "sret") &&
            !whittle_attribute_of(value, i + 1, "byval") &&
            follow(function, LLVMGetParam(value, i)))
            bits |= 1U << i;
    return bits;
}
