/* The promises that a function makes for the length of one call: restrict, pure, const, malloc. */
#include "checker/runtime/runtime.h"

#include <string.h>

enum {
    OTHER = 1 << WHITTLE_PARAMETERS,
    MODIFIED = OTHER << 1
};

static const char *parameter_name(const whittle_checked_site *function, unsigned bits)
{
    const char *name = function->bytes;
    for (; !(bits & 1); bits >>= 1)
        name += strlen(name) + 1;
    return name;
}

/* `other` is the name of the other pointer, or NULL. */
static void report_overlap(whittle_checked_frame *frame, whittle_checked_site *site,
                           const whittle_checked_site *function, const char *name,
                           const char *other)
{
    const char *quote = other ? "'" : "";

    whittle_report(site, frame, function->place,
                   "restrict pointer '%s' of %s() reaches memory that the call modifies, and so "
                   "does %s%s%s",
                   name, function->name, quote,
                   other ? other : "another pointer or a global variable", quote);
}

static void reach_in(whittle_checked_frame *frame, whittle_checked_site *site,
                     const whittle_checked_frame *scope, const unsigned char *address,
                     unsigned bits)
{
    const whittle_checked_site *function = scope->function;
    whittle_cell *cell = whittle_cell_at(address);
    unsigned slot = scope->nesting % 2;

    if (cell->scopes[slot] == scope->serial)
        bits |= cell->roots[slot];
    cell->scopes[slot] = scope->serial;
    cell->roots[slot] = (uint16_t)bits;

    unsigned promised = bits & function->number, first = promised & -promised;
    unsigned others = bits & ~first & ~MODIFIED;
    if (first && others && (bits & MODIFIED))
        report_overlap(frame, site, function, parameter_name(function, first),
                       others == OTHER ? NULL : parameter_name(function, others));
}

/* Follows the pointer back through the callers, for as long as its root is certain. */
void whittle_check_restrict(whittle_checked_frame *frame, whittle_checked_site *site,
                            const unsigned char *address, size_t size, bool writes)
{
    unsigned root = site->root;

    for (const whittle_checked_frame *scope = frame; root <= WHITTLE_ROOT_LOADED;
         scope = scope->caller) {
        unsigned bits = (root < WHITTLE_PARAMETERS ? 1U << root : OTHER) | (writes ? MODIFIED : 0);
        for (size_t i = 0; scope->function->number && i < size; i++)
            reach_in(frame, site, scope, address + i, bits);

        if (root == WHITTLE_ROOT_LOADED || !scope->caller || scope->caller->reach < 2 ||
            (uint8_t)(frame->nesting - scope->caller->nesting) > 1)
            return;
        if (root < WHITTLE_PARAMETERS)
            root = (unsigned char)scope->caller->call->bytes[root];
    }
}

void whittle_on_repointing(whittle_checked_frame *frame)
{
    frame->era = whittle_tick();
    frame->epoch = whittle_self.epoch;
}

void whittle_on_reach(whittle_checked_frame *frame, whittle_checked_site *site, void *const *holder,
                      const unsigned char *address, uint64_t size)
{
    enum {
        BY_NAME = 1,
        BY_PARAMETER = 2,
        WRITTEN = 4,
        MOST_BYTES = 256
    };

    /* A library may have freed a block, and given it out again. */
    if (!frame->era || frame->epoch != whittle_self.epoch)
        whittle_on_repointing(frame);
    for (size_t i = 0; (!holder || *holder) && i < size && i < MOST_BYTES; i++) {
        whittle_cell *cell = whittle_cell_at(address + i);
        if (cell->era != frame->era) {
            cell->era = frame->era;
            cell->held = NULL;
            cell->reached = 0;
        }
        const whittle_checked_site *other =
            holder && cell->holder != (uint32_t)(uintptr_t)holder ? cell->held : NULL;
        if (!holder)
            cell->reached |= site->root < WHITTLE_PARAMETERS ? BY_PARAMETER : BY_NAME;
        if (holder && !cell->held) {
            cell->held = site;
            cell->holder = (uint32_t)(uintptr_t)holder;
        }
        cell->reached |= site->flags & WHITTLE_SITE_WRITES ? WRITTEN : 0;

        /* A parameter may be based on a global, and gcc lets a local share one's target. */
        if (cell->held && (cell->reached & WRITTEN) &&
            (other || (cell->reached & BY_NAME) ||
             ((cell->reached & BY_PARAMETER) && cell->held->root == WHITTLE_ROOT_LOADED)))
            report_overlap(frame, site, frame->function, cell->held->name,
                           other ? site->name : NULL);
    }
}

