/* Loads and stores, with the types that clang gives them for its own alias analysis. Those already
 * leave out what may alias anything: char, unions, may_alias and -fno-strict-aliasing. */
#include "checker/unit.h"

#include <ctype.h>
#include <string.h>

static unsigned type_named(const char *name)
{
    for (size_t i = 0; i < WHITTLE_COUNT(whittle_type_names); i++)
        if (strcmp(name, whittle_type_names[i]) == 0)
            return 1U << i;
    /* "any pointer", and from LLVM 20 on also "p1 int" and the like. */
    return whittle_starts_with(name, "any ") || (name[0] == 'p' && isdigit((unsigned char)name[1]))
               ? WHITTLE_TYPE_POINTER
               : 0;
}

/* A tag is (outermost type, accessed type, offset), and a struct is its name followed by pairs of a
 * member's type and offset. Returns a hash of the innermost struct, or 0. */
static uint32_t find_record(const whittle_checked_unit *unit, LLVMValueRef tag)
{
    LLVMValueRef type = whittle_node_operand(tag, 0), accessed = whittle_node_operand(tag, 1);
    uint64_t offset = LLVMConstIntGetZExtValue(whittle_node_operand(tag, 2));
    uint32_t hash = 0;

    while (type && type != accessed) {
        LLVMValueRef member = NULL;
        uint64_t start = 0;
        hash = 1;
        for (const char *letter = whittle_node_string(unit->arena, type, 0); *letter; letter++)
            hash = hash * 31 + (unsigned char)*letter;
        for (int i = 1; i + 1 < LLVMGetNumOperands(type); i += 2) {
            uint64_t at = LLVMConstIntGetZExtValue(whittle_node_operand(type, i + 1));
            hash = hash * 31 + (uint32_t)at;
            if (at <= offset) {
                member = whittle_node_operand(type, i);
                start = at;
            }
        }
        type = member;
        offset -= start;
    }
    return type ? hash : 0;
}

/* A value that is only stored or passed on may be garbage that nobody looks at. */
static bool is_used(const whittle_checked_unit *unit, LLVMValueRef value)
{
    whittle_ir_values users = whittle_users_of(unit->arena, value);

    WHITTLE_EACH (user, &users) {
        if (LLVMIsACastInst(*user)   ? is_used(unit, *user)
            : whittle_is_call(*user) ? LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(*user))
                                     : LLVMIsABinaryOperator(*user) || LLVMIsACmpInst(*user) ||
                                           LLVMIsAReturnInst(*user) || LLVMIsABranchInst(*user) ||
                                           LLVMIsASwitchInst(*user) || LLVMIsALoadInst(*user) ||
                                           LLVMIsAGetElementPtrInst(*user))
            return true;
    }
    return false;
}

static void emit(whittle_function *function, LLVMValueRef instruction, const char *hook,
                 LLVMValueRef pointer, LLVMValueRef size, whittle_checked_site site)
{
    const whittle_checked_unit *unit = function->unit;
    LLVMValueRef base = whittle_base_of(unit->arena, pointer);
    const whittle_variable *local = whittle_local_at(function, base);

    site.place = whittle_place_of(unit, instruction);
    site.root = whittle_root_of(function, base);
    if (local && (local->initialiser ? local->initialiser == instruction
                                     : !(site.flags & WHITTLE_SITE_PERHAPS)))
        site.flags |= WHITTLE_SITE_INITIALISES;
    if (local && LLVMIsAMemIntrinsic(instruction))
        site.flags |= WHITTLE_SITE_FILLS;
    if (local && local->jumpy) {
        site.flags |= WHITTLE_SITE_JUMPY;
        site.name = local->name;
        site.declared = local->place;
    }
    if (site.root == WHITTLE_ROOT_FRESH) {
        while (function->fresh.items[site.origin++] != base) {
        }
        site.name = whittle_function_name(unit, whittle_callee_of(base));
        site.declared = whittle_place_of(unit, whittle_callee_of(base));
        site.flags &= ~WHITTLE_SITE_USES_MEMBER;
    }
    whittle_put_before(unit, instruction);
    if (!whittle_is_pointer(pointer))
        return;
    WHITTLE_HOOK(unit, hook, function->frame, whittle_site_emit(unit, site, 0), pointer, size);
    whittle_watch_reach(function, &site, pointer, size, strcmp(hook, "write") == 0);
}

void whittle_watch_bytes(whittle_function *function, LLVMValueRef call, const char *hook,
                         LLVMValueRef pointer, LLVMValueRef size, unsigned flags)
{
    emit(function, call, hook, pointer, size, (whittle_checked_site){ .flags = flags });
}

/* clang names the address of a member after it, and adds digits to tell two apart. */
static const char *member_name(const whittle_checked_unit *unit, LLVMValueRef pointer)
{
    const char *name = LLVMIsAGetElementPtrInst(pointer) ? whittle_value_name(pointer) : "";
    size_t size = strlen(name);

    while (size > 0 && isdigit((unsigned char)name[size - 1]))
        size--;
    return whittle_text_copy(unit->arena, (whittle_text){ name, size }).bytes;
}

void whittle_watch_access(whittle_function *function, LLVMValueRef instruction)
{
    const whittle_checked_unit *unit = function->unit;
    bool loads = LLVMIsALoadInst(instruction), stores = LLVMIsAStoreInst(instruction);
    LLVMValueRef pointer = LLVMGetOperand(instruction, stores ? 1 : 0);
    LLVMValueRef value = loads ? instruction : LLVMGetOperand(instruction, stores ? 0 : 1);
    LLVMValueRef tag = whittle_metadata_of(instruction, "tbaa");
    whittle_checked_site site = { 0 };

    if (!(loads || stores) || LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic) {
        whittle_watch_unseen(function, instruction);
        site.flags = WHITTLE_SITE_VOLATILE;
    } else if (LLVMGetVolatile(instruction)) {
        site.flags = WHITTLE_SITE_VOLATILE;
    } else if (tag) {
        LLVMValueRef accessed = whittle_node_operand(tag, 1);
        site.type = type_named(whittle_node_string(unit->arena, accessed, 0));
        site.number = unit->cxx ? 0 : find_record(unit, tag);
        site.flags = unit->has_union ? WHITTLE_SITE_SEES_UNION : 0;
        if (unit->cxx && loads && whittle_node_operand(tag, 0) != accessed &&
            is_used(unit, instruction)) {
            site.flags = WHITTLE_SITE_USES_MEMBER;
            site.name = member_name(unit, pointer);
        }
    }
    emit(function, instruction, loads ? "read" : "write", pointer,
         whittle_word(unit, LLVMStoreSizeOfType(unit->layout, LLVMTypeOf(value))), site);
}
