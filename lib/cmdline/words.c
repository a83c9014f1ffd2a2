/* A word's role follows from its own prefix or from the word before it. A second pass then
 * settles the programs: `./xgcc` is a tool that must stay where it is, but `./a.out` is an old
 * product that the line will build again. */
#include "cmdline/words.h"

#include "base/fs.h"
#include "base/wordlist.h"
#include "runner/compilers.h"
#include "toolchain/option.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The same letters mean something else to a build tool. */
static const struct build_option {
    const char *program, *text;
    whittle_word_role role;
} build_options[] = {
    { "make", "-C", WHITTLE_WORD_FOLDER },  { "gmake", "-C", WHITTLE_WORD_FOLDER },
    { "ninja", "-C", WHITTLE_WORD_FOLDER }, { "cmake", "-S", WHITTLE_WORD_FOLDER },
    { "cmake", "-B", WHITTLE_WORD_OUTPUT }, { "make", "-B", WHITTLE_WORD_OTHER },
};

static const char name_bytes[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

bool whittle_path_is_product(const char *path)
{
    static const char *const magics[] = { "\177ELF", "!<arch>",    "!<thin>", "gpch",
                                          "CPCH",    "BC\300\336", "oncg",    "adcg" };
    char start[8] = { 0 };
    int descriptor = whittle_path_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    ssize_t size = read(descriptor, start, sizeof start - 1);
    close(descriptor);
    for (size_t i = 0; size > 0 && i < WHITTLE_COUNT(magics); i++)
        if (whittle_starts_with(start, magics[i]))
            return true;
    return false;
}

static whittle_word_role role_of_value(const whittle_argument *option)
{
    unsigned roles = option->roles;
    return roles & (WHITTLE_ROLE_OUTPUT | WHITTLE_ROLE_SIDE_OUTPUT) ? WHITTLE_WORD_OUTPUT
           : roles & WHITTLE_ROLE_HEADERS                           ? WHITTLE_WORD_HEADERS
           : roles & WHITTLE_ROLE_INCLUDE                           ? WHITTLE_WORD_INCLUDE
           : roles & WHITTLE_ROLE_TOOL                              ? WHITTLE_WORD_TOOL
           : roles & WHITTLE_ROLE_LINK_PATH                         ? WHITTLE_WORD_PATH
                                                                    : WHITTLE_WORD_OTHER;
}

/* False if the word is neither the value of a compiler's option nor one that names a path. The
 * program may be no compiler, so rare letters are left alone, as in `diff -b`. */
static bool classify_option(whittle_arena *arena, whittle_word *word, const char *before)
{
    const char *text = word->shell.text, *pair[] = { before, text };
    const whittle_strings words = { .items = pair, .count = 2 };
    whittle_argument option = whittle_argument_read(arena, &words, 0);
    if (option.words.count == 2 && (option.roles != WHITTLE_ROLE_OTHER || strlen(before) > 2)) {
        word->role = role_of_value(&option);
        return true;
    }

    /* -opt-level=2 is no output file. */
    option = whittle_argument_read(arena, &words, 1);
    bool doubtful = whittle_starts_with(text, "-o") && (!strpbrk(text, "./") || strchr(text, '='));
    if (doubtful || !*option.value || role_of_value(&option) == WHITTLE_WORD_OTHER)
        return false;
    word->role = role_of_value(&option);
    word->prefix = (size_t)(option.value - text);
    return true;
}

static void classify_argument(whittle_arena *arena, whittle_word *word, const char *program,
                              const char *before)
{
    const char *text = word->shell.text;
    for (size_t i = 0; i < WHITTLE_COUNT(build_options); i++) {
        const struct build_option *option = &build_options[i];
        bool follows = strcmp(before, option->text) == 0;
        if (strcmp(program, option->program) != 0 ||
            (!follows && !whittle_starts_with(text, option->text)))
            continue;
        word->prefix = follows ? 0 : strlen(option->text);
        word->role = text[word->prefix] ? option->role : WHITTLE_WORD_OTHER;
        return;
    }
    if (strcmp(before, ">") == 0 || strcmp(before, ">>") == 0) {
        word->role = WHITTLE_WORD_OUTPUT;
        return;
    }
    if (strcmp(before, ">&") == 0 || classify_option(arena, word, before) ||
        (whittle_starts_with(text, "-D") && strcmp(program, "cmake") != 0))
        return;

    const char *equals = strchr(text, '=');
    if (strcmp(program, "cd") == 0 && text[0] != '-') {
        word->role = WHITTLE_WORD_FOLDER;
    } else if (text[0] == '@' && text[1]) {
        word->role = WHITTLE_WORD_PATH;
        word->prefix = 1;
    } else if (text[0] == '-' || (equals && !whittle_path_is_source(text))) {
        word->prefix = equals ? (size_t)(equals - text) + 1 : 0;
        if (equals && strpbrk(equals, "./"))
            word->role = WHITTLE_WORD_PATH;
    } else if (text[0]) {
        word->role = WHITTLE_WORD_PATH;
    }
}

static bool is_assignment(const char *text)
{
    size_t name = strspn(text, name_bytes);
    return name > 0 && text[name] == '=';
}

static bool ends_command(const whittle_word *word)
{
    return word->shell.is_operator && !strpbrk(word->shell.text, "<>");
}

/* Whether a source file follows in the same simple command. */
static bool takes_source(const whittle_words *words, const whittle_word *program)
{
    for (const whittle_word *word = program + 1;
         word < words->items + words->count && !ends_command(word); word++)
        if (word->role == WHITTLE_WORD_PATH && whittle_path_is_source(word->path))
            return true;
    return false;
}

static void settle_programs(whittle_words *words)
{
    bool first_command = true;
    WHITTLE_EACH (word, words) {
        first_command &= !ends_command(word);
        if (word->role != WHITTLE_WORD_PATH)
            continue;
        WHITTLE_EACH (other, words)
            if (other->role == WHITTLE_WORD_OUTPUT && whittle_path_below(other->path, word->path))
                word->role = WHITTLE_WORD_OUTPUT;
        if (word->role == WHITTLE_WORD_OUTPUT || !strchr(word->shell.text, '/') ||
            !whittle_path_is_file(word->path) || whittle_path_is_source(word->path) ||
            access(word->path, X_OK) != 0)
            continue;
        bool binary = whittle_path_is_product(word->path);
        bool sets_compiler = word->prefix && (binary || strstr(word->shell.text, "CC="));
        if (sets_compiler || takes_source(words, word) || (binary && first_command))
            word->role = WHITTLE_WORD_TOOL;
    }
}

/* The value of the variable that begins `text`, if that is an absolute path which the line itself
 * does not change. `*size` is the length of its spelling. */
static const char *leading_path(whittle_arena *arena, const whittle_word *word, const char *line,
                                size_t *size)
{
    const char *text = word->shell.text + word->prefix, *value = NULL;
    if (text[0] == '~' && !word->prefix) {
        *size = 1;
        value = getenv("HOME");
    } else if (text[0] == '$') {
        bool braced = text[1] == '{';
        size_t length = strspn(text + 1 + braced, name_bytes);
        const char *name = whittle_format(arena, "%.*s", (int)length, text + 1 + braced);
        if ((braced && text[2 + length] != '}') ||
            strstr(line, whittle_format(arena, "%s=", name)) || strcmp(name, "TMPDIR") == 0)
            return NULL;
        *size = 1 + length + 2 * (size_t)braced;
        value = strcmp(name, "PWD") == 0 ? word->folder : getenv(name);
    }
    return value && *value == '/' && (text[*size] == '/' || !text[*size]) ? value : NULL;
}

const char *whittle_words_expand(whittle_arena *arena, const char *folder, const char *line)
{
    whittle_words words = whittle_words_read(arena, folder, line);
    whittle_buffer out = { .arena = arena };
    size_t copied = 0, size = 0;
    WHITTLE_EACH (word, &words) {
        const char *text = word->shell.text + word->prefix;
        if (!word->path || !word->shell.expands)
            continue;
        const char *value = leading_path(arena, word, line, &size);
        if (!value || strpbrk(text + size, "$`"))
            continue;
        const char *rest = text + size;
        if (*rest && !strpbrk(rest, "*?["))
            rest = whittle_shell_quote(arena, rest);
        whittle_buffer_add(&out, line + copied, word->shell.begin - copied);
        whittle_buffer_format(&out, "%.*s%s%s", (int)word->prefix, word->shell.text,
                              whittle_shell_quote(arena, value), rest);
        copied = word->shell.end;
    }
    whittle_buffer_string(&out, line + copied);
    return whittle_buffer_view(&out).bytes;
}

whittle_words whittle_words_read(whittle_arena *arena, const char *folder, const char *line)
{
    static const char lead_ins[] = "env exec time nice if then else do ! {";
    whittle_shell_words scanned = whittle_shell_scan(arena, line);
    whittle_words words = { 0 };
    whittle_strings outer_folders = { 0 };
    const char *program = NULL, *before = "";

    WHITTLE_EACH (each, &scanned) {
        whittle_word word = { .shell = *each, .folder = folder };
        const char *text = each->text;
        if (each->is_operator) {
            program = ends_command(&word) ? NULL : program;
            if (*text == '(')
                WHITTLE_PUSH(arena, &outer_folders, folder);
            else if (*text == ')' && outer_folders.count)
                folder = outer_folders.items[--outer_folders.count];
        } else if (program || is_assignment(text)) {
            classify_argument(arena, &word, program ? program : "", before);
        } else if (whittle_program_is_compiler_wrapper(text)) {
            word.role = WHITTLE_WORD_WRAPPER;
        } else if (!whittle_wordlist_has(lead_ins, whittle_text_of(text))) {
            program = whittle_path_base(text);
            word.role = strchr(text, '/') ? WHITTLE_WORD_PATH : WHITTLE_WORD_PROGRAM;
        }

        if (word.role >= WHITTLE_WORD_TOOL)
            word.path = whittle_path_absolute(arena, folder, text + word.prefix);
        if (word.role == WHITTLE_WORD_FOLDER && strcmp(before, "cd") == 0)
            folder = word.path;
        WHITTLE_PUSH(arena, &words, word);
        before = text;
    }
    settle_programs(&words);
    return words;
}
