/* Objects are set member by member, so that the reduction can go on to delete members:
 *
 *     struct buffer m1; char m2[256];
 *     int main(void) {
 *         m1.bytes = (void *)&m2[0];
 *         m1.size = 256;
 *         __typeof__(append) *volatile m3 = append;
 *         __typeof__(append(&m1, 7)) m4 = m3(&m1, 7);
 *
 * The call goes through a pointer that the optimiser cannot follow, as it did not see the real
 * arguments either. */
#include "modes/release/isolate/harness.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    MOST_PRINTS = 400,
    MOST_PRINTS_OF_ONE = 300,
    SHORTEST_RUN = 3, /* of bytes that are copied from a string */
    SLACK = 256       /* after a buffer whose end is not known */
};

typedef struct writer {
    whittle_arena *arena;
    whittle_memory *memory;
    const whittle_snapshot *snapshot;
    unsigned names;
    whittle_dictionary done, printed; /* bytes by address and bit, and expressions */
    whittle_buffer body;
    whittle_strings prints;
} writer;

static const char *fresh_name(writer *out)
{
    for (;;) {
        const char *name = whittle_format(out->arena, "m%u", ++out->names);
        whittle_tokens tokens = { 0 };
        whittle_lex(out->arena, whittle_text_of(name), WHITTLE_LANGUAGE_C, &tokens);
        if (!whittle_snapshot_symbol(out->snapshot, tokens.items))
            return name;
    }
}

static uint64_t count_of(const whittle_c_object *object)
{
    uint64_t count = (object->extent.end - object->extent.start) / object->type->size;
    return count + (whittle_is_byte(object->type) && !object->block.end ? SLACK : 0);
}

static bool is_single(const whittle_c_object *object)
{
    return object->global || (count_of(object) == 1 && !object->allocated);
}

static const char *element_at(const writer *out, const whittle_c_object *object, uint64_t address)
{
    return is_single(object)
               ? object->name
               : whittle_format(out->arena, "%s[%" PRIu64 "]", object->name,
                                (address - object->extent.start) / object->type->size);
}

static const char *byte_at(const writer *out, const whittle_c_object *object, uint64_t address)
{
    return whittle_format(out->arena, "(%s%s%s + %" PRIu64 ")",
                          whittle_is_byte(object->type) && !is_single(object) ? "" : "(char *)",
                          is_single(object) ? "&" : "", object->name,
                          address - object->extent.start);
}

/* NULL if it points to nothing that is known. */
static const char *pointer_text(const writer *out, uint64_t address,
                                const whittle_layout_type *target)
{
    const char *name = whittle_recording_name(out->memory->recording, address);
    const whittle_c_object *object = whittle_memory_object(out->memory, address);

    if (name || !object)
        return name ? whittle_format(out->arena, "(void *)%s", name) : address ? NULL : "0";
    const char *part = is_single(object) && address == object->extent.end
                           ? NULL
                           : whittle_part_at(out->arena, object, address, target);
    if (!part && address == object->extent.start)
        part = "";
    return part
               ? whittle_format(out->arena, "(void *)&%s%s", element_at(out, object, address), part)
               : whittle_format(out->arena, "(void *)%s", byte_at(out, object, address));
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
    if (isnan(real) || isinf(real))
        return isnan(real) ? "__builtin_nan(\"\")"
               : real < 0  ? "-__builtin_inf()"
                           : "__builtin_inf()";

    /* In any locale, and exactly. */
    int exponent;
    int64_t digits = (int64_t)ldexp(frexp(fabs(real), &exponent), 53);
    for (exponent -= 53; digits % 2 == 0 && exponent < 0; digits /= 2)
        exponent++;
    return exponent == 0 ? whittle_format(arena, "%s%" PRId64 ".", signbit(real) ? "-" : "", digits)
                         : whittle_format(arena, "%s0x%" PRIx64 "p%d", signbit(real) ? "-" : "",
                                          (uint64_t)digits, exponent);
}

