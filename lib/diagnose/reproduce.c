/* Writes reproduce.sh and test.sh around an oracle's own lines. */
#include "diagnose/reproduce.h"

#include "base/shell.h"

#include <string.h>

static void add_heading(whittle_buffer *out, const char *purpose, const whittle_script *script,
                        const whittle_finding *finding)
{
    whittle_buffer_format(out, "#!/bin/sh\n# %s\n", purpose);
    whittle_text rest = whittle_text_of(finding->signature ? finding->signature : "");
    for (whittle_text line; whittle_text_next_line(&rest, &line);)
        whittle_buffer_format(out, "#   %.*s\n", WHITTLE_SHOW(line));
    if (script->compiler)
        whittle_buffer_format(out,
                              "# To try another compiler, set CC.\n"
                              "CC=${CC:-%s}\n",
                              whittle_shell_quote(out->arena, script->compiler));
    whittle_buffer_string(out, "export LC_ALL=C CCACHE_DISABLE=1\n"
                               "ulimit -c 0\n"
                               "here=$(CDPATH='' cd -- \"$(dirname -- \"$0\")\" && pwd) || exit 2\n"
                               "work=$(mktemp -d) || exit 2\n"
                               "trap 'rm -rf \"$work\"' EXIT\n"
                               "trap 'exit 2' HUP INT TERM\n"
                               "export TMPDIR=\"$work\"\n"
                               "log=$work/log\n"
                               ": >\"$log\"\n");
}

static void add_lines(whittle_buffer *out, const char *lines)
{
    whittle_buffer_format(out, "%s%s", lines, whittle_ends_with(lines, "\n") ? "" : "\n");
}

static whittle_text reproduce_script(whittle_arena *arena, const whittle_script *script,
                                     const whittle_finding *finding)
{
    whittle_buffer out = { .arena = arena };
    add_heading(&out, "Exits 0 exactly when this failure shows:", script, finding);
    whittle_buffer_string(&out,
                          "cp -R \"$here/.\" \"$work/copy\" && cd \"$work/copy\" || exit 2\n\n"
                          "check() (\n");
    add_lines(&out, script->body);
    whittle_buffer_string(&out, ")\n\n"
                                "check\n"
                                "shown=$?\n"
                                "cat \"$log\"\n"
                                "if [ \"$shown\" -ne 0 ]; then\n"
                                "    echo 'The failure did not show.'\n"
                                "    exit 1\n"
                                "fi\n"
                                "echo 'The failure showed.'\n");
    return whittle_buffer_view(&out);
}

static bool is_script(const char *name)
{
    return strcmp(name, "test.sh") == 0 || strcmp(name, "reproduce.sh") == 0;
}

static void add_names(whittle_buffer *out, const whittle_fileset *files)
{
    WHITTLE_EACH (file, files)
        if (!is_script(file->name))
            whittle_buffer_format(out, " \\\n    %s", whittle_shell_quote(out->arena, file->name));
}

static whittle_text test_script(whittle_arena *arena, const whittle_script *script,
                                const whittle_input *input, const whittle_finding *finding)
{
    whittle_buffer out = { .arena = arena }, names = { .arena = arena };
    add_heading(&out,
                "For a reducer: exits 0 if the files in the working directory show this:", script,
                finding);
    add_names(&names, &input->extras);
    add_names(&names, &finding->attachments);
    if (names.size)
        whittle_buffer_format(&out,
                              "for file in%s; do\n"
                              "    [ -e \"./$file\" ] && continue\n"
                              "    mkdir -p \"$(dirname \"./$file\")\" && "
                              "cp \"$here/$file\" \"./$file\" || exit 2\n"
                              "done\n",
                              whittle_buffer_view(&names).bytes);
    whittle_buffer_string(&out, "\n");
    add_lines(&out, script->body);
    if (script->guards)
        add_lines(&out, script->guards);
    return whittle_buffer_view(&out);
}

static void attach(whittle_arena *arena, whittle_finding *finding, const char *name,
                   whittle_text text)
{
    WHITTLE_EACH (file, &finding->attachments) {
        if (strcmp(file->name, name) == 0) {
            file->text = text;
            return;
        }
    }
    WHITTLE_PUSH(arena, &finding->attachments, (whittle_file){ name, text, 0755 });
}

void whittle_scripts_attach(whittle_arena *arena, const whittle_script *script,
                            const whittle_input *input, whittle_finding *finding)
{
    attach(arena, finding, "reproduce.sh", reproduce_script(arena, script, finding));
    attach(arena, finding, "test.sh", test_script(arena, script, input, finding));
}
