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
 * Two kinds of call that Oclgrind gets wrong are also rewritten.
 *
 * Nothing links LLVM: the functions are looked up at run time, from its stable C interface. */
#include "modes/kernel/launcher/launcher.h"

#include <dlfcn.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* clang-format off */
#define LLVM_FUNCTIONS(X) \
    X(BuildAlloca) X(BuildBinOp) X(BuildExtractElement) X(BuildFCmp) X(BuildGEP2) X(BuildICmp) \
    X(BuildStore) X(BuildZExt) X(ConstInt) X(ConstReal) X(ContextCreate) \
    X(CreateBuilderInContext) X(CreateMemoryBufferWithMemoryRangeCopy) X(DisposeMessage) \
    X(GetBufferSize) X(GetBufferStart) X(GetFirstBasicBlock) X(GetFirstFunction) \
    X(GetFirstInstruction) X(GetInstructionOpcode) X(GetIntTypeWidth) X(GetNextBasicBlock) \
    X(GetNextFunction) X(GetNextInstruction) X(GetOperand) X(GetTypeKind) X(GetVectorSize) \
    X(IntTypeInContext) X(ParseBitcodeInContext2) X(PositionBuilderBefore) X(PrintValueToString) \
    X(AddFunction) X(BuildCall2) X(BuildInsertElement) X(BuildPtrToInt) X(ConstNull) \
    X(FunctionType) X(GetCalledValue) X(GetNamedFunction) X(GetNumArgOperands) X(GetValueName2) \
    X(InstructionEraseFromParent) X(IsDeclaration) X(ReplaceAllUsesWith) X(VectorType) \
    X(TypeOf) X(WriteBitcodeToMemoryBuffer)
/* clang-format on */

typedef struct rewriter {
#define DECLARE(name) __typeof__(LLVM##name) *(name);
    LLVM_FUNCTIONS(DECLARE)
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMValueRef slot; /* one byte in the current function's frame */
} rewriter;

static LLVMValueRef apply(rewriter *llvm, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right)
{
    return llvm->BuildBinOp(llvm->builder, opcode, left, right, "");
}

static LLVMValueRef compare(rewriter *llvm, LLVMValueRef value, LLVMIntPredicate predicate,
                            unsigned long long number)
{
    return llvm->BuildICmp(llvm->builder, predicate, value,
                           llvm->ConstInt(llvm->TypeOf(value), number, 0), "");
}

static void complain_if(rewriter *llvm, LLVMValueRef condition, const char *mark)
{
    LLVMTypeRef byte = llvm->IntTypeInContext(llvm->context, 8);
    LLVMValueRef index =
        llvm->BuildZExt(llvm->builder, condition, llvm->IntTypeInContext(llvm->context, 32), "");
    LLVMValueRef pointer = llvm->BuildGEP2(llvm->builder, byte, llvm->slot, &index, 1, mark);
    llvm->BuildStore(llvm->builder, llvm->ConstInt(byte, 0, 0), pointer);
}

/* The lowest value and -1: the one pair whose product and quotient do not fit. */
static LLVMValueRef negates_lowest(rewriter *llvm, LLVMValueRef value, LLVMValueRef factor)
{
    unsigned width = llvm->GetIntTypeWidth(llvm->TypeOf(value));
    return apply(llvm, LLVMAnd, compare(llvm, value, LLVMIntEQ, 1ULL << (width - 1)),
                 compare(llvm, factor, LLVMIntEQ, ~0ULL >> (64 - width)));
}

static LLVMValueRef overflows(rewriter *llvm, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    LLVMValueRef wrapped = apply(llvm, opcode, a, b);
    if (opcode == LLVMMul) {
        /* Dividing undoes a product that fits. Oclgrind does not mind a divisor of 0. */
        LLVMValueRef lost =
            compare(llvm, apply(llvm, LLVMXor, apply(llvm, LLVMSDiv, wrapped, a), b), LLVMIntNE, 0);
        return apply(llvm, LLVMOr, apply(llvm, LLVMAnd, compare(llvm, a, LLVMIntNE, 0), lost),
                     negates_lowest(llvm, b, a));
    }
    LLVMValueRef could =
        opcode == LLVMAdd ? apply(llvm, LLVMXor, b, wrapped) : apply(llvm, LLVMXor, a, b);
    return compare(llvm, apply(llvm, LLVMAnd, could, apply(llvm, LLVMXor, a, wrapped)), LLVMIntSLT,
                   0);
}

