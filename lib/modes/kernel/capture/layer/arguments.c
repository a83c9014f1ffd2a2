/* Keeps what the application passes to its kernels. */
#include "modes/kernel/capture/layer/layer.h"

#include <string.h>

enum {
    MOST_ARGUMENTS = 4096
};

typedef struct naming {
    const void *handle;
    whittle_object_kind kind;
} naming;

static void add_handle(whittle_arena *arena, void *context)
{
    const naming *call = context;
    whittle_object_add(arena, (uintptr_t)call->handle, call->kind, 0);
}

static void *named(void *handle, whittle_object_kind kind)
{
    if (handle)
        whittle_layer_work(add_handle, &(naming){ handle, kind });
    return handle;
}

/* clSetKernelArg does not say what it is given, so every handle has to be known beforehand. */
/* clang-format off */
#define MAKERS(X) \
    X(cl_mem, MEMORY, clCreateBuffer, \
      (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *e), (a, b, c, d, e)) \
    X(cl_mem, MEMORY, clCreateBufferWithProperties, \
      (cl_context a, const cl_mem_properties *b, cl_mem_flags c, size_t d, void *e, cl_int *f), \
      (a, b, c, d, e, f)) \
    X(cl_mem, MEMORY, clCreateSubBuffer, \
      (cl_mem a, cl_mem_flags b, cl_buffer_create_type c, const void *d, cl_int *e), \
      (a, b, c, d, e)) \
    X(cl_mem, MEMORY, clCreateImage, \
      (cl_context a, cl_mem_flags b, const cl_image_format *c, const cl_image_desc *d, void *e, \
       cl_int *f), (a, b, c, d, e, f)) \
    X(cl_mem, MEMORY, clCreateImageWithProperties, \
      (cl_context a, const cl_mem_properties *b, cl_mem_flags c, const cl_image_format *d, \
       const cl_image_desc *e, void *f, cl_int *g), (a, b, c, d, e, f, g)) \
    X(cl_mem, MEMORY, clCreateImage2D, \
      (cl_context a, cl_mem_flags b, const cl_image_format *c, size_t d, size_t e, size_t f, \
       void *g, cl_int *h), (a, b, c, d, e, f, g, h)) \
    X(cl_mem, MEMORY, clCreateImage3D, \
      (cl_context a, cl_mem_flags b, const cl_image_format *c, size_t d, size_t e, size_t f, \
       size_t g, size_t h, void *i, cl_int *j), (a, b, c, d, e, f, g, h, i, j)) \
    X(cl_mem, MEMORY, clCreateFromGLBuffer, \
      (cl_context a, cl_mem_flags b, cl_GLuint c, cl_int *d), (a, b, c, d)) \
    X(cl_mem, MEMORY, clCreateFromGLTexture, \
      (cl_context a, cl_mem_flags b, cl_GLenum c, cl_GLint d, cl_GLuint e, cl_int *f), \
      (a, b, c, d, e, f)) \
    X(cl_sampler, SAMPLER, clCreateSampler, \
      (cl_context a, cl_bool b, cl_addressing_mode c, cl_filter_mode d, cl_int *e), \
      (a, b, c, d, e)) \
    X(cl_sampler, SAMPLER, clCreateSamplerWithProperties, \
      (cl_context a, const cl_sampler_properties *b, cl_int *c), (a, b, c))

/* NOLINTBEGIN(bugprone-macro-parentheses): the last two are lists, with their own parentheses. */
#define DEFINE(type, kind, name, parameters, values) \
    static type CL_API_CALL hooked_##name parameters \
    { \
        return named(whittle_next->name values, WHITTLE_OBJECT_##kind); \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
MAKERS(DEFINE)
/* clang-format on */

typedef struct setting {
    cl_kernel kernel, model; /* the second is set if all arguments are copied from it */
    cl_uint index;
    size_t size;
    const void *value;
    bool shared_virtual;
} setting;

static void set(whittle_arena *arena, const setting *call)
{
    whittle_object *object = whittle_object_find((uintptr_t)call->kernel, WHITTLE_OBJECT_KERNEL);
    if (!object)
        object = whittle_object_add(arena, (uintptr_t)call->kernel, WHITTLE_OBJECT_KERNEL,
                                    sizeof(whittle_kept_arguments));

    /* Running out of memory has to reach the guard of this tree. */
    whittle_arena *own = object->arena;
    whittle_kept_arguments *all = object->data;
    *object = (whittle_object){ .key = object->key };
    whittle_arena_adopt(arena, own);
    while (all->count <= call->index)
        WHITTLE_PUSH(own, all, (whittle_kept_argument){ 0 });
    whittle_kept_argument *one = &all->items[call->index];
    if (call->value && call->size > one->capacity)
        one->bytes = WHITTLE_ARRAY(own, char, one->capacity = call->size);
    whittle_arena_adopt(NULL, own);
    *object = (whittle_object){ object->key, WHITTLE_OBJECT_KERNEL, own, all };

    void *handle = NULL;
    if (call->value)
        memcpy(one->bytes, call->value, call->size);
    if (call->value && call->size == sizeof handle)
        memcpy((void *)&handle, call->value, sizeof handle);
    one->set = true;
    one->shared_virtual = call->shared_virtual;
    one->size = call->size;
    one->has_value = call->value != NULL;
    one->memory = whittle_object_find((uintptr_t)handle, WHITTLE_OBJECT_MEMORY) ? handle : NULL;
    one->sampler = whittle_object_find((uintptr_t)handle, WHITTLE_OBJECT_SAMPLER) ? handle : NULL;
}

static void keep(whittle_arena *arena, void *context)
{
    const setting *call = context;
    const whittle_object *model =
        whittle_object_find((uintptr_t)call->model, WHITTLE_OBJECT_KERNEL);
    const whittle_kept_arguments *all = model ? model->data : &(whittle_kept_arguments){ 0 };
    if (!call->model && call->index < MOST_ARGUMENTS)
        set(arena, call);
    WHITTLE_EACH (one, all)
        if (one->set)
            set(arena, &(setting){ .kernel = call->kernel,
                                   .index = (cl_uint)(one - all->items),
                                   .size = one->size,
                                   .value = one->has_value ? one->bytes : NULL,
                                   .shared_virtual = one->shared_virtual });
}

static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                       const void *value)
{
    cl_int result = whittle_next->clSetKernelArg(kernel, index, size, value);
    if (result == CL_SUCCESS)
        whittle_layer_work(
            keep, &(setting){ .kernel = kernel, .index = index, .size = size, .value = value });
    return result;
}

static cl_int CL_API_CALL set_pointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    cl_int result = whittle_next->clSetKernelArgSVMPointer(kernel, index, pointer);
    if (result == CL_SUCCESS)
        whittle_layer_work(keep,
                           &(setting){ .kernel = kernel, .index = index, .shared_virtual = true });
    return result;
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel model, cl_int *result)
{
    cl_kernel kernel = whittle_next->clCloneKernel(model, result);
    if (kernel)
        whittle_layer_work(keep, &(setting){ .kernel = kernel, .model = model });
    return kernel;
}

void whittle_arguments_hook(cl_icd_dispatch *table)
{
#define HOOK(type, kind, name, parameters, values) table->name = hooked_##name;
    MAKERS(HOOK)
    table->clSetKernelArg = set_argument;
    table->clSetKernelArgSVMPointer = set_pointer;
    table->clCloneKernel = clone_kernel;
}
