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
#include "modes/release/isolate/harness/harness.h"

#include "base/pattern.h"
#include "modes/release/isolate/harness/writer.h"

static const char *argument_text(whittle_writer *out, const whittle_datum *argument)
{
    const whittle_c_object *object = whittle_memory_object(out->memory, argument->offset);
    const whittle_layout_type *type = argument->type;
    const char *cast = argument->declared ? whittle_format(out->arena, "(%s)", argument->declared)
                       : out->cxx         ? ""
                                          : "(void *)";
    const char *value = whittle_value_text(out, argument, cast);

    if (type->shape >= WHITTLE_SHAPE_STRUCT)
        return object && object->type == type ? whittle_element_text(out, object, argument->offset)
                                              : NULL;
    value = !value && type->shape == WHITTLE_SHAPE_POINTER ? "0" : value;
    if (!value || !argument->declared)
        return type->reference ? NULL : value;

    const char *name = whittle_writer_name(out);
    whittle_buffer_format(&out->body, "%s volatile %s = %s%s;\n", argument->declared, name,
                          type->is_enum ? cast : "", value);
    if (type->reference == WHITTLE_RVALUE_REFERENCE)
        return whittle_format(out->arena, "(__typeof__(*%s) &&)*%s", name, name);
    return type->reference ? whittle_format(out->arena, "*%s", name) : name;
}

/* NULL if it cannot be written. */
static const char *call_text(whittle_writer *out, const whittle_routine *function)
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
        callee = whittle_writer_name(out);
        whittle_buffer_format(&out->body, "__typeof__(%s) *volatile %s = %s;\n", function->name,
                              callee, function->name);
    }
    return callee && out->memory->arguments.count == function->parameters.count
               ? whittle_format(out->arena, "%s(%s)", callee, whittle_buffer_view(&arguments).bytes)
               : NULL;
}

static void keep_result(whittle_writer *out, const whittle_layout_type *type, const char *call)
{
    const char *name = whittle_writer_name(out);
    bool is_number = type->shape < WHITTLE_SHAPE_POINTER && !type->is_enum;

    if (type->shape == WHITTLE_SHAPE_UNKNOWN)
        whittle_buffer_format(&out->body, "%s;\n", call);
    else if (out->cxx && is_number)
        whittle_buffer_format(&out->body, "%s %s = %s;\n", type->spelling, name, call);
    else
        whittle_buffer_format(&out->body, "%s(%s) %s = %s;\n",
                              type->reference ? "__decltype" : "__typeof__", call, name, call);
    whittle_print_result(out, type->reference ? type->target : type, name);
}

/* The destructor of a variable that has been set would free what was never allocated. */
static const char *ending(whittle_writer *out, whittle_buffer *globals)
{
    WHITTLE_EACH (object, &out->memory->objects) {
        if (!object->global || object->constant || !object->type->special)
            continue;
        const char *flush = whittle_writer_name(out), *leave = whittle_writer_name(out);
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
    whittle_writer out = { .arena = arena,
                           .memory = memory,
                           .sites = sites,
                           .cxx = memory->recording->info->cxx,
                           .blanks.arena = arena,
                           .done.arena = arena,
                           .printed.arena = arena,
                           .body.arena = arena };
    whittle_buffer text = { .arena = arena };

    whittle_declare_objects(&out, &text);
    whittle_set_memory(&out);
    const char *call = call_text(&out, function);
    if (!call)
        return false;
    whittle_buffer_string(&out.body, catches ? "try {\n" : "");
    keep_result(&out, function->result, call);
    whittle_print_memory(&out);
    const char *end = whittle_format(
        arena, "%s%s}\n", catches ? "} catch (...) {\n__builtin_printf(\"thrown\");\n}\n" : "",
        ending(&out, &text));
    whittle_buffer_format(&text, "int main(void)\n{\n%s", whittle_buffer_view(&out.body).bytes);
    *harness = (whittle_harness){
        .call = whittle_buffer_view(&text).bytes, .prints = out.prints, .end = end, .tag = out.tag
    };
    harness->uses_private =
        out.cxx &&
        whittle_pattern_find(
            arena, whittle_pattern_of(arena, "(\\.|::)_[A-Z_]"),
            whittle_text_of(whittle_harness_text(arena, harness, 0, out.prints.count)), NULL);
    return true;
}
