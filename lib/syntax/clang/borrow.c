/* Writes out the few macros and declarations that a unit uses of the system's headers, so that
 * they can stand in for its #include lines.
 *
 * Every name in our files is wanted, and so is every name in the text of what is wanted. */
#include "source/lexer.h"
#include "syntax/clang/reading.h"

#include <stdlib.h>
#include <string.h>

typedef struct offer {
    const char *name;
    CXCursor cursor;
    size_t order;
    bool seen;
    const char *text; /* once it is wanted */
} offer;

typedef struct lender {
    whittle_reading *reading;
    WHITTLE_LIST(offer) offers;
} lender;

/* What <assert.h> defines depends on flags, which may differ between the test's builds. */
static bool is_lent(const whittle_reading *reading, CXCursor cursor)
{
    CXFile file;
    CXSourceLocation location = clang_getCursorLocation(cursor);
    clang_getFileLocation(location, &file, NULL, NULL, NULL);
    return file && whittle_reading_locate(reading, location).file == WHITTLE_ELSEWHERE &&
           !whittle_ends_with(whittle_reading_string(reading, clang_getFileName(file)),
                              "/assert.h");
}

static enum CXChildVisitResult gather(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    lender *l = data;
    if ((cursor.kind != CXCursor_MacroDefinition && !clang_isDeclaration(cursor.kind)) ||
        !is_lent(l->reading, cursor))
        return CXChildVisit_Continue;
    const char *name = whittle_reading_string(l->reading, clang_getCursorSpelling(cursor));
    WHITTLE_PUSH(l->reading->arena, &l->offers,
                 (offer){ .name = name, .cursor = cursor, .order = l->offers.count });
    return cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static const char *macro_text(const whittle_reading *reading, CXCursor cursor)
{
    CXFile file;
    unsigned begin, end;
    CXSourceRange extent = clang_getCursorExtent(cursor);
    clang_getFileLocation(clang_getRangeStart(extent), &file, NULL, NULL, &begin);
    clang_getFileLocation(clang_getRangeEnd(extent), NULL, NULL, NULL, &end);
    const char *bytes = clang_getFileContents(reading->unit, file, NULL);
    return bytes ? whittle_format(reading->arena, "#define %.*s", (int)(end - begin), bytes + begin)
                 : "";
}

/* From 22 on, clang prints the types of built-in functions by names that no header declares. */
static const char *without_private_types(const whittle_reading *reading, const char *text)
{
    whittle_tokens tokens = { 0 };
    whittle_lex(reading->arena, whittle_text_of(text), WHITTLE_LANGUAGE_C, &tokens);
    whittle_buffer out = { .arena = reading->arena };
    WHITTLE_EACH (token, &tokens) {
        bool size = whittle_token_is(token, "__size_t");
        if (!size && !whittle_token_is(token, "__ptrdiff_t"))
            continue;
        whittle_buffer_format(&out, "%.*s%s", (int)(token->at - text), text,
                              size ? "__SIZE_TYPE__" : "__PTRDIFF_TYPE__");
        text = token->at + token->size;
    }
    whittle_buffer_string(&out, text);
    return whittle_buffer_view(&out).bytes;
}

static const char *declaration_text(const whittle_reading *reading, const offer *each)
{
    CXCursor cursor = each->cursor;
    if (cursor.kind == CXCursor_EnumConstantDecl)
        return whittle_format(reading->arena, "enum { %s = %lld };", each->name,
                              clang_getEnumConstantDeclValue(cursor));
    if (cursor.kind == CXCursor_EnumDecl)
        return "";

    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    bool is_typedef = cursor.kind == CXCursor_TypedefDecl;
    if (is_typedef && type.kind == CXType_Enum)
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    const char *spelling = whittle_reading_string(reading, clang_getTypeSpelling(type));
    if (is_typedef && type.kind >= CXType_Void && type.kind <= CXType_LongDouble)
        return whittle_format(reading->arena, "typedef %s %s;", spelling, each->name);

    /* A record with no tag is spelt by the name of its typedef. */
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_PolishForDeclaration, 1);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_IncludeTagDefinition,
                                     is_typedef && strcmp(spelling, each->name) == 0);
    const char *text =
        whittle_reading_string(reading, clang_getCursorPrettyPrinted(cursor, policy));
    clang_PrintingPolicy_dispose(policy);

    /* From 16 on, such a record also goes by that name itself. */
    if (whittle_starts_with(text, "struct {") || whittle_starts_with(text, "union {"))
        return "";
    bool has_body = cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor);
    return whittle_format(reading->arena, "%s%s", without_private_types(reading, text),
                          has_body ? "" : ";");
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const offer *)a)->name, ((const offer *)b)->name);
}

