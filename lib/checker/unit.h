/* One translation unit under instrumentation, as clang's front end left it. */
#ifndef WHITTLE_CHECKER_UNIT_H
#define WHITTLE_CHECKER_UNIT_H

#include "base/text.h"
#include "checker/hooks.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <llvm/Config/llvm-config.h>

typedef WHITTLE_LIST(LLVMValueRef) whittle_ir_values;

typedef struct whittle_checked_unit {
    whittle_arena *arena;
    bool cxx;
    bool lifetimes; /* the build lets the compiler drop stores outside an object's lifetime */

    bool has_union;

    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMTypeRef pointer, word; /* as hooks take them */
} whittle_checked_unit;

/* A variable, as the debug information has it. */
typedef struct whittle_variable {
    LLVMValueRef storage;
    const char *name, *place;
    LLVMValueRef type; /* the debug information's */
    bool constant, restricted, parameter;
    bool jumpy;               /* see WHITTLE_SITE_JUMPY */
    LLVMValueRef initialiser; /* the one instruction that gives it its value, if there is one */
} whittle_variable;

typedef struct whittle_function {
    whittle_checked_unit *unit;
    LLVMValueRef value, frame;
    LLVMValueRef entered; /* the call of whittle_on_enter() */
    WHITTLE_LIST(whittle_variable) locals, parameters;
    bool has_holders;    /* see holders.c */
    bool keeps_restrict; /* no pointer that it loads can be based on a restrict parameter */
    whittle_ir_values fresh;
} whittle_function;

/* instrument.c: rewrites the bitcode file. */
whittle_status whittle_unit_instrument(whittle_checked_unit *unit, const char *path,
                                       whittle_error *error);

/* ir.c: reading and writing instructions. */
whittle_ir_values whittle_instructions_of(whittle_arena *arena, LLVMValueRef function);
whittle_ir_values whittle_users_of(whittle_arena *arena, LLVMValueRef value);
bool whittle_ir_values_contain(const whittle_ir_values *values, LLVMValueRef value);
const char *whittle_value_name(LLVMValueRef value);
bool whittle_is_pointer(LLVMValueRef value);
bool whittle_is_call(LLVMValueRef value);
LLVMValueRef whittle_without_casts(LLVMValueRef value);

/* Whether its printed form has these words. For what the C API has no getter of. */
bool whittle_ir_says(LLVMValueRef value, const char *words);

/* The function that a call names, or NULL; its name, or "". Both take any value. */
LLVMValueRef whittle_callee_of(LLVMValueRef value);
const char *whittle_callee_name(LLVMValueRef value);

/* Whether a call only marks something for the debugger or the optimiser. */
bool whittle_is_marker(LLVMValueRef value);

/* The local whose lifetime the instruction ends, or NULL. */
LLVMValueRef whittle_lifetime_ended(LLVMValueRef instruction);

/* Of a function, or of a call or its callee. NULL if there is none. */
LLVMAttributeRef whittle_attribute_of(LLVMValueRef value, LLVMAttributeIndex index,
                                      const char *name);

/* Both are NULL where there is none. */
LLVMValueRef whittle_metadata_of(LLVMValueRef instruction, const char *kind);
LLVMValueRef whittle_node_operand(LLVMValueRef node, int index);
const char *whittle_node_string(whittle_arena *arena, LLVMValueRef node, int index);

/* Where the next hook goes. After an invoke is on its normal path. */
void whittle_put_before(const whittle_checked_unit *unit, LLVMValueRef instruction);
void whittle_put_after(const whittle_checked_unit *unit, LLVMValueRef instruction);

LLVMValueRef whittle_word(const whittle_checked_unit *unit, uint64_t number);
LLVMValueRef whittle_local_words(const whittle_function *function, unsigned count);

/* A NULL string is an empty one. `size` is that of `site.bytes`. */
LLVMValueRef whittle_site_emit(const whittle_checked_unit *unit, whittle_checked_site site,
                               size_t size);

