/* Turns whatever the user gave as the command into plain words, or else into `sh -c LINE`. */
#include "modes/crash/crash.h"

#include "base/fs.h"
#include "cmdline/words.h"

#include <string.h>

static whittle_strings shell_command(whittle_arena *arena, const char *line)
{
    whittle_strings command = whittle_shell_split(arena, "sh -c");
    WHITTLE_PUSH(arena, &command, line);
    return command;
}

static bool is_shell(const char *program)
{
    const char *name = whittle_path_base(program);
    return strcmp(name, "sh") == 0 || strcmp(name, "bash") == 0 || strcmp(name, "dash") == 0;
}

/* If `path` is clang's reproducer script, its one command becomes `*command`. */
static bool read_reproducer(whittle_arena *arena, const char *folder, const char *path,
                            whittle_strings *command)
{
    whittle_text text;
    whittle_error ignored;
    path = whittle_path_absolute(arena, folder, path);
    if (!whittle_ends_with(path, ".sh") ||
        whittle_file_read(arena, path, &text, &ignored) != WHITTLE_OK ||
        !whittle_starts_with(text.bytes, "# Crash reproducer for"))
        return false;

    whittle_shell_words words = whittle_shell_scan(arena, text.bytes);
    *command = (whittle_strings){ 0 };
    WHITTLE_EACH (word, &words)
        if (!word->is_operator && *word->text != '\r')
            WHITTLE_PUSH(arena, command, word->text);
    if (command->count) {
        const char **source = &command->items[command->count - 1];
        *source = whittle_format(arena, "%.*s", (int)strcspn(*source, "\r"), *source);
        *source = whittle_path_join(arena, whittle_path_folder(arena, path), *source);
    }
    return true;
}

static void find_reproducer(whittle_arena *arena, whittle_strings *command,
                            whittle_gather_request *request)
{
    if (command->count == 1 || (command->count == 2 && is_shell(command->items[0]))) {
        read_reproducer(arena, request->folder, command->items[command->count - 1], command);
    } else if (command->count == 0) {
        whittle_strings others = { 0 };
        WHITTLE_EACH (path, &request->paths)
            if (!read_reproducer(arena, request->folder, *path, command))
                WHITTLE_PUSH(arena, &others, *path);
        request->paths = others;
    }
}

static void add_expanded(whittle_arena *arena, const char *folder, const char *word, int depth,
                         whittle_strings *out)
{
    enum {
        DEEPEST = 4
    };
    whittle_text text;
    whittle_error ignored;
    if (*word != '@' || depth == DEEPEST ||
        whittle_file_read(arena, whittle_path_absolute(arena, folder, word + 1), &text, &ignored) !=
            WHITTLE_OK) {
        WHITTLE_PUSH(arena, out, word);
        return;
    }
    whittle_shell_words words = whittle_quoted_scan(arena, text.bytes, &whittle_response_file);
    WHITTLE_EACH (each, &words)
        add_expanded(arena, folder, each->text, depth + 1, out);
}

/* The shell line that the command is, if it is one: `sh -c LINE`, or the line as one word. */
static const char *line_of(whittle_arena *arena, const char *folder, const whittle_strings *command)
{
    const char *first = command->items[0];
    if (command->count == 3 && is_shell(first) && strcmp(command->items[1], "-c") == 0)
        return command->items[2];
    if (command->count == 1 && strchr(first, ' ') &&
        !whittle_path_is_file(whittle_path_absolute(arena, folder, first)))
        return first;
    return NULL;
}

static bool is_simple(whittle_arena *arena, const char *line)
{
    whittle_shell_words words = whittle_shell_scan(arena, line);
    WHITTLE_EACH (word, &words)
        if (word->is_operator || word->expands)
            return false;
    return words.count > 0;
}

/* Whether the command is one tool that is given the input by name. */
static bool names_input(whittle_arena *arena, const whittle_gather_request *request,
                        const whittle_strings *command)
{
    whittle_words words =
        whittle_words_read(arena, request->folder, whittle_shell_join(arena, command));
    const char *name = whittle_path_base(command->items[0]);
    if (is_shell(name) || whittle_ends_with(name, "make") || strcmp(name, "ninja") == 0)
        return false;
    for (size_t i = 1; i < words.count; i++) {
        const whittle_word *word = &words.items[i];
        if (word->role == WHITTLE_WORD_PATH &&
            (whittle_path_is_source(word->path) || whittle_path_is_file(word->path) ||
             whittle_fileset_find(&request->files, word->shell.text)))
            return true;
    }
    return false;
}

whittle_status whittle_crash_prepare(whittle_arena *arena, whittle_strings *command,
                                     whittle_gather_request *request, whittle_error *error)
{
    find_reproducer(arena, command, request);
    if (command->count == 0)
        return whittle_fail(error, WHITTLE_ERR_ARGUMENT,
                            "give the command that crashes, or clang's crash reproducer (.sh)");

    const char *line = line_of(arena, request->folder, command);
    if (!line || is_simple(arena, line)) {
        whittle_strings words = line ? whittle_shell_split(arena, line) : *command;
        *command = (whittle_strings){ 0 };
        WHITTLE_EACH (word, &words)
            add_expanded(arena, request->folder, *word, 0, command);
        if (command->count && names_input(arena, request, command)) {
            request->arguments = *command;
            return WHITTLE_OK;
        }
        line = whittle_shell_join(arena, &words);
    }
    *command = shell_command(arena, line);
    WHITTLE_PUSH(arena, &request->lines, line);
    request->lines_run = true;
    return WHITTLE_OK;
}
