#include "source/include.h"
#include "support/support.h"

static const struct row {
    const char *name, *text, *found;
} rows[] = {
    { "both kinds", "#include \"a.h\"\n # include <sys/b.h>\n", "\"a.h\" <sys/b.h>" },
    { "other directives", "#include_next <a>\n#import \"b\"\n%:embed \"c\"", "<a> \"b\" \"c\"" },
    { "as Windows saves it", "\xEF\xBB\xBF#include \"a b.h\"\r\n#include <c>\r\n",
      "\"a b.h\" <c>" },
    { "comments and splices", "#/**/include /* x */ \\\n\"a.h\" // \"b.h\"\n", "\"a.h\"" },
    { "a name is no string", "#include \"a\\b.h\"\n#include <c//d.h>\n", "\"a\\b.h\" <c//d.h>" },
    { "in a comment", "/*\n#include \"a.h\"\n*/\n// #include <b.h>\n", "" },
    { "in a raw string", "auto s = R\"(\n#include <a>\n/*)\";\n#include <b>\n", "<b>" },
    { "by a macro", "#define H \"a.h\"\n#define S \"text\"\n#include H\n", "=\"a.h\" ?" },
    { "cut short", "#include\n<a>\n#define\n#include \"b", "?" },
};

static void check_row(void **state)
{
    const struct row *row = *state;
    whittle_buffer out = { .arena = whittle_test_arena() };
    whittle_includes includes = whittle_includes_of(out.arena, whittle_text_of(row->text));

    WHITTLE_EACH (include, &includes) {
        whittle_buffer_format(&out, "%s%s", out.size ? " " : "", include->defined ? "=" : "");
        if (include->name)
            whittle_buffer_format(&out, include->quoted ? "\"%s\"" : "<%s>", include->name);
        else
            whittle_buffer_string(&out, "?");
    }
    assert_string_equal(whittle_buffer_view(&out).bytes, row->found);
}

int main(void)
{
    WHITTLE_ADD_ROWS(rows, name, check_row);
    return whittle_test_run(NULL, NULL);
}
