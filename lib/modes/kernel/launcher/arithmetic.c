/* Makes Oclgrind report signed overflow, division by zero and conversions out of range.
 *
 * It checks none of these, and cannot run the intrinsics that -ftrapv and UBSan use. But its
 * program binary is LLVM bitcode, and under Oclgrind the very LLVM that wrote it is loaded in this
 * process. So before each risky instruction we add the equivalent of
 *
 *     char slot;  (&slot)[went_wrong] = 0;
 *
 * and Oclgrind reports the invalid write, with the source line and the name of the pointer.
 * Working on bitcode covers macros, ++ and += alike.
 *
 * Nothing links LLVM: the functions are looked up at run time, from its stable C interface. */
#include "modes/kernel/launcher/launcher.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

typedef void *ref; /* any of LLVM's handles */

#define LLVM_FUNCTIONS(X)                                                                          \
    X(ref, BuildAlloca, ref, ref, const char *)                                                    \
    X(ref, BuildBinOp, ref, int, ref, ref, const char *)                                           \
    X(ref, BuildExtractElement, ref, ref, ref, const char *)                                       \
    X(ref, BuildFCmp, ref, int, ref, ref, const char *)                                            \
    X(ref, BuildGEP2, ref, ref, ref, ref *, unsigned, const char *)                                \
    X(ref, BuildICmp, ref, int, ref, ref, const char *)                                            \
    X(ref, BuildStore, ref, ref, ref)                                                              \
    X(ref, BuildZExt, ref, ref, ref, const char *)                                                 \
    X(ref, ConstInt, ref, unsigned long long, int)                                                 \
    X(ref, ConstReal, ref, double)                                                                 \
    X(ref, ContextCreate, void)                                                                    \
    X(ref, CreateBuilderInContext, ref)                                                            \
    X(ref, CreateMemoryBufferWithMemoryRangeCopy, const char *, size_t, const char *)              \
    X(void, DisposeMessage, char *)                                                                \
    X(size_t, GetBufferSize, ref)                                                                  \
    X(const char *, GetBufferStart, ref)                                                           \
    X(ref, GetFirstBasicBlock, ref)                                                                \
    X(ref, GetFirstFunction, ref)                                                                  \
    X(ref, GetFirstInstruction, ref)                                                               \
    X(int, GetInstructionOpcode, ref)                                                              \
    X(unsigned, GetIntTypeWidth, ref)                                                              \
    X(ref, GetNextBasicBlock, ref)                                                                 \
    X(ref, GetNextFunction, ref)                                                                   \
    X(ref, GetNextInstruction, ref)                                                                \
    X(ref, GetOperand, ref, unsigned)                                                              \
    X(int, GetTypeKind, ref)                                                                       \
    X(unsigned, GetVectorSize, ref)                                                                \
    X(ref, IntTypeInContext, ref, unsigned)                                                        \
    X(int, ParseBitcodeInContext, ref, ref, ref *, char **)                                        \
    X(void, PositionBuilderBefore, ref, ref)                                                       \
    X(char *, PrintValueToString, ref)                                                             \
    X(ref, TypeOf, ref)                                                                            \
    X(ref, WriteBitcodeToMemoryBuffer, ref)

/* Values of LLVMOpcode, LLVMIntPredicate, LLVMRealPredicate and LLVMTypeKind. */
enum {
    ADD = 8,
    SUBTRACT = 10,
    MULTIPLY = 12,
    DIVIDE_UNSIGNED = 14,
    DIVIDE = 15,
    REMAINDER_UNSIGNED = 17,
    REMAINDER = 18,
    AND = 23,
    OR = 24,
    XOR = 25,
    FLOAT_TO_UNSIGNED = 33,
    FLOAT_TO_SIGNED = 34,

    EQUAL = 32,
    UNEQUAL = 33,
    LESS = 40,

