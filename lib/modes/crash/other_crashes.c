/* Stripping is a short reduction, with only the passes that take the user's words away. */
#include "modes/crash/other_crashes.h"

#include "base/wordlist.h"
#include "diagnose/flags/options.h"
#include "engine/engine.h"
#include "modes/crash/state.h"
#include "source/lexer.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <xxhash.h>

enum {
    MOST_CRASHES = 32,
    MOST_TESTS = 200, /* for each; about ten is usual */
    LONGEST_PLAIN_NAME = 3
};

static const char stripping_passes[] =
    "files unused directives conditionals strings rename layout comments";

typedef struct other_crash {
    whittle_arena *arena; /* a root, since threads replace one another's */
    const char *signature;
    size_t errors, bytes;
    whittle_fileset files;
} other_crash;

struct whittle_other_crashes {
    pthread_mutex_t lock;
    size_t count;
    other_crash items[MOST_CRASHES];
};

static void forget_all(void *object)
{
    whittle_other_crashes *others = object;
    for (size_t i = 0; i < others->count; i++)
        whittle_arena_free(others->items[i].arena);
}

whittle_other_crashes *whittle_other_crashes_new(whittle_arena *arena)
{
    whittle_other_crashes *others = WHITTLE_NEW(arena, whittle_other_crashes);
    others->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    whittle_arena_defer(arena, forget_all, others);
    return others;
}

void whittle_other_crashes_note(whittle_other_crashes *others, whittle_arena *arena,
                                const whittle_fileset *files, const whittle_signature *seen)
{
    arena = whittle_arena_new(arena);
    other_crash fresh = { .arena = arena,
                          .signature = whittle_format(arena, "%s", seen->text),
                          .errors = seen->errors,
                          .bytes = whittle_fileset_bytes(files),
                          .files = whittle_fileset_copy(arena, files) };

    pthread_mutex_lock(&others->lock);
    size_t i = 0;
    while (i < others->count && strcmp(others->items[i].signature, fresh.signature) != 0)
        i++;
    if (i < others->count ? fresh.bytes < others->items[i].bytes : i < MOST_CRASHES) {
        whittle_arena_adopt(NULL, arena);
        arena = others->items[i].arena;
        others->items[i] = fresh;
        others->count += i == others->count;
    }
    pthread_mutex_unlock(&others->lock);
    whittle_arena_free(arena);
}

/* A pass for the names that `rename` leaves: undeclared ones, and those of other languages. */
static whittle_status propose_names(void *context, whittle_arena *arena,
                                    const whittle_fileset *files, whittle_byte_candidates *out)
{
    (void)context;
    whittle_strings names = { 0 };
    for (size_t file = 0; file < files->count; file++) {
        whittle_text text = files->items[file].text;
        whittle_tokens tokens = { 0 };
        whittle_lex(arena, text, whittle_file_language(&files->items[file]), &tokens);
        WHITTLE_EACH (token, &tokens) {
            if (token->kind != WHITTLE_TOKEN_NAME || token->size <= LONGEST_PLAIN_NAME ||
                (token > tokens.items && whittle_token_opens_directive(token - 1)))
                continue;
            size_t number = 0, begin = (size_t)(token->at - text.bytes);
            while (number < names.count && !whittle_token_is(token, names.items[number]))
                number++;
            if (number == names.count) {
                WHITTLE_PUSH(arena, &names,
                             whittle_text_copy(arena, whittle_token_text(token)).bytes);
                WHITTLE_PUSH(arena, out, (whittle_byte_edits){ 0 });
            }
            /* By its hash, so that names which are replaced at different times seldom meet. */
            uint32_t hash = token->code;
            const char *plain = whittle_format(arena, "%c%02u", 'g' + hash % 20, hash / 20 % 100);
            WHITTLE_PUSH(arena, &out->items[number],
                         (whittle_byte_edit){ .file = file,
                                              .begin = begin,
                                              .end = begin + token->size,
                                              .text = whittle_text_of(plain) });
        }
    }
    return WHITTLE_OK;
}

typedef struct stripping {
    whittle_oracle oracle;
    whittle_arena *arena;
    other_crash crash;
    whittle_tool_call tool;
    whittle_subject subject; /* of those three */
} stripping;

/* The engine takes WHITTLE_ERR_CANCELLED to mean that time is up. */
static whittle_status crashes(const stripping *self, whittle_subject subject, bool *same,
                              whittle_error *error)
{
    whittle_observation seen;
    whittle_status status = whittle_subject_try(&subject, &(whittle_setup){ 0 }, &seen, error);
    const whittle_signature *signature = status == WHITTLE_OK ? seen.details : NULL;

    *same = signature && signature->text && strcmp(signature->text, self->crash.signature) == 0 &&
            signature->errors <= self->crash.errors;
    return status == WHITTLE_ERR_LIMIT ? WHITTLE_ERR_CANCELLED : status;
}

