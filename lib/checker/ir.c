/* The rough edges of LLVM's C API, for typed and for opaque pointers. */
#include "checker/unit.h"

#include <string.h>

whittle_ir_values whittle_instructions_of(whittle_arena *arena, LLVMValueRef function)
{
    whittle_ir_values all = { 0 };

    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef each = LLVMGetFirstInstruction(block); each;
             each = LLVMGetNextInstruction(each))
            WHITTLE_PUSH(arena, &all, each);
    return all;
}

whittle_ir_values whittle_users_of(whittle_arena *arena, LLVMValueRef value)
{
    whittle_ir_values users = { 0 };

    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        WHITTLE_PUSH(arena, &users, LLVMGetUser(use));
    return users;
}

bool whittle_ir_values_contain(const whittle_ir_values *values, LLVMValueRef value)
{
    WHITTLE_EACH (each, values)
        if (*each == value)
            return true;
    return false;
}

const char *whittle_value_name(LLVMValueRef value)
{
    size_t size;
    return LLVMGetValueName2(value, &size);
}

bool whittle_ir_says(LLVMValueRef value, const char *words)
{
    char *text = LLVMPrintValueToString(value);
    bool found = strstr(text, words);

    LLVMDisposeMessage(text);
    return found;
}

bool whittle_is_pointer(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind && LLVMGetPointerAddressSpace(type) == 0;
}

bool whittle_is_call(LLVMValueRef value)
{
    return LLVMIsACallInst(value) || LLVMIsAInvokeInst(value);
}

LLVMValueRef whittle_without_casts(LLVMValueRef value)
{
    while (LLVMIsABitCastInst(value) ||
           (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMBitCast))
        value = LLVMGetOperand(value, 0);
    return value;
}

LLVMValueRef whittle_callee_of(LLVMValueRef value)
{
    if (!whittle_is_call(value))
        return NULL;
    value = whittle_without_casts(LLVMGetCalledValue(value));
    return LLVMIsAFunction(LLVMIsAGlobalAlias(value) ? LLVMAliasGetAliasee(value) : value);
}

const char *whittle_callee_name(LLVMValueRef value)
{
    LLVMValueRef callee = whittle_callee_of(value);
    return callee ? whittle_value_name(callee) : "";
}

bool whittle_is_marker(LLVMValueRef value)
{
    const char *name = whittle_callee_name(value);
    return whittle_starts_with(name, "llvm.dbg.") || whittle_starts_with(name, "llvm.lifetime.") ||
           whittle_starts_with(name, "llvm.expect");
}

LLVMValueRef whittle_lifetime_ended(LLVMValueRef instruction)
{
    if (!whittle_starts_with(whittle_callee_name(instruction), "llvm.lifetime.end"))
        return NULL;
    LLVMValueRef storage =
        whittle_without_casts(LLVMGetOperand(instruction, LLVMGetNumArgOperands(instruction) - 1));
    return LLVMIsAAllocaInst(storage);
}

LLVMAttributeRef whittle_attribute_of(LLVMValueRef value, LLVMAttributeIndex index,
                                      const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));

    if (!kind)
        return NULL;
    if (LLVMIsAFunction(value))
        return LLVMGetEnumAttributeAtIndex(value, index, kind);
    LLVMAttributeRef own = LLVMGetCallSiteEnumAttribute(value, index, kind);
    LLVMValueRef callee = whittle_callee_of(value);
    return own || !callee ? own : LLVMGetEnumAttributeAtIndex(callee, index, kind);
}

LLVMValueRef whittle_metadata_of(LLVMValueRef instruction, const char *kind)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(instruction));
    return LLVMGetMetadata(instruction,
                           LLVMGetMDKindIDInContext(context, kind, (unsigned)strlen(kind)));
}

LLVMValueRef whittle_node_operand(LLVMValueRef node, int index)
{
    return node && LLVMIsAMDNode(node) && index < LLVMGetNumOperands(node)
               ? LLVMGetOperand(node, (unsigned)index)
               : NULL;
}

