#include "syntax/parser.h"

#include "base/helper.h"
#include "base/message.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The process that forks one for each socket that it is sent. */
typedef struct server {
    pthread_mutex_t lock;
    int socket;
    const char *helper_folder;
    whittle_parser *parsers;
} server;

struct whittle_parser {
    server *server;
    whittle_parser *sibling;
    const whittle_fileset *extras;
    int socket;
    bool (*cancelled)(void *context);
    void *context;
    whittle_probe_reader *stand_in;
    void *stand_in_context;
};

/* Waits until the process has removed its folder and gone. */
static void stop(int *socket)
{
    if (*socket < 0)
        return;
    char rest[4096];
    shutdown(*socket, SHUT_WR);
    while (TEMP_FAILURE_RETRY(read(*socket, rest, sizeof rest)) > 0)
        continue;
    close(*socket);
    *socket = -1;
}

static void stop_all(void *object)
{
    server *all = object;
    for (whittle_parser *parser = all->parsers; parser; parser = parser->sibling)
        if (parser->socket >= 0)
            shutdown(parser->socket, SHUT_WR);
    for (whittle_parser *parser = all->parsers; parser; parser = parser->sibling)
        stop(&parser->socket);
    stop(&all->socket);
}

whittle_parser *whittle_parser_new(whittle_arena *arena, const char *helper_folder,
                                   const whittle_fileset *extras)
{
    whittle_parser *parser = WHITTLE_NEW(arena, whittle_parser);
    *parser =
        (whittle_parser){ .server = WHITTLE_NEW(arena, server), .extras = extras, .socket = -1 };
    *parser->server = (server){ .lock = PTHREAD_MUTEX_INITIALIZER,
                                .socket = -1,
                                .helper_folder = helper_folder,
                                .parsers = parser };
    whittle_arena_defer(arena, stop_all, parser->server);
    return parser;
}

whittle_parser *whittle_parser_sibling(whittle_arena *arena, whittle_parser *elder)
{
    whittle_parser *parser = WHITTLE_NEW(arena, whittle_parser);
    *parser = *elder;
    parser->socket = -1;
    return elder->sibling = parser;
}

void whittle_parser_heed(whittle_parser *parser, bool (*cancelled)(void *context), void *context)
{
    parser->cancelled = cancelled;
    parser->context = context;
}

void whittle_parser_stand_in(whittle_parser *parser, whittle_probe_reader *reader, void *context)
{
    parser->stand_in = reader;
    parser->stand_in_context = context;
}

whittle_fileset whittle_program_unmarked(whittle_arena *arena, const whittle_program *program)
{
    whittle_fileset files = { 0 };
    WHITTLE_EACH (file, &program->files) {
        const whittle_part *part = &program->parts[files.count];
        whittle_file copy = *file;
        for (uint32_t i = part->border + 1; i < part->end; i++) {
            const whittle_token *token = &program->tokens[i];
            if (token->kind != WHITTLE_TOKEN_COMMENT || *token->at != '#')
                continue;
            if (copy.text.bytes == file->text.bytes)
                copy.text = whittle_text_copy(arena, file->text);
            memset((char *)copy.text.bytes + (token->at - file->text.bytes), ' ', token->size);
        }
        WHITTLE_PUSH(arena, &files, copy);
    }
    return files;
}

static whittle_status await_reply(whittle_parser *parser, whittle_error *error)
{
    struct pollfd reply = { .fd = parser->socket, .events = POLLIN };
    while (parser->cancelled && poll(&reply, 1, 100) <= 0) {
        if (parser->cancelled(parser->context)) {
            stop(&parser->socket);
            return whittle_fail(error, WHITTLE_ERR_CANCELLED, "cancelled");
        }
    }
    return WHITTLE_OK;
}