static int by_order(const void *a, const void *b)
{
    size_t left = ((const offer *)a)->order, right = ((const offer *)b)->order;
    return (left > right) - (left < right);
}

static void want_names(lender *l, whittle_text text, bool macros);

/* Of several macros of one name the last counts. */
static void want(lender *l, const char *name, bool macros)
{
    offer key = { .name = name }, *macro = NULL, *end = l->offers.items + l->offers.count;
    offer *each = bsearch(&key, l->offers.items, l->offers.count, sizeof key, by_name);
    while (each && each > l->offers.items && by_name(each - 1, &key) == 0)
        each--;
    for (; each && each < end && by_name(each, &key) == 0; each++) {
        if (each->cursor.kind == CXCursor_MacroDefinition) {
            macro = !macro || each->order > macro->order ? each : macro;
        } else if (!each->seen) {
            each->seen = true;
            each->text = declaration_text(l->reading, each);
            want_names(l, whittle_text_of(each->text), false);
        }
    }
    if (macros && macro && !macro->seen) {
        macro->seen = true;
        macro->text = macro_text(l->reading, macro->cursor);
        want_names(l, whittle_text_of(macro->text), true);
    }
}

static void want_names(lender *l, whittle_text text, bool macros)
{
    whittle_tokens tokens = { 0 };
    whittle_lex(l->reading->arena, text, WHITTLE_LANGUAGE_C, &tokens);
    bool in_include = false;
    WHITTLE_EACH (token, &tokens) {
        in_include = (token->flags & WHITTLE_IN_DIRECTIVE) &&
                     !(token->flags & WHITTLE_STARTS_LINE) &&
                     (in_include || whittle_token_is(token, "include"));
        if (token->kind == WHITTLE_TOKEN_NAME && !in_include)
            want(l, whittle_text_copy(l->reading->arena, whittle_token_text(token)).bytes, macros);
    }
}

void whittle_reading_borrow(whittle_reading *reading)
{
    lender l = { .reading = reading };
    clang_visitChildren(clang_getTranslationUnitCursor(reading->unit), gather, &l);
    if (!l.offers.count)
        return;
    qsort(l.offers.items, l.offers.count, sizeof(offer), by_name);
    WHITTLE_EACH (opened, &reading->opened)
        want_names(&l, reading->files->items[opened->file].text, true);
    qsort(l.offers.items, l.offers.count, sizeof(offer), by_order);

    /* Declarations are printed with macros expanded, so they go before the macros. */
    whittle_buffer text = { .arena = reading->arena };
    for (int macros = 0; macros < 2; macros++)
        WHITTLE_EACH (each, &l.offers)
            if (each->text && (each->cursor.kind == CXCursor_MacroDefinition) == macros)
                whittle_buffer_format(&text, "%s\n", each->text);
    whittle_message_put_number(reading->reply, WHITTLE_RECORD_BORROWED);
    whittle_message_put_number(reading->reply, reading->main_file);
    whittle_message_put_text(reading->reply, whittle_buffer_view(&text));
}
