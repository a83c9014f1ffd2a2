/* Sends every declaration, statement and expression of our files, parents first, with its type
 * and constant value. */
#include "syntax/clang/reading.h"
#include "syntax/literal.h"
#include "syntax/snapshot.h"

#include <string.h>

enum {
    TYPE_SLOTS = 1024,
    MOST_INSTANCES = 2000
};

typedef struct walk {
    whittle_reading *reading;
    struct {
        const void *identity;
        size_t number;
    } types[TYPE_SLOTS];              /* a type that has lost its slot is sent again */
    WHITTLE_LIST(CXCursor) instances; /* what is referred to within instantiated templates */
} walk;

static whittle_type_kind kind_of(CXType type)
{
    if (type.kind >= CXType_Bool && type.kind <= CXType_Int128)
        return WHITTLE_TYPE_INTEGER;
    switch (type.kind) {
    case CXType_Void:
        return WHITTLE_TYPE_VOID;
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble:
    case CXType_Half:
        return WHITTLE_TYPE_FLOAT;
    case CXType_Pointer:
        return WHITTLE_TYPE_POINTER;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
        return WHITTLE_TYPE_ARRAY;
    case CXType_Record:
        return WHITTLE_TYPE_RECORD;
    case CXType_Vector:
    case CXType_ExtVector:
        return WHITTLE_TYPE_VECTOR;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        return WHITTLE_TYPE_FUNCTION;
    default:
        return WHITTLE_TYPE_OTHER;
    }
}

/* A pointer's own qualifiers stand at the end of its spelling, and any other type's in front. */
static char *unqualified(char *spelling, bool pointer)
{
    static const char *const qualifiers[] = { "const",    "volatile", "restrict",  "__private",
                                              "__global", "__local",  "__constant" };
    for (size_t i = 0; i < WHITTLE_COUNT(qualifiers); i++) {
        size_t size = strlen(qualifiers[i]);
        if (pointer && whittle_ends_with(spelling, qualifiers[i]))
            spelling[strlen(spelling) - size] = '\0';
        else if (pointer && whittle_ends_with(spelling, " "))
            spelling[strlen(spelling) - 1] = '\0';
        else if (!pointer && whittle_starts_with(spelling, qualifiers[i]) && spelling[size] == ' ')
            spelling += size + 1;
        else
            continue;
        i = (size_t)-1;
    }
    return spelling;
}

static const char *spell(const whittle_reading *reading, CXType type)
{
    if (type.kind == CXType_ExtVector) {
        const char *element = spell(reading, clang_getCanonicalType(clang_getElementType(type)));
        bool is_unsigned = whittle_starts_with(element, "unsigned ");
        return whittle_format(reading->arena, "%s%s%lld", is_unsigned ? "u" : "",
                              element + (is_unsigned ? 9 : 0), clang_getNumElements(type));
    }
    char *spelling = whittle_reading_string(reading, clang_getTypeSpelling(type));
    if (strstr(spelling, "(unnamed") || strstr(spelling, "(anonymous"))
        return "";
    if (reading->wishes & WHITTLE_WISH_PROBES)
        return spelling;
    return unqualified(spelling, type.kind == CXType_Pointer);
}

static size_t send_type(walk *w, CXType type)
{
    if (type.kind == CXType_Invalid)
        return 0;
    size_t slot = ((uintptr_t)type.data[0] * 0x9E3779B97F4A7C15U >> 32) % TYPE_SLOTS;
    if (w->types[slot].identity == type.data[0])
        return w->types[slot].number;

    whittle_buffer *reply = w->reading->reply;
    whittle_type_kind kind = kind_of(type);
    long long size = kind == WHITTLE_TYPE_OTHER ? 0 : clang_Type_getSizeOf(type);
    whittle_message_put_number(reply, WHITTLE_RECORD_TYPE);
    whittle_message_put_number(reply, kind);
    whittle_message_put_number(reply, size > 0 ? (uint64_t)size : 0);
    whittle_message_put_number(reply, type.kind >= CXType_Bool && type.kind <= CXType_UInt128);
    whittle_message_put_text(reply, whittle_text_of(spell(w->reading, type)));
    w->types[slot].identity = type.data[0];
    return w->types[slot].number = ++w->reading->types_sent;
}

static const char *value_of(const whittle_reading *reading, CXCursor cursor, CXType type)
{
    if (cursor.kind == CXCursor_EnumConstantDecl)
        return whittle_format(reading->arena, "%lld", clang_getEnumConstantDeclValue(cursor));
    whittle_type_kind kind = kind_of(type);
    if (!clang_isExpression(cursor.kind) ||
        (kind != WHITTLE_TYPE_INTEGER && kind != WHITTLE_TYPE_FLOAT))
        return "";
    CXEvalResult result = clang_Cursor_Evaluate(cursor);
    if (!result)
        return "";

    const char *value = "";
    if (clang_EvalResult_getKind(result) == CXEval_Float)
        value = whittle_literal_real(reading->arena, clang_EvalResult_getAsDouble(result),
                                     type.kind == CXType_Float);
    else if (clang_EvalResult_getKind(result) == CXEval_Int)
        value = clang_EvalResult_isUnsignedInt(result)
                    ? whittle_literal_integer(reading->arena,
                                              clang_EvalResult_getAsUnsigned(result), true)
                    : whittle_literal_integer(
                          reading->arena, (uint64_t)clang_EvalResult_getAsLongLong(result), false);
    clang_EvalResult_dispose(result);
    return value ? value : "";
}

