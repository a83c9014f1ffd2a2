/* Declares the objects, and gives them the values that the call read. */
#include "modes/release/isolate/harness/writer.h"

#include "modes/release/isolate/harness/classes.h"

#include <inttypes.h>
#include <string.h>

enum {
    SHORTEST_RUN = 3 /* of bytes that are copied from a string */
};

static const whittle_layout_type byte = { .shape = WHITTLE_SHAPE_UNSIGNED, .size = 1 };
static const whittle_layout_type anything = { .shape = WHITTLE_SHAPE_UNKNOWN };

static bool starts_as_zeros(const whittle_writer *out, const whittle_c_object *object)
{
    bool may_be_initialised =
        out->cxx && object->type->shape >= WHITTLE_SHAPE_STRUCT && !object->allocated;
    return !object->global && !object->constructed && !may_be_initialised;
}

/* Returns whether it had not been done yet. */
static bool mark_done(whittle_writer *out, uint64_t address, unsigned bit)
{
    return whittle_dictionary_add(&out->done, whittle_key_of(&(uint64_t){ address * 16 + bit }));
}

static const char *spelling_of(whittle_arena *arena, const whittle_layout_type *type)
{
    if (type->shape != WHITTLE_SHAPE_POINTER)
        return type->spelling ? type->spelling : "void";
    return whittle_format(arena, "%s *", spelling_of(arena, type->target));
}

/* What C++ would not let us assign to, is set through a pointer. */
static const char *place_of(const whittle_writer *out, const whittle_c_object *object,
                            const whittle_leaf *leaf)
{
    const whittle_datum *datum = &leaf->datum;
    const char *place = whittle_format(
        out->arena, "%s%s", whittle_element_text(out, object, datum->offset), leaf->path);

    if (datum->type->reference)
        return whittle_format(out->arena, "*(void **)%s",
                              whittle_address_text(out, object, datum->offset));
    return datum->constant ? whittle_format(out->arena, "*(%s *)&%s",
                                            spelling_of(out->arena, datum->type), place)
                           : place;
}

/* Bytes of an array are left to set_bytes(). */
static void set_leaves(whittle_writer *out, const whittle_c_object *object,
                       const whittle_call_record *read)
{
    whittle_leaves leaves = whittle_leaves_of(out->memory, object, read);

    WHITTLE_EACH (leaf, &leaves) {
        const whittle_datum *datum = &leaf->datum;
        const char *place = place_of(out, object, leaf);
        const char *cast =
            out->cxx ? whittle_format(out->arena, "(__typeof__(%s))", place) : "(void *)";
        const char *value = whittle_value_text(out, datum, cast);
        if (!value || (leaf->in_array && whittle_is_byte(datum->type) && !datum->type->is_enum) ||
            !mark_done(out, datum->offset, datum->bits ? 1 + datum->bit : 0))
            continue;
        for (uint64_t i = 0; i < whittle_datum_size(datum); i++)
            mark_done(out, datum->offset + i, 0);
        if (!starts_as_zeros(out, object) || strcmp(value, "0") != 0)
            whittle_buffer_format(&out->body, "%s = %s%s;\n", place,
                                  datum->type->is_enum ? cast : "", value);
    }

    if (read->size != sizeof(void *) || read->known != 0xFF ||
        !whittle_memory_is_address(out->memory, read->value) || !mark_done(out, read->address, 0))
        return;
    const char *pointer = whittle_pointer_text(out, read->value, &anything, "(void *)");
    for (uint64_t i = 1; i < read->size; i++)
        mark_done(out, read->address + i, 0);
    if (pointer)
        whittle_buffer_format(&out->body, "*(void **)%s = %s;\n",
                              whittle_address_text(out, object, read->address), pointer);
}