static whittle_status judge(whittle_oracle *oracle, whittle_trial *trial, whittle_error *error)
{
    const stripping *self = (stripping *)oracle;
    whittle_subject subject = self->subject;
    bool same;

    subject.arena = trial->arena;
    subject.files = trial->files;
    WHITTLE_TRY(crashes(self, subject, &same, error));
    trial->answer = same ? WHITTLE_ANSWER_YES : WHITTLE_ANSWER_NO;
    return WHITTLE_OK;
}

static whittle_status ask_call(void *context, const whittle_call *call, bool *same,
                               whittle_error *error)
{
    const stripping *self = context;
    whittle_subject subject = self->subject;

    subject.commands = &(whittle_tool_call){ .call = *call };
    return crashes(self, subject, same, error);
}

static whittle_status keep_best(void *context, const whittle_fileset *best, whittle_error *error)
{
    (void)error;
    stripping *self = context;
    self->crash.files = whittle_fileset_copy(self->arena, best);
    return WHITTLE_OK;
}

static whittle_status strip_source(stripping *self, bool *stripped, whittle_error *error)
{
    whittle_arena *arena = self->arena;
    whittle_engine_settings settings = { .allow_invalid = true,
                                         .thorough = true,
                                         .helper_folder =
                                             self->subject.diagnosis->settings.helper_folder };
    for (size_t i = 0; whittle_engine_pass_name(i); i++)
        if (!whittle_wordlist_has(stripping_passes, whittle_text_of(whittle_engine_pass_name(i))))
            WHITTLE_PUSH(arena, &settings.removed_passes, whittle_engine_pass_name(i));
    WHITTLE_PUSH(arena, &settings.outside_passes,
                 (whittle_outside_pass){ .name = "plain-names", .propose = propose_names });

    whittle_fileset files = self->crash.files;
    whittle_strings words = whittle_call_words(arena, &self->tool.call);
    whittle_trial first;
    whittle_engine_job job = { .settings = &settings,
                               .files = &files,
                               .input = &(whittle_input){ 0 },
                               .execs = &first.outcome.execs,
                               .on_best = keep_best,
                               .context = self };
    WHITTLE_EACH (file, &files)
        WHITTLE_EACH (word, &words)
            if (strstr(*word, file->name))
                WHITTLE_PUSH(arena, &job.named, file->name);
    whittle_tester_options options = { .oracle = &self->oracle, .max_tests = MOST_TESTS };
    WHITTLE_TRY(whittle_tester_new(arena, &options, &job.tester, error));
    WHITTLE_TRY(whittle_tester_begin(job.tester, arena, &files, &first, error));
    if (first.answer != WHITTLE_ANSWER_YES)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_engine_run(arena, &job, &(whittle_engine_progress){ 0 }, error));
    *stripped = !whittle_tester_spent(job.tester);
    return WHITTLE_OK;
}

static whittle_status save(stripping *self, whittle_arena *arena, whittle_finding *finding,
                           whittle_error *error)
{
    bool stripped = false;
    WHITTLE_TRY(strip_source(self, &stripped, error));
    if (!stripped)
        return WHITTLE_OK;
    WHITTLE_TRY(whittle_options_drop(&self->subject, &self->tool.call, 0, ask_call, self, error));

    const char *signature = self->crash.signature;
    const char *folder = whittle_format(arena, "other-crashes/%08" PRIx32,
                                        (uint32_t)XXH3_64bits(signature, strlen(signature)));
    const char *note =
        whittle_format(arena, "%s\n%s\n", signature,
                       whittle_crash_line(arena, whittle_crash_of(&self->subject), &self->tool));
    whittle_fileset files = whittle_fileset_copy(arena, &self->crash.files);
    WHITTLE_PUSH(arena, &files,
                 (whittle_file){ .name = "crash.txt", .text = whittle_text_of(note) });
    WHITTLE_EACH (file, &files) {
        file->name = whittle_format(arena, "%s/%s", folder, file->name);
        WHITTLE_PUSH(arena, &finding->attachments, *file);
    }
    WHITTLE_PUSH(arena, &finding->other_failures,
                 whittle_format(arena, "%s: %s", folder, signature));
    return WHITTLE_OK;
}

whittle_status whittle_other_crashes_save(whittle_other_crashes *others,
                                          const whittle_subject *result, whittle_finding *finding,
                                          whittle_error *error)
{
    const whittle_tool_call *tool = result->commands;
    whittle_status status = WHITTLE_OK;
    for (size_t i = 0; i < others->count && status == WHITTLE_OK; i++) {
        stripping self = { .oracle = { .judge = judge, .serial = true, .in_process = true },
                           .arena = whittle_arena_new(result->arena),
                           .crash = others->items[i],
                           .tool.call = tool->call,
                           .subject = *result };
        self.subject.arena = self.arena;
        self.subject.files = &self.crash.files;
        self.subject.commands = &self.tool;
        status = save(&self, result->arena, finding, error);
        whittle_arena_free(self.arena);
    }
    return status == WHITTLE_ERR_CANCELLED || status == WHITTLE_ERR_LIMIT ? WHITTLE_OK : status;
}
