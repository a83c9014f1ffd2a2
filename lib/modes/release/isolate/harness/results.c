/* Prints what the call returned and wrote, and finds each print again in the output. */
#include "modes/release/isolate/harness/writer.h"

#include <string.h>

enum {
    MOST_PRINTS = 400,
    MOST_PRINTS_OF_ONE = 300
};

static void print(whittle_writer *out, const char *format, const char *value)
{
    if (out->prints.count < MOST_PRINTS &&
        whittle_dictionary_add(&out->printed, whittle_text_of(value)))
        WHITTLE_PUSH(out->arena, &out->prints,
                     whittle_format(out->arena, "__builtin_printf(\"%s\", %s);", format, value));
}

static void print_value(whittle_writer *out, const whittle_layout_type *type, const char *value)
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

void whittle_print_result(whittle_writer *out, const whittle_layout_type *type, const char *value)
{
    print_value(out, type, value);
    WHITTLE_EACH (member, &type->members)
        if (member->name && (member->type->shape < WHITTLE_SHAPE_STRUCT ||
                             (out->cxx && member->type->shape == WHITTLE_SHAPE_STRUCT)))
            whittle_print_result(out, member->type,
                                 whittle_format(out->arena, "%s.%s", value, member->name));
}

/* The library's writes are not seen, so each buffer is printed too. */
void whittle_print_memory(whittle_writer *out)
{
    const whittle_memory *memory = out->memory;
    size_t *counts = WHITTLE_ARRAY(out->arena, size_t, memory->objects.count);

    WHITTLE_EACH (object, &memory->objects)
        if (whittle_is_byte(object->type) && !object->global && !object->freed)
            print(out, "%.200s",
                  whittle_format(out->arena, "(char *)%s",
                                 whittle_address_text(out, object, object->extent.start)));
    WHITTLE_EACH (write, &memory->writes) {
        const whittle_c_object *object = whittle_memory_object(memory, write->address);
        whittle_leaves leaves = object && !object->freed ? whittle_leaves_of(memory, object, write)
                                                         : (whittle_leaves){ 0 };
        WHITTLE_EACH (leaf, &leaves)
            if (counts[object - memory->objects.items]++ < MOST_PRINTS_OF_ONE)
                print_value(out, leaf->datum.type,
                            whittle_format(out->arena, "%s%s",
                                           whittle_element_text(out, object, leaf->datum.offset),
                                           leaf->path));
    }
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
