/* What each byte is: part of a constant, of a type, without a value, or a handler's. */
#include "checker/runtime/runtime.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    CELL_BITS = 19,
    CELLS = 1 << CELL_BITS,
    MOST_BYTES = 4096, /* of one access or local variable */
    MOST_GLOBAL_BYTES = 16384,

    /* Put into bytes without a value. While it is there, no library function has given them one. */
    POISON = 0xa5
};

static pthread_key_t cells_key;

static void release_cells(void *cells)
{
    whittle_self.cells = NULL;
    munmap(cells, CELLS * sizeof(whittle_cell));
}

__attribute__((constructor)) static void start(void)
{
    if (pthread_key_create(&cells_key, release_cells) != 0)
        abort();
}

whittle_cell *whittle_cell_at(const unsigned char *address)
{
    uintptr_t number = (uintptr_t)address;

    if (!whittle_self.cells) {
        whittle_self.cells = mmap(NULL, CELLS * sizeof(whittle_cell), PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (whittle_self.cells == MAP_FAILED)
            abort();
        pthread_setspecific(cells_key, whittle_self.cells);
    }
    whittle_cell *cell = &whittle_self.cells[number % CELLS];
    if (cell->address != address)
        *cell = (whittle_cell){ .address = address };
    return cell;
}

static size_t at_most(uint64_t size, size_t most)
{
    return size < most ? (size_t)size : most;
}

void whittle_on_object(whittle_checked_frame *frame, whittle_checked_site *object, void *address,
                       uint64_t size)
{
    size_t count = at_most(size, frame ? MOST_BYTES : MOST_GLOBAL_BYTES);

    for (size_t i = 0; i < count; i++) {
        whittle_cell *cell = whittle_cell_at((unsigned char *)address + i);
        cell->object = object;
        cell->owner = frame ? frame->serial : 0;
        cell->declared = object->number ? (uint8_t)object->bytes[i % object->number] : 0;
        cell->type = object->flags & WHITTLE_SITE_TYPED ? cell->declared : 0;
        cell->as_declared = cell->type != 0;
        cell->writer = NULL;
        cell->lifeless = NULL;
        cell->by_handler = false;
    }
}

void whittle_on_lifeless(whittle_checked_site *site, void *address, uint64_t size)
{
    for (size_t i = 0; i < at_most(size, MOST_BYTES); i++) {
        unsigned char *byte = (unsigned char *)address + i;
        whittle_cell *cell = whittle_cell_at(byte);
        cell->lifeless = site;
        cell->value = *byte;
        cell->reader = 0;
        *byte = POISON;
    }
}

/* The frame that holds the cell's object; NULL if that is a global, or is not known to live. */
static const whittle_checked_frame *find_owner(const whittle_checked_frame *frame,
                                               const whittle_cell *cell)
{
    while (cell->owner && frame && frame->serial > cell->owner)
        frame = frame->caller;
    return frame && frame->serial == cell->owner ? frame : NULL;
}

static const whittle_checked_site *live_object(const whittle_checked_frame *frame,
                                               const whittle_cell *cell)
{
    return !cell->owner || find_owner(frame, cell) ? cell->object : NULL;
}

static const char *type_name(unsigned type)
{
    return whittle_type_names[__builtin_ctz(type)];
}

static bool is_other_struct(const whittle_checked_site *site, const whittle_cell *cell,
                            const whittle_checked_site *object)
{
    return cell->writer && cell->epoch == whittle_self.epoch && site->number &&
           cell->writer->number && cell->writer->number != site->number &&
           (!(site->flags & WHITTLE_SITE_SEES_UNION) || (object && cell->as_declared));
}

/* The one to blame is the access that goes against the declaration. */
static void check_type(whittle_checked_frame *frame, whittle_checked_site *site,
                       const whittle_cell *cell)
{
    whittle_checked_site *writer = cell->writer;
    bool same = cell->type & site->type;

    if (!cell->type || (same && (!writer || writer->number == site->number)))
        return;
    const whittle_checked_site *object = live_object(frame, cell);
    if (same                ? !is_other_struct(site, cell, object)
        : cell->as_declared ? !object
                            : cell->epoch != whittle_self.epoch)
        return;

    bool named = object && *object->name;
    const char *quote = named ? "'" : "",
               *read = same ? "a member of one struct" : type_name(site->type),
               *held = same ? "a member of another" : type_name(cell->type);
    if (named && !same && !cell->as_declared && (cell->declared & site->type))
        whittle_report(writer, NULL, object->place,
                       "type-punned write to '%s' as %s, which is then read as %s", object->name,
                       held, read);
    else
        whittle_report(site, frame, named ? object->place : "",
                       "type-punned read of %s%s%s as %s, where it holds %s", quote,
                       named ? object->name : "memory", quote, read, held);
}

static void check_lifetime(whittle_checked_frame *frame, whittle_checked_site *site,
                           unsigned char *address, size_t size)
{
    const whittle_checked_site *since = whittle_cell_at(address)->lifeless;

    for (size_t i = 0; i < size; i++)
        if (address[i] != POISON || !whittle_cell_at(address + i)->lifeless)
            return;
    whittle_report(site, frame, since->declared, "read of %s%s%s %s", *site->name ? "member '" : "",
                   *site->name ? site->name : "a member", *site->name ? "'" : "", since->name);

    /* The program goes on as it does without optimisation. */
    for (size_t i = 0; i < size; i++) {
        address[i] = whittle_cell_at(address + i)->value;
        whittle_cell_at(address + i)->lifeless = NULL;
    }
}

static void report_unshared(whittle_checked_site *read, const whittle_cell *cell)
{
    if (cell->object && !cell->owner)
        whittle_report(read, NULL, cell->object->place,
                       "'%s' is written by a signal handler, but is neither volatile nor atomic",
                       cell->object->name);
}

void whittle_on_read(whittle_checked_frame *frame, whittle_checked_site *site, void *address,
                     uint64_t size)
{
    size_t count = at_most(size, MOST_BYTES);

    if (count == 0 || !address)
        return;
    const whittle_cell *cell = whittle_cell_at(address);
    whittle_self.pending.flags = 0;

    if (site->type)
        check_type(frame, site, cell);
    if (!(site->flags & WHITTLE_SITE_VOLATILE) && !frame->handles_signal) {
        whittle_self.read.address = address;
        whittle_self.read.site = site;
        if (cell->by_handler)
            report_unshared(site, cell);
    }
    if ((site->flags & WHITTLE_SITE_JUMPY) && cell->written > frame->armed &&
        cell->written < frame->jumped)
        whittle_report(site, NULL, site->declared,
                       "'%s' is read after it was changed between setjmp and longjmp, but is not "
                       "volatile",
                       site->name);
    if (cell->lifeless && (site->flags & WHITTLE_SITE_USES_MEMBER))
        check_lifetime(frame, site, address, count);
    whittle_check_fresh(frame, site, address);
    if (frame->reach)
        whittle_check_restrict(frame, site, address, count, false);
    for (size_t i = 0; frame->pure && i < count; i++)
        whittle_check_const_call(frame, site, (unsigned char *)address + i);
}

static void check_const(whittle_checked_frame *frame, whittle_checked_site *site,
                        const whittle_cell *cell)
{
    const whittle_checked_site *object = live_object(frame, cell);
    const whittle_checked_frame *owner = find_owner(frame, cell);

    if (!object || (site->flags & WHITTLE_SITE_INITIALISES) ||
        (owner && owner != frame && (owner->call->flags & WHITTLE_SITE_BUILDS)))
        return;
    if (*object->name)
        whittle_report(site, frame, object->place, "write to const object '%s'", object->name);
    else
        whittle_report(site, frame, object->place, "write to a string literal");
}

/* A store of another type changes the type, as it does in allocated memory: the fault is the read
 * that does not match. */
static void retype(whittle_cell *cell, whittle_checked_site *site)
{
    cell->as_declared &= (cell->type & site->type) || (site->flags & WHITTLE_SITE_FILLS);
    if (!cell->as_declared)
        cell->type = (uint8_t)site->type;
    cell->writer = site;
    cell->epoch = whittle_self.epoch;
}

void whittle_on_write(whittle_checked_frame *frame, whittle_checked_site *site, void *address,
                      uint64_t size)
{
    whittle_thread *self = &whittle_self;
    size_t count = at_most(size, MOST_BYTES);
    bool by_handler = frame->handles_signal && !(site->flags & WHITTLE_SITE_VOLATILE);

    if (count == 0 || !address)
        return;
    whittle_cell *cell = whittle_cell_at(address);
    if (cell->object && (cell->object->flags & WHITTLE_SITE_CONST))
        check_const(frame, site, cell);
    if (site->flags & WHITTLE_SITE_PERHAPS)
        return;
    if (site->flags & WHITTLE_SITE_JUMPY)
        cell->written = whittle_tick();

    /* The signal may come between the check of a read and the read. */
    if (by_handler && self->read.site && self->read.address == address)
        report_unshared(self->read.site, cell);

    for (size_t i = 0; i < count; i++) {
        cell = whittle_cell_at((unsigned char *)address + i);
        retype(cell, site);
        cell->lifeless = NULL;
        cell->by_handler = by_handler;
    }
    if (count < size)
        self->epoch = whittle_tick();
    self->write.site = frame->handles_signal ? NULL : site;
    self->write.address = address;
    if (frame->reach)
        whittle_check_restrict(frame, site, address, count, true);
    if (frame->pure)
        whittle_note_pure_store(site, address, count);
}