    AT_LEAST_OR_NAN = 11,
    BELOW_OR_NAN = 12,
    AT_MOST_OR_NAN = 13,

    INTEGER_TYPE = 8
};

typedef struct rewriter {
#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__); /* NOLINT: a declarator */
    LLVM_FUNCTIONS(DECLARE)
    ref context, builder;
    ref slot; /* one byte in the current function's frame */
} rewriter;

static ref apply(rewriter *llvm, int opcode, ref left, ref right)
{
    return llvm->BuildBinOp(llvm->builder, opcode, left, right, "");
}

static ref compare(rewriter *llvm, ref value, int predicate, unsigned long long number)
{
    return llvm->BuildICmp(llvm->builder, predicate, value,
                           llvm->ConstInt(llvm->TypeOf(value), number, 0), "");
}

static void complain_if(rewriter *llvm, ref condition, const char *mark)
{
    ref byte = llvm->IntTypeInContext(llvm->context, 8);
    ref index =
        llvm->BuildZExt(llvm->builder, condition, llvm->IntTypeInContext(llvm->context, 32), "");
    ref pointer = llvm->BuildGEP2(llvm->builder, byte, llvm->slot, &index, 1, mark);
    llvm->BuildStore(llvm->builder, llvm->ConstInt(byte, 0, 0), pointer);
}

/* The lowest value and -1: the one pair whose product and quotient do not fit. */
static ref negates_lowest(rewriter *llvm, ref value, ref factor)
{
    unsigned width = llvm->GetIntTypeWidth(llvm->TypeOf(value));
    return apply(llvm, AND, compare(llvm, value, EQUAL, 1ULL << (width - 1)),
                 compare(llvm, factor, EQUAL, ~0ULL >> (64 - width)));
}

static ref overflows(rewriter *llvm, int opcode, ref a, ref b)
{
    ref wrapped = apply(llvm, opcode, a, b);
    if (opcode == MULTIPLY) {
        /* Dividing undoes a product that fits. Oclgrind does not mind a divisor of 0. */
        ref lost = compare(llvm, apply(llvm, XOR, apply(llvm, DIVIDE, wrapped, a), b), UNEQUAL, 0);
        return apply(llvm, OR, apply(llvm, AND, compare(llvm, a, UNEQUAL, 0), lost),
                     negates_lowest(llvm, b, a));
    }
    ref could = opcode == ADD ? apply(llvm, XOR, b, wrapped) : apply(llvm, XOR, a, b);
    return compare(llvm, apply(llvm, AND, could, apply(llvm, XOR, a, wrapped)), LESS, 0);
}

/* Before LLVM 18, only an instruction's text shows whether it is signed. */
static bool must_not_wrap(rewriter *llvm, ref instruction)
{
    char *text = llvm->PrintValueToString(instruction);
    bool found = strstr(text, " nsw ") != NULL;
    llvm->DisposeMessage(text);
    return found;
}

static void check_division(rewriter *llvm, bool is_signed, ref a, ref b)
{
    if (llvm->GetTypeKind(llvm->TypeOf(a)) == INTEGER_TYPE) {
        complain_if(llvm, compare(llvm, b, EQUAL, 0), WHITTLE_MARK_DIVISION);
        if (is_signed)
            complain_if(llvm, negates_lowest(llvm, a, b), WHITTLE_MARK_OVERFLOW);
        return;
    }
    for (unsigned i = 0; i < llvm->GetVectorSize(llvm->TypeOf(a)); i++) {
        ref lane = llvm->ConstInt(llvm->IntTypeInContext(llvm->context, 32), i, 0);
        check_division(llvm, is_signed, llvm->BuildExtractElement(llvm->builder, a, lane, ""),
                       llvm->BuildExtractElement(llvm->builder, b, lane, ""));
    }
}

