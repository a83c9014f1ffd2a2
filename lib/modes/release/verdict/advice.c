/* What to do about a fault. It follows the line of source that has it. */
#include "modes/release/verdict/grounds.h"

#include <string.h>

/* The first whose words are in the kind's name. With a variable, the advice is `before`, its name
 * and `after`; without one, `unnamed` stands for the name. */
static const struct {
    const char *words, *before, *unnamed, *after;
} table[] = {
    { "signed overflow", "test the operands before the operation, use __builtin_add_overflow() or "
                         "its like, or compute in an unsigned or wider type." },
    { "left shift", "shift an unsigned value." },
    { "shift by too much",
      "keep the count below the width of the type, and treat the full width as "
      "a case of its own." },
    { "division", "test the divisor first." },
    { "out of range", "clamp the value before it is converted." },
    { "misaligned", "copy the bytes with memcpy() in place of the cast." },
    { "null pointer", "test the pointer before this use, and not after it." },
    { "pointer overflow", "compare lengths in place of pointers." },
    { "_Bool or enum", "give the object a valid value before this read." },
    { "without a return", "return a value on every path." },
    { "uninitialised", "give ", "what is read", " a value on every path." },
    { "data race", "make ", "the shared variable", " atomic, or hold a mutex at every access." },
    { "out of bounds", "test the index before the access, or make the array larger." },
    { "access outside", "keep the access inside the object, or make the object larger." },
    { "after free", "do not use the pointer once its block is freed or reallocated." },
    { "freed memory", "use only the pointer that realloc() returns, and keep offsets in place of "
                      "pointers across it." },
    { "after its lifetime", "declare the variable in a scope that lasts as long as the pointer." },
    { "overlapping", "use memmove()." },
    { "restrict", "drop `restrict` from ", "the pointer",
      ", or pass objects that do not overlap." },
    { "pure or const", "drop the attribute from ", "the function", "." },
    { "false attribute", "drop the attribute or assumption of ", "the function", "." },
    { "write to a constant", "declare ", "the object",
      " as an array or variable without `const`." },
    { "strict aliasing", "copy ", "the object", " with memcpy() in place of the cast." },
    { "signal handler", "declare ", "the variable", " as `volatile sig_atomic_t`." },
    { "longjmp", "declare ", "the variable", " `volatile`." },
    { "object's lifetime", "initialise ", "the member",
      " in the constructor, and do not read it after the destructor." },
    { "endless loop", "make the loop end, or write it as `for (;;)` if it must not." },
};

const char *whittle_defect_advice(whittle_arena *arena, const whittle_defect *defect)
{
    for (size_t i = 0; i < WHITTLE_COUNT(table); i++) {
        if (!strstr(defect->kind->name, table[i].words))
            continue;
        if (!table[i].unnamed)
            return table[i].before;
        return whittle_format(arena, "%s%s%s", table[i].before,
                              defect->variable ? whittle_format(arena, "`%s`", defect->variable)
                                               : table[i].unnamed,
                              table[i].after);
    }
    return NULL;
}