/* NULL if it is not known, or is not what its type says. */
static const char *value_text(const writer *out, const whittle_datum *datum)
{
    const whittle_layout_type *type = datum->type;
    uint64_t value;

    if (!whittle_memory_value(out->memory, datum, &value) || type->shape == WHITTLE_SHAPE_UNKNOWN)
        return NULL;
    if (type->shape == WHITTLE_SHAPE_POINTER)
        return pointer_text(out, value, type->target);
    if (value == 0)
        return "0";
    if (type->shape == WHITTLE_SHAPE_REAL)
        return real_text(out->arena, value, type->size);
    if (type->size == sizeof(void *) && whittle_memory_is_address(out->memory, value))
        return NULL;
    return type->shape == WHITTLE_SHAPE_SIGNED && (int64_t)value != INT64_MIN
               ? whittle_format(out->arena, "%" PRId64, (int64_t)value)
               : whittle_format(out->arena, value > INT64_MAX ? "%" PRIu64 "u" : "%" PRIu64, value);
}

/* Returns whether it had not been done yet. */
static bool mark_done(writer *out, uint64_t address, unsigned bit)
{
    uint64_t key = address * 16 + bit;
    return whittle_dictionary_add(&out->done, (whittle_text){ (const char *)&key, sizeof key });
}

static void print(writer *out, const char *format, const char *value)
{
    if (out->prints.count < MOST_PRINTS &&
        whittle_dictionary_add(&out->printed, whittle_text_of(value)))
        WHITTLE_PUSH(out->arena, &out->prints,
                     whittle_format(out->arena, "__builtin_printf(\"%s\", %s);", format, value));
}

static void print_value(writer *out, const whittle_layout_type *type, const char *value)
{
    if (type->shape == WHITTLE_SHAPE_REAL)
        print(out, "%a", value);
    else if (type->shape == WHITTLE_SHAPE_POINTER && whittle_is_byte(type->target))
        print(out, "%.200s", whittle_format(out->arena, "%s ? (char *)%s : \"\"", value, value));
    else if (type->shape == WHITTLE_SHAPE_POINTER)
        print(out, "%d", whittle_format(out->arena, "!%s", value));
    else if (type->shape == WHITTLE_SHAPE_SIGNED || type->shape == WHITTLE_SHAPE_UNSIGNED)
        print(out, type->size > sizeof(int) ? "%ld" : "%d",
              type->size > sizeof(int) ? whittle_format(out->arena, "(long)%s", value) : value);
}

/* Bytes of an array are left to set_bytes(). */
static void set_leaves(writer *out, const whittle_c_object *object, const whittle_call_record *read)
{
    whittle_leaves leaves = whittle_leaves_of(out->memory, object, read);

    WHITTLE_EACH (leaf, &leaves) {
        const whittle_datum *datum = &leaf->datum;
        const char *value = value_text(out, datum);
        if (!value || (leaf->in_array && whittle_is_byte(datum->type)) ||
            !mark_done(out, datum->offset, datum->bits ? 1 + datum->bit : 0))
            continue;
        for (uint64_t i = 0;
             i < (datum->bits ? (datum->bit + datum->bits + 7) / 8 : datum->type->size); i++)
            mark_done(out, datum->offset + i, 0);
        if (object->global || strcmp(value, "0") != 0)
            whittle_buffer_format(&out->body, "%s%s = %s;\n",
                                  element_at(out, object, datum->offset), leaf->path, value);
    }

    static const whittle_layout_type anything = { .shape = WHITTLE_SHAPE_UNKNOWN };
    if (read->size != sizeof(void *) || read->known != 0xFF ||
        !whittle_memory_is_address(out->memory, read->value) || !mark_done(out, read->address, 0))
        return;
    const char *pointer = pointer_text(out, read->value, &anything);
    for (uint64_t i = 1; i < read->size; i++)
        mark_done(out, read->address + i, 0);
    if (pointer)
        whittle_buffer_format(&out->body, "*(void **)%s = %s;\n",
                              byte_at(out, object, read->address), pointer);
}

