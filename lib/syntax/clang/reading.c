/* Positions, diagnostics and inactive branches of a translation unit. */
#include "syntax/clang/reading.h"

#include <string.h>
#include <xxhash.h>

whittle_position whittle_reading_locate(const whittle_reading *reading, CXSourceLocation location)
{
    CXFile file;
    whittle_position position = { .file = WHITTLE_ELSEWHERE, .offset = 0 };
    clang_getFileLocation(location, &file, NULL, NULL, &position.offset);
    WHITTLE_EACH (opened, &reading->opened) {
        if (file && clang_File_isEqual(opened->handle, file)) {
            position.file = opened->file;
            break;
        }
    }
    return position;
}

char *whittle_reading_string(const whittle_reading *reading, CXString string)
{
    const char *bytes = clang_getCString(string);
    char *copy = whittle_format(reading->arena, "%s", bytes ? bytes : "");
    clang_disposeString(string);
    return copy;
}

/* libclang does not number its diagnostics. The words before the first quoted name stay the
 * same when names and types change. */
static uint64_t kind_of(const char *option, const char *message)
{
    bool specific = *option && strcmp(option, "-Wpedantic") != 0;
    return specific ? XXH3_64bits(option, strlen(option))
                    : XXH3_64bits(message, strcspn(message, "'(0123456789"));
}

static const char *with_notes(const whittle_reading *reading, CXDiagnostic diagnostic,
                              const char *message)
{
    CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
    whittle_buffer text = { .arena = reading->arena };
    whittle_buffer_string(&text, message);
    for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); i++) {
        CXString note = clang_getDiagnosticSpelling(clang_getDiagnosticInSet(notes, i));
        whittle_buffer_format(&text, "\n%s", whittle_reading_string(reading, note));
    }
    return whittle_buffer_view(&text).bytes;
}

void whittle_reading_diagnostics(whittle_reading *reading)
{
    enum {
        MOST = 400000
    };
    unsigned count = clang_getNumDiagnostics(reading->unit);
    for (unsigned i = 0; i < WHITTLE_MIN(count, MOST); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(reading->unit, i);
        enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
        if (severity >= CXDiagnostic_Warning) {
            whittle_position at =
                whittle_reading_locate(reading, clang_getDiagnosticLocation(diagnostic));
            const char *option =
                whittle_reading_string(reading, clang_getDiagnosticOption(diagnostic, NULL));
            const char *message =
                whittle_reading_string(reading, clang_getDiagnosticSpelling(diagnostic));
            whittle_message_put_number(reading->reply, WHITTLE_RECORD_DIAGNOSTIC);
            whittle_message_put_number(reading->reply, at.file);
            whittle_message_put_number(reading->reply, at.offset);
            whittle_message_put_number(reading->reply, severity >= CXDiagnostic_Error);
            whittle_message_put_text(reading->reply, whittle_text_of(option));
            whittle_message_put_number(reading->reply, kind_of(option, message));
            if (!(reading->wishes & (WHITTLE_WISH_MESSAGES | WHITTLE_WISH_PROBES)))
                message = "";
            else if (severity >= CXDiagnostic_Error)
                message = with_notes(reading, diagnostic, message);
            whittle_message_put_text(reading->reply, whittle_text_of(message));
        }
        clang_disposeDiagnostic(diagnostic);
    }
}

void whittle_reading_skipped(whittle_reading *reading)
{
    WHITTLE_EACH (opened, &reading->opened) {
        if (reading->described[opened->file])
            continue;
        CXSourceRangeList *list = clang_getSkippedRanges(reading->unit, opened->handle);
        for (unsigned i = 0; i < list->count; i++) {
            whittle_message_put_number(reading->reply, WHITTLE_RECORD_SKIPPED);
            whittle_message_put_number(reading->reply, opened->file);
            whittle_message_put_number(
                reading->reply,
                whittle_reading_locate(reading, clang_getRangeStart(list->ranges[i])).offset);
            whittle_message_put_number(
                reading->reply,
                whittle_reading_locate(reading, clang_getRangeEnd(list->ranges[i])).offset);
        }
        clang_disposeSourceRangeList(list);
    }
}
