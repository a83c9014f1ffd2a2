/* The keywords of C with its GNU and C23 additions, and of OpenCL C, by the part they play in
 * the grammar. C++ is known only as far as it is C. */
#include "source/lexer.h"

#include <string.h>

/* Each word has a space on both sides. */
static const struct family {
    whittle_keyword keyword;
    bool opencl;
    const char *words;
} families[] = {
    { WHITTLE_KEYWORD_TYPE, false,
      " int char void long short unsigned signed float double _Bool _Complex __complex__ "
      "__signed__ __signed __int128 __auto_type __builtin_va_list _Float16 __fp16 __float128 " },
    { WHITTLE_KEYWORD_STATEMENT, false,
      " if else return for while do switch case default break continue goto " },
    { WHITTLE_KEYWORD_QUALIFIER, false,
      " const volatile restrict __restrict __restrict__ __const __const__ __volatile "
      "__volatile__ _Atomic _Nullable _Nonnull " },
    { WHITTLE_KEYWORD_STORAGE, false,
      " static extern typedef inline register auto __inline __inline__ _Noreturn _Thread_local "
      "__thread thread_local constexpr " },
    { WHITTLE_KEYWORD_TAG, false, " struct union enum " },
    { WHITTLE_KEYWORD_ATTRIBUTE, false, " __attribute__ __attribute __declspec _Alignas alignas " },
    { WHITTLE_KEYWORD_TYPEOF, false, " typeof __typeof __typeof__ typeof_unqual _BitInt _ExtInt " },
    { WHITTLE_KEYWORD_SIZEOF, false, " sizeof _Alignof __alignof __alignof__ alignof " },
    { WHITTLE_KEYWORD_PREFIX, false, " __extension__ __real__ __imag__ __real __imag " },
    { WHITTLE_KEYWORD_ASM, false, " asm __asm __asm__ " },
    { WHITTLE_KEYWORD_TYPE, true,
      " uchar ushort uint ulong half bool sampler_t event_t image1d_t image2d_t image3d_t "
      "image1d_array_t image2d_array_t image1d_buffer_t " },
    { WHITTLE_KEYWORD_QUALIFIER, true,
      " global local constant private generic __global __local __constant __private __generic "
      "read_only write_only read_write __read_only __write_only __read_write " },
    { WHITTLE_KEYWORD_STORAGE, true, " kernel __kernel " },
};

enum {
    LONGEST = 20
};

/* With whittle_wordlist_has(), lexing would take 40% longer. */
static bool listed(const char *words, whittle_text word)
{
    char spaced[LONGEST + 3] = " ";
    memcpy(spaced + 1, word.bytes, word.size);
    spaced[word.size + 1] = ' ';
    return strstr(words, spaced) != NULL;
}

static bool is_vector_type(whittle_text word)
{
    size_t stem = word.size;
    while (stem && word.bytes[stem - 1] >= '0' && word.bytes[stem - 1] <= '9')
        stem--;
    return listed(" 2 3 4 8 16 ", (whittle_text){ word.bytes + stem, word.size - stem }) &&
           listed(" char uchar short ushort int uint long ulong half float double ",
                  (whittle_text){ word.bytes, stem });
}

whittle_keyword whittle_keyword_of(whittle_text word, whittle_language language)
{
    if (word.size < 2 || word.size > LONGEST || !whittle_language_is_source(language))
        return WHITTLE_KEYWORD_NONE;
    bool opencl = language == WHITTLE_LANGUAGE_OPENCL;
    for (size_t i = 0; i < WHITTLE_COUNT(families); i++)
        if ((opencl || !families[i].opencl) && listed(families[i].words, word))
            return families[i].keyword;
    return opencl && is_vector_type(word) ? WHITTLE_KEYWORD_TYPE : WHITTLE_KEYWORD_NONE;
}
