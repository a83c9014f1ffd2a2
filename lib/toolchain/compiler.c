/* A compiler is known by what `-v` prints, since its name may be cc, xgcc or a wrapper's. */
#include "toolchain/compiler.h"

#include "base/fs.h"
#include "base/pattern.h"
#include "runner/environment.h"
#include "runner/runner.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *first_group(whittle_arena *arena, const char *pattern, const char *subject)
{
    whittle_match match;
    if (!whittle_pattern_find(arena, whittle_pattern_of(arena, pattern), whittle_text_of(subject),
                              &match))
        return NULL;
    return whittle_text_copy(arena, match.groups[1]).bytes;
}

/* `more` may be NULL. */
static whittle_status ask(whittle_arena *arena, whittle_runner *runner, const char *program,
                          const char *option, const char *more, whittle_outcome *out,
                          whittle_error *error)
{
    enum {
        TIME_LIMIT = 30
    };
    const char *words[] = { program, option, more };
    whittle_command command = { .arguments = { .items = words, .count = more ? 3 : 2 },
                                .environment = whittle_tool_environment(arena),
                                .time_limit = TIME_LIMIT };
    return whittle_run_once(arena, runner, NULL, NULL, &command, out, error);
}

whittle_status whittle_clang_resources(whittle_arena *arena, whittle_runner *runner,
                                       const char *clang, const char **out, whittle_error *error)
{
    whittle_outcome outcome;
    WHITTLE_TRY(ask(arena, runner, clang, "-print-resource-dir", NULL, &outcome, error));
    const char *folder = first_group(arena, "^(/.*)", outcome.out.bytes);
    *out = folder ? folder : "";
    return WHITTLE_OK;
}

whittle_status whittle_compiler_describe(whittle_arena *arena, whittle_runner *runner,
                                         const whittle_call *call, whittle_compiler *out,
                                         whittle_error *error)
{
    const whittle_argument *chosen = whittle_call_last(call, WHITTLE_ROLE_TARGET);
    const char *target = chosen ? chosen->value : NULL;
    whittle_outcome outcome;
    WHITTLE_TRY(ask(arena, runner, call->program, "-v",
                    target ? whittle_format(arena, "--target=%s", target) : NULL, &outcome, error));

    *out = (whittle_compiler){ .program = call->program, .verbose = "", .target = target };
    out->version = whittle_path_base(out->program);
    if (outcome.ending != WHITTLE_EXITED)
        return WHITTLE_OK;
    const char *said = whittle_format(arena, "%s%s", outcome.out.bytes, outcome.err.bytes);
    const char *clang = first_group(arena, "\\bclang version (\\S+)", said);
    const char *gcc = first_group(arena, "^gcc version (\\S+)", said);
    const char *other = first_group(arena, "\\b(\\d+\\.\\d+[\\w.]*)", said);
    out->number = clang ? clang : gcc ? gcc : other;
    if (!out->number)
        return WHITTLE_OK;
    if (clang || gcc)
        out->family = clang ? WHITTLE_FAMILY_CLANG : WHITTLE_FAMILY_GCC;
    out->version = whittle_format(arena, "%s %s",
                                  clang ? "clang"
                                  : gcc ? "gcc"
                                        : out->version,
                                  out->number);
    out->verbose = said;
    const char *named = first_group(arena, "(?|^Target: (\\S+)| for (\\w+-\\S+))", said);
    out->target = named ? named : target;
    return WHITTLE_OK;
}

typedef WHITTLE_LIST(struct stat) identities;

/* True the first time that a file is met, under whatever name. */
static bool is_new(whittle_arena *arena, identities *seen, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return false;
    WHITTLE_EACH (other, seen)
        if (other->st_dev == status.st_dev && other->st_ino == status.st_ino)
            return false;
    WHITTLE_PUSH(arena, seen, status);
    return true;
}

bool whittle_compiler_is_cxx(const char *program)
{
    return strstr(whittle_path_base(program), "++");
}

bool whittle_compiler_is_clang(const char *program)
{
    return strstr(whittle_path_base(program), "clang");
}

bool whittle_compiler_is_nvcc(const char *program)
{
    return whittle_starts_with(whittle_path_base(program), "nvcc");
}