const char *whittle_node_string(whittle_arena *arena, LLVMValueRef node, int index)
{
    LLVMValueRef operand = whittle_node_operand(node, index);
    unsigned size = 0;
    const char *bytes = operand ? LLVMGetMDString(operand, &size) : NULL;

    return bytes ? whittle_text_copy(arena, (whittle_text){ bytes, size }).bytes : "";
}

void whittle_put_before(const whittle_checked_unit *unit, LLVMValueRef instruction)
{
    while (LLVMIsAPHINode(instruction))
        instruction = LLVMGetNextInstruction(instruction);
    LLVMPositionBuilderBefore(unit->builder, instruction);
}

void whittle_put_after(const whittle_checked_unit *unit, LLVMValueRef instruction)
{
    whittle_put_before(unit, LLVMIsAInvokeInst(instruction)
                                 ? LLVMGetFirstInstruction(LLVMGetNormalDest(instruction))
                                 : LLVMGetNextInstruction(instruction));
}

LLVMValueRef whittle_word(const whittle_checked_unit *unit, uint64_t number)
{
    return LLVMConstInt(unit->word, number, false);
}

LLVMValueRef whittle_local_words(const whittle_function *function, unsigned count)
{
    const whittle_checked_unit *unit = function->unit;

    whittle_put_before(unit, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function->value)));
    return LLVMBuildArrayAlloca(unit->builder, unit->word, whittle_word(unit, count), "");
}

static LLVMValueRef emit_global(const whittle_checked_unit *unit, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(unit->module, LLVMTypeOf(value), "");

    LLVMSetInitializer(global, value);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return LLVMConstPointerCast(global, unit->pointer);
}

static LLVMValueRef emit_string(const whittle_checked_unit *unit, const char *string)
{
    string = string ? string : "";
    return emit_global(
        unit, LLVMConstStringInContext(unit->context, string, (unsigned)strlen(string), false));
}

LLVMValueRef whittle_site_emit(const whittle_checked_unit *unit, whittle_checked_site site,
                               size_t size)
{
    LLVMValueRef fields[] = {
        emit_string(unit, site.place),
        emit_string(unit, site.declared),
        emit_string(unit, site.name),
        size ? emit_global(
                   unit, LLVMConstStringInContext(unit->context, site.bytes, (unsigned)size, false))
             : LLVMConstNull(unit->pointer),
        LLVMConstInt(LLVMInt32TypeInContext(unit->context), site.number, false),
        LLVMConstInt(LLVMInt32TypeInContext(unit->context), site.flags, false),
        LLVMConstInt(LLVMInt32TypeInContext(unit->context), site.type, false),
        LLVMConstInt(LLVMInt32TypeInContext(unit->context), site.root, false),
        LLVMConstInt(LLVMInt32TypeInContext(unit->context), site.origin, false),
        LLVMConstInt(LLVMInt32TypeInContext(unit->context), site.reported, false),
    };
    return emit_global(
        unit, LLVMConstStructInContext(unit->context, fields, WHITTLE_COUNT(fields), false));
}

LLVMValueRef whittle_hook_emit(const whittle_checked_unit *unit, const char *name,
                               LLVMValueRef *arguments, unsigned count)
{
    const char *symbol = whittle_format(unit->arena, "whittle_on_%s", name);
    LLVMTypeRef *types = WHITTLE_ARRAY(unit->arena, LLVMTypeRef, count);

    for (unsigned i = 0; i < count; i++) {
        arguments[i] = whittle_is_pointer(arguments[i])
                           ? LLVMBuildPointerCast(unit->builder, arguments[i], unit->pointer, "")
                           : LLVMBuildIntCast2(unit->builder, arguments[i], unit->word, false, "");
        types[i] = LLVMTypeOf(arguments[i]);
    }
    LLVMTypeRef type = LLVMFunctionType(
        strcmp(name, "turn") == 0 ? unit->word : LLVMVoidTypeInContext(unit->context), types, count,
        false);
    LLVMValueRef hook = LLVMGetNamedFunction(unit->module, symbol);
    return LLVMBuildCall2(unit->builder, type,
                          hook ? hook : LLVMAddFunction(unit->module, symbol, type), arguments,
                          count, "");
}
