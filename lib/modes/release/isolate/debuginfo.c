#include "modes/release/isolate/debuginfo.h"

#include "base/dictionary.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <string.h>

typedef struct reader {
    whittle_arena *arena;
    whittle_dictionary types; /* by the offset of their entry */
} reader;

static const whittle_layout_type unknown = { .shape = WHITTLE_SHAPE_UNKNOWN };

#define EACH_CHILD(child, parent)                                                                  \
    for (bool more = dwarf_child(parent, &(child)) == 0; more;                                     \
         more = dwarf_siblingof(&(child), &(child)) == 0)

static uint64_t number_of(Dwarf_Die *entry, unsigned name, uint64_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &value) == 0 ? value
                                                                                       : otherwise;
}

static const char *name_of(const reader *self, Dwarf_Die *entry)
{
    const char *name = dwarf_diename(entry);
    return name ? whittle_format(self->arena, "%s", name) : NULL;
}

static bool type_entry(Dwarf_Die *entry, Dwarf_Die *out)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), out);
}

static const whittle_layout_type *type_of(reader *self, Dwarf_Die *entry);

static bool is_constant(Dwarf_Die *entry)
{
    Dwarf_Die type;

    if (!type_entry(entry, &type))
        return false;
    int tag = dwarf_tag(&type);
    return tag == DW_TAG_const_type ||
           ((tag == DW_TAG_typedef || tag == DW_TAG_array_type || tag == DW_TAG_volatile_type) &&
            is_constant(&type));
}

static whittle_datum read_datum(reader *self, Dwarf_Die *entry)
{
    whittle_datum datum = { .name = name_of(self, entry),
                            .type = type_of(self, entry),
                            .bits = (unsigned)number_of(entry, DW_AT_bit_size, 0),
                            .constant = is_constant(entry) };
    uint64_t bit = 8 * number_of(entry, DW_AT_data_member_location, 0);

    /* The older form counts from the high end of the storage unit. */
    if (dwarf_hasattr(entry, DW_AT_bit_offset))
        bit += 8 * datum.type->size - number_of(entry, DW_AT_bit_offset, 0) - datum.bits;
    bit = number_of(entry, DW_AT_data_bit_offset, bit);
    datum.offset = bit / 8;
    datum.bit = bit % 8;
    return datum;
}

/* `bound` is the subrange entry of the outermost dimension that is left. */
static void read_array(reader *self, Dwarf_Die bound, const whittle_layout_type *element,
                       whittle_layout_type *out)
{
    uint64_t count =
        number_of(&bound, DW_AT_count, number_of(&bound, DW_AT_upper_bound, UINT64_MAX) + 1);

    if (dwarf_siblingof(&bound, &bound) == 0) {
        whittle_layout_type *row = WHITTLE_NEW(self->arena, whittle_layout_type);
        read_array(self, bound, element, row);
        element = row;
    }
    *out = (whittle_layout_type){ .shape = WHITTLE_SHAPE_ARRAY,
                                  .size = count * element->size,
                                  .target = element };
}

static whittle_shape shape_of_number(uint64_t encoding, uint64_t size)
{
    if (encoding == DW_ATE_float)
        return size <= sizeof(double) ? WHITTLE_SHAPE_REAL : WHITTLE_SHAPE_UNKNOWN;
    if (size > sizeof(uint64_t) || encoding == DW_ATE_complex_float)
        return WHITTLE_SHAPE_UNKNOWN;
    return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? WHITTLE_SHAPE_SIGNED
                                                                       : WHITTLE_SHAPE_UNSIGNED;
}

static void read_type(reader *self, Dwarf_Die *entry, whittle_layout_type *out)
{
    const char *name = name_of(self, entry);
    int tag = dwarf_tag(entry);
    Dwarf_Die child;

    out->size = number_of(entry, DW_AT_byte_size, 0);
    if (tag == DW_TAG_base_type) {
        out->shape = shape_of_number(number_of(entry, DW_AT_encoding, 0), out->size);
        out->spelling = name;
    } else if (tag == DW_TAG_enumeration_type) {
        *out = *type_of(self, entry);
    } else if (tag == DW_TAG_pointer_type) {
        *out = (whittle_layout_type){ .shape = WHITTLE_SHAPE_POINTER, .size = sizeof(void *) };
        out->target = type_of(self, entry);
    } else if (tag == DW_TAG_array_type && dwarf_child(entry, &child) == 0 &&
               !dwarf_hasattr(entry, DW_AT_GNU_vector)) {
        read_array(self, child, type_of(self, entry), out);
    } else if ((tag == DW_TAG_structure_type || tag == DW_TAG_union_type) && out->size > 0) {
        bool is_union = tag == DW_TAG_union_type;
        out->shape = is_union ? WHITTLE_SHAPE_UNION : WHITTLE_SHAPE_STRUCT;
        if (name)
            out->spelling =
                whittle_format(self->arena, "%s %s", is_union ? "union" : "struct", name);
        EACH_CHILD (child, entry)
            if (dwarf_tag(&child) == DW_TAG_member) {
                whittle_datum member = read_datum(self, &child);
                WHITTLE_PUSH(self->arena, &out->members, member);
            }
    }
}

