#include "engine/dialect/cuda.h"

#include "base/pattern.h"

#include <string.h>

const char whittle_cuda_as_cxx[] =
    "-xc++ -std=gnu++17 --target=nvptx64-nvidia-cuda -D__global__= "
    "-D__device__= -D__host__= -D__shared__= -D__constant__= -D__managed__=";

whittle_call whittle_cuda_options(whittle_arena *arena, const whittle_strings *words)
{
    whittle_call call = whittle_call_parse(arena, words), kept = { .program = call.program };
    size_t seen = 0;

    WHITTLE_EACH (option, &call.arguments) {
        if ((option->roles & (WHITTLE_ROLE_INPUT | WHITTLE_ROLE_OUTPUT | WHITTLE_ROLE_SIDE_OUTPUT |
                              WHITTLE_ROLE_DEPENDENCY | WHITTLE_ROLE_STAGE |
                              WHITTLE_ROLE_CUDA_STAGE | WHITTLE_ROLE_LINK)) ||
            strcmp(option->name, "-x") == 0 || ((option->roles & WHITTLE_ROLE_DEVICE) && seen++))
            continue;
        WHITTLE_PUSH(arena, &kept.arguments, *option);
    }
    return kept;
}

const char *whittle_cuda_side_option(const char *compiler, bool device)
{
    if (whittle_compiler_is_nvcc(compiler))
        return device ? NULL : "-U__CUDA_ARCH__";
    return device ? "--cuda-device-only" : "--cuda-host-only";
}

whittle_text whittle_cuda_respell(whittle_arena *arena, whittle_text preprocessed)
{
    const whittle_pattern *keyword = whittle_pattern_of(
        arena, "__attribute__\\(\\((global|device|host|shared|constant|managed)\\)\\)");
    const whittle_pattern *pragma =
        whittle_pattern_of(arena, "^ *#pragma (nv_exec_check|hd_warning)_disable$");

    return whittle_pattern_replace(
        arena, pragma, whittle_pattern_replace(arena, keyword, preprocessed, "__${1}__"), "");
}
