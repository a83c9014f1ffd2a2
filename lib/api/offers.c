/* A pass of the caller's own, as the engine sees it. The caller's frames lie between the engine
 * and whittle_offers_add(), so that has a guard of its own: no jump may cross foreign code. */
#include "api/reducer.h"

struct whittle_offers {
    whittle_arena *arena;
    const whittle_fileset *files;
    whittle_byte_candidates *candidates;
};

typedef struct own_pass {
    whittle_reducer *reducer;
    const char *name;
    whittle_pass_callback *callback;
    void *context;
} own_pass;

static whittle_status propose(void *context, whittle_arena *arena, const whittle_fileset *files,
                              whittle_byte_candidates *out)
{
    const own_pass *pass = context;
    whittle_fileset ended = whittle_fileset_copy(arena, files);
    whittle_offers offers = { .arena = arena, .files = files, .candidates = out };
    locale_t own = uselocale(pass->reducer->host_locale);
    whittle_status status = pass->callback(pass->context, whittle_files_of(&ended), &offers);
    uselocale(own);
    return status;
}

static whittle_status add_pass_body(void *context)
{
    const own_pass *given = context;
    whittle_arena *arena = given->reducer->arena;
    own_pass *pass = whittle_arena_copy(arena, given, 1, sizeof *given);
    pass->name = whittle_format(arena, "%s", given->name);
    WHITTLE_PUSH(arena, &pass->reducer->request.run.engine.outside_passes,
                 (whittle_outside_pass){ .name = pass->name, .propose = propose, .context = pass });
    return WHITTLE_OK;
}

whittle_status whittle_reducer_add_pass(whittle_reducer *reducer, const char *name,
                                        whittle_pass_callback *pass, void *context)
{
    if (!name || !*name || !pass)
        return whittle_fail(&reducer->error, WHITTLE_ERR_ARGUMENT,
                            "a pass needs a name and a callback");
    own_pass given = { .reducer = reducer, .name = name, .callback = pass, .context = context };
    return whittle_arena_guard(reducer->arena, add_pass_body, &given, &reducer->error);
}

typedef struct offering {
    whittle_offers *offers;
    whittle_byte_edit edit;
    bool extends;
} offering;

static whittle_status offer_body(void *context)
{
    const offering *job = context;
    whittle_offers *offers = job->offers;
    whittle_byte_candidates *candidates = offers->candidates;
    whittle_byte_edit edit = job->edit;

    if (edit.file >= offers->files->count || edit.begin > edit.end ||
        edit.end > offers->files->items[edit.file].text.size ||
        (!edit.text.bytes && edit.text.size))
        return WHITTLE_ERR_ARGUMENT;
    edit.text = whittle_text_copy(offers->arena, edit.text);

    if (!job->extends) {
        whittle_byte_edits edits = { 0 };
        WHITTLE_PUSH(offers->arena, &edits, edit);
        WHITTLE_PUSH(offers->arena, candidates, edits);
        return WHITTLE_OK;
    }
    if (candidates->count == 0)
        return WHITTLE_ERR_ARGUMENT;

    /* Kept in order, which is cheap for a pass that works from the front. */
    whittle_byte_edits *edits = &candidates->items[candidates->count - 1];
    size_t at = edits->count;
    for (; at > 0; at--) {
        const whittle_byte_edit *other = &edits->items[at - 1];
        if (other->file < edit.file || (other->file == edit.file && other->end <= edit.begin))
            break;
        if (other->file == edit.file && other->begin < edit.end)
            return WHITTLE_ERR_ARGUMENT;
    }
    WHITTLE_PUSH(offers->arena, edits, edit);
    for (size_t i = edits->count - 1; i > at; i--)
        edits->items[i] = edits->items[i - 1];
    edits->items[at] = edit;
    return WHITTLE_OK;
}

static whittle_status offer(whittle_offers *offers, whittle_byte_edit edit, bool extends)
{
    offering job = { .offers = offers, .edit = edit, .extends = extends };
    whittle_error ignored;
    return whittle_arena_guard(offers->arena, offer_body, &job, &ignored);
}

whittle_status whittle_offers_add(whittle_offers *offers, size_t file, size_t begin, size_t end,
                                  const char *text, size_t size)
{
    return offer(offers, (whittle_byte_edit){ file, begin, end, { text, size } }, false);
}

whittle_status whittle_offers_extend(whittle_offers *offers, size_t file, size_t begin, size_t end,
                                     const char *text, size_t size)
{
    return offer(offers, (whittle_byte_edit){ file, begin, end, { text, size } }, true);
}