/* Calls whittle_on_NAME, with the arguments made pointers and words. */
LLVMValueRef whittle_hook_emit(const whittle_checked_unit *unit, const char *name,
                               LLVMValueRef *arguments, unsigned count);
#define WHITTLE_HOOK(unit, name, ...)                                                              \
    whittle_hook_emit(unit, name, (LLVMValueRef[]){ __VA_ARGS__ },                                 \
                      WHITTLE_COUNT(((LLVMValueRef[]){ __VA_ARGS__ })))

/* source.c: what the debug information says. A place is FILE:LINE, or "". */
const char *whittle_place_of(const whittle_checked_unit *unit, LLVMValueRef value);
const char *whittle_location_place(const whittle_checked_unit *unit, LLVMMetadataRef location);
const char *whittle_function_name(const whittle_checked_unit *unit, LLVMValueRef function);
bool whittle_mentions_union(const whittle_checked_unit *unit);
whittle_variable whittle_variable_of(const whittle_checked_unit *unit, LLVMValueRef storage,
                                     LLVMMetadataRef variable);

/* Its name is NULL if there is no such information. */
whittle_variable whittle_global_variable(const whittle_checked_unit *unit, LLVMValueRef global);

/* The name of the member whose address clang has named `address`, if it is a restrict pointer; or
 * NULL. `type` is its struct, or a pointer or reference to that. */
const char *whittle_restrict_member(const whittle_checked_unit *unit, LLVMValueRef type,
                                    const char *address);

/* roots.c: the one value that a pointer is based on, or NULL; and that as a WHITTLE_ROOT. */
LLVMValueRef whittle_base_of(whittle_arena *arena, LLVMValueRef pointer);
unsigned whittle_root_of(const whittle_function *function, LLVMValueRef base);

/* A bit for each restrict parameter that can be checked. Sets `keeps_restrict`. */
unsigned whittle_restrict_parameters(whittle_function *function);

/* holders.c: the first comes before the others. The last is for an access, at the builder's place.
 */
void whittle_find_holders(whittle_function *function, const whittle_ir_values *instructions);
void whittle_watch_holder(whittle_function *function, LLVMValueRef instruction);
void whittle_watch_reach(whittle_function *function, const whittle_checked_site *access,
                         LLVMValueRef pointer, LLVMValueRef size, bool writes);

/* objects.c. Finding the locals keeps in memory those that have to be watched. */
void whittle_declare_globals(whittle_checked_unit *unit, const whittle_ir_values *globals);
void whittle_declare_locals(whittle_function *function);
const whittle_variable *whittle_local_at(const whittle_function *function, LLVMValueRef storage);

/* accesses.c. `hook` is "read" or "write". */
void whittle_watch_access(whittle_function *function, LLVMValueRef instruction);
void whittle_watch_bytes(whittle_function *function, LLVMValueRef call, const char *hook,
                         LLVMValueRef pointer, LLVMValueRef size, unsigned flags);

/* calls.c */
void whittle_watch_call(whittle_function *function, LLVMValueRef call);
void whittle_watch_unseen(whittle_function *function, LLVMValueRef instruction);

/* For a function that is declared noreturn. `end` is a call of it, or where its body ends. */
void whittle_watch_return(const whittle_checked_unit *unit, LLVMValueRef end,
                          LLVMValueRef function);

/* lifetimes.c */
bool whittle_is_structor(const whittle_checked_unit *unit, LLVMValueRef function);
void whittle_watch_lifetime(whittle_function *function, LLVMValueRef call,
                            const whittle_ir_values *instructions);
void whittle_watch_realloc(whittle_function *function, LLVMValueRef call,
                           const whittle_ir_values *instructions);

/* loops.c: for the branch that closes a loop. */
void whittle_watch_loop(whittle_function *function, LLVMValueRef branch);

#endif
