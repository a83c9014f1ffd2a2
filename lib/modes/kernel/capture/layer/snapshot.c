/* A kernel's arguments, as they are when it is launched. Memory is read from the device then, so it
 * does not matter how it got there: by a write, a mapping, host memory or an earlier kernel. */
#include "modes/kernel/capture/layer/layer.h"

#include "modes/kernel/launch/image.h"

#include <string.h>

/* Where an argument's memory lies. Of buffers that overlap, the first in memory is the owner. It is
 * made long enough to hold the others. */
typedef struct extent {
    cl_mem root; /* NULL for an argument that is no memory */
    cl_mem_flags flags;
    size_t begin, end, owner;
    bool shared;
    whittle_image image;
} extent;

#define ASK(call, handle, what, into) whittle_next->call(handle, what, sizeof(into), &(into), NULL)

static bool measure_image(cl_mem memory, cl_mem_object_type kind, extent *out)
{
    cl_image_format format = { 0 };
    size_t pixel = 0, layers = 0, *region = out->image.extent;
    ASK(clGetImageInfo, memory, CL_IMAGE_FORMAT, format);
    ASK(clGetImageInfo, memory, CL_IMAGE_ELEMENT_SIZE, pixel);
    ASK(clGetImageInfo, memory, CL_IMAGE_WIDTH, region[0]);
    ASK(clGetImageInfo, memory, CL_IMAGE_HEIGHT, region[1]);
    ASK(clGetImageInfo, memory, CL_IMAGE_DEPTH, region[2]);
    ASK(clGetImageInfo, memory, CL_IMAGE_ARRAY_SIZE, layers);
    out->image.kind = whittle_cl_term_of(whittle_image_kinds, kind);
    out->image.order = whittle_cl_term_of(whittle_channel_orders, format.image_channel_order);
    out->image.channel = whittle_cl_term_of(whittle_channel_types, format.image_channel_data_type);
    if (!out->image.kind || !out->image.order || !out->image.channel)
        return false;
    if (kind == CL_MEM_OBJECT_IMAGE1D_ARRAY || kind == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        region[out->image.kind->number - 1] = layers;
    for (size_t i = out->image.kind->number; i < WHITTLE_COUNT(out->image.extent); i++)
        region[i] = 1;
    out->end = pixel * region[0] * region[1] * region[2];
    return out->end > 0;
}

static bool measure(cl_mem memory, extent *out)
{
    cl_mem_object_type kind = 0;
    cl_mem parent = NULL;
    size_t size = 0;
    out->root = memory;
    ASK(clGetMemObjectInfo, memory, CL_MEM_TYPE, kind);
    ASK(clGetMemObjectInfo, memory, CL_MEM_FLAGS, out->flags);
    if (kind != CL_MEM_OBJECT_BUFFER)
        return measure_image(memory, kind, out);
    ASK(clGetMemObjectInfo, memory, CL_MEM_SIZE, size);
    whittle_next->clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent,
                                     NULL);
    if (parent) {
        ASK(clGetMemObjectInfo, memory, CL_MEM_OFFSET, out->begin);
        out->root = parent;
    }
    out->end = out->begin + size;
    return size > 0;
}

static void join_overlaps(extent *extents, size_t count)
{
    for (bool joined = true; joined;) {
        joined = false;
        for (size_t i = 0; i < count * count; i++) {
            extent *a = &extents[i / count], *b = &extents[i % count];
            if (a == b || a->owner != i / count || b->owner != i % count || !a->root ||
                a->root != b->root || a->image.kind || b->begin < a->begin || b->begin >= a->end)
                continue;
            for (extent *each = extents; each < extents + count; each++)
                each->owner = each->owner == i % count ? a->owner : each->owner;
            a->end = WHITTLE_MAX(a->end, b->end);
            a->shared = joined = true;
        }
    }
}

/* Returns why there are none, or NULL. */
static const char *find_arguments(whittle_arena *arena, cl_kernel kernel,
                                  whittle_kept_arguments *all, extent **extents)
{
    const whittle_object *object = whittle_object_find((uintptr_t)kernel, WHITTLE_OBJECT_KERNEL);
    cl_uint count = 0;
    ASK(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, count);
    *all = object ? *(const whittle_kept_arguments *)object->data : (whittle_kept_arguments){ 0 };
    *extents = WHITTLE_ARRAY(arena, extent, count);
    for (size_t i = 0; i < count; i++) {
        if (i >= all->count || !all->items[i].set)
            return "has an argument that was not seen to be set";
        if (all->items[i].shared_virtual)
            return "takes shared virtual memory";
        if (all->items[i].memory && !measure(all->items[i].memory, &(*extents)[i]))
            return "takes a kind of memory that no launch describes";
        (*extents)[i].owner = i;
    }
    all->count = count;
    join_overlaps(*extents, count);
    return NULL;
}

static void write_plain(whittle_buffer *out, const whittle_kept_argument *one)
{
    if (one->sampler) {
        cl_uint addressing = 0, filter = 0, normalized = 0;
        ASK(clGetSamplerInfo, one->sampler, CL_SAMPLER_ADDRESSING_MODE, addressing);
        ASK(clGetSamplerInfo, one->sampler, CL_SAMPLER_FILTER_MODE, filter);
        ASK(clGetSamplerInfo, one->sampler, CL_SAMPLER_NORMALIZED_COORDS, normalized);
        const uint64_t numbers[] = { WHITTLE_RECORDED_SAMPLER, addressing, filter, normalized };
        whittle_buffer_add(out, numbers, sizeof numbers);
    } else if (one->has_value) {
        whittle_message_put_number(out, WHITTLE_RECORDED_VALUE);
        whittle_message_put_text(out, (whittle_text){ one->bytes, one->size });
    } else {
        whittle_message_put_number(out, WHITTLE_RECORDED_LOCAL);
        whittle_message_put_number(out, one->size);
    }
}