/* "aarch64-linux-gnu-gcc" for aarch64-linux-gnu-gcc-12, and "gcc" for a cc or xgcc that is one. */
static const char *stem_of(whittle_arena *arena, const whittle_compiler *compiler)
{
    const char *name = whittle_path_base(compiler->program);
    const char *stem = first_group(arena, "^(.*?)(?:-\\d[\\d.]*)?$", name);
    if (!stem || compiler->family == WHITTLE_FAMILY_OTHER)
        return stem ? stem : name;
    bool cxx = whittle_compiler_is_cxx(stem);
    if (compiler->family == WHITTLE_FAMILY_CLANG)
        return cxx ? "clang++" : "clang";
    bool crosses = whittle_ends_with(stem, "-gcc") || whittle_ends_with(stem, "-g++");
    return crosses ? stem : cxx ? "g++" : "gcc";
}

/* Newest first. One without a number is the system's choice, and seldom an old one. */
static int order_versions(const void *left, const void *right)
{
    const char *a = whittle_path_base(*(const char *const *)left);
    const char *b = whittle_path_base(*(const char *const *)right);
    int plain =
        !isdigit((unsigned char)b[strlen(b) - 1]) - !isdigit((unsigned char)a[strlen(a) - 1]);
    int newer = strverscmp(b, a);

    return plain   ? plain
           : newer ? newer
                   : strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Those named STEM or STEM-VERSION, other than `program`, which may be "". */
static whittle_strings list_versions(whittle_arena *arena, const char *stem, const char *program)
{
    whittle_strings folders = { 0 }, siblings = { 0 };
    const char *own = *program ? whittle_path_search(arena, program) : NULL;
    char *path = whittle_format(arena, "%s", getenv("PATH") ? getenv("PATH") : "");
    for (char *folder; (folder = strsep(&path, ":"));)
        if (*folder == '/' && !strstr(folder, "ccache"))
            WHITTLE_PUSH(arena, &folders, folder);
    size_t searched = folders.count;

    identities seen = { 0 };
    if (own) {
        WHITTLE_PUSH(arena, &folders, whittle_path_folder(arena, own));
        is_new(arena, &seen, own);
    }
    for (size_t i = 0; i < folders.count && !strstr(folders.items[i], "ccache"); i++) {
        whittle_strings names = { 0 };
        whittle_error ignored;
        if (whittle_folder_list(arena, folders.items[i], &names, &ignored) != WHITTLE_OK)
            continue;
        /* Backwards, so that gcc-12 is met before the gcc that links to it. */
        for (size_t j = names.count; j-- > 0;) {
            const char *name = names.items[j];
            if (!whittle_starts_with(name, stem))
                continue;
            const char *rest = name + strlen(stem);
            const char *full = whittle_path_join(arena, folders.items[i], name);
            if ((*rest && (*rest != '-' || rest[1 + strspn(rest + 1, "0123456789.")])) ||
                !is_new(arena, &seen, full))
                continue;
            bool shadowed = i >= searched || whittle_strings_contain(&siblings, name) ||
                            strcmp(name, program) == 0;
            WHITTLE_PUSH(arena, &siblings, shadowed ? full : name);
        }
    }
    if (siblings.count > 1)
        qsort((void *)siblings.items, siblings.count, sizeof *siblings.items, order_versions);
    return siblings;
}

whittle_strings whittle_compiler_siblings(whittle_arena *arena, const whittle_compiler *compiler)
{
    return list_versions(arena, stem_of(arena, compiler), compiler->program);
}

whittle_strings whittle_compilers_installed(whittle_arena *arena, whittle_family family,
                                            const char *like)
{
    const whittle_compiler native = { .program = whittle_compiler_is_cxx(like) ? "c++" : "cc",
                                      .family = family };
    return list_versions(arena, stem_of(arena, &native), "");
}

const char *whittle_host_compiler(whittle_arena *arena, whittle_family family, const char *like)
{
    bool cxx = whittle_compiler_is_cxx(like);
    const char *name =
        family == WHITTLE_FAMILY_CLANG ? (cxx ? "clang++" : "clang") : (cxx ? "g++" : "gcc");

    if (whittle_path_search(arena, name))
        return name;
    /* Distributions also ship compilers under numbered names alone. */
    whittle_strings numbered = whittle_compilers_installed(arena, family, like);
    return numbered.count > 0 ? numbered.items[0] : NULL;
}

bool whittle_compilers_same(whittle_arena *arena, const char *one, const char *other)
{
    const char *first = whittle_path_search(arena, one),
               *second = whittle_path_search(arena, other);
    identities seen = { 0 };

    return strcmp(one, other) == 0 ||
           (first && second && is_new(arena, &seen, first) && !is_new(arena, &seen, second));
}

bool whittle_compilers_related(const whittle_compiler *one, const whittle_compiler *other)
{
    size_t name = strcspn(one->version, " -");
    return one->family == other->family && strcspn(other->version, " -") == name &&
           strncmp(one->version, other->version, name) == 0;
}
