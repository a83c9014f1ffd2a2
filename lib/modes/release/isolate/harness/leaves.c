/* From an address down to the members and elements that lie there. */
#include "modes/release/isolate/harness/objects.h"

#include <inttypes.h>

typedef struct descent {
    whittle_arena *arena;
    whittle_extent access;
    bool wants_pointer, cxx; /* C++ has many constant members, so it sets them by a cast */
} descent;

static const char *member_path(whittle_arena *arena, const char *path, const whittle_datum *member)
{
    return member->name ? whittle_format(arena, "%s.%s", path, member->name) : path;
}

/* Higher for leaves that are just what was read, and for a pointer that says what it points to. */
static int fit_of(const descent *self, const whittle_leaves *leaves)
{
    const whittle_datum *only = leaves->count == 1 ? &leaves->items[0].datum : NULL;

    if (!only || only->offset != self->access.start ||
        whittle_datum_size(only) != self->access.end - only->offset)
        return leaves->count > 0;
    bool pointer = only->type->shape == WHITTLE_SHAPE_POINTER;
    if (pointer != self->wants_pointer)
        return 2;
    return 3 + (pointer && only->type->target->shape != WHITTLE_SHAPE_UNKNOWN);
}

static void descend(const descent *self, whittle_leaf part, whittle_leaves *out)
{
    const whittle_layout_type *type = part.datum.type;
    uint64_t start = part.datum.offset;
    whittle_leaves best = { 0 };

    if (start >= self->access.end ||
        start + whittle_datum_size(&part.datum) <= self->access.start ||
        type->shape == WHITTLE_SHAPE_UNKNOWN || (part.datum.constant && !self->cxx))
        return;
    if (type->shape <= WHITTLE_SHAPE_POINTER) {
        WHITTLE_PUSH(self->arena, out, part);
        return;
    }
    if (type->shape == WHITTLE_SHAPE_ARRAY) {
        uint64_t step = type->target->size, end = WHITTLE_MIN(self->access.end - start, type->size);
        for (uint64_t i = (WHITTLE_MAX(self->access.start, start) - start) / step; i * step < end;
             i++)
            descend(self,
                    (whittle_leaf){
                        .path = whittle_format(self->arena, "%s[%" PRIu64 "]", part.path, i),
                        .datum = { .type = type->target,
                                   .offset = start + i * step,
                                   .constant = part.datum.constant },
                        .in_array = true },
                    out);
        return;
    }
    WHITTLE_EACH (member, &type->members) {
        whittle_leaf inner = { .datum = *member };
        whittle_leaves found = { 0 };
        inner.datum.offset += start;
        inner.datum.constant |= part.datum.constant;
        if (inner.datum.offset >= self->access.end ||
            inner.datum.offset + whittle_datum_size(member) <= self->access.start)
            continue;
        inner.path = member_path(self->arena, part.path, member);
        descend(self, inner, type->shape == WHITTLE_SHAPE_UNION ? &found : out);
        best = fit_of(self, &found) > fit_of(self, &best) ? found : best;
    }
    WHITTLE_APPEND(self->arena, out, &best);
}

whittle_leaves whittle_leaves_of(const whittle_memory *memory, const whittle_c_object *object,
                                 const whittle_call_record *access)
{
    descent self = { .arena = memory->arena,
                     .access = { access->address, access->address + access->size },
                     .cxx = memory->recording->info->cxx,
                     .wants_pointer = access->size == sizeof(void *) &&
                                      whittle_memory_is_address(memory, access->value) };
    uint64_t step = object->type->size;
    whittle_leaves leaves = { 0 };

    for (uint64_t at = access->address - (access->address - object->extent.start) % step;
         at < WHITTLE_MIN(self.access.end, object->extent.end); at += step)
        descend(&self,
                (whittle_leaf){ .path = "",
                                .datum = { .type = object->type, .offset = at },
                                .in_array = !object->global },
                &leaves);
    return leaves;
}

bool whittle_types_alike(const whittle_layout_type *one, const whittle_layout_type *other)
{
    return one == other ||
           (one->size == other->size && one->shape <= WHITTLE_SHAPE_POINTER &&
            (one->shape == other->shape || (whittle_is_byte(one) && whittle_is_byte(other))));
}

static const char *find_part(whittle_arena *arena, const whittle_layout_type *whole,
                             const char *path, uint64_t offset, const whittle_layout_type *type)
{
    if (offset == 0 && whittle_types_alike(whole, type))
        return path;
    if (whole->shape == WHITTLE_SHAPE_ARRAY && offset < whole->size) {
        uint64_t step = whole->target->size;
        return find_part(arena, whole->target,
                         whittle_format(arena, "%s[%" PRIu64 "]", path, offset / step),
                         offset % step, type);
    }
    WHITTLE_EACH (member, &whole->members) {
        const char *found = !member->bits && !member->type->reference &&
                                    offset - member->offset < member->type->size
                                ? find_part(arena, member->type, member_path(arena, path, member),
                                            offset - member->offset, type)
                                : NULL;
        if (found)
            return found;
    }
    WHITTLE_EACH (base, &whole->bases)
        if (offset >= base->offset &&
            find_part(arena, base->type, path, offset - base->offset, type))
            return path;
    return NULL;
}

const char *whittle_part_at(whittle_arena *arena, const whittle_c_object *object, uint64_t address,
                            const whittle_layout_type *type)
{
    return find_part(arena, object->type, "", (address - object->extent.start) % object->type->size,
                     type);
}