const char *whittle_arguments_survey(const whittle_enqueue *call, whittle_buffer *shape,
                                     size_t *bytes)
{
    whittle_kept_arguments all;
    extent *extents;
    const char *obstacle = find_arguments(shape->arena, call->kernel, &all, &extents);
    *bytes = 0;
    for (size_t i = 0; i < all.count && !obstacle; i++) {
        const extent *memory = &extents[i];
        if (!memory->root)
            write_plain(shape, &all.items[i]);
        whittle_message_put_number(shape, memory->end - memory->begin);
        whittle_message_put_number(shape, memory->owner);
        *bytes += memory->owner == i ? memory->end - memory->begin : 0;
    }
    return obstacle;
}

/* Memory that the host may not read is copied to a buffer that it may. */
static bool read_memory(const whittle_enqueue *call, const extent *memory, size_t size, char *bytes)
{
    static const size_t origin[3];
    const size_t *region = memory->image.extent;
    cl_mem_flags flags = 0;
    cl_context context = NULL;
    ASK(clGetMemObjectInfo, memory->root, CL_MEM_FLAGS, flags);
    if (!(flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)))
        return !(memory->image.kind
                     ? whittle_next->clEnqueueReadImage(call->queue, memory->root, CL_TRUE, origin,
                                                        region, 0, 0, bytes, call->waits,
                                                        call->wait_list, NULL)
                     : whittle_next->clEnqueueReadBuffer(call->queue, memory->root, CL_TRUE,
                                                         memory->begin, size, bytes, call->waits,
                                                         call->wait_list, NULL));

    whittle_next->clGetMemObjectInfo(memory->root, CL_MEM_CONTEXT, sizeof(cl_context), &context,
                                     NULL);
    cl_mem copy = whittle_next->clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL);
    cl_event copied = NULL;
    if (!copy)
        return false;
    cl_int result =
        memory->image.kind
            ? whittle_next->clEnqueueCopyImageToBuffer(call->queue, memory->root, copy, origin,
                                                       region, 0, call->waits, call->wait_list,
                                                       &copied)
            : whittle_next->clEnqueueCopyBuffer(call->queue, memory->root, copy, memory->begin, 0,
                                                size, call->waits, call->wait_list, &copied);
    if (result == CL_SUCCESS) {
        result = whittle_next->clEnqueueReadBuffer(call->queue, copy, CL_TRUE, 0, size, bytes, 1,
                                                   &copied, NULL);
        whittle_next->clReleaseEvent(copied);
    }
    whittle_next->clReleaseMemObject(copy);
    return result == CL_SUCCESS;
}

static bool write_memory(const whittle_enqueue *call, extent *memory, size_t most,
                         whittle_buffer *out)
{
    whittle_image *image = &memory->image;
    size_t size = memory->end - memory->begin;
    if (image->kind) {
        size_t value = size / whittle_image_values(image);
        while (size > most && whittle_image_halve(image))
            size = value * whittle_image_values(image);
        const uint64_t numbers[] = { WHITTLE_RECORDED_IMAGE, image->kind->code, image->order->code,
                                     image->channel->code,   image->extent[0],  image->extent[1],
                                     image->extent[2] };
        whittle_buffer_add(out, numbers, sizeof numbers);
    } else {
        size = WHITTLE_MIN(size, most);
        const uint64_t numbers[] = { WHITTLE_RECORDED_BUFFER,
                                     !memory->shared && (memory->flags & CL_MEM_READ_ONLY),
                                     !memory->shared && (memory->flags & CL_MEM_WRITE_ONLY) };
        whittle_buffer_add(out, numbers, sizeof numbers);
    }

    /* A text, read into place. */
    whittle_message_put_number(out, size);
    whittle_buffer_reserve(out, size + 1);
    char *bytes = out->bytes + out->size;
    out->size += size + 1;
    memset(bytes, 0, size + 1);

    /* What a kernel cannot read is often garbage, which would make equal launches differ. */
    return (!memory->shared && (memory->flags & CL_MEM_WRITE_ONLY)) ||
           read_memory(call, memory, size, bytes);
}

bool whittle_arguments_write(const whittle_enqueue *call, size_t most, whittle_buffer *out)
{
    whittle_kept_arguments all;
    extent *extents;
    size_t total = 0, owners = 0;
    if (find_arguments(out->arena, call->kernel, &all, &extents))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        bool owns = extents[i].root && extents[i].owner == i;
        total += owns ? extents[i].end - extents[i].begin : 0;
        owners += owns;
    }
    size_t each = most;
    while (total > most && each * owners > most)
        each /= 2;

    whittle_buffer_reserve(out, WHITTLE_MIN(total, most) + all.count * 1024);
    whittle_message_put_number(out, all.count);
    for (size_t i = 0; i < all.count; i++) {
        extent *memory = &extents[i];
        size_t at = memory->begin - extents[memory->owner].begin;
        at = at < each ? at : 0;
        const uint64_t part[] = { WHITTLE_RECORDED_PART, memory->owner, at,
                                  WHITTLE_MIN(memory->end - memory->begin, each - at) };
        if (!memory->root)
            write_plain(out, &all.items[i]);
        else if (memory->owner != i)
            whittle_buffer_add(out, part, sizeof part);
        else if (!write_memory(call, memory, each, out))
            return false;
    }
    return true;
}
