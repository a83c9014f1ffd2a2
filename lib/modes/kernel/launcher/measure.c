/* Has the compiler show the layout of the types that are not built in, whatever macros, typedefs
 * and attributes went into them.
 *
 * An initialiser without inner braces gives its values to one scalar after another. So a constant
 *
 *     struct { TYPE value; char rest[N]; } probe = { MARK, MARK, MARK, ... };
 *
 * has the mark, converted, wherever the type has a scalar, and each conversion leaves other bytes.
 * Padding may hold anything, so a scalar counts only if two probes with different marks agree. */
#include "modes/kernel/launcher/launcher.h"

#include <string.h>

enum {
    PROBES = 2,
    ROOM = 16 * WHITTLE_MOST_MEMBERS /* bytes of a probe that are read */
};

static const int64_t marks[PROBES] = { 0x1827364554637211, 0x2938475665748322 };

/* Wider ones first, since a narrow integer looks like the start of a wide one. */
static const char *const candidates[] = { "double", "float", "long", "int", "short", "char" };

typedef struct sample {
    uint32_t size;
    char bytes[PROBES][ROOM];
} sample;

static bool holds_marks(const sample *seen, size_t offset, const whittle_cl_type *scalar)
{
    for (size_t probe = 0; probe < PROBES; probe++) {
        char wanted[sizeof(double)];
        whittle_cl_store(scalar, wanted, 0, marks[probe]);
        if (memcmp(seen->bytes[probe] + offset, wanted, scalar->size) != 0)
            return false;
    }
    return true;
}

static whittle_cl_type decode(whittle_arena *arena, const sample *seen)
{
    const whittle_cl_type byte = whittle_cl_scalar("char");
    WHITTLE_LIST(whittle_struct_member) members = { 0 };

    /* If `rest` got no mark, neither did the last members. */
    bool complete = seen->size < ROOM && holds_marks(seen, seen->size, &byte);
    for (size_t offset = 0, step; complete && offset < seen->size; offset += step) {
        step = 1;
        for (size_t i = 0; i < WHITTLE_COUNT(candidates); i++) {
            whittle_cl_type scalar = whittle_cl_scalar(candidates[i]);
            if (offset + scalar.size > seen->size || !holds_marks(seen, offset, &scalar))
                continue;
            WHITTLE_PUSH(arena, &members,
                         (whittle_struct_member){ scalar.members->element, offset });
            step = scalar.size;
            break;
        }
    }
    return (whittle_cl_type){ seen->size, members.count, members.items };
}

static const char *write_probes(whittle_arena *arena, const whittle_strings *types, bool members)
{
    whittle_buffer out = { .arena = arena };
    whittle_buffer_string(&out, "\n\n#define WHITTLE_4(x) x, x, x, x\n"
                                "#define WHITTLE_16(x) WHITTLE_4(x), WHITTLE_4(x), WHITTLE_4(x), "
                                "WHITTLE_4(x)\n#define WHITTLE_64(x) WHITTLE_16(x), WHITTLE_16(x), "
                                "WHITTLE_16(x), WHITTLE_16(x)\n");
    for (size_t i = 0; members && i < types->count * PROBES; i++) {
        whittle_buffer_format(&out,
                              "__constant struct { %s whittle_value; char whittle_rest[%d]; } "
                              "whittle_%zu = {",
                              types->items[i / PROBES], WHITTLE_MOST_MEMBERS, i);
        for (size_t given = 0; given < WHITTLE_MOST_MEMBERS; given += 64)
            whittle_buffer_format(&out, " WHITTLE_64(%lldL),", (long long)marks[i % PROBES]);
        whittle_buffer_string(&out, " };\n");
    }
    whittle_buffer_string(&out, "__kernel void " WHITTLE_MEASURE "(__global char *whittle) {\n");
    for (size_t i = 0; i < types->count; i++) {
        size_t at = i * sizeof(sample);
        whittle_buffer_format(&out, "*(__global uint *)(whittle + %zu) = sizeof(%s);\n", at,
                              types->items[i]);
        for (size_t probe = 0; members && probe < PROBES; probe++)
            whittle_buffer_format(&out,
                                  "for (uint whittle_i = 0; whittle_i <= sizeof(%s) && "
                                  "whittle_i < %d; whittle_i++) whittle[%zu + whittle_i] = "
                                  "((__constant char *)&whittle_%zu)[whittle_i];\n",
                                  types->items[i], ROOM,
                                  at + offsetof(sample, bytes) + probe * ROOM, i * PROBES + probe);
    }
    whittle_buffer_string(&out, "}\n");
    return whittle_buffer_view(&out).bytes;
}

/* NULL if the probes do not build, as for a struct that holds a pointer. */
static const sample *take_samples(const whittle_session *session, const whittle_strings *types,
                                  bool members)
{
    cl_program program =
        whittle_program_build(session, "-w", write_probes(session->arena, types, members));
    cl_kernel kernel = program ? clCreateKernel(program, WHITTLE_MEASURE, NULL) : NULL;
    if (!kernel)
        return NULL;

    const size_t one = 1, size = types->count * sizeof(sample);
    sample *samples = WHITTLE_ARRAY(session->arena, sample, types->count);
    cl_mem buffer = clCreateBuffer(session->context, CL_MEM_COPY_HOST_PTR, size, samples, NULL);
    bool failed =
        !buffer || clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) ||
        clEnqueueNDRangeKernel(session->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL) ||
        clEnqueueReadBuffer(session->queue, buffer, CL_TRUE, 0, size, samples, 0, NULL, NULL);
    return failed ? NULL : samples;
}

void whittle_types_measure(const whittle_session *session, const whittle_parameters *parameters)
{
    whittle_arena *arena = session->arena;
    whittle_strings types = { 0 }, names = { 0 };
    WHITTLE_EACH (each, parameters) {
        const char *type = (*each)->type;
        const char *name = whittle_format(arena, "%.*s", (int)strcspn(type, "*"), type);
        WHITTLE_PUSH(arena, &names, name);
        whittle_strings_add_once(arena, &types, name);
    }
    const sample *samples = types.count ? take_samples(session, &types, true) : NULL;
    if (types.count && !samples)
        samples = take_samples(session, &types, false);
    for (size_t i = 0; samples && i < parameters->count; i++)
        for (size_t k = 0; k < types.count; k++)
            if (strcmp(names.items[i], types.items[k]) == 0)
                parameters->items[i]->layout = decode(arena, &samples[k]);
}
