#include "modes/release/isolate/record/debuginfo.h"

#include "base/pattern.h"

#include <ctype.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

/* What a pointer points to is read later, so that a class is whole before another inherits it. */
typedef struct known_type {
    whittle_layout_type type;
    Dwarf_Die entry;
    bool read;
} known_type;

typedef struct reader {
    whittle_arena *arena, *scratch;
    bool cxx;
    const char *unit;
    whittle_dictionary types, scopes; /* by the offset of an entry; a scope is as "a::b::" */
    WHITTLE_LIST(known_type *) waiting;
    const whittle_pattern *anonymous, *nameless;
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

    if (name && strstr(name, "anonymous"))
        return whittle_pattern_replace(self->arena, self->anonymous, whittle_text_of(name), "")
            .bytes;
    return name ? whittle_format(self->arena, "%s", name) : NULL;
}

static bool is_record(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* NULL for what is local, or has to do with a type that has no name. */
static const char *qualified_name_of(const reader *self, Dwarf_Die *entry)
{
    const char *name = name_of(self, entry);
    Dwarf_Attribute attribute;
    Dwarf_Die origin = *entry;

    if (!self->cxx || !name)
        return name;
    while (dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, &attribute), &origin) ||
           dwarf_formref_die(dwarf_attr(&origin, DW_AT_specification, &attribute), &origin)) {
    }
    Dwarf_Off offset = dwarf_dieoffset(&origin);
    const char *scope = whittle_dictionary_get(&self->scopes, whittle_key_of(&offset));
    name = scope ? whittle_format(self->arena, "%s%s", scope, name) : NULL;
    return name && !whittle_pattern_find(self->scratch, self->nameless, whittle_text_of(name), NULL)
               ? name
               : NULL;
}

static void read_scopes(reader *self, Dwarf_Die *parent, const char *scope)
{
    Dwarf_Die child;

    EACH_CHILD (child, parent) {
        Dwarf_Off offset = dwarf_dieoffset(&child);
        int tag = dwarf_tag(&child);
        whittle_dictionary_put(&self->scopes, whittle_key_of(&offset), (void *)scope);
        const char *name =
            tag == DW_TAG_namespace || is_record(tag) ? qualified_name_of(self, &child) : NULL;
        if (name || tag == DW_TAG_namespace)
            read_scopes(self, &child, name ? whittle_format(self->scratch, "%s::", name) : scope);
    }
}

static bool type_entry(Dwarf_Die *entry, Dwarf_Die *out)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), out);
}

static known_type *find_type(reader *self, Dwarf_Die *entry);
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
                                  .target = element,
                                  .special = element->special };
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

static bool has_member(const whittle_layout_type *type, const char *name, const whittle_datum *but)
{
    WHITTLE_EACH (member, &type->members)
        if (member != but && member->name && strcmp(member->name, name) == 0)
            return true;
    return false;
}

/* A name that is hidden or ambiguous is led by that of its class. */
static void inherit(const reader *self, whittle_layout_type *out)
{
    size_t own = out->members.count;

    WHITTLE_EACH (base, &out->bases)
        WHITTLE_EACH (member, &base->type->members) {
            WHITTLE_PUSH(self->arena, &out->members, *member);
            out->members.items[out->members.count - 1].offset += base->offset;
        }
    const char **names = WHITTLE_ARRAY(self->scratch, const char *, out->members.count);
    for (size_t i = own; i < out->members.count; i++) {
        const whittle_datum *member = &out->members.items[i];
        names[i] =
            member->name && member->owner->spelling && has_member(out, member->name, member)
                ? whittle_format(self->arena, "%s::%s", member->owner->spelling, member->name)
                : member->name;
    }
    for (size_t i = own; i < out->members.count; i++)
        out->members.items[i].name = names[i];
}

static void read_part(reader *self, Dwarf_Die *entry, whittle_layout_type *out)
{
    whittle_datum part = read_datum(self, entry);
    bool is_base = dwarf_tag(entry) == DW_TAG_inheritance;

    part.owner = out;
    if (dwarf_hasattr(entry, DW_AT_artificial) || dwarf_hasattr(entry, DW_AT_virtuality))
        out->polymorphic = true;
    else
        WHITTLE_PUSH(self->arena, is_base ? &out->bases : &out->members, part);
    out->polymorphic |= is_base && part.type->polymorphic;
    out->has_tables |= out->polymorphic || part.type->has_tables;
    out->special |= self->cxx && (out->polymorphic || part.type->special || part.constant ||
                                  part.type->reference);
}

