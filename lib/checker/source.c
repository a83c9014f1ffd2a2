/* Names, places and constness, from the debug information. The C API has few getters for it, so
 * nodes are read by the positions of their operands. */
#include "checker/unit.h"

#include "base/fs.h"

#include <string.h>

enum {
    VARIABLE_NAME = 1,
    VARIABLE_TYPE = 3,
    FUNCTION_NAME = 2,
    MEMBER_NAME = 2,
    TYPE_FILE = 0,
    TYPE_BASE = LLVM_VERSION_MAJOR < 21 ? 3 : 5,
    TYPE_ELEMENTS = TYPE_BASE + 1
};

static LLVMValueRef as_value(const whittle_checked_unit *unit, LLVMMetadataRef node)
{
    return node ? LLVMMetadataAsValue(unit->context, node) : NULL;
}

static const char *place_in(const whittle_checked_unit *unit, LLVMMetadataRef file, unsigned line)
{
    const char *name = whittle_node_string(unit->arena, as_value(unit, file), 0);
    return *name && line ? whittle_format(unit->arena, "%s:%u", name, line) : "";
}

const char *whittle_location_place(const whittle_checked_unit *unit, LLVMMetadataRef location)
{
    return place_in(unit, LLVMDIScopeGetFile(LLVMDILocationGetScope(location)),
                    LLVMDILocationGetLine(location));
}

const char *whittle_place_of(const whittle_checked_unit *unit, LLVMValueRef value)
{
    if (LLVMIsAFunction(value)) {
        LLVMMetadataRef function = LLVMGetSubprogram(value);
        return function
                   ? place_in(unit, LLVMDIScopeGetFile(function), LLVMDISubprogramGetLine(function))
                   : "";
    }
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(value);
    return location && LLVMDILocationGetLine(location)
               ? whittle_location_place(unit, location)
               : whittle_place_of(unit, LLVMGetBasicBlockParent(LLVMGetInstructionParent(value)));
}

const char *whittle_function_name(const whittle_checked_unit *unit, LLVMValueRef function)
{
    const char *name = whittle_node_string(unit->arena, as_value(unit, LLVMGetSubprogram(function)),
                                           FUNCTION_NAME);
    return *name ? name : whittle_value_name(function);
}

/* A file that cannot be read may. */
static bool may_contain(const whittle_checked_unit *unit, const char *path, const char *word)
{
    whittle_text text;
    whittle_error ignored;

    return whittle_file_read(unit->arena, path, &text, &ignored) != WHITTLE_OK ||
           whittle_text_contains(text, word);
}

bool whittle_mentions_union(const whittle_checked_unit *unit)
{
    char *text = LLVMPrintModuleToString(unit->module);
    bool used = strstr(text, "DW_TAG_union_type");
    size_t size;

    LLVMDisposeMessage(text);
    return used || may_contain(unit, LLVMGetSourceFileName(unit->module, &size), "union");
}

static bool is_indirect(LLVMValueRef type)
{
    return whittle_ir_says(type, "DW_TAG_pointer_type") ||
           whittle_ir_says(type, "reference_type") ||
           whittle_ir_says(type, "DW_TAG_ptr_to_member_type");
}

/* The debug information does not mark mutable members, so the word anywhere in a member's file has
 * to count. */
static bool may_be_mutable(const whittle_checked_unit *unit, LLVMValueRef type)
{
    if (!type || is_indirect(type) || whittle_ir_says(type, "!DIBasicType") ||
        whittle_ir_says(type, "!DISubprogram") || whittle_ir_says(type, "DIFlagStaticMember") ||
        whittle_ir_says(type, "DW_TAG_enumeration_type"))
        return false;
    if (whittle_ir_says(type, "DIFlagFwdDecl"))
        return true;
    if (whittle_ir_says(type, "DW_TAG_member") &&
        may_contain(unit,
                    whittle_node_string(unit->arena, whittle_node_operand(type, TYPE_FILE), 0),
                    "mutable"))
        return true;
    if (whittle_ir_says(type, "!DICompositeType") && !whittle_ir_says(type, "DW_TAG_array_type")) {
        LLVMValueRef members = whittle_node_operand(type, TYPE_ELEMENTS);
        for (int i = 0; members && i < LLVMGetNumOperands(members); i++)
            if (may_be_mutable(unit, whittle_node_operand(members, i)))
                return true;
    }
    return may_be_mutable(unit, whittle_node_operand(type, TYPE_BASE));
}