/* A read that sees the write just before it, though only one of them is based on a fresh block. */
void whittle_check_fresh(whittle_checked_frame *frame, whittle_checked_site *site,
                         const unsigned char *address)
{
    const whittle_checked_site *write = whittle_self.write.site;

    if (!write || whittle_self.write.address != address || write->origin == site->origin)
        return;
    const whittle_checked_site *fresh = site->origin ? site : write,
                               *other = site->origin ? write : site;
    if (other->root != WHITTLE_ROOT_UNKNOWN && other->root != WHITTLE_ROOT_LOADED)
        whittle_report(site, frame, fresh->declared,
                       "'%s' is declared malloc, but another pointer reaches what it returned",
                       fresh->name);
}

static bool is_in_pure_call(const unsigned char *address)
{
    return (uintptr_t)address >= (uintptr_t)__builtin_frame_address(0) &&
           (uintptr_t)address < (uintptr_t)whittle_self.pure.stack;
}

/* A const function may read a table, so long as that stays the same from call to call. */
void whittle_check_const_call(whittle_checked_frame *frame, whittle_checked_site *site,
                              const unsigned char *address)
{
    const whittle_checked_frame *pure = frame->pure;
    uint32_t reader = (uint32_t)(uintptr_t)pure->function;

    if (!(pure->caller->call->flags & WHITTLE_SITE_CONST) || is_in_pure_call(address))
        return;
    whittle_cell *cell = whittle_cell_at(address);
    if (!cell->object && whittle_self.epoch != whittle_self.pure.epoch)
        return;
    if (cell->reader == reader && cell->value != *address)
        whittle_report(site, frame, pure->function->place,
                       "'%s' is declared const, but reads memory that changes between calls",
                       pure->function->name);
    cell->reader = reader;
    cell->value = *address;
}

void whittle_note_pure_store(whittle_checked_site *site, const unsigned char *address, size_t size)
{
    whittle_thread *self = &whittle_self;
    whittle_checked_store store = { .site = site,
                                    .address = address,
                                    .size =
                                        size < sizeof store.before ? size : sizeof store.before };

    if (is_in_pure_call(address))
        return;
    for (size_t i = 0; i < size; i++)
        whittle_cell_at(address + i)->reader = 0;
    for (size_t i = 0; i < self->pure.count; i++)
        if (self->pure.stores[i].address < address + size &&
            address < self->pure.stores[i].address + self->pure.stores[i].size)
            return;

    const whittle_cell *cell = whittle_cell_at(address);
    store.declared = cell->object && (!cell->owner || site->root < WHITTLE_PARAMETERS) &&
                     cell->owner < self->pure.serial;
    memcpy(&store.before, address, store.size);
    if (self->pure.count < sizeof self->pure.stores / sizeof store)
        self->pure.stores[self->pure.count++] = store;
}

/* Only what is left at the return counts: not a value that was put back, a block that was freed, or
 * the message before an abort. */
void whittle_check_pure_call(whittle_checked_frame *frame)
{
    const whittle_thread *self = &whittle_self;
    const char *name = frame->function->name,
               *promise = frame->caller->call->flags & WHITTLE_SITE_CONST ? "const" : "pure";

    if (self->pure.serial != frame->serial)
        return;
    for (const whittle_checked_store *store = self->pure.stores;
         store < self->pure.stores + self->pure.count; store++)
        if ((store->declared || self->epoch == self->pure.epoch) &&
            memcmp(&store->before, store->address, store->size) != 0)
            whittle_report(store->site, frame, frame->function->place,
                           "'%s' is declared %s, but changes memory that outlives the call", name,
                           promise);
    if (self->pure.output)
        whittle_report(self->pure.output, frame, frame->function->place,
                       "'%s' is declared %s, but does output", name, promise);
}