static const whittle_layout_type *type_of(reader *self, Dwarf_Die *entry)
{
    Dwarf_Die named, bare;

    if (!type_entry(entry, &named) || dwarf_peel_type(&named, &bare) != 0)
        return &unknown;
    Dwarf_Off offset = dwarf_dieoffset(&bare);
    whittle_text key = { (const char *)&offset, sizeof offset };
    whittle_layout_type *type = whittle_dictionary_get(&self->types, key);
    if (!type) {
        whittle_dictionary_put(&self->types, key,
                               type = WHITTLE_NEW(self->arena, whittle_layout_type));
        read_type(self, &bare, type);
    }

    /* A record without a tag goes by its typedef. */
    while (dwarf_tag(&named) == DW_TAG_const_type && type_entry(&named, &named)) {
    }
    if (!type->spelling && type->shape >= WHITTLE_SHAPE_STRUCT &&
        dwarf_tag(&named) == DW_TAG_typedef)
        type->spelling = name_of(self, &named);
    return type;
}

static void read_variable(reader *self, Dwarf_Die *entry, whittle_debuginfo *out)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *place;
    size_t count;

    if (dwarf_getlocation(dwarf_attr(entry, DW_AT_location, &attribute), &place, &count) != 0 ||
        count != 1 || place->atom != DW_OP_addr || !dwarf_diename(entry))
        return;
    whittle_datum variable = read_datum(self, entry);
    variable.offset = place->number;
    WHITTLE_PUSH(self->arena, &out->variables, variable);
}

static void read_function(reader *self, Dwarf_Die *entry, whittle_debuginfo *out)
{
    whittle_routine function = { .name = name_of(self, entry) };
    Dwarf_Die child;

    if (!function.name || dwarf_lowpc(entry, &function.offset) != 0)
        return;
    function.result = type_of(self, entry);
    EACH_CHILD (child, entry)
        if (dwarf_tag(&child) == DW_TAG_formal_parameter) {
            whittle_datum parameter = read_datum(self, &child);
            WHITTLE_PUSH(self->arena, &function.parameters, parameter);
        }
    WHITTLE_PUSH(self->arena, &out->functions, function);
}

static void release(void *dwarf)
{
    dwarf_end(dwarf);
}

bool whittle_debuginfo_read(whittle_arena *arena, const char *path, whittle_debuginfo *out)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    reader self = { .arena = arena, .types.arena = scratch };
    int file = open(path, O_RDONLY | O_CLOEXEC);
    Dwarf_CU *next;
    Dwarf_Die unit, child;

    *out = (whittle_debuginfo){ 0 };
    if (file >= 0)
        whittle_arena_defer_close(scratch, file);
    Dwarf *dwarf = file >= 0 ? dwarf_begin(file, DWARF_C_READ) : NULL;
    if (dwarf)
        whittle_arena_defer(scratch, release, dwarf);
    if (dwarf && dwarf_get_units(dwarf, NULL, &next, NULL, NULL, &unit, NULL) == 0)
        EACH_CHILD (child, &unit) {
            if (dwarf_tag(&child) == DW_TAG_variable)
                read_variable(&self, &child, out);
            else if (dwarf_tag(&child) == DW_TAG_subprogram)
                read_function(&self, &child, out);
        }
    whittle_arena_free(scratch);
    return out->functions.count > 0;
}

const whittle_routine *whittle_routine_at(const whittle_debuginfo *info, uint64_t offset)
{
    WHITTLE_EACH (function, &info->functions)
        if (function->offset == offset)
            return function;
    return NULL;
}

const whittle_routine *whittle_routine_named(const whittle_debuginfo *info, const char *name)
{
    WHITTLE_EACH (function, &info->functions)
        if (strcmp(function->name, name) == 0)
            return function;
    return NULL;
}
