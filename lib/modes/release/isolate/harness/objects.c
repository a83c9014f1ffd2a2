/* A call can only reach memory through a pointer that it has read, and a pointer has a type. So the
 * reads are gone through in order: each pointer among them makes an object of its type, and each
 * access beside an object makes that a longer array.
 *
 * A wrong guess at a type costs only tokens, since bytes that fit no member are copied as such. */
#include "modes/release/isolate/harness/objects.h"

enum {
    NEAR = 4096, /* outside the heap, nothing says where an array ends */
    LARGEST = 64 << 20
};

static const whittle_layout_type typeless = { .shape = WHITTLE_SHAPE_UNSIGNED,
                                              .size = 1,
                                              .spelling = "unsigned char" };

bool whittle_memory_value(const whittle_memory *memory, const whittle_datum *number,
                          uint64_t *value)
{
    unsigned bits = number->bits ? number->bits : 8 * (unsigned)number->type->size;
    bool known = true;

    *value = 0;
    for (unsigned i = 0; i < bits && i < 64; i++) {
        uint64_t address = number->offset + (number->bit + i) / 8;
        const unsigned char *byte =
            whittle_dictionary_get(&memory->bytes, whittle_key_of(&address));
        known &= byte != NULL;
        *value |= (uint64_t)(byte && (*byte >> (number->bit + i) % 8 & 1)) << i;
    }
    if (number->type->shape == WHITTLE_SHAPE_SIGNED && bits > 0 && bits < 64 &&
        *value >> (bits - 1))
        *value |= UINT64_MAX << bits;
    return known;
}

/* The newest, since an address is given out again once it is free. A pointer may be just past it.
 */
static whittle_extent block_at(const whittle_memory *memory, uint64_t address)
{
    const whittle_extent *blocks = memory->recording->allocations.items;

    for (size_t i = address >> 32 ? memory->allocations : 0; i-- > 0;)
        if (address >= blocks[i].start && address <= blocks[i].end)
            return blocks[i];
    return (whittle_extent){ 0 };
}

bool whittle_memory_is_address(const whittle_memory *memory, uint64_t value)
{
    const whittle_recording *recording = memory->recording;

    return whittle_extent_holds(recording->image, value) ||
           whittle_extent_holds(recording->stack, value) ||
           (value > recording->image.end && value < recording->stack.start &&
            (whittle_recording_name(recording, value) || block_at(memory, value).end));
}

whittle_c_object *whittle_memory_object(const whittle_memory *memory, uint64_t address)
{
    whittle_c_object *best = NULL;

    WHITTLE_EACH (object, &memory->objects)
        if (address >= object->extent.start && address <= object->extent.end &&
            (!best || object->extent.start > best->extent.start))
            best = object;
    return best;
}

static whittle_c_object *holder_of(const whittle_memory *memory, uint64_t address)
{
    whittle_c_object *object = whittle_memory_object(memory, address);
    return object && address < object->extent.end ? object : NULL;
}

static whittle_c_object *add_object(whittle_memory *memory, whittle_c_object object)
{
    size_t kept = 0;

    WHITTLE_EACH (old, &memory->objects)
        if (old->global || old->extent.start < object.extent.start ||
            old->extent.end > object.extent.end)
            memory->objects.items[kept++] = *old;
    memory->objects.count = kept;
    WHITTLE_PUSH(memory->arena, &memory->objects, object);
    return &memory->objects.items[kept];
}

static whittle_c_object *add_global(whittle_memory *memory, uint64_t address)
{
    const whittle_recording *recording = memory->recording;

    WHITTLE_EACH (variable, &recording->info->variables) {
        uint64_t start = recording->image.start + variable->offset;
        whittle_extent extent = { start, start + variable->type->size };
        if (whittle_extent_holds(extent, address))
            return add_object(memory, (whittle_c_object){ .extent = extent,
                                                          .type = variable->type,
                                                          .name = variable->name,
                                                          .global = true,
                                                          .constant = variable->constant });
    }
    return NULL;
}

/* The nearest object of the same block, and for choice one below. */
static whittle_c_object *neighbour_of(const whittle_memory *memory, uint64_t address,
                                      whittle_extent block)
{
    whittle_c_object *below = NULL, *above = NULL;

    WHITTLE_EACH (object, &memory->objects) {
        uint64_t start = object->extent.start;
        if (object->global || object->block.start != block.start)
            continue;
        if (start <= address && (block.end || address < object->extent.end + NEAR) &&
            (!below || start > below->extent.start))
            below = object;
        if (start > address && (block.end || start - address <= 4 * object->type->size) &&
            (!above || start < above->extent.start))
            above = object;
    }
    return below ? below : above;
}

