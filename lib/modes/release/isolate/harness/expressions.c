/* Recorded objects, addresses and values, as C spells them. */
#include "modes/release/isolate/harness/writer.h"

#include "syntax/literal.h"

#include <inttypes.h>
#include <math.h>

enum {
    SLACK = 256 /* after a buffer whose end is not known */
};

const char *whittle_writer_name(whittle_writer *out)
{
    for (;;) {
        const char *name = whittle_format(out->arena, "m%u", ++out->names);
        if (!whittle_symbol_named(out->arena, out->sites->snapshot, name))
            return name;
    }
}

uint64_t whittle_object_count(const whittle_c_object *object)
{
    uint64_t count = (object->extent.end - object->extent.start) / object->type->size;
    return count + (whittle_is_byte(object->type) && !object->block.end ? SLACK : 0);
}

bool whittle_object_is_single(const whittle_c_object *object)
{
    return object->global ||
           (whittle_object_count(object) == 1 && (!object->allocated || object->constructed));
}

const char *whittle_element_text(const whittle_writer *out, const whittle_c_object *object,
                                 uint64_t address)
{
    return whittle_object_is_single(object)
               ? object->name
               : whittle_format(out->arena, "%s[%" PRIu64 "]", object->name,
                                (address - object->extent.start) / object->type->size);
}

const char *whittle_address_text(const whittle_writer *out, const whittle_c_object *object,
                                 uint64_t address)
{
    return whittle_format(
        out->arena, "(%s%s%s + %" PRIu64 ")",
        whittle_is_byte(object->type) && !whittle_object_is_single(object) ? "" : "(char *)",
        whittle_object_is_single(object) ? "&" : "", object->name, address - object->extent.start);
}

const char *whittle_pointer_text(const whittle_writer *out, uint64_t address,
                                 const whittle_layout_type *target, const char *cast)
{
    const char *name = whittle_recording_name(out->memory->recording, address);
    const whittle_c_object *object = whittle_memory_object(out->memory, address);

    if (name || !object)
        return name ? whittle_format(out->arena, "%s%s", cast, name) : address ? NULL : "0";
    const char *part = whittle_object_is_single(object) && address == object->extent.end
                           ? NULL
                           : whittle_part_at(out->arena, object, address, target);
    if (!part && address == object->extent.start)
        part = "";
    if (out->cxx && part && !*part && object->type == target && !object->constant &&
        target->shape != WHITTLE_SHAPE_POINTER)
        cast = "";
    return part ? whittle_format(out->arena, "%s&%s%s", cast,
                                 whittle_element_text(out, object, address), part)
                : whittle_format(out->arena, "%s%s", cast,
                                 whittle_address_text(out, object, address));
}

static const char *real_text(whittle_arena *arena, uint64_t bits, uint64_t size)
{
    union {
        uint64_t bits;
        uint32_t half;
        double real;
        float narrow;
    } value = { .bits = bits };

    if (size < sizeof(double))
        value.half = (uint32_t)bits;
    double real = size < sizeof(double) ? value.narrow : value.real;
    if (isfinite(real))
        return whittle_literal_real(arena, real, size < sizeof(double));
    return isnan(real) ? "__builtin_nan(\"\")" : real < 0 ? "-__builtin_inf()" : "__builtin_inf()";
}

const char *whittle_value_text(const whittle_writer *out, const whittle_datum *datum,
                               const char *cast)
{
    const whittle_layout_type *type = datum->type;
    uint64_t value;

    if (!whittle_memory_value(out->memory, datum, &value) || type->shape == WHITTLE_SHAPE_UNKNOWN)
        return NULL;
    if (type->shape == WHITTLE_SHAPE_POINTER)
        return whittle_pointer_text(out, value, type->target, cast);
    if (value == 0)
        return "0";
    if (type->shape == WHITTLE_SHAPE_REAL)
        return real_text(out->arena, value, type->size);
    if (type->size == sizeof(void *) && whittle_memory_is_address(out->memory, value))
        return NULL;
    return whittle_literal_integer(out->arena, value, type->shape != WHITTLE_SHAPE_SIGNED);
}
