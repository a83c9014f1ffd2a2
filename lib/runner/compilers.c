/* A driver's name is [TARGET-]DRIVER[VERSION][-VARIANT]. What follows the driver decides:
 * gcc-12 compiles, while gcc-ar-12 and clang-format do not. */
#include "runner/compilers.h"

#include "base/wordlist.h"

#include <string.h>

static const char drivers[] =
    "cc c++ CC c89 c99 c11 c17 gcc g++ xgcc xg++ clang clang++ pcc p++ tcc chibicc cproc kefir "
    "lacc slimcc ccomp sdcc icc icpc icx icpx ifort ifx dpcpp nvcc nvc nvc++ nvfortran pgcc pgc++ "
    "hipcc amdclang amdclang++ armclang armclang++ armcc xlc xlC xlclang suncc craycc emcc em++ "
    "gfortran f77 f95 flang ftn gccgo gdc gccrs mpicc mpicxx mpic++ mpiCC mpifort mpif90 mpiicc";
static const char variants[] = "posix win32 new mp trunk snapshot git dev debug release exe real";
static const char wrappers[] = "ccache sccache distcc icecc buildcache";

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool is_driver(const char *word, size_t size)
{
    size_t stem = size;
    while (stem > 0 && is_digit(word[stem - 1]))
        stem--;
    /* gcc12 is a driver with its version, but cc1 is the compiler proper. */
    return whittle_wordlist_has(drivers, (whittle_text){ word, size }) ||
           (stem > 2 && whittle_wordlist_has(drivers, (whittle_text){ word, stem }));
}

static const char *base_name(const char *program)
{
    const char *slash = strrchr(program, '/');
    return slash ? slash + 1 : program;
}

bool whittle_program_is_compiler(const char *program)
{
    bool found = false;
    for (const char *word = base_name(program); *word;) {
        size_t size = strcspn(word, "-.");
        if (is_driver(word, size))
            found = word == base_name(program) || word[-1] == '-';
        else if (!is_digit(*word) && !whittle_wordlist_has(variants, (whittle_text){ word, size }))
            found = false;
        word += size + (word[size] != '\0');
    }
    return found;
}

bool whittle_program_is_compiler_wrapper(const char *program)
{
    const char *name = base_name(program);
    return whittle_wordlist_has(wrappers, (whittle_text){ name, strlen(name) });
}
