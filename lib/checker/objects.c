/* Tells the run time where variables are, which are const, and of what types they are made. */
#include "checker/unit.h"

#include <string.h>

enum {
    LARGEST_ELEMENT = 1024
};

static unsigned scalar_type(const whittle_checked_unit *unit, LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMFloatTypeKind:
        return WHITTLE_TYPE_FLOAT;
    case LLVMDoubleTypeKind:
        return WHITTLE_TYPE_DOUBLE;
    case LLVMPointerTypeKind:
        return WHITTLE_TYPE_POINTER;
    default:
        return type == LLVMInt16TypeInContext(unit->context)   ? WHITTLE_TYPE_SHORT
               : type == LLVMInt32TypeInContext(unit->context) ? WHITTLE_TYPE_INT
               : type == LLVMInt64TypeInContext(unit->context)
                   ? WHITTLE_TYPE_LONG | WHITTLE_TYPE_LONG_LONG
                   : 0;
    }
}

/* A union has the LLVM type of one of its members, and a struct without a name may hold one. */
static void lay_out(const whittle_checked_unit *unit, LLVMTypeRef type, char *bytes)
{
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        LLVMTypeRef element = LLVMGetElementType(type);
        size_t step = LLVMABISizeOfType(unit->layout, element);
        for (size_t at = 0; at < LLVMABISizeOfType(unit->layout, type); at += step)
            lay_out(unit, element, bytes + at);
    } else if (LLVMGetTypeKind(type) != LLVMStructTypeKind) {
        memset(bytes, (int)scalar_type(unit, type), LLVMStoreSizeOfType(unit->layout, type));
    } else if (!LLVMIsLiteralStruct(type) &&
               whittle_starts_with(LLVMGetStructName(type), "struct.")) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            lay_out(unit, LLVMStructGetTypeAtIndex(type, i),
                    bytes + LLVMOffsetOfElement(unit->layout, type, i));
    }
}

/* In C++ any storage may be given another type, so only C's declared types count. */
static void declare(const whittle_checked_unit *unit, LLVMValueRef frame,
                    const whittle_variable *variable, LLVMTypeRef type)
{
    char bytes[LARGEST_ELEMENT] = { 0 };
    uint64_t size = LLVMABISizeOfType(unit->layout, type);
    whittle_checked_site site = { .place = variable->place,
                                  .name = variable->name,
                                  .bytes = bytes,
                                  .flags = variable->constant ? WHITTLE_SITE_CONST : 0 };

    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    if (!unit->cxx)
        site.flags |= WHITTLE_SITE_TYPED;
    if (LLVMABISizeOfType(unit->layout, type) <= sizeof bytes) {
        site.number = (uint32_t)LLVMABISizeOfType(unit->layout, type);
        lay_out(unit, type, bytes);
    }
    WHITTLE_HOOK(unit, "object", frame, whittle_site_emit(unit, site, site.number),
                 variable->storage, whittle_word(unit, size));
}

static void declare_global(const whittle_checked_unit *unit, LLVMValueRef global)
{
    whittle_variable variable = whittle_global_variable(unit, global);

    /* Another unit's definition may take the place of a weak one. */
    LLVMLinkage linkage = LLVMGetLinkage(global);
    if ((variable.name || variable.constant) && !LLVMIsDeclaration(global) &&
        !LLVMIsThreadLocal(global) && whittle_is_pointer(global) &&
        (linkage == LLVMExternalLinkage || linkage == LLVMInternalLinkage ||
         linkage == LLVMPrivateLinkage || linkage == LLVMCommonLinkage))
        declare(unit, LLVMConstNull(unit->pointer), &variable, LLVMGlobalGetValueType(global));
}

void whittle_declare_globals(whittle_checked_unit *unit, const whittle_ir_values *globals)
{
    LLVMValueRef function =
        LLVMAddFunction(unit->module, "whittle.globals",
                        LLVMFunctionType(LLVMVoidTypeInContext(unit->context), NULL, 0, false));
    LLVMValueRef entry = LLVMAddGlobal(unit->module, LLVMTypeOf(function), "whittle.start");

    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMSetLinkage(entry, LLVMInternalLinkage);
    LLVMSetInitializer(entry, function);
    LLVMSetSection(entry, ".init_array.00099");
    LLVMPositionBuilderAtEnd(unit->builder,
                             LLVMAppendBasicBlockInContext(unit->context, function, ""));
    LLVMSetCurrentDebugLocation2(unit->builder, NULL);
    WHITTLE_EACH (global, globals)
        declare_global(unit, *global);
    LLVMBuildRetVoid(unit->builder);
}