/* By whole elements, until it holds the address or, if that is only `pointed` to, ends there. */
static void grow(whittle_c_object *object, uint64_t address, bool pointed)
{
    uint64_t step = object->type->size;
    whittle_extent *extent = &object->extent;

    if (address < extent->start)
        extent->start -= (extent->start - address + step - 1) / step * step;
    else if (address >= extent->end)
        extent->end += (address - extent->end + step - pointed) / step * step;
}

static bool is_fresh(const whittle_memory *memory, uint64_t address)
{
    WHITTLE_EACH (block, &memory->fresh)
        if (whittle_extent_holds(*block, address))
            return true;
    return false;
}

static void add_string(whittle_memory *memory, uint64_t address)
{
    for (const unsigned char *byte;
         (byte = whittle_dictionary_get(&memory->bytes, whittle_key_of(&address))) && *byte;
         address++) {
        whittle_c_object *object = holder_of(memory, address);
        object = object ? object : whittle_memory_object(memory, address);
        if (!object || (object->global && address == object->extent.end))
            return;
        grow(object, address + !object->global, false);
        WHITTLE_PUSH(
            memory->arena, &memory->reads,
            (whittle_call_record){ .size = 1, .known = 1, .address = address, .value = *byte });
    }
}

/* One that starts at most `reach` bytes before the address, or NULL. */
static const whittle_virtual_table *table_at(const whittle_memory *memory, uint64_t address,
                                             uint64_t reach)
{
    WHITTLE_EACH (table, &memory->recording->tables)
        if (address - table->address <= reach)
            return table;
    return NULL;
}

static void add_pointee(whittle_memory *memory, uint64_t address, const whittle_layout_type *type)
{
    static const whittle_layout_type word = { .shape = WHITTLE_SHAPE_UNSIGNED, .size = 8 };
    uint64_t first;
    const whittle_virtual_table *table =
        (type->polymorphic || type->size == 0 || type == &typeless) &&
                whittle_memory_value(memory, &(whittle_datum){ .type = &word, .offset = address },
                                     &first)
            ? table_at(memory, first, 0)
            : NULL;
    if (table) {
        address -= table->offset;
        type = table->type;
    }
    whittle_extent block = block_at(memory, address);
    whittle_c_object *known = holder_of(memory, address);

    while (type->shape == WHITTLE_SHAPE_ARRAY)
        type = type->target;
    if (type->size == 0 || type->shape == WHITTLE_SHAPE_UNKNOWN ||
        (!type->spelling && type->shape != WHITTLE_SHAPE_POINTER))
        type = &typeless;
    if (memory->whole_blocks && block.end && !type->has_tables)
        type = &typeless;
    if (known && known->type == &typeless && !whittle_is_byte(type))
        *known = memory->objects.items[--memory->objects.count];
    else if (known ? known->global || known->extent.start != address ||
                         type->size <= known->type->size
                   : add_global(memory, address) != NULL)
        return;

    whittle_c_object *near =
        known || type->has_tables ? NULL : neighbour_of(memory, address, block);
    if (near && (type == &typeless || whittle_types_alike(near->type, type)) &&
        (address - near->extent.start) % type->size == 0 &&
        (block.end || whittle_extent_holds(memory->recording->stack, address))) {
        grow(near, address, true);
        return;
    }
    /* The library may write anywhere in a buffer. */
    bool whole = whittle_is_byte(type) && block.end && !near && block.end - block.start <= LARGEST;
    add_object(
        memory,
        (whittle_c_object){
            .extent = whole
                          ? (whittle_extent){ block.start, block.end + (block.end == block.start) }
                          : (whittle_extent){ address, address + type->size },
            .block = block,
            .type = type,
            .allocated = type == &typeless || type->special,
            .constructed = type->has_tables && type->line && (table || !type->polymorphic) });
}

static void follow(whittle_memory *memory, uint64_t address, const whittle_layout_type *type)
{
    if (!whittle_memory_is_address(memory, address) || is_fresh(memory, address) ||
        whittle_recording_name(memory->recording, address))
        return;
    add_pointee(memory, address, type);
    if (whittle_is_byte(type))
        add_string(memory, address);
}

