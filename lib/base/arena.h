/* All of the library's memory comes from arenas, and things that die together share one.
 *
 * Arenas form a tree: freeing one frees its children and runs what was deferred on it.
 * Allocation never returns NULL. When memory runs out, control jumps to the innermost
 * whittle_arena_guard() of that tree, which returns WHITTLE_ERR_MEMORY. So every public
 * function and every thread works under a guard, defers the release of any descriptor or
 * foreign object that it holds, and allocates nothing while it holds a lock.
 *
 * A tree belongs to one thread at a time. Other threads may read what it holds. */
#ifndef WHITTLE_BASE_ARENA_H
#define WHITTLE_BASE_ARENA_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct whittle_arena whittle_arena;

/* Starts a tree. The only allocation that reports failure by returning NULL. */
whittle_arena *whittle_arena_root(void);
whittle_arena *whittle_arena_new(whittle_arena *parent) __attribute__((returns_nonnull));

/* Makes `arena`, which may be the root of another tree, the newest child of `parent`, or a root if
 * that is NULL. */
void whittle_arena_adopt(whittle_arena *parent, whittle_arena *arena);

/* Accepts NULL. Children go first, then deferred calls, latest first. */
void whittle_arena_free(whittle_arena *arena);

/* Calls `release(object)` when the arena is freed, or at once if memory runs out here. */
void whittle_arena_defer(whittle_arena *arena, void (*release)(void *), void *object);

/* Closes `descriptor` when the arena is freed. */
void whittle_arena_defer_close(whittle_arena *arena, int descriptor);

/* Returns what `body` returns, or WHITTLE_ERR_MEMORY. Guards may nest. */
whittle_status whittle_arena_guard(whittle_arena *arena, whittle_status (*body)(void *),
                                   void *context, whittle_error *error);

/* Jumps to the guard. For a foreign allocator that returned NULL. */
_Noreturn void whittle_arena_exhausted(whittle_arena *arena);

/* Zeroed room for `count` objects of `size` bytes. */
void *whittle_arena_alloc(whittle_arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));
void *whittle_arena_copy(whittle_arena *arena, const void *objects, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* Returns `items`, or a larger copy if it has no room for an object after `count`. */
void *whittle_arena_grow(whittle_arena *arena, void *items, size_t count, size_t *capacity,
                         size_t size) __attribute__((returns_nonnull));

#define WHITTLE_NEW(arena, type) ((type *)whittle_arena_alloc(arena, 1, sizeof(type)))
#define WHITTLE_ARRAY(arena, type, count) ((type *)whittle_arena_alloc(arena, count, sizeof(type)))
#define WHITTLE_COUNT(array) (sizeof(array) / sizeof *(array))
#define WHITTLE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WHITTLE_MAX(a, b) ((a) > (b) ? (a) : (b))

#define WHITTLE_SWAP(a, b)                                                                         \
    do {                                                                                           \
        __typeof__(a) first_ = (a);                                                                \
        (a) = (b);                                                                                 \
        (b) = first_;                                                                              \
    } while (0)

/* A growable array. Zeroed, it is empty. */
#define WHITTLE_LIST(type)                                                                         \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Appends a value, which may be a compound literal. `list` is evaluated more than once. */
#define WHITTLE_PUSH(arena, list, ...)                                                             \
    do {                                                                                           \
        (list)->items = whittle_arena_grow(arena, (void *)(list)->items, (list)->count,            \
                                           &(list)->capacity, sizeof *(list)->items);              \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

/* Declares `item` as a pointer to each element in turn. */
#define WHITTLE_EACH(item, list)                                                                   \
    for (__typeof__(*(list)->items) *(item) = (list)->items;                                       \
         (item) && (item) < (list)->items + (list)->count; (item)++)

/* Appends the elements of another list. */
#define WHITTLE_APPEND(arena, list, more)                                                          \
    do {                                                                                           \
        WHITTLE_EACH (appended_, more)                                                             \
            WHITTLE_PUSH(arena, list, *appended_);                                                 \
    } while (0)

#endif