static void check_conversion(rewriter *llvm, bool is_signed, ref value, unsigned width)
{
    ref type = llvm->TypeOf(value);
    double limit = ldexp(1, (int)width - is_signed);

    /* The fraction is dropped first. For wide types no float lies between the two bounds. */
    bool tight = is_signed && width > 16;
    double lowest = !is_signed ? -1 : tight ? -limit : -limit - 1;
    ref low = llvm->BuildFCmp(llvm->builder, tight ? BELOW_OR_NAN : AT_MOST_OR_NAN, value,
                              llvm->ConstReal(type, lowest), "");
    ref high =
        llvm->BuildFCmp(llvm->builder, AT_LEAST_OR_NAN, value, llvm->ConstReal(type, limit), "");
    complain_if(llvm, apply(llvm, OR, low, high), WHITTLE_MARK_CONVERSION);
}

static void check_instruction(rewriter *llvm, ref instruction)
{
    int opcode = llvm->GetInstructionOpcode(instruction);
    ref type = llvm->TypeOf(instruction);
    bool scalar = llvm->GetTypeKind(type) == INTEGER_TYPE;
    llvm->PositionBuilderBefore(llvm->builder, instruction); /* takes its source line too */
    switch (opcode) {
    case ADD:
    case SUBTRACT:
    case MULTIPLY:
        if (scalar && must_not_wrap(llvm, instruction))
            complain_if(llvm,
                        overflows(llvm, opcode, llvm->GetOperand(instruction, 0),
                                  llvm->GetOperand(instruction, 1)),
                        WHITTLE_MARK_OVERFLOW);
        break;
    case DIVIDE:
    case DIVIDE_UNSIGNED:
    case REMAINDER:
    case REMAINDER_UNSIGNED:
        check_division(llvm, opcode == DIVIDE || opcode == REMAINDER,
                       llvm->GetOperand(instruction, 0), llvm->GetOperand(instruction, 1));
        break;
    case FLOAT_TO_SIGNED:
    case FLOAT_TO_UNSIGNED:
        if (scalar)
            check_conversion(llvm, opcode == FLOAT_TO_SIGNED, llvm->GetOperand(instruction, 0),
                             llvm->GetIntTypeWidth(type));
        break;
    default:
        break;
    }
}

static void check_function(rewriter *llvm, ref function)
{
    ref block = llvm->GetFirstBasicBlock(function);
    if (!block)
        return;
    llvm->PositionBuilderBefore(llvm->builder, llvm->GetFirstInstruction(block));
    llvm->slot = llvm->BuildAlloca(llvm->builder, llvm->IntTypeInContext(llvm->context, 8), "");
    for (; block; block = llvm->GetNextBasicBlock(block))
        for (ref at = llvm->GetFirstInstruction(block); at; at = llvm->GetNextInstruction(at))
            check_instruction(llvm, at);
}

bool whittle_arithmetic_instrument(whittle_text bitcode, whittle_text *out)
{
    rewriter llvm = { 0 };
    bool found = true;
#define LOOK_UP(result, name, ...)                                                                 \
    llvm.name = (__typeof__(llvm.name))dlsym(RTLD_DEFAULT, "LLVM" #name);                          \
    found &= llvm.name != NULL;
    LLVM_FUNCTIONS(LOOK_UP)
    if (!found)
        return false;

    ref module;
    char *complaint;
    llvm.context = llvm.ContextCreate();
    ref input = llvm.CreateMemoryBufferWithMemoryRangeCopy(bitcode.bytes, bitcode.size, "");
    if (llvm.ParseBitcodeInContext(llvm.context, input, &module, &complaint))
        return false;
    llvm.builder = llvm.CreateBuilderInContext(llvm.context);
    for (ref at = llvm.GetFirstFunction(module); at; at = llvm.GetNextFunction(at))
        check_function(&llvm, at);

    ref output = llvm.WriteBitcodeToMemoryBuffer(module);
    *out = (whittle_text){ llvm.GetBufferStart(output), llvm.GetBufferSize(output) };
    return true;
}
