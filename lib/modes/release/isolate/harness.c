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
 * arguments either. In C++, where a name may have overloads, the arguments are volatile instead.
 * No constructor of the program's runs there: an object is zeroed memory, as in C. */
#include "modes/release/isolate/harness.h"

#include "base/pattern.h"
#include "modes/release/isolate/classes.h"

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
    whittle_sites *sites;
    bool cxx;
    const char *tag;
    whittle_dictionary blanks; /* the classes that have a constructor from the tag */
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
        if (!whittle_snapshot_symbol(out->sites->snapshot, tokens.items))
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
    return object->global || (count_of(object) == 1 && (!object->allocated || object->constructed));
}

static bool starts_as_zeros(const writer *out, const whittle_c_object *object)
{
    bool may_be_initialised =
        out->cxx && object->type->shape >= WHITTLE_SHAPE_STRUCT && !object->allocated;
    return !object->global && !object->constructed && !may_be_initialised;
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
                                const whittle_layout_type *target, const char *cast)
{
    const char *name = whittle_recording_name(out->memory->recording, address);
    const whittle_c_object *object = whittle_memory_object(out->memory, address);

    if (name || !object)
        return name ? whittle_format(out->arena, "%s%s", cast, name) : address ? NULL : "0";
    const char *part = is_single(object) && address == object->extent.end
                           ? NULL
                           : whittle_part_at(out->arena, object, address, target);
    if (!part && address == object->extent.start)
        part = "";
    if (out->cxx && part && !*part && object->type == target && !object->constant &&
        target->shape != WHITTLE_SHAPE_POINTER)
        cast = "";
    return part
               ? whittle_format(out->arena, "%s&%s%s", cast, element_at(out, object, address), part)
               : whittle_format(out->arena, "%s%s", cast, byte_at(out, object, address));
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

/* NULL if it is not known, or is not what its type says. `cast` is for a pointer. */
static const char *value_text(const writer *out, const whittle_datum *datum, const char *cast)
{
    const whittle_layout_type *type = datum->type;
    uint64_t value;

    if (!whittle_memory_value(out->memory, datum, &value) || type->shape == WHITTLE_SHAPE_UNKNOWN)
        return NULL;
    if (type->shape == WHITTLE_SHAPE_POINTER)
        return pointer_text(out, value, type->target, cast);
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
    if (type->reference)
        return;
    if (type->is_enum)
        print(out, "%d", whittle_format(out->arena, "(int)%s", value));
    else if (type->shape == WHITTLE_SHAPE_REAL)
        print(out, "%a", value);
    else if (type->shape == WHITTLE_SHAPE_POINTER && whittle_is_byte(type->target))
        print(out, "%.200s", whittle_format(out->arena, "%s ? (char *)%s : \"\"", value, value));
    else if (type->shape == WHITTLE_SHAPE_POINTER)
        print(out, "%d", whittle_format(out->arena, "!%s", value));
    else if (type->shape == WHITTLE_SHAPE_SIGNED || type->shape == WHITTLE_SHAPE_UNSIGNED)
        print(out, type->size > sizeof(int) ? "%ld" : "%d",
              type->size > sizeof(int) ? whittle_format(out->arena, "(long)%s", value) : value);
}

static void print_members(writer *out, const whittle_layout_type *type, const char *value)
{
    print_value(out, type, value);
    WHITTLE_EACH (member, &type->members)
        if (member->name && (member->type->shape < WHITTLE_SHAPE_STRUCT ||
                             (out->cxx && member->type->shape == WHITTLE_SHAPE_STRUCT)))
            print_members(out, member->type,
                          whittle_format(out->arena, "%s.%s", value, member->name));
}

static const char *spelling_of(whittle_arena *arena, const whittle_layout_type *type)
{
    if (type->shape != WHITTLE_SHAPE_POINTER)
        return type->spelling ? type->spelling : "void";
    return whittle_format(arena, "%s *", spelling_of(arena, type->target));
}

/* What C++ would not let us assign to, is set through a pointer. */
static const char *place_of(const writer *out, const whittle_c_object *object,
                            const whittle_leaf *leaf)
{
    const whittle_datum *datum = &leaf->datum;
    const char *place =
        whittle_format(out->arena, "%s%s", element_at(out, object, datum->offset), leaf->path);

    if (datum->type->reference)
        return whittle_format(out->arena, "*(void **)%s", byte_at(out, object, datum->offset));
    return datum->constant ? whittle_format(out->arena, "*(%s *)&%s",
                                            spelling_of(out->arena, datum->type), place)
                           : place;
}

/* Bytes of an array are left to set_bytes(). */
static void set_leaves(writer *out, const whittle_c_object *object, const whittle_call_record *read)
{
    whittle_leaves leaves = whittle_leaves_of(out->memory, object, read);

    WHITTLE_EACH (leaf, &leaves) {
        const whittle_datum *datum = &leaf->datum;
        const char *place = place_of(out, object, leaf);
        const char *cast =
            out->cxx ? whittle_format(out->arena, "(__typeof__(%s))", place) : "(void *)";
        const char *value = value_text(out, datum, cast);
        if (!value || (leaf->in_array && whittle_is_byte(datum->type) && !datum->type->is_enum) ||
            !mark_done(out, datum->offset, datum->bits ? 1 + datum->bit : 0))
            continue;
        for (uint64_t i = 0;
             i < (datum->bits ? (datum->bit + datum->bits + 7) / 8 : datum->type->size); i++)
            mark_done(out, datum->offset + i, 0);
        if (!starts_as_zeros(out, object) || strcmp(value, "0") != 0)
            whittle_buffer_format(&out->body, "%s = %s%s;\n", place,
                                  datum->type->is_enum ? cast : "", value);
    }

    static const whittle_layout_type anything = { .shape = WHITTLE_SHAPE_UNKNOWN };
    if (read->size != sizeof(void *) || read->known != 0xFF ||
        !whittle_memory_is_address(out->memory, read->value) || !mark_done(out, read->address, 0))
        return;
    const char *pointer = pointer_text(out, read->value, &anything, "(void *)");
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

    for (; starts_as_zeros(out, object) && bytes.size > 0 && !bytes.bytes[0]; address++)
        bytes = (whittle_text){ bytes.bytes + 1, bytes.size - 1 };
    while (starts_as_zeros(out, object) && bytes.size > 0 && !bytes.bytes[bytes.size - 1])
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

/* As it will be freed, and if that is by `delete`, with the size that it will name. */
static const char *allocation_of(const writer *out, const whittle_c_object *object,
                                 const char *type)
{
    uint64_t size = WHITTLE_MAX(object->block.end, object->extent.end) - object->extent.start;

    if (object->form != WHITTLE_BY_FREE)
        return whittle_format(out->arena,
                              "(%s *)__builtin_memset(operator new%s(%" PRIu64 "), 0, %" PRIu64 ")",
                              type, object->form == WHITTLE_BY_DELETE ? "" : "[]", size, size);
    return whittle_format(out->arena, "%scalloc(%" PRIu64 ", sizeof *%s)",
                          out->cxx ? whittle_format(out->arena, "(%s *)", type) : "",
                          count_of(object), object->name);
}

static void construct(writer *out, const whittle_c_object *object)
{
    const char *type = object->type->spelling;

    out->tag = out->tag ? out->tag : fresh_name(out);
    whittle_buffer_format(&out->body, "%s &%s = *::new %s(", type, object->name, type);
    if (whittle_class_add_blank(out->sites, object->type, out->tag, &out->blanks))
        whittle_buffer_format(&out->body, "%s()", out->tag);
    whittle_buffer_string(&out->body, ");\n");
}

static void declare_objects(writer *out, whittle_buffer *globals)
{
    bool allocates = false;

    WHITTLE_EACH (object, &out->memory->objects) {
        if (object->global)
            continue;
        const char *type = spelling_of(out->arena, object->type),
                   *name = object->name = fresh_name(out);
        object->constructed &= count_of(object) == 1;
        allocates |= object->allocated && !object->constructed;
        if (object->constructed)
            construct(out, object);
        else if (object->allocated)
            whittle_buffer_format(&out->body, "%s *%s = %s;\n", type, name,
                                  allocation_of(out, object, type));
        else if (is_single(object))
            whittle_buffer_format(globals, "%s %s;\n", type, name);
        else
            whittle_buffer_format(globals, "%s %s[%" PRIu64 "];\n", type, name, count_of(object));
    }
    if (allocates)
        whittle_buffer_format(globals, "%svoid *calloc(__SIZE_TYPE__, __SIZE_TYPE__);\n",
                              out->cxx ? "extern \"C\" " : "");
}

static const char *argument_text(writer *out, const whittle_datum *argument)
{
    const whittle_c_object *object = whittle_memory_object(out->memory, argument->offset);
    const whittle_layout_type *type = argument->type;
    const char *cast = argument->declared ? whittle_format(out->arena, "(%s)", argument->declared)
                       : out->cxx         ? ""
                                          : "(void *)";
    const char *value = value_text(out, argument, cast);

    if (type->shape >= WHITTLE_SHAPE_STRUCT)
        return object && object->type == type ? element_at(out, object, argument->offset) : NULL;
    value = !value && type->shape == WHITTLE_SHAPE_POINTER ? "0" : value;
    if (!value || !argument->declared)
        return type->reference ? NULL : value;

    const char *name = fresh_name(out);
    whittle_buffer_format(&out->body, "%s volatile %s = %s%s;\n", argument->declared, name,
                          type->is_enum ? cast : "", value);
    if (type->reference == WHITTLE_RVALUE_REFERENCE)
        return whittle_format(out->arena, "(__typeof__(*%s) &&)*%s", name, name);
    return type->reference ? whittle_format(out->arena, "*%s", name) : name;
}

/* NULL if it cannot be written. */
static const char *call_text(writer *out, const whittle_routine *function)
{
    whittle_buffer arguments = { .arena = out->arena };
    const char *callee = function->spelling;

    WHITTLE_EACH (argument, &out->memory->arguments) {
        const char *value = argument_text(out, argument);
        if (!value)
            return NULL;
        if (function->method && argument == out->memory->arguments.items)
            callee = whittle_format(out->arena, "%s->%s", value, function->method);
        else
            whittle_buffer_format(&arguments, "%s%s", arguments.size ? ", " : "", value);
    }
    if (!out->cxx) {
        callee = fresh_name(out);
        whittle_buffer_format(&out->body, "__typeof__(%s) *volatile %s = %s;\n", function->name,
                              callee, function->name);
    }
    return callee && out->memory->arguments.count == function->parameters.count
               ? whittle_format(out->arena, "%s(%s)", callee, whittle_buffer_view(&arguments).bytes)
               : NULL;
}

static void keep_result(writer *out, const whittle_layout_type *type, const char *call)
{
    const char *name = fresh_name(out);
    bool is_number = type->shape < WHITTLE_SHAPE_POINTER && !type->is_enum;

    if (type->shape == WHITTLE_SHAPE_UNKNOWN)
        whittle_buffer_format(&out->body, "%s;\n", call);
    else if (out->cxx && is_number)
        whittle_buffer_format(&out->body, "%s %s = %s;\n", type->spelling, name, call);
    else
        whittle_buffer_format(&out->body, "%s(%s) %s = %s;\n",
                              type->reference ? "__decltype" : "__typeof__", call, name, call);
    print_members(out, type->reference ? type->target : type, name);
}

/* The destructor of a variable that has been set would free what was never allocated. */
static const char *ending(writer *out, whittle_buffer *globals)
{
    WHITTLE_EACH (object, &out->memory->objects) {
        if (!object->global || object->constant || !object->type->special)
            continue;
        const char *flush = fresh_name(out), *leave = fresh_name(out);
        whittle_buffer_format(globals,
                              "int %s(void *) __asm__(\"fflush\");\n"
                              "void %s(int) __asm__(\"_exit\");\n",
                              flush, leave);
        return whittle_format(out->arena, "%s(0);\n%s(0);\n", flush, leave);
    }
    return "return 0;\n";
}

bool whittle_harness_write(whittle_memory *memory, const whittle_routine *function,
                           whittle_sites *sites, bool catches, whittle_harness *harness)
{
    whittle_arena *arena = memory->arena;
    writer out = { .arena = arena,
                   .memory = memory,
                   .sites = sites,
                   .cxx = memory->recording->info->cxx,
                   .blanks.arena = arena,
                   .done.arena = arena,
                   .printed.arena = arena,
                   .body.arena = arena };
    whittle_buffer text = { .arena = arena };

    declare_objects(&out, &text);
    set_memory(&out);
    const char *call = call_text(&out, function);
    if (!call)
        return false;
    whittle_buffer_string(&out.body, catches ? "try {\n" : "");
    keep_result(&out, function->result, call);
    print_memory(&out);
    const char *end = whittle_format(
        arena, "%s%s}\n", catches ? "} catch (...) {\n__builtin_printf(\"thrown\");\n}\n" : "",
        ending(&out, &text));
    whittle_buffer_format(&text, "int main(void)\n{\n%s", whittle_buffer_view(&out.body).bytes);
    *harness = (whittle_harness){
        .call = whittle_buffer_view(&text).bytes, .prints = out.prints, .end = end, .tag = out.tag
    };
    harness->trespasses =
        out.cxx &&
        whittle_pattern_find(
            arena, whittle_pattern_of(arena, "(\\.|::)_[A-Z_]"),
            whittle_text_of(whittle_harness_text(arena, harness, 0, out.prints.count)), NULL);
    return true;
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
    whittle_buffer_string(&text, harness->end);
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
