#include "base/arena.h"

#include <assert.h>
#include <setjmp.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Under AddressSanitizer each object gets a block of its own, so that overruns are seen. */
#ifdef WHITTLE_SANITIZED
enum {
    FIRST_BLOCK = 0,
    LARGEST_BLOCK = 0
};
#else
enum {
    FIRST_BLOCK = 2048,
    LARGEST_BLOCK = 1 << 16
};
#endif

typedef struct block {
    struct block *next;
    alignas(max_align_t) char bytes[];
} block;

typedef struct deferred {
    struct deferred *next;
    void (*release)(void *);
    void *object;
} deferred;

struct whittle_arena {
    whittle_arena *root, *child, *next, **link;
    block *blocks;
    char *cursor;
    size_t room, block_size;
    deferred *deferred;
    jmp_buf *guard; /* set in the root only */
};

whittle_arena *whittle_arena_root(void)
{
    whittle_arena *arena = calloc(1, sizeof *arena);
    if (arena)
        *arena = (whittle_arena){ .root = arena, .block_size = FIRST_BLOCK };
    return arena;
}

static void detach(whittle_arena *arena)
{
    if (arena->link)
        *arena->link = arena->next;
    if (arena->next)
        arena->next->link = arena->link;
}

static void set_root(whittle_arena *arena, whittle_arena *root)
{
    arena->root = root;
    for (whittle_arena *child = arena->child; child; child = child->next)
        set_root(child, root);
}

void whittle_arena_adopt(whittle_arena *parent, whittle_arena *arena)
{
    detach(arena);
    set_root(arena, parent ? parent->root : arena);
    arena->next = parent ? parent->child : NULL;
    arena->link = parent ? &parent->child : NULL;
    if (arena->next)
        arena->next->link = &arena->next;
    if (parent)
        parent->child = arena;
}

whittle_arena *whittle_arena_new(whittle_arena *parent)
{
    whittle_arena *arena = whittle_arena_root();
    if (!arena)
        whittle_arena_exhausted(parent);
    whittle_arena_adopt(parent, arena);
    return arena;
}

void whittle_arena_free(whittle_arena *arena)
{
    if (!arena)
        return;
    for (whittle_arena *child = arena->child, *next; child; child = next) {
        next = child->next;
        whittle_arena_free(child);
    }
    for (deferred *call = arena->deferred, *next; call; call = next) {
        next = call->next;
        call->release(call->object);
        free(call);
    }
    for (block *each = arena->blocks, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    detach(arena);
    free(arena);
}

void whittle_arena_defer(whittle_arena *arena, void (*release)(void *), void *object)
{
    deferred *call = calloc(1, sizeof *call);
    if (!call) {
        release(object);
        whittle_arena_exhausted(arena);
    }
    *call = (deferred){ .next = arena->deferred, .release = release, .object = object };
    arena->deferred = call;
}

static void close_descriptor(void *descriptor)
{
    close((int)(intptr_t)descriptor);
}

void whittle_arena_defer_close(whittle_arena *arena, int descriptor)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the pointer only carries the number. */
    whittle_arena_defer(arena, close_descriptor, (void *)(intptr_t)descriptor);
}

whittle_status whittle_arena_guard(whittle_arena *arena, whittle_status (*body)(void *),
                                   void *context, whittle_error *error)
{
    whittle_arena *root = arena->root;
    jmp_buf here, *outer = root->guard;

    if (setjmp(here)) {
        root->guard = outer;
        return whittle_fail(error, WHITTLE_ERR_MEMORY, "out of memory");
    }
    root->guard = &here;
    whittle_status status = body(context);
    root->guard = outer;
    return status;
}

void whittle_arena_exhausted(whittle_arena *arena)
{
    assert(arena->root->guard);
    longjmp(*arena->root->guard, 1);
}

static char *add_block(whittle_arena *arena, size_t size)
{
    block *fresh = calloc(1, sizeof *fresh + size);
    if (!fresh)
        whittle_arena_exhausted(arena);
    fresh->next = arena->blocks;
    arena->blocks = fresh;
    return fresh->bytes;
}

void *whittle_arena_alloc(whittle_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        whittle_arena_exhausted(arena);

    size_t padded = (WHITTLE_MAX(bytes, 1) + alignof(max_align_t) - 1) & -alignof(max_align_t);
    if (padded > arena->room) {
        if (padded > arena->block_size / 2)
            return add_block(arena, bytes);
        arena->cursor = add_block(arena, arena->block_size);
        arena->room = arena->block_size;
        arena->block_size =
            arena->block_size == LARGEST_BLOCK ? LARGEST_BLOCK : arena->block_size * 2;
    }
    char *object = arena->cursor;
    arena->cursor += padded;
    arena->room -= padded;
    return object;
}

void *whittle_arena_copy(whittle_arena *arena, const void *objects, size_t count, size_t size)
{
    void *copy = whittle_arena_alloc(arena, count, size);
    if (count)
        memcpy(copy, objects, count * size);
    return copy;
}

void *whittle_arena_grow(whittle_arena *arena, void *items, size_t count, size_t *capacity,
                         size_t size)
{
    if (count < *capacity)
        return items;
    size_t larger = WHITTLE_MAX(count * 2, 4);
    void *copy = whittle_arena_alloc(arena, larger, size);
    if (count)
        memcpy(copy, items, count * size);
    *capacity = larger;
    return copy;
}
