/* Loops that the compiler may assume to end. One that neither stores nor calls is a function of the
 * registers at its top, so it never ends if those that steer it repeat. A counter of 32 bits or
 * more would take too long to come round, and is worked out instead. */
#include "checker/unit.h"

#include <string.h>

typedef struct loop {
    const whittle_checked_unit *unit;
    LLVMBasicBlockRef header;
    whittle_ir_values blocks, exits;
    whittle_checked_site site;
} loop;

static bool has_block(const loop *self, LLVMBasicBlockRef block)
{
    return whittle_ir_values_contain(&self->blocks, LLVMBasicBlockAsValue(block));
}

static bool is_inside(const loop *self, LLVMValueRef value)
{
    return LLVMIsAInstruction(value) && has_block(self, LLVMGetInstructionParent(value));
}

/* Walks back from the branches that close it. False for a loop that can be entered elsewhere. */
static bool find_blocks(loop *self, LLVMValueRef properties)
{
    whittle_arena *arena = self->unit->arena;

    WHITTLE_PUSH(arena, &self->blocks, LLVMBasicBlockAsValue(self->header));
    for (size_t i = 0; i < self->blocks.count; i++) {
        whittle_ir_values branches = whittle_users_of(arena, self->blocks.items[i]);
        if (branches.count == 0)
            return false;
        WHITTLE_EACH (branch, &branches) {
            if (!LLVMIsAInstruction(*branch))
                return false;
            LLVMBasicBlockRef from = LLVMGetInstructionParent(*branch);
            if ((i > 0 || whittle_metadata_of(*branch, "llvm.loop") == properties) &&
                !has_block(self, from))
                WHITTLE_PUSH(arena, &self->blocks, LLVMBasicBlockAsValue(from));
        }
    }
    return true;
}

/* False if it has a side effect. Collects what decides its branches. */
static bool read_body(loop *self, whittle_ir_values *steering)
{
    whittle_arena *arena = self->unit->arena;

    WHITTLE_EACH (block, &self->blocks) {
        for (LLVMValueRef each = LLVMGetFirstInstruction(LLVMValueAsBasicBlock(*block)); each;
             each = LLVMGetNextInstruction(each)) {
            if (LLVMIsALoadInst(each) && !LLVMGetVolatile(each) &&
                LLVMGetOrdering(each) == LLVMAtomicOrderingNotAtomic)
                self->site.flags |= WHITTLE_SITE_READS;
            else if (LLVMIsABranchInst(each) || LLVMIsASwitchInst(each))
                WHITTLE_PUSH(arena, steering, each);
            else if (!LLVMIsABinaryOperator(each) && !LLVMIsAUnaryOperator(each) &&
                     !LLVMIsACastInst(each) && !LLVMIsACmpInst(each) && !LLVMIsAPHINode(each) &&
                     !LLVMIsASelectInst(each) && !LLVMIsAGetElementPtrInst(each) &&
                     !whittle_is_marker(each) &&
                     !whittle_starts_with(whittle_callee_name(each), "llvm.f"))
                return false;
        }
    }
    WHITTLE_EACH (branch, steering)
        for (unsigned i = 0; i < LLVMGetNumSuccessors(*branch); i++)
            if (!has_block(self, LLVMGetSuccessor(*branch, i)))
                WHITTLE_PUSH(arena, &self->exits, *branch);

    for (size_t i = 0; i < steering->count; i++) {
        for (int k = 0; k < LLVMGetNumOperands(steering->items[i]); k++) {
            LLVMValueRef operand = LLVMGetOperand(steering->items[i], (unsigned)k);
            if (is_inside(self, operand) && !whittle_ir_values_contain(steering, operand))
                WHITTLE_PUSH(arena, steering, operand);
        }
    }
    return true;
}

static bool is_state(const loop *self, LLVMValueRef value)
{
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == self->header;
}

/* NULL for a value that does not fit. */
static LLVMValueRef as_word(const whittle_checked_unit *unit, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    unsigned bits = (unsigned)LLVMSizeOfTypeInBits(unit->layout, type);

    if (whittle_is_pointer(value))
        return LLVMBuildPtrToInt(unit->builder, value, unit->word, "");
    if (bits > 64 || (LLVMGetTypeKind(type) != LLVMIntegerTypeKind &&
                      type != LLVMFloatTypeInContext(unit->context) &&
                      type != LLVMDoubleTypeInContext(unit->context)))
        return NULL;
    value = LLVMBuildBitCast(unit->builder, value, LLVMIntTypeInContext(unit->context, bits), "");
    return LLVMBuildIntCast2(unit->builder, value, unit->word, false, "");
}