static void set_run(writer *out, const whittle_c_object *object, uint64_t address,
                    whittle_text bytes)
{
    static const whittle_layout_type byte = { .shape = WHITTLE_SHAPE_UNSIGNED, .size = 1 };

    for (; !object->global && bytes.size > 0 && !bytes.bytes[0]; address++)
        bytes = (whittle_text){ bytes.bytes + 1, bytes.size - 1 };
    while (!object->global && bytes.size > 0 && !bytes.bytes[bytes.size - 1])
        bytes.size--;
    const char *part = whittle_part_at(out->arena, object, address, &byte);
    if (bytes.size == 0)
        return;
    if (part && bytes.size < SHORTEST_RUN) {
        whittle_buffer_format(&out->body, "%s%s = %d;\n", element_at(out, object, address), part,
                              (signed char)bytes.bytes[0]);
        set_run(out, object, address + 1, (whittle_text){ bytes.bytes + 1, bytes.size - 1 });
        return;
    }
    whittle_buffer_format(
        &out->body, "__builtin_memcpy(%s, \"",
        part ? whittle_format(out->arena, "&%s%s", element_at(out, object, address), part)
             : byte_at(out, object, address));
    whittle_buffer_format(&out->body, "%s\", %zu);\n", whittle_text_escape(out->arena, bytes),
                          bytes.size);
}

/* The run of bytes from `address` on that are known, and that no member has set. */
static void set_bytes(writer *out, const whittle_c_object *object, uint64_t address)
{
    static const whittle_layout_type byte = { .shape = WHITTLE_SHAPE_UNSIGNED, .size = 1 };
    whittle_buffer run = { .arena = out->arena };
    whittle_datum next = { .type = &byte, .offset = address };

    for (uint64_t value;
         next.offset < object->extent.end && whittle_memory_value(out->memory, &next, &value) &&
         mark_done(out, next.offset, 0);
         next.offset++)
        whittle_buffer_add(&run, &(char){ (char)value }, 1);
    set_run(out, object, address, whittle_buffer_view(&run));
}

static void set_memory(writer *out)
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

/* The library's writes are not seen, so each buffer is printed too. */
static void print_memory(writer *out)
{
    const whittle_memory *memory = out->memory;
    size_t *counts = WHITTLE_ARRAY(out->arena, size_t, memory->objects.count);

    WHITTLE_EACH (object, &memory->objects)
        if (whittle_is_byte(object->type) && !object->global && !object->freed)
            print(out, "%.200s",
                  whittle_format(out->arena, "(char *)%s",
                                 byte_at(out, object, object->extent.start)));
    WHITTLE_EACH (write, &memory->writes) {
        const whittle_c_object *object = whittle_memory_object(memory, write->address);
        whittle_leaves leaves = object && !object->freed ? whittle_leaves_of(memory, object, write)
                                                         : (whittle_leaves){ 0 };
        WHITTLE_EACH (leaf, &leaves)
            if (counts[object - memory->objects.items]++ < MOST_PRINTS_OF_ONE)
                print_value(out, leaf->datum.type,
                            whittle_format(out->arena, "%s%s",
                                           element_at(out, object, leaf->datum.offset),
                                           leaf->path));
    }
}

static const char *spelling_of(whittle_arena *arena, const whittle_layout_type *type)
{
    if (type->shape != WHITTLE_SHAPE_POINTER)
        return type->spelling ? type->spelling : "void";
    return whittle_format(arena, "%s *", spelling_of(arena, type->target));
}

