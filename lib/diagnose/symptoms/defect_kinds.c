/* The kinds of defect: how a report of each begins, and what helps against it. */
#include "diagnose/symptoms/defects.h"

const whittle_defect_kind whittle_defect_overflow = {
    .name = "a signed overflow",
    .pattern = "signed integer overflow|negation of",
    .flag = "-fwrapv",
    .check = "signed-integer-overflow",
    .mild = true,
    .advice = "test the operands before the operation, use __builtin_add_overflow() or its like, "
              "or compute in an unsigned or wider type.",
};
const whittle_defect_kind whittle_defect_uninitialised = {
    .name = "a read of uninitialised memory",
    .pattern = "[Uu]niniti?ali[sz]ed",
    .flag = "-ftrivial-auto-var-init=zero",
    .spreads = true,
    .advice = "give {} a value on every path.",
    .unnamed = "what is read",
};
const whittle_defect_kind whittle_defect_race = {
    .name = "a data race",
    .pattern = "data race",
    .advice = "make {} atomic, or hold a mutex at every access.",
    .unnamed = "the shared variable",
};
const whittle_defect_kind whittle_defect_trap = { .name = "undefined behaviour that traps",
                                                  .pattern = "" };
const whittle_defect_kind whittle_defect_pointer_pair = {
    .name = "a comparison of pointers to different objects",
    .pattern = "invalid-pointer-pair",
};

const whittle_defect_kind whittle_defect_restrict = {
    .name = "a broken restrict promise",
    .pattern = "restrict pointer '",
    .flag = "-Drestrict= -D__restrict= -D__restrict__=",
    .advice = "drop `restrict` from {}, or pass objects that do not overlap.",
    .unnamed = "the pointer",
};
const whittle_defect_kind whittle_defect_impure = {
    .name = "a false pure or const attribute",
    .pattern = "is declared (pure|const), but",
    .advice = "drop the attribute from {}.",
    .unnamed = "the function",
};
const whittle_defect_kind whittle_defect_const_write = {
    .name = "a write to a constant",
    .pattern = "write to (const object|a string literal)",
    .advice = "declare {} as an array or variable without `const`.",
    .unnamed = "the object",
};
const whittle_defect_kind whittle_defect_aliasing = {
    .name = "a breach of strict aliasing",
    .pattern = "type-punned ",
    .flag = "-fno-strict-aliasing",
    .advice = "copy {} with memcpy() in place of the cast.",
    .unnamed = "the object",
};
const whittle_defect_kind whittle_defect_unshared = {
    .name = "a plain variable shared with a signal handler",
    .pattern = "written by a signal handler",
    .advice = "declare {} as `volatile sig_atomic_t`.",
    .unnamed = "the variable",
};
const whittle_defect_kind whittle_defect_clobbered = {
    .name = "a use of a variable that longjmp clobbers",
    .pattern = "between setjmp and longjmp",
    .advice = "declare {} `volatile`.",
    .unnamed = "the variable",
};
const whittle_defect_kind whittle_defect_lifetime = {
    .name = "a read of a value from outside an object's lifetime",
    .pattern = "since its constructor began|after its destructor",
    .flag = "-fno-lifetime-dse",
    .advice = "initialise {} in the constructor, and do not read it after the destructor.",
    .unnamed = "the member",
};
const whittle_defect_kind whittle_defect_endless_loop = {
    .name = "an endless loop without side effects",
    .pattern = "has no side effects and never ends",
    .flag = "-fno-finite-loops",
    .advice = "make the loop end, or write it as `for (;;)` if it must not.",
};
const whittle_defect_kind whittle_defect_false_attribute = {
    .name = "a false attribute or assumption",
    .pattern = "is declared (malloc|noreturn|returns_nonnull), but|assumption is false",
    .advice = "drop the attribute or assumption of {}.",
    .unnamed = "the function",
};
const whittle_defect_kind whittle_defect_dead_pointer = {
    .name = "a use of a pointer to freed memory",
    .pattern = "dead pointer",
    .advice = "use only the pointer that realloc() returns, and keep offsets in place of pointers "
              "across it.",
};