/* Starts the server too, unless it takes the socket. */
static whittle_status start(whittle_parser *parser, whittle_arena *arena, whittle_error *error)
{
    server *shared = parser->server;
    const char *path;
    WHITTLE_TRY(whittle_helper_find(arena, shared->helper_folder, "whittle-parser", &path, error));
    int theirs;
    if (!whittle_socket_pair(&parser->socket, &theirs))
        return whittle_fail_errno(error, "cannot start %s", path);

    whittle_status status = WHITTLE_OK;
    pthread_mutex_lock(&shared->lock);
    if (shared->socket < 0 || !whittle_byte_send(shared->socket, 0, theirs)) {
        if (shared->socket >= 0)
            close(shared->socket);
        status = whittle_helper_start(path, &shared->socket, error);
        if (status == WHITTLE_OK)
            whittle_byte_send(shared->socket, 0, theirs);
    }
    pthread_mutex_unlock(&shared->lock);
    close(theirs);
    return status;
}

static whittle_status exchange(whittle_parser *parser, whittle_arena *arena, whittle_text request,
                               whittle_reader *reply, whittle_error *error)
{
    for (int attempt = 0; attempt < 3; attempt++) {
        if (parser->socket < 0)
            WHITTLE_TRY(start(parser, arena, error));
        if (whittle_message_send(parser->socket, request)) {
            WHITTLE_TRY(await_reply(parser, error));
            if (whittle_message_receive(arena, parser->socket, reply))
                return WHITTLE_OK;
        }
        stop(&parser->socket);
    }
    return whittle_fail(error, WHITTLE_ERR_SYSTEM,
                        "whittle-parser keeps ending without an answer; check that libclang is "
                        "installed and that the temporary folder is writable");
}

static void put_file(whittle_buffer *request, const whittle_file *file)
{
    whittle_message_put_text(request, whittle_text_of(file->name));
    bool binary = whittle_file_language(file) == WHITTLE_LANGUAGE_BINARY;
    whittle_message_put_text(request, binary ? whittle_text_of("") : file->text);
}

static whittle_text write_request(const whittle_parser *parser, whittle_arena *arena,
                                  const whittle_program *program, const whittle_units *units,
                                  unsigned wishes)
{
    const whittle_fileset none = { 0 }, *extras = parser->extras ? parser->extras : &none;
    whittle_buffer request = { .arena = arena };
    whittle_buffer_reserve(&request, program->bytes + 1024);
    whittle_message_put_number(&request, wishes);
    whittle_message_put_number(&request, program->files.count);
    whittle_message_put_number(&request, program->files.count + extras->count);
    whittle_fileset ours =
        wishes & WHITTLE_WISH_PROBES ? whittle_program_unmarked(arena, program) : program->files;
    WHITTLE_EACH (file, &ours)
        put_file(&request, file);
    WHITTLE_EACH (file, extras)
        put_file(&request, file);

    size_t present = 0;
    WHITTLE_EACH (unit, units)
        present += whittle_fileset_find(&program->files, unit->name) != NULL;
    whittle_message_put_number(&request, present);
    WHITTLE_EACH (unit, units) {
        const whittle_file *file = whittle_fileset_find(&program->files, unit->name);
        if (!file)
            continue;
        whittle_message_put_number(&request, (uint64_t)(file - program->files.items));
        whittle_message_put_strings(&request, &unit->flags);
    }
    return whittle_buffer_view(&request);
}

typedef struct decoder {
    whittle_arena *arena;
    const whittle_program *program;
    whittle_reader reply;
    WHITTLE_LIST(const whittle_type *) types;
    whittle_parse *out;
} decoder;

/* Reads an offset, less `back`, as the token there. */
static uint32_t read_token(decoder *d, uint64_t file, uint64_t back)
{
    uint64_t offset = whittle_message_number(&d->reply) - back;
    return file < d->program->files.count ? whittle_program_token_at(d->program, file, offset) : 0;
}

static const char *read_string(decoder *d)
{
    whittle_text text = whittle_message_text(&d->reply);
    return text.size ? text.bytes : NULL;
}

static void read_diagnostic(decoder *d)
{
    uint32_t token = read_token(d, whittle_message_number(&d->reply), 0);
    whittle_diagnostic diagnostic = { .token = token,
                                      .token_id = token ? d->program->tokens[token].id : 0 };
    diagnostic.is_error = whittle_message_number(&d->reply);
    diagnostic.option = whittle_message_text(&d->reply).bytes;
    diagnostic.kind = whittle_message_number(&d->reply);
    diagnostic.message = whittle_message_text(&d->reply).bytes;
    WHITTLE_PUSH(d->arena, &d->out->diagnostics, diagnostic);
}