static void read_record(reader *self, Dwarf_Die *entry, whittle_layout_type *out)
{
    const char *file = dwarf_decl_file(entry), *name = qualified_name_of(self, entry);
    bool is_union = dwarf_tag(entry) == DW_TAG_union_type;
    Dwarf_Die child;

    out->shape = is_union ? WHITTLE_SHAPE_UNION : WHITTLE_SHAPE_STRUCT;
    if (name)
        out->spelling = whittle_format(self->arena, "%s%s",
                                       self->cxx  ? ""
                                       : is_union ? "union "
                                                  : "struct ",
                                       name);
    out->name = name_of(self, entry);
    if (file && whittle_ends_with(file, self->unit))
        out->line = (unsigned)number_of(entry, DW_AT_decl_line, 0);
    EACH_CHILD (child, entry) {
        int tag = dwarf_tag(&child);
        const char *method = tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_artificial)
                                 ? dwarf_diename(&child)
                                 : NULL;
        if (tag == DW_TAG_inheritance ||
            (tag == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_declaration)))
            read_part(self, &child, out);
        out->has_constructor |=
            method && out->name &&
            whittle_text_equal(whittle_bare_name(method), whittle_bare_name(out->name));
        out->special |= out->has_constructor || (method && *method == '~');
    }
    inherit(self, out);
}

static whittle_reference reference_of(int tag)
{
    return tag == DW_TAG_reference_type          ? WHITTLE_LVALUE_REFERENCE
           : tag == DW_TAG_rvalue_reference_type ? WHITTLE_RVALUE_REFERENCE
                                                 : WHITTLE_NO_REFERENCE;
}

static void read_type(reader *self, known_type *known)
{
    Dwarf_Die *entry = &known->entry, child;
    whittle_layout_type *out = &known->type;
    int tag = dwarf_tag(entry);

    if (known->read)
        return;
    known->read = true;
    out->size = number_of(entry, DW_AT_byte_size, 0);
    if (tag == DW_TAG_base_type) {
        out->shape = shape_of_number(number_of(entry, DW_AT_encoding, 0), out->size);
        out->spelling = name_of(self, entry);
    } else if (tag == DW_TAG_enumeration_type) {
        *out = *type_of(self, entry);
        out->is_enum = self->cxx;
    } else if (tag == DW_TAG_pointer_type || reference_of(tag)) {
        const known_type *target = find_type(self, entry);
        *out = (whittle_layout_type){ .shape = WHITTLE_SHAPE_POINTER,
                                      .size = sizeof(void *),
                                      .target = target ? &target->type : &unknown,
                                      .reference = reference_of(tag) };
    } else if (tag == DW_TAG_array_type && dwarf_child(entry, &child) == 0 &&
               !dwarf_hasattr(entry, DW_AT_GNU_vector)) {
        read_array(self, child, type_of(self, entry), out);
    } else if (is_record(tag) && out->size > 0) {
        read_record(self, entry, out);
    }
}

static known_type *find_type(reader *self, Dwarf_Die *entry)
{
    Dwarf_Die named, bare;

    if (!type_entry(entry, &named) || dwarf_peel_type(&named, &bare) != 0)
        return NULL;
    Dwarf_Off offset = dwarf_dieoffset(&bare);
    known_type *known = whittle_dictionary_get(&self->types, whittle_key_of(&offset));
    if (!known) {
        known = WHITTLE_NEW(self->arena, known_type);
        known->entry = bare;
        whittle_dictionary_put(&self->types, whittle_key_of(&offset), known);
        WHITTLE_PUSH(self->scratch, &self->waiting, known);
    }

    /* A record without a tag goes by its typedef. */
    while (dwarf_tag(&named) == DW_TAG_const_type && type_entry(&named, &named)) {
    }
    if (!known->type.spelling && is_record(dwarf_tag(&bare)) && !dwarf_diename(&bare) &&
        dwarf_tag(&named) == DW_TAG_typedef)
        known->type.spelling = qualified_name_of(self, &named);
    return known;
}

static const whittle_layout_type *type_of(reader *self, Dwarf_Die *entry)
{
    known_type *known = find_type(self, entry);

    if (known)
        read_type(self, known);
    return known ? &known->type : &unknown;
}

/* See whittle_datum. A typedef is the last resort, since one from a template lacks its arguments.
 */
static const char *declared_type_of(const reader *self, Dwarf_Die *entry, bool outermost)
{
    Dwarf_Die type;

    if (!type_entry(entry, &type))
        return "void";
    int tag = dwarf_tag(&type);
    bool points = tag == DW_TAG_pointer_type || reference_of(tag);
    const char *word = points                        ? " *"
                       : tag == DW_TAG_const_type    ? " const"
                       : tag == DW_TAG_volatile_type ? " volatile"
                                                     : NULL;
    if (!word && tag != DW_TAG_typedef && tag != DW_TAG_restrict_type)
        return tag == DW_TAG_base_type ? name_of(self, &type) : qualified_name_of(self, &type);
    const char *inner = declared_type_of(self, &type, outermost && !points);
    if (!inner)
        return tag == DW_TAG_typedef ? qualified_name_of(self, &type) : NULL;
    return word && (points || !outermost) ? whittle_format(self->arena, "%s%s", inner, word)
                                          : inner;
}

