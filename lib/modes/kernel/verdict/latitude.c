#include "modes/kernel/verdict/latitude.h"

/* Each wording holds where the kernel has the feature and those that the wording also needs. */
static const struct reason {
    unsigned feature;
    struct wording {
        const char *text;
        unsigned needs;
    } phrase, sentence;
} reasons[] = {
    { .feature = WHITTLE_CL_DEVICE_MACROS,
      .phrase = { "the source tests macros that the driver defines", WHITTLE_CL_TWO_DEVICES },
      .sentence = { "The source tests macros that the driver defines, so the device may be given "
                    "code that Oclgrind has not seen.",
                    WHITTLE_CL_TWO_DEVICES } },
    { .feature = WHITTLE_CL_ORDER,
      .phrase = { "the order of its work-items may matter" },
      .sentence = { "The kernel uses the results of atomics, or atomics that do not commute, or "
                    "prints parts of lines. So its results may rightly depend on the order of "
                    "work-items." } },
    { .feature = WHITTLE_CL_UNSPECIFIED,
      .phrase = { "it uses what OpenCL leaves to the device" },
      .sentence = { "The kernel uses sub-groups or operations of unspecified precision, whose "
                    "results may rightly differ between devices.",
                    WHITTLE_CL_TWO_DEVICES } },
    { .feature = WHITTLE_CL_OPTION_MACROS,
      .phrase = { "the source tests its build options" } }, /* for a verdict, a probe settles it */
    { .feature = WHITTLE_CL_INEXACT,
      .phrase = { "it uses functions that each device rounds in its own way",
                  WHITTLE_CL_TWO_DEVICES },
      .sentence = { "Only Oclgrind gives other results, and the kernel uses functions that each "
                    "device rounds in its own way.",
                    WHITTLE_CL_ONLY_OCLGRIND } },
    { .feature = WHITTLE_CL_COPIES_PADDING,
      .phrase = { "it copies a struct that may not be wholly set" },
      .sentence = { "The kernel copies a struct of which either a member or only padding is not "
                    "set." } },
};

static const char *first_reason(unsigned features, bool as_sentence)
{
    for (const struct reason *each = reasons; each < reasons + WHITTLE_COUNT(reasons); each++) {
        const struct wording *wording = as_sentence ? &each->sentence : &each->phrase;
        if (wording->text && !((each->feature | wording->needs) & ~features))
            return wording->text;
    }
    return NULL;
}

const char *whittle_latitude_phrase(unsigned features)
{
    return first_reason(features, false);
}

const char *whittle_latitude_sentence(unsigned features)
{
    return first_reason(features, true);
}