static void set_run(whittle_writer *out, const whittle_c_object *object, uint64_t address,
                    whittle_text bytes)
{
    for (; starts_as_zeros(out, object) && bytes.size > 0 && !bytes.bytes[0]; address++)
        bytes = (whittle_text){ bytes.bytes + 1, bytes.size - 1 };
    while (starts_as_zeros(out, object) && bytes.size > 0 && !bytes.bytes[bytes.size - 1])
        bytes.size--;
    const char *part = whittle_part_at(out->arena, object, address, &byte);
    if (bytes.size == 0)
        return;
    if (part && bytes.size < SHORTEST_RUN) {
        whittle_buffer_format(&out->body, "%s%s = %d;\n",
                              whittle_element_text(out, object, address), part,
                              (signed char)bytes.bytes[0]);
        set_run(out, object, address + 1, (whittle_text){ bytes.bytes + 1, bytes.size - 1 });
        return;
    }
    whittle_buffer_format(
        &out->body, "__builtin_memcpy(%s, \"",
        part ? whittle_format(out->arena, "&%s%s", whittle_element_text(out, object, address), part)
             : whittle_address_text(out, object, address));
    whittle_buffer_format(&out->body, "%s\", %zu);\n", whittle_text_escape(out->arena, bytes),
                          bytes.size);
}

/* The run of bytes from `address` on that are known, and that no member has set. */
static void set_bytes(whittle_writer *out, const whittle_c_object *object, uint64_t address)
{
    whittle_buffer run = { .arena = out->arena };
    whittle_datum next = { .type = &byte, .offset = address };

    for (uint64_t value;
         next.offset < object->extent.end && whittle_memory_value(out->memory, &next, &value) &&
         mark_done(out, next.offset, 0);
         next.offset++)
        whittle_buffer_add(&run, &(char){ (char)value }, 1);
    set_run(out, object, address, whittle_buffer_view(&run));
}

void whittle_set_memory(whittle_writer *out)
{
    for (int raw = 0; raw <= 1; raw++)
        WHITTLE_EACH (read, &out->memory->reads) {
            const whittle_c_object *object = whittle_memory_object(out->memory, read->address);
            if (!object || object->constant)
                continue;
            if (!raw)
                set_leaves(out, object, read);
            for (uint64_t i = 0; raw && i < read->size; i++)
                set_bytes(out, object, read->address + i);
        }
}

/* As it will be freed, and if that is by `delete`, with the size that it will name. */
static const char *allocation_of(const whittle_writer *out, const whittle_c_object *object,
                                 const char *type)
{
    uint64_t size = WHITTLE_MAX(object->block.end, object->extent.end) - object->extent.start;

    if (object->form != WHITTLE_BY_FREE)
        return whittle_format(out->arena,
                              "(%s *)__builtin_memset(operator new%s(%" PRIu64 "), 0, %" PRIu64 ")",
                              type, object->form == WHITTLE_BY_DELETE ? "" : "[]", size, size);
    return whittle_format(out->arena, "%scalloc(%" PRIu64 ", sizeof *%s)",
                          out->cxx ? whittle_format(out->arena, "(%s *)", type) : "",
                          whittle_object_count(object), object->name);
}

static void construct(whittle_writer *out, const whittle_c_object *object)
{
    const char *type = object->type->spelling;

    out->tag = out->tag ? out->tag : whittle_writer_name(out);
    whittle_buffer_format(&out->body, "%s &%s = *::new %s(", type, object->name, type);
    if (whittle_class_add_blank(out->sites, object->type, out->tag, &out->blanks))
        whittle_buffer_format(&out->body, "%s()", out->tag);
    whittle_buffer_string(&out->body, ");\n");
}

void whittle_declare_objects(whittle_writer *out, whittle_buffer *globals)
{
    bool allocates = false;

    WHITTLE_EACH (object, &out->memory->objects) {
        if (object->global)
            continue;
        const char *type = spelling_of(out->arena, object->type),
                   *name = object->name = whittle_writer_name(out);
        object->constructed &= whittle_object_count(object) == 1;
        allocates |= object->allocated && !object->constructed;
        if (object->constructed)
            construct(out, object);
        else if (object->allocated)
            whittle_buffer_format(&out->body, "%s *%s = %s;\n", type, name,
                                  allocation_of(out, object, type));
        else if (whittle_object_is_single(object))
            whittle_buffer_format(globals, "%s %s;\n", type, name);
        else
            whittle_buffer_format(globals, "%s %s[%" PRIu64 "];\n", type, name,
                                  whittle_object_count(object));
    }
    if (allocates)
        whittle_buffer_format(globals, "%svoid *calloc(__SIZE_TYPE__, __SIZE_TYPE__);\n",
                              out->cxx ? "extern \"C\" " : "");
}