static void read_variable(reader *self, Dwarf_Die *entry, whittle_debuginfo *out)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *place;
    size_t count;

    if (dwarf_getlocation(dwarf_attr(entry, DW_AT_location, &attribute), &place, &count) != 0 ||
        count != 1 || place->atom != DW_OP_addr)
        return;
    whittle_datum variable = read_datum(self, entry);
    variable.name = qualified_name_of(self, entry);
    variable.offset = place->number;
    if (variable.name)
        WHITTLE_PUSH(self->arena, &out->variables, variable);
}

static void read_function(reader *self, Dwarf_Die *entry, whittle_debuginfo *out)
{
    whittle_routine function = { 0 };
    Dwarf_Die child;

    if (!dwarf_diename(entry) || dwarf_lowpc(entry, &function.offset) != 0 ||
        dwarf_highpc(entry, &function.end) != 0 || function.offset == 0)
        return;
    function.name = whittle_text_copy(self->arena, whittle_bare_name(dwarf_diename(entry))).bytes;
    function.spelling = qualified_name_of(self, entry);
    function.result = type_of(self, entry);
    EACH_CHILD (child, entry) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        whittle_datum parameter = read_datum(self, &child);
        parameter.declared = self->cxx ? declared_type_of(self, &child, true) : NULL;
        if (!function.parameters.count && dwarf_hasattr_integrate(&child, DW_AT_artificial))
            function.method = dwarf_hasattr_integrate(entry, DW_AT_virtuality) && function.spelling
                                  ? function.spelling
                                  : name_of(self, entry);
        WHITTLE_PUSH(self->arena, &function.parameters, parameter);
    }
    WHITTLE_PUSH(self->arena, &out->functions, function);
}

static void read_definitions(reader *self, Dwarf_Die *parent, whittle_debuginfo *out)
{
    Dwarf_Die child;

    EACH_CHILD (child, parent) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable)
            read_variable(self, &child, out);
        else if (tag == DW_TAG_subprogram)
            read_function(self, &child, out);
        else if (tag == DW_TAG_namespace || is_record(tag))
            read_definitions(self, &child, out);
    }
}

static int by_offset(const void *first, const void *second)
{
    const whittle_routine *a = first, *b = second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void read_unit(reader *self, Dwarf_Die *unit, whittle_debuginfo *out)
{
    self->unit = dwarf_diename(unit) ? dwarf_diename(unit) : "";
    self->cxx = out->cxx = !whittle_ends_with(self->unit, ".c");
    if (self->cxx)
        read_scopes(self, unit, "");
    read_definitions(self, unit, out);
    while (self->waiting.count > 0)
        read_type(self, self->waiting.items[--self->waiting.count]);
    if (out->functions.count > 1)
        qsort(out->functions.items, out->functions.count, sizeof *out->functions.items, by_offset);
}

static void release(void *dwarf)
{
    dwarf_end(dwarf);
}

bool whittle_debuginfo_read(whittle_arena *arena, const char *path, whittle_debuginfo *out)
{
    whittle_arena *scratch = whittle_arena_new(arena);
    reader self = { .arena = arena,
                    .scratch = scratch,
                    .types.arena = scratch,
                    .scopes.arena = scratch,
                    .anonymous =
                        whittle_pattern_of(scratch, "(\\(anonymous namespace\\)|\\{anonymous})::"),
                    .nameless = whittle_pattern_of(scratch, "[<(](lambda[( ]|unnamed )") };
    int file = open(path, O_RDONLY | O_CLOEXEC);
    Dwarf_CU *next;
    Dwarf_Die unit;

    *out = (whittle_debuginfo){ 0 };
    if (file >= 0)
        whittle_arena_defer_close(scratch, file);
    Dwarf *dwarf = file >= 0 ? dwarf_begin(file, DWARF_C_READ) : NULL;
    if (dwarf)
        whittle_arena_defer(scratch, release, dwarf);
    if (dwarf && dwarf_get_units(dwarf, NULL, &next, NULL, NULL, &unit, NULL) == 0)
        read_unit(&self, &unit, out);
    whittle_arena_free(scratch);
    return out->functions.count > 0;
}

static int compare_with_code(const void *key, const void *item)
{
    const uint64_t *offset = key;
    const whittle_routine *function = item;
    return (*offset >= function->end) - (*offset < function->offset);
}

const whittle_routine *whittle_routine_around(const whittle_debuginfo *info, uint64_t offset)
{
    return bsearch(&offset, info->functions.items, info->functions.count,
                   sizeof *info->functions.items, compare_with_code);
}

whittle_text whittle_bare_name(const char *name)
{
    static const char word[] = "operator";

    for (;;) {
        size_t size = strcspn(name, ":<[");
        if (whittle_starts_with(name, word) && !isalnum((unsigned char)name[strlen(word)]) &&
            name[strlen(word)] != '_')
            return whittle_text_of(word);
        if (name[size] != ':')
            return (whittle_text){ name, size };
        name += size + 1;
    }
}