static bool is_constant(const whittle_checked_unit *unit, LLVMValueRef type)
{
    for (; type; type = whittle_node_operand(type, TYPE_BASE)) {
        if (whittle_ir_says(type, "DW_TAG_const_type"))
            return !unit->cxx || !may_be_mutable(unit, type);
        if (!whittle_ir_says(type, "DW_TAG_typedef") &&
            !whittle_ir_says(type, "DW_TAG_array_type") &&
            !whittle_ir_says(type, "DW_TAG_volatile_type"))
            break;
    }
    return false;
}

/* The type below its names and qualifiers. Sets `*restricted` if one of them is restrict. */
static LLVMValueRef unqualified(LLVMValueRef type, bool *restricted)
{
    for (; type; type = whittle_node_operand(type, TYPE_BASE))
        if (whittle_ir_says(type, "DW_TAG_restrict_type"))
            *restricted = true;
        else if (!whittle_ir_says(type, "DW_TAG_typedef") &&
                 !whittle_ir_says(type, "DW_TAG_const_type") &&
                 !whittle_ir_says(type, "DW_TAG_volatile_type"))
            break;
    return type;
}

static bool is_restricted(LLVMValueRef type)
{
    bool restricted = false;

    unqualified(type, &restricted);
    return restricted;
}

/* clang adds digits to tell two addresses apart, so each member that may be meant has to be one. */
const char *whittle_restrict_member(const whittle_checked_unit *unit, LLVMValueRef type,
                                    const char *address)
{
    const char *found = NULL;
    bool ignored;

    type = unqualified(type, &ignored);
    if (type && is_indirect(type))
        type = unqualified(whittle_node_operand(type, TYPE_BASE), &ignored);
    if (!type || LLVMGetMetadataKind(LLVMValueAsMetadata(type)) != LLVMDICompositeTypeMetadataKind)
        return NULL;
    LLVMValueRef members = whittle_node_operand(type, TYPE_ELEMENTS);
    for (int i = 0; members && i < LLVMGetNumOperands(members); i++) {
        LLVMValueRef member = whittle_node_operand(members, i);
        const char *name = whittle_node_string(unit->arena, member, MEMBER_NAME);
        if (!*name || !whittle_starts_with(address, name) ||
            address[strlen(name) + strspn(address + strlen(name), "0123456789")])
            continue;
        if (!whittle_ir_says(member, "DW_TAG_member") ||
            !is_restricted(whittle_node_operand(member, TYPE_BASE)))
            return NULL;
        found = name;
    }
    return found;
}

whittle_variable whittle_variable_of(const whittle_checked_unit *unit, LLVMValueRef storage,
                                     LLVMMetadataRef variable)
{
    LLVMValueRef node = as_value(unit, variable), type = whittle_node_operand(node, VARIABLE_TYPE);

    return (whittle_variable){
        .storage = storage,
        .name = whittle_node_string(unit->arena, node, VARIABLE_NAME),
        .place = place_in(unit, LLVMDIVariableGetFile(variable), LLVMDIVariableGetLine(variable)),
        .constant = LLVMIsAGlobalVariable(storage) ? LLVMIsGlobalConstant(storage)
                                                   : is_constant(unit, type),
        .type = type,
        .restricted = is_restricted(type),
        .parameter = whittle_ir_says(node, " arg: "),
    };
}

whittle_variable whittle_global_variable(const whittle_checked_unit *unit, LLVMValueRef global)
{
    whittle_variable variable = { .storage = global,
                                  .constant =
                                      whittle_starts_with(whittle_value_name(global), ".str") };
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);

    for (unsigned i = 0; i < count; i++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
            variable =
                whittle_variable_of(unit, global, LLVMDIGlobalVariableExpressionGetVariable(node));
    }
    LLVMDisposeValueMetadataEntries(entries);
    return variable;
}
