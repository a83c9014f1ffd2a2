/* Every thread works in the C locale, whatever the host has set, so that numbers are read and
 * written as compilers and scripts have them. */
#ifndef WHITTLE_BASE_LOCALE_H
#define WHITTLE_BASE_LOCALE_H

#include <locale.h>

/* For uselocale(). The C library keeps this one in static memory, so it is not to be freed. */
static inline locale_t whittle_plain_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

#endif