/* Whether it is only ever read and written by name, so that a register can hold it. */
static bool is_simple(const whittle_checked_unit *unit, LLVMValueRef storage, size_t *stores)
{
    whittle_ir_values users = whittle_users_of(unit->arena, storage);
    LLVMTypeRef type = LLVMIsAAllocaInst(storage) ? LLVMGetAllocatedType(storage) : NULL;

    WHITTLE_EACH (user, &users) {
        LLVMValueRef value = LLVMIsAStoreInst(*user) ? LLVMGetOperand(*user, 0) : *user;
        if (LLVMIsAStoreInst(*user) || LLVMIsALoadInst(*user)) {
            *stores += value != *user;
            if (value == storage || LLVMTypeOf(value) != type || LLVMGetVolatile(*user))
                return false;
        } else if (!whittle_is_marker(*user) &&
                   !(LLVMIsABitCastInst(*user) && is_simple(unit, *user, stores))) {
            return false;
        }
    }
    return true;
}

/* A scalar gets its value from one store, and an aggregate from one copy if all of it is constant.
 * Any other initialisation cannot be told from the assignments after it. */
static LLVMValueRef find_initialiser(const whittle_checked_unit *unit, LLVMValueRef storage,
                                     const whittle_ir_values *instructions)
{
    LLVMTypeRef type = LLVMGetAllocatedType(storage);

    WHITTLE_EACH (each, instructions) {
        if (LLVMIsAStoreInst(*each) &&
            whittle_base_of(unit->arena, LLVMGetOperand(*each, 1)) == storage)
            return scalar_type(unit, type) || type == LLVMInt8TypeInContext(unit->context) ? *each
                                                                                           : NULL;
        if (!LLVMIsAMemIntrinsic(*each) ||
            whittle_base_of(unit->arena, LLVMGetOperand(*each, 0)) != storage)
            continue;
        LLVMValueRef from = LLVMIsAMemCpyInst(*each)
                                ? whittle_base_of(unit->arena, LLVMGetOperand(*each, 1))
                                : NULL;
        return from && whittle_starts_with(whittle_value_name(from), "__const.") ? *each : NULL;
    }
    return NULL;
}

static void add_local(whittle_function *function, const whittle_ir_values *instructions, bool jumps,
                      LLVMValueRef storage, LLVMMetadataRef variable)
{
    const whittle_checked_unit *unit = function->unit;
    size_t stores = 0;

    if (!storage)
        return;
    whittle_variable local = whittle_variable_of(unit, storage, variable);
    if (local.parameter)
        WHITTLE_PUSH(unit->arena, &function->parameters, local);

    /* An array of variable length does not keep its place until the function returns. */
    if (!LLVMIsAAllocaInst(storage) || !LLVMIsAConstantInt(LLVMGetOperand(storage, 0)) ||
        LLVMConstIntGetZExtValue(LLVMGetOperand(storage, 0)) != 1 ||
        LLVMGetInstructionParent(storage) != LLVMGetEntryBasicBlock(function->value))
        return;

    /* The promise ends with the block, whose end is not marked for a parameter or past a goto. */
    bool ends = false;
    for (size_t i = 0; local.restricted && i < instructions->count; i++)
        ends |= whittle_lifetime_ended(instructions->items[i]) == storage;
    local.restricted = ends;

    bool simple = is_simple(unit, storage, &stores);
    if (simple && !jumps && !local.restricted && !(local.constant && stores > 1))
        return;
    local.jumpy = simple && jumps;
    if (local.constant)
        local.initialiser = find_initialiser(unit, storage, instructions);
    WHITTLE_PUSH(unit->arena, &function->locals, local);
}

void whittle_declare_locals(whittle_function *function)
{
    const whittle_checked_unit *unit = function->unit;
    whittle_ir_values all = whittle_instructions_of(unit->arena, function->value);
    bool jumps = false;

    WHITTLE_EACH (each, &all)
        jumps |= whittle_ends_with(whittle_callee_name(*each), "setjmp");
    WHITTLE_EACH (each, &all) {
#if LLVM_VERSION_MAJOR >= 22
        for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(*each); record;
             record = LLVMGetNextDbgRecord(record))
            if (LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare)
                add_local(function, &all, jumps, LLVMDbgVariableRecordGetValue(record, 0),
                          LLVMDbgVariableRecordGetVariable(record));
#else
        if (LLVMIsADbgDeclareInst(*each))
            add_local(function, &all, jumps, whittle_node_operand(LLVMGetOperand(*each, 0), 0),
                      LLVMValueAsMetadata(LLVMGetOperand(*each, 1)));
#endif
    }
    whittle_put_after(unit, function->entered);
    WHITTLE_EACH (local, &function->locals)
        declare(unit, function->frame, local, LLVMGetAllocatedType(local->storage));
}

const whittle_variable *whittle_local_at(const whittle_function *function, LLVMValueRef storage)
{
    WHITTLE_EACH (local, &function->locals)
        if (local->storage == storage)
            return local;
    return NULL;
}