static void add_access(whittle_memory *memory, const whittle_call_record *access)
{
    whittle_c_object *object = holder_of(memory, access->address);
    bool followed = false;

    if (is_fresh(memory, access->address) || table_at(memory, access->value, 0))
        return;
    object = object ? object : add_global(memory, access->address);
    if (!object && table_at(memory, access->address, NEAR))
        return;
    object =
        object ? object : neighbour_of(memory, access->address, block_at(memory, access->address));
    if (!object)
        return;
    if (!object->global) {
        grow(object, access->address, false);
        grow(object, access->address + access->size - 1, false);
    }
    if (access->kind == WHITTLE_RECORD_WRITE) {
        WHITTLE_PUSH(memory->arena, &memory->writes, *access);
        return;
    }
    WHITTLE_PUSH(memory->arena, &memory->reads, *access);
    whittle_leaves leaves = whittle_leaves_of(memory, object, access);
    WHITTLE_EACH (leaf, &leaves) {
        uint64_t value;
        if (leaf->datum.type->shape != WHITTLE_SHAPE_POINTER ||
            !whittle_memory_value(memory, &leaf->datum, &value))
            continue;
        follow(memory, value, leaf->datum.type->target);
        followed = true;
    }
    if (!followed && access->size == sizeof(void *))
        follow(memory, access->value, &typeless);
}

static void add_argument(whittle_memory *memory, whittle_datum argument)
{
    uint64_t value;

    WHITTLE_PUSH(memory->arena, &memory->arguments, argument);
    if (argument.type->shape >= WHITTLE_SHAPE_STRUCT)
        add_pointee(memory, argument.offset, argument.type);
    else if (argument.type->shape == WHITTLE_SHAPE_POINTER &&
             whittle_memory_value(memory, &argument, &value))
        follow(memory, value, argument.type->target);
}

static void remember_bytes(whittle_memory *memory, whittle_call_record *record)
{
    unsigned char *bytes = (unsigned char *)&record->value;

    for (uint64_t i = 0; i < record->size; i++) {
        uint64_t address = record->address + i;
        if (record->known >> i & 1)
            whittle_dictionary_put(&memory->bytes, whittle_key_of(&address), bytes + i);
    }
}

whittle_memory whittle_memory_of(whittle_arena *arena, const whittle_recording *recording,
                                 const whittle_recorded_call *call, bool whole_blocks)
{
    const whittle_routine *function = call->function;
    whittle_memory memory = { .arena = arena,
                              .recording = recording,
                              .bytes.arena = arena,
                              .allocations = call->allocations,
                              .whole_blocks = whole_blocks };
    const whittle_datum *last = NULL;

    WHITTLE_EACH (record, &call->records)
        remember_bytes(&memory, record);
    WHITTLE_EACH (record, &call->records) {
        whittle_c_object *freed =
            record->kind == WHITTLE_RECORD_FREED && !is_fresh(&memory, record->address)
                ? holder_of(&memory, record->address)
                : NULL;
        bool is_argument = last && last->type->shape < WHITTLE_SHAPE_STRUCT &&
                           record->address - last->offset < last->type->size;
        if (record->kind == WHITTLE_RECORD_ARGUMENT &&
            memory.arguments.count < function->parameters.count) {
            whittle_datum argument = function->parameters.items[memory.arguments.count];
            argument.offset = record->address;
            add_argument(&memory, argument);
            last = &memory.arguments.items[memory.arguments.count - 1];
        } else if (record->kind == WHITTLE_RECORD_FRESH) {
            WHITTLE_PUSH(arena, &memory.fresh,
                         (whittle_extent){ record->address, record->address + record->value });
        } else if (freed) {
            freed->allocated = freed->freed = true;
            freed->form = record->value;
        } else if (!is_argument &&
                   (record->kind == WHITTLE_RECORD_READ || record->kind == WHITTLE_RECORD_WRITE)) {
            add_access(&memory, record);
        }
    }
    return memory;
}

bool whittle_memory_splits_blocks(const whittle_memory *memory)
{
    WHITTLE_EACH (object, &memory->objects)
        for (const whittle_c_object *other = memory->objects.items; other < object; other++)
            if (object->block.end && object->block.start == other->block.start)
                return true;
    return false;
}