static void read_type(decoder *d)
{
    whittle_type *type = WHITTLE_NEW(d->arena, whittle_type);
    type->kind = whittle_message_number(&d->reply);
    type->size = (uint32_t)whittle_message_number(&d->reply);
    type->is_unsigned = whittle_message_number(&d->reply);
    type->spelling = read_string(d);
    WHITTLE_PUSH(d->arena, &d->types, type);
}

static void read_cursor(decoder *d)
{
    whittle_cursor cursor = { .role = whittle_message_number(&d->reply) };
    uint64_t file = whittle_message_number(&d->reply);
    cursor.first = read_token(d, file, 0);
    cursor.end = read_token(d, file, 1) + 1;
    cursor.name = read_token(d, file, 0);
    uint64_t type = whittle_message_number(&d->reply);
    cursor.type = type && type <= d->types.count ? d->types.items[type - 1] : NULL;
    cursor.value = read_string(d);
    cursor.target = read_token(d, whittle_message_number(&d->reply), 0);
    if (cursor.first && cursor.first < cursor.end && cursor.end <= d->program->parts[file].end)
        WHITTLE_PUSH(d->arena, &d->out->cursors, cursor);
}

static void read_skipped(decoder *d)
{
    uint64_t file = whittle_message_number(&d->reply);
    whittle_range range = { .first = read_token(d, file, 0) };
    range.end = read_token(d, file, 0);
    if (range.first)
        WHITTLE_PUSH(d->arena, &d->out->skipped, range);
}

static void read_borrowed(decoder *d)
{
    uint64_t file = whittle_message_number(&d->reply);
    const char *text = whittle_message_text(&d->reply).bytes;
    if (!d->out->borrowed)
        d->out->borrowed = WHITTLE_ARRAY(d->arena, const char *, d->program->files.count);
    if (file < d->program->files.count)
        d->out->borrowed[file] = text;
}

static void read_reply(decoder *d)
{
    for (uint64_t record; (record = whittle_message_number(&d->reply)) != WHITTLE_RECORD_END;) {
        if (record == WHITTLE_RECORD_DIAGNOSTIC)
            read_diagnostic(d);
        else if (record == WHITTLE_RECORD_TYPE)
            read_type(d);
        else if (record == WHITTLE_RECORD_CURSOR)
            read_cursor(d);
        else if (record == WHITTLE_RECORD_SKIPPED)
            read_skipped(d);
        else if (record == WHITTLE_RECORD_BORROWED)
            read_borrowed(d);
        else if (record == WHITTLE_RECORD_VERSION)
            d->out->version = read_string(d);
        else
            d->reply.broken = true;
    }
    if (d->reply.broken)
        *d->out = (whittle_parse){ .crashed = true };
}

whittle_status whittle_parser_read(whittle_parser *parser, whittle_arena *arena,
                                   const whittle_program *program, const whittle_units *units,
                                   unsigned wishes, whittle_parse *out, whittle_error *error)
{
    *out = (whittle_parse){ 0 };
    decoder d = { .arena = arena, .program = program, .out = out };
    WHITTLE_TRY(exchange(parser, arena, write_request(parser, arena, program, units, wishes),
                         &d.reply, error));
    read_reply(&d);
    if ((wishes & WHITTLE_WISH_PROBES) && parser->stand_in)
        return parser->stand_in(parser->stand_in_context, arena, program, out, error);
    return WHITTLE_OK;
}

whittle_status whittle_parser_version(whittle_arena *arena, const char *helper_folder,
                                      const char **version, whittle_error *error)
{
    whittle_parser *parser = whittle_parser_new(arena, helper_folder, NULL);
    whittle_parse parse;
    WHITTLE_TRY(whittle_parser_read(parser, arena,
                                    whittle_program_new(arena, &(whittle_fileset){ 0 }, false),
                                    &(whittle_units){ 0 }, WHITTLE_WISH_VERSION, &parse, error));
    stop_all(parser->server);
    *version = parse.version;
    return parse.version ? WHITTLE_OK
                         : whittle_fail(error, WHITTLE_ERR_SYSTEM, "libclang gave no version");
}