/* The first that matches is the kind. Up to PROMISES, a message quotes the name concerned first. */
static const whittle_defect_kind *const named[] = {
    &whittle_defect_restrict,     &whittle_defect_impure,       &whittle_defect_const_write,
    &whittle_defect_aliasing,     &whittle_defect_unshared,     &whittle_defect_clobbered,
    &whittle_defect_lifetime,     &whittle_defect_endless_loop, &whittle_defect_false_attribute,
    &whittle_defect_dead_pointer, &whittle_defect_overflow,     &whittle_defect_uninitialised,
    &whittle_defect_race,         &whittle_defect_pointer_pair,
};
enum {
    PROMISES = 10
};
static const whittle_defect_kind others[] = {
    { .name = "an array index out of bounds",
      .pattern = "index .* out of bounds",
      .flag = "-fno-aggressive-loop-optimizations",
      .check = "bounds",
      .advice = "test the index before the access, or make the array larger." },
    { .name = "a left shift that overflows",
      .pattern = "left shift of",
      .flag = "-fwrapv",
      .check = "shift",
      .mild = true,
      .advice = "shift an unsigned value." },
    { .name = "a shift by too much",
      .pattern = "shift exponent",
      .check = "shift",
      .advice = "keep the count below the width of the type, and treat the full width as a case of "
                "its own." },
    { .name = "a division by zero",
      .pattern = "division by zero",
      .advice = "test the divisor first." },
    { .name = "a division that overflows",
      .pattern = "division of",
      .advice = "test the divisor first." },
    { .name = "a conversion of a number that is out of range",
      .pattern = "outside the range of representable",
      .check = "float-cast-overflow",
      .advice = "clamp the value before it is converted." },
    { .name = "a misaligned access",
      .pattern = "misaligned address",
      .flag = "-fno-tree-vectorize",
      .check = "alignment",
      .mild = true,
      .advice = "copy the bytes with memcpy() in place of the cast." },
    { .name = "a null pointer where none is allowed",
      .pattern = "null pointer",
      .flag = "-fno-delete-null-pointer-checks",
      .check = "null,nonnull-attribute",
      .mild = true,
      .advice = "test the pointer before this use, and not after it." },
    { .name = "a pointer overflow",
      .pattern = "pointer index expression|unsigned offset",
      .flag = "-fno-strict-overflow",
      .check = "pointer-overflow",
      .advice = "compare lengths in place of pointers." },
    { .name = "an invalid _Bool or enum value",
      .pattern = "not a valid value for type",
      .check = "bool,enum",
      .advice = "give the object a valid value before this read." },
    { .name = "a path that is declared unreachable",
      .pattern = "unreachable program point",
      .check = "unreachable" },
    { .name = "a function that ends without a return",
      .pattern = "end of a value-returning function",
      .check = "return",
      .advice = "return a value on every path." },
    { .name = "an invalid argument of a built-in function",
      .pattern = "which is not a valid argument",
      .check = "builtin" },
    { .name = "an array of a size that is not positive", .pattern = "variable length array bound" },
    { .name = "an access past the end of an object", .pattern = "insufficient space" },
    { .name = "an access outside a heap block",
      .pattern = "heap-buffer-overflow",
      .advice = "keep the access inside the object, or make the object larger." },
    { .name = "an access outside a local variable",
      .pattern = "stack-buffer-(over|under)flow",
      .advice = "keep the access inside the object, or make the object larger." },
    { .name = "an access outside a global variable",
      .pattern = "global-buffer-overflow",
      .advice = "keep the access inside the object, or make the object larger." },
    { .name = "a use after free",
      .pattern = "heap-use-after-free",
      .advice = "do not use the pointer once its block is freed or reallocated." },
    { .name = "a use of a local variable after its lifetime",
      .pattern = "stack-use-after-",
      .advice = "declare the variable in a scope that lasts as long as the pointer." },
    { .name = "an invalid free", .pattern = "double-free|attempting free|Invalid free" },
    { .name = "a copy between overlapping objects",
      .pattern = "param-overlap|destination overlap",
      .advice = "use memmove()." },
    { .name = "a stack overflow", .pattern = "stack-overflow" },
    { .name = "an invalid memory access", .pattern = "Invalid (read|write)|unaddressable" },
    { .name = "undefined behaviour", .pattern = "runtime error: |Sanitizer: " },
};

const whittle_defect_kind *whittle_defect_kind_at(size_t index)
{
    if (index < WHITTLE_COUNT(named))
        return named[index];
    index -= WHITTLE_COUNT(named);
    return index < WHITTLE_COUNT(others) ? &others[index] : NULL;
}

bool whittle_defect_is_promise(const whittle_defect_kind *kind)
{
    for (size_t i = 0; i < PROMISES; i++)
        if (named[i] == kind)
            return true;
    return false;
}

const char *whittle_defect_advice(whittle_arena *arena, const whittle_defect *defect)
{
    const whittle_defect_kind *kind = defect->kind;

    if (!kind->unnamed)
        return kind->advice;
    const char *name =
        defect->variable ? whittle_format(arena, "`%s`", defect->variable) : kind->unnamed;
    return whittle_text_replace(arena, whittle_text_of(kind->advice), "{}", name).bytes;
}