static bool find_role(enum CXCursorKind kind, whittle_role *role)
{
    if (kind == CXCursor_ParmDecl ||
        (kind >= CXCursor_TemplateTypeParameter && kind <= CXCursor_TemplateTemplateParameter))
        *role = WHITTLE_ROLE_PARAMETER;
    else if (clang_isDeclaration(kind))
        *role = WHITTLE_ROLE_DECLARATION;
    else if (clang_isExpression(kind))
        *role = kind == CXCursor_UnexposedExpr ? WHITTLE_ROLE_UNEXPOSED : WHITTLE_ROLE_EXPRESSION;
    else if (clang_isStatement(kind) && kind != CXCursor_DeclStmt)
        *role = kind == CXCursor_CompoundStmt ? WHITTLE_ROLE_BLOCK : WHITTLE_ROLE_STATEMENT;
    else
        return false;
    return true;
}

static bool is_template(CXCursor cursor)
{
    for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor))
        if ((cursor.kind >= CXCursor_FunctionTemplate &&
             cursor.kind <= CXCursor_ClassTemplatePartialSpecialization) ||
            cursor.kind == CXCursor_TypeAliasTemplateDecl)
            return true;
    return false;
}

static bool is_instantiated(CXCursor cursor)
{
    for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor))
        if (!clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor)))
            return true;
    return false;
}

/* No walk leads into an instantiation, but references do. */
static void follow(walk *w, CXCursor cursor)
{
    CXCursor target = clang_getCursorReferenced(cursor);
    if (!clang_isDeclaration(target.kind) || target.kind == CXCursor_ParmDecl ||
        w->instances.count >= MOST_INSTANCES || !is_instantiated(target))
        return;
    WHITTLE_EACH (known, &w->instances)
        if (known->data[0] == target.data[0])
            return;
    WHITTLE_PUSH(w->reading->arena, &w->instances, target);
}

/* A generic lambda is walked as it was written. */
static bool is_dependent(const whittle_reading *reading, CXType type)
{
    if (type.kind == CXType_Dependent || type.kind == CXType_Auto || type.kind == CXType_Unexposed)
        return true;
    return (type.kind < CXType_Void || type.kind > CXType_LongDouble) &&
           strstr(whittle_reading_string(reading, clang_getTypeSpelling(type)), "type-parameter-");
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    walk *w = data;
    whittle_reading *reading = w->reading;
    whittle_role role;
    bool probes = reading->wishes & WHITTLE_WISH_PROBES;
    if (probes && is_template(cursor))
        return CXChildVisit_Continue;
    if (probes && !clang_isDeclaration(cursor.kind))
        follow(w, cursor);
    if (!find_role(cursor.kind, &role))
        return CXChildVisit_Recurse;

    CXSourceRange extent = clang_getCursorExtent(cursor);
    whittle_position begin = whittle_reading_locate(reading, clang_getRangeStart(extent));
    if (begin.file == WHITTLE_ELSEWHERE || reading->described[begin.file])
        return CXChildVisit_Continue;
    whittle_position end = whittle_reading_locate(reading, clang_getRangeEnd(extent));
    if (end.file != begin.file || end.offset <= begin.offset)
        return CXChildVisit_Recurse;

    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    if (type.kind == CXType_Enum && !probes)
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    if (cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod)
        type = clang_getCanonicalType(clang_getResultType(type));
    if (probes && is_dependent(reading, type))
        return CXChildVisit_Recurse;
    size_t type_number = send_type(w, type);

    whittle_position name = begin, target = { WHITTLE_ELSEWHERE, 0 };
    if (role <= WHITTLE_ROLE_PARAMETER)
        name = whittle_reading_locate(reading, clang_getCursorLocation(cursor));
    if (cursor.kind == CXCursor_MemberRefExpr)
        target = whittle_reading_locate(reading,
                                        clang_getCursorLocation(clang_getCursorReferenced(cursor)));

    const uint64_t numbers[] = {
        WHITTLE_RECORD_CURSOR, role, begin.file, begin.offset, end.offset, name.offset, type_number
    };
    for (size_t i = 0; i < WHITTLE_COUNT(numbers); i++)
        whittle_message_put_number(reading->reply, numbers[i]);
    whittle_message_put_text(reading->reply, whittle_text_of(value_of(reading, cursor, type)));
    whittle_message_put_number(reading->reply, target.file);
    whittle_message_put_number(reading->reply, target.offset);
    return CXChildVisit_Recurse;
}

void whittle_reading_cursors(whittle_reading *reading)
{
    walk *w = WHITTLE_NEW(reading->arena, walk);
    w->reading = reading;
    clang_visitChildren(clang_getTranslationUnitCursor(reading->unit), visit, w);
    for (size_t i = 0; i < w->instances.count; i++) {
        CXCursor instance = w->instances.items[i];
        if (visit(instance, instance, w) == CXChildVisit_Recurse)
            clang_visitChildren(instance, visit, w);
    }
}