/* Before LLVM 18, only an instruction's text shows whether it is signed. */
static bool must_not_wrap(rewriter *llvm, LLVMValueRef instruction)
{
    char *text = llvm->PrintValueToString(instruction);
    bool found = strstr(text, " nsw ") != NULL;
    llvm->DisposeMessage(text);
    return found;
}

static void check_division(rewriter *llvm, bool is_signed, LLVMValueRef a, LLVMValueRef b)
{
    if (llvm->GetTypeKind(llvm->TypeOf(a)) == LLVMIntegerTypeKind) {
        complain_if(llvm, compare(llvm, b, LLVMIntEQ, 0), WHITTLE_MARK_DIVISION);
        if (is_signed)
            complain_if(llvm, negates_lowest(llvm, a, b), WHITTLE_MARK_OVERFLOW);
        return;
    }
    for (unsigned i = 0; i < llvm->GetVectorSize(llvm->TypeOf(a)); i++) {
        LLVMValueRef lane = llvm->ConstInt(llvm->IntTypeInContext(llvm->context, 32), i, 0);
        check_division(llvm, is_signed, llvm->BuildExtractElement(llvm->builder, a, lane, ""),
                       llvm->BuildExtractElement(llvm->builder, b, lane, ""));
    }
}

static void check_conversion(rewriter *llvm, bool is_signed, LLVMValueRef value, unsigned width)
{
    LLVMTypeRef type = llvm->TypeOf(value);
    double limit = ldexp(1, (int)width - is_signed);

    /* The fraction is dropped first. For wide types no float lies between the two bounds. */
    bool tight = is_signed && width > 16;
    double lowest = !is_signed ? -1 : tight ? -limit : -limit - 1;
    LLVMValueRef low = llvm->BuildFCmp(llvm->builder, tight ? LLVMRealULT : LLVMRealULE, value,
                                       llvm->ConstReal(type, lowest), "");
    LLVMValueRef high =
        llvm->BuildFCmp(llvm->builder, LLVMRealUGE, value, llvm->ConstReal(type, limit), "");
    complain_if(llvm, apply(llvm, LLVMOr, low, high), WHITTLE_MARK_CONVERSION);
}

/* For a call that takes an image, the check reads as many bytes of the argument's shadow as an
 * image's description has. The argument is only a pointer, so it finds garbage, and takes every
 * pixel for uninitialised. Oclgrind knows a built-in by the start of its name and reads the pointer
 * from the start of the argument, so it can be given a vector that is long enough. */
static void widen_image(rewriter *llvm, LLVMValueRef call)
{
    enum {
        LANES = 16,
        MOST_OPERANDS = 6
    };
    LLVMValueRef callee = llvm->GetCalledValue(call), operands[MOST_OPERANDS];
    LLVMTypeRef types[MOST_OPERANDS], word = llvm->IntTypeInContext(llvm->context, 64);
    unsigned count = llvm->GetNumArgOperands(call);
    char other[256];
    size_t size;
    const char *name = llvm->GetValueName2(callee, &size), *image = strstr(name, "ocl_image");
    if (!image || !llvm->IsDeclaration(callee) || !count || count > MOST_OPERANDS)
        return;

    for (unsigned i = 0; i < count; i++)
        operands[i] = llvm->GetOperand(call, i);
    operands[0] = llvm->BuildInsertElement(
        llvm->builder, llvm->ConstNull(llvm->VectorType(word, LANES)),
        llvm->BuildPtrToInt(llvm->builder, operands[0], word, ""), llvm->ConstNull(word), "");
    for (unsigned i = 0; i < count; i++)
        types[i] = llvm->TypeOf(operands[i]);
    snprintf(other, sizeof other, "%.*sOCL%s", (int)(image - name), name, image + strlen("ocl"));
    LLVMTypeRef type = llvm->FunctionType(llvm->TypeOf(call), types, count, 0);
    callee = llvm->GetNamedFunction(llvm->module, other);
    callee = callee ? callee : llvm->AddFunction(llvm->module, other, type);
    llvm->ReplaceAllUsesWith(call,
                             llvm->BuildCall2(llvm->builder, type, callee, operands, count, ""));
    llvm->InstructionEraseFromParent(call);
}