static void declare_objects(writer *out, whittle_buffer *globals)
{
    WHITTLE_EACH (object, &out->memory->objects) {
        if (object->global)
            continue;
        if (object->allocated && out->body.size == 0)
            whittle_buffer_string(globals, "void *calloc(__SIZE_TYPE__, __SIZE_TYPE__);\n");
        const char *type = spelling_of(out->arena, object->type),
                   *name = object->name = fresh_name(out);
        if (object->allocated)
            whittle_buffer_format(&out->body, "%s *%s = calloc(%" PRIu64 ", sizeof *%s);\n", type,
                                  name, count_of(object), name);
        else if (is_single(object))
            whittle_buffer_format(globals, "%s %s;\n", type, name);
        else
            whittle_buffer_format(globals, "%s %s[%" PRIu64 "];\n", type, name, count_of(object));
    }
}

static const char *argument_text(const writer *out, const whittle_datum *argument)
{
    const whittle_c_object *object = whittle_memory_object(out->memory, argument->offset);
    const char *value = value_text(out, argument);

    if (argument->type->shape >= WHITTLE_SHAPE_STRUCT)
        return object && object->type == argument->type ? element_at(out, object, argument->offset)
                                                        : NULL;
    return !value && argument->type->shape == WHITTLE_SHAPE_POINTER ? "0" : value;
}

bool whittle_harness_write(whittle_memory *memory, const whittle_routine *function,
                           const whittle_snapshot *snapshot, whittle_harness *harness)
{
    whittle_arena *arena = memory->arena;
    writer out = { .arena = arena,
                   .memory = memory,
                   .snapshot = snapshot,
                   .done.arena = arena,
                   .printed.arena = arena,
                   .body.arena = arena };
    whittle_buffer text = { .arena = arena }, arguments = text;

    declare_objects(&out, &text);
    set_memory(&out);
    WHITTLE_EACH (argument, &memory->arguments) {
        const char *value = argument_text(&out, argument);
        if (!value)
            return false;
        whittle_buffer_format(&arguments, "%s%s", arguments.size ? ", " : "", value);
    }

    const char *pointer = fresh_name(&out), *result = fresh_name(&out);
    const char *call =
        whittle_format(arena, "%s(%s)", pointer, whittle_buffer_view(&arguments).bytes);
    whittle_buffer_format(&text, "int main(void)\n{\n%s__typeof__(%s) *volatile %s = %s;\n",
                          whittle_buffer_view(&out.body).bytes, function->name, pointer,
                          function->name);
    if (function->result->shape == WHITTLE_SHAPE_UNKNOWN)
        whittle_buffer_format(&text, "%s;\n", call);
    else
        whittle_buffer_format(&text, "__typeof__(%s) %s = %s;\n", call, result, call);
    print_value(&out, function->result, result);
    WHITTLE_EACH (member, &function->result->members)
        if (member->name)
            print_value(&out, member->type, whittle_format(arena, "%s.%s", result, member->name));
    print_memory(&out);
    *harness = (whittle_harness){ .call = whittle_buffer_view(&text).bytes, .prints = out.prints };
    return memory->arguments.count == function->parameters.count;
}

const char *whittle_harness_text(whittle_arena *arena, const whittle_harness *harness, size_t first,
                                 size_t end)
{
    whittle_buffer text = { .arena = arena };

    whittle_buffer_string(&text, harness->call);
    for (size_t i = first; i < end; i++) {
        if (end - first > 1)
            whittle_buffer_format(&text, "__builtin_printf(\"\\nresult %zu: \");\n", i);
        whittle_buffer_format(&text, "%s\n", harness->prints.items[i]);
    }
    whittle_buffer_string(&text, "return 0;\n}\n");
    return whittle_buffer_view(&text).bytes;
}

whittle_text whittle_harness_printed(whittle_arena *arena, whittle_text output, size_t index)
{
    const char *mark = whittle_format(arena, "\nresult %zu: ", index);
    const char *start = memmem(output.bytes, output.size, mark, strlen(mark));
    const char *end = output.bytes + output.size;

    if (!start)
        return (whittle_text){ "", 0 };
    const char *next = memmem(start + 1, (size_t)(end - start - 1), mark, strlen("\nresult "));
    return (whittle_text){ start, (size_t)((next ? next : end) - start) };
}
