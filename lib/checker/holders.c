/* restrict pointers that are not parameters: locals, globals and the members of a parameter. They
 * stay in memory, so the run time can tell one from another by where it is held. */
#include "checker/unit.h"

#include <string.h>

/* Whether `address` is that of such a pointer. If so, `site` gets its name and kind. */
static bool is_holder(const whittle_function *function, LLVMValueRef address,
                      whittle_checked_site *site)
{
    const whittle_variable *local = whittle_local_at(function, address);

    site->root = WHITTLE_ROOT_LOCAL;
    if (local) {
        site->name = local->name;
        return local->restricted;
    }
    if (LLVMIsAGlobalVariable(address)) {
        whittle_variable global = whittle_global_variable(function->unit, address);
        site->root = WHITTLE_ROOT_GLOBAL;
        site->name = global.name;
        return global.restricted;
    }
    site->root = WHITTLE_ROOT_LOADED;

    /* The promise lasts for the block that declares the way to the member. */
    LLVMValueRef record = LLVMIsAGetElementPtrInst(address)
                              ? whittle_without_casts(LLVMGetOperand(address, 0))
                              : NULL;
    if (!record || !(LLVMIsAArgument(record) || LLVMIsAAllocaInst(record)))
        return false;
    WHITTLE_EACH (parameter, &function->parameters)
        if (strcmp(parameter->name, whittle_value_name(record)) == 0) {
            site->name = whittle_restrict_member(function->unit, parameter->type,
                                                 whittle_value_name(address));
            return site->name;
        }
    return false;
}

static bool loads_holder(const whittle_function *function, LLVMValueRef value,
                         whittle_checked_site *site)
{
    return value && LLVMIsALoadInst(value) && whittle_is_pointer(value) &&
           is_holder(function, LLVMGetOperand(value, 0), site);
}

void whittle_find_holders(whittle_function *function, const whittle_ir_values *instructions)
{
    whittle_checked_site site;

    WHITTLE_EACH (each, instructions)
        function->has_holders = function->has_holders || loads_holder(function, *each, &site);
}

void whittle_watch_holder(whittle_function *function, LLVMValueRef instruction)
{
    const whittle_checked_unit *unit = function->unit;
    whittle_checked_site site;

    if (!function->has_holders)
        return;
    whittle_put_before(unit, instruction);
    LLVMValueRef ended = whittle_lifetime_ended(instruction);
    if (ended && is_holder(function, ended, &site)) {
        /* A copy that outlives the block promises nothing. */
        LLVMBuildStore(unit->builder, LLVMConstNull(LLVMGetAllocatedType(ended)), ended);
        WHITTLE_HOOK(unit, "repointing", function->frame);
    } else if (LLVMIsAStoreInst(instruction) &&
               is_holder(function, LLVMGetOperand(instruction, 1), &site)) {
        LLVMValueRef from = whittle_base_of(unit->arena, LLVMGetOperand(instruction, 0));
        bool advances = from && LLVMIsALoadInst(from) &&
                        LLVMGetOperand(from, 0) == LLVMGetOperand(instruction, 1);
        if (!advances)
            WHITTLE_HOOK(unit, "repointing", function->frame);
    }
}

void whittle_watch_reach(whittle_function *function, const whittle_checked_site *access,
                         LLVMValueRef pointer, LLVMValueRef size, bool writes)
{
    const whittle_checked_unit *unit = function->unit;
    whittle_checked_site site = { .place = access->place };

    if (!function->has_holders || (access->flags & WHITTLE_SITE_PERHAPS))
        return;
    LLVMValueRef base = whittle_base_of(unit->arena, pointer);
    bool held = loads_holder(function, base, &site);
    if (!held)
        site = (whittle_checked_site){ .place = access->place, .root = access->root };
    site.flags = writes ? WHITTLE_SITE_WRITES : 0;
    if (held || site.root <= WHITTLE_ROOT_GLOBAL || site.root == WHITTLE_ROOT_LOCAL)
        WHITTLE_HOOK(unit, "reach", function->frame, whittle_site_emit(unit, site, 0),
                     held ? LLVMGetOperand(base, 0) : LLVMConstNull(unit->pointer), pointer, size);
}