/* Inlining leaves such hints, even without optimisation, and Oclgrind gives up at them. */
static bool is_hint(rewriter *llvm, LLVMValueRef call)
{
    size_t size;
    const char *name = llvm->GetValueName2(llvm->GetCalledValue(call), &size);
    return whittle_starts_with(name, "llvm.experimental.noalias.") ||
           strcmp(name, "llvm.assume") == 0;
}

static void check_instruction(rewriter *llvm, LLVMValueRef instruction)
{
    LLVMOpcode opcode = llvm->GetInstructionOpcode(instruction);
    LLVMTypeRef type = llvm->TypeOf(instruction);
    bool scalar = llvm->GetTypeKind(type) == LLVMIntegerTypeKind;
    llvm->PositionBuilderBefore(llvm->builder, instruction); /* takes its source line too */
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
        if (scalar && must_not_wrap(llvm, instruction))
            complain_if(llvm,
                        overflows(llvm, opcode, llvm->GetOperand(instruction, 0),
                                  llvm->GetOperand(instruction, 1)),
                        WHITTLE_MARK_OVERFLOW);
        break;
    case LLVMSDiv:
    case LLVMUDiv:
    case LLVMSRem:
    case LLVMURem:
        check_division(llvm, opcode == LLVMSDiv || opcode == LLVMSRem,
                       llvm->GetOperand(instruction, 0), llvm->GetOperand(instruction, 1));
        break;
    case LLVMFPToSI:
    case LLVMFPToUI:
        if (scalar)
            check_conversion(llvm, opcode == LLVMFPToSI, llvm->GetOperand(instruction, 0),
                             llvm->GetIntTypeWidth(type));
        break;
    case LLVMCall:
        if (is_hint(llvm, instruction))
            llvm->InstructionEraseFromParent(instruction);
        else
            widen_image(llvm, instruction);
        break;
    default:
        break;
    }
}

static void check_function(rewriter *llvm, LLVMValueRef function)
{
    LLVMBasicBlockRef block = llvm->GetFirstBasicBlock(function);
    if (!block)
        return;
    llvm->PositionBuilderBefore(llvm->builder, llvm->GetFirstInstruction(block));
    llvm->slot = llvm->BuildAlloca(llvm->builder, llvm->IntTypeInContext(llvm->context, 8), "");
    for (; block; block = llvm->GetNextBasicBlock(block))
        for (LLVMValueRef at = llvm->GetFirstInstruction(block), next; at; at = next) {
            next = llvm->GetNextInstruction(at);
            check_instruction(llvm, at);
        }
}

bool whittle_bitcode_instrument(whittle_text bitcode, whittle_text *out)
{
    rewriter llvm = { 0 };
    bool found = true;
#define LOOK_UP(name)                                                                              \
    llvm.name = (__typeof__(llvm.name))dlsym(RTLD_DEFAULT, "LLVM" #name);                          \
    found &= llvm.name != NULL;
    LLVM_FUNCTIONS(LOOK_UP)
    if (!found)
        return false;

    llvm.context = llvm.ContextCreate();
    LLVMMemoryBufferRef input =
        llvm.CreateMemoryBufferWithMemoryRangeCopy(bitcode.bytes, bitcode.size, "");
    if (llvm.ParseBitcodeInContext2(llvm.context, input, &llvm.module))
        return false;
    llvm.builder = llvm.CreateBuilderInContext(llvm.context);
    for (LLVMValueRef at = llvm.GetFirstFunction(llvm.module); at; at = llvm.GetNextFunction(at))
        check_function(&llvm, at);

    LLVMMemoryBufferRef output = llvm.WriteBitcodeToMemoryBuffer(llvm.module);
    *out = (whittle_text){ llvm.GetBufferStart(output), llvm.GetBufferSize(output) };
    return true;
}