static void watch_state(const loop *self, const whittle_ir_values *steering)
{
    const whittle_checked_unit *unit = self->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef zero = whittle_word(unit, 0), state = zero;

    whittle_put_before(unit, LLVMGetFirstInstruction(self->header));
    WHITTLE_EACH (value, steering) {
        LLVMValueRef word = is_state(self, *value) ? as_word(unit, *value) : zero;
        if (!word)
            return;
        if (word == zero)
            continue;
        state = LLVMBuildMul(builder, LLVMBuildXor(builder, state, word, ""),
                             whittle_word(unit, 0x9e3779b97f4a7c15), "");
        state = LLVMBuildXor(builder, state,
                             LLVMBuildLShr(builder, state, whittle_word(unit, 32), ""), "");
    }
    LLVMValueRef hook =
        WHITTLE_HOOK(unit, "turn", whittle_site_emit(unit, self->site, 0), zero, state, zero);

    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(self->header));
    LLVMValueRef turn = LLVMBuildPhi(builder, unit->word, ""),
                 saved = LLVMBuildPhi(builder, unit->word, "");
    LLVMSetOperand(hook, 1, turn);
    LLVMSetOperand(hook, 3, saved);
    whittle_put_after(unit, hook);
    LLVMValueRef next = LLVMBuildAdd(builder, turn, whittle_word(unit, 1), "");

    whittle_ir_values branches = whittle_users_of(unit->arena, LLVMBasicBlockAsValue(self->header));
    WHITTLE_EACH (branch, &branches) {
        LLVMBasicBlockRef from = LLVMGetInstructionParent(*branch);
        LLVMAddIncoming(turn, has_block(self, from) ? &next : &zero, &from, 1);
        LLVMAddIncoming(saved, has_block(self, from) ? &hook : &zero, &from, 1);
    }
}

/* What each turn adds to or takes from the counter, if that is always the same; or NULL. */
static LLVMValueRef find_step(const loop *self, LLVMValueRef counter)
{
    LLVMValueRef next = NULL;

    for (unsigned i = 0; i < LLVMCountIncoming(counter); i++) {
        if (!has_block(self, LLVMGetIncomingBlock(counter, i)))
            continue;
        if (next && next != LLVMGetIncomingValue(counter, i))
            return NULL;
        next = LLVMGetIncomingValue(counter, i);
    }
    if (!next || !LLVMIsABinaryOperator(next) || LLVMGetOperand(next, 0) != counter ||
        (LLVMGetInstructionOpcode(next) != LLVMAdd && LLVMGetInstructionOpcode(next) != LLVMSub))
        return NULL;

    /* A signed counter overflows before it comes round, which is another fault. */
    bool wraps = !whittle_ir_says(next, " nsw ");
    return wraps && !is_inside(self, LLVMGetOperand(next, 1)) ? LLVMGetOperand(next, 1) : NULL;
}

/* A counter takes every value that has its bits below the lowest one of the step. If any of those
 * ends the loop, then so does the least, the greatest or the one next to the bound. */
static void watch_counter(const loop *self, LLVMValueRef exit)
{
    const whittle_checked_unit *unit = self->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef test = LLVMIsABranchInst(exit) ? LLVMIsAICmpInst(LLVMGetCondition(exit)) : NULL;

    if (!test || LLVMGetICmpPredicate(test) > LLVMIntULE ||
        !has_block(self, LLVMGetSuccessor(exit, 0)))
        return;
    LLVMValueRef counter = LLVMGetOperand(test, 0), bound = LLVMGetOperand(test, 1);
    LLVMValueRef step =
        is_state(self, counter) && !is_inside(self, bound) ? find_step(self, counter) : NULL;
    if (!step)
        return;

    whittle_put_before(unit, exit);
    LLVMValueRef moving = LLVMBuildOr(builder, step, LLVMBuildNeg(builder, step, ""), "");
    LLVMValueRef least = LLVMBuildAnd(builder, counter, LLVMBuildNot(builder, moving, ""), "");
    LLVMValueRef values[] = { least, LLVMBuildOr(builder, least, moving, ""),
                              LLVMBuildOr(builder, least, LLVMBuildAnd(builder, bound, moving, ""),
                                          "") };
    LLVMValueRef stays = test;
    for (size_t i = 0; i < WHITTLE_COUNT(values); i++)
        stays = LLVMBuildAnd(
            builder, stays,
            LLVMBuildICmp(builder, LLVMGetICmpPredicate(test), values[i], bound, ""), "");
    WHITTLE_HOOK(unit, "requirement", whittle_site_emit(unit, self->site, 0),
                 LLVMBuildNot(builder, stays, ""));
}

void whittle_watch_loop(whittle_function *function, LLVMValueRef branch)
{
    const whittle_checked_unit *unit = function->unit;
    LLVMValueRef properties = whittle_metadata_of(branch, "llvm.loop");
    LLVMValueRef start = whittle_node_operand(properties, 1);
    whittle_ir_values steering = { 0 };
    bool must_end = false;

    for (int i = 2; start && i < LLVMGetNumOperands(properties); i++)
        must_end |= strcmp(whittle_node_string(unit->arena, whittle_node_operand(properties, i), 0),
                           "llvm.loop.mustprogress") == 0;
    if (!must_end || LLVMGetMetadataKind(LLVMValueAsMetadata(start)) != LLVMDILocationMetadataKind)
        return;

    /* Once watched, a loop has a call, so a second branch that closes it finds a side effect. */
    loop self = { .unit = unit,
                  .header = LLVMGetSuccessor(branch, 0),
                  .site = { .place = whittle_location_place(unit, LLVMValueAsMetadata(start)),
                            .name = "the loop has no side effects and never ends",
                            .flags = WHITTLE_SITE_FATAL } };
    if (!find_blocks(&self, properties) || !read_body(&self, &steering) || self.exits.count == 0)
        return;
    if (self.exits.count == 1)
        watch_counter(&self, self.exits.items[0]);
    watch_state(&self, &steering);
}
