#include "batch/state/reduction.h"

const char *whittle_reduction_folder(whittle_arena *arena, whittle_id id)
{
    return whittle_format(arena, "bugs/%s", whittle_id_name(arena, id));
}

static const char *note_name(whittle_arena *arena, whittle_id id)
{
    return whittle_format(arena, "reductions/%s", whittle_id_name(arena, id));
}

whittle_reduction_note whittle_reduction_recall(whittle_arena *arena, const whittle_store *store,
                                                whittle_id id)
{
    whittle_reader reader = whittle_store_read(arena, store, note_name(arena, id));
    whittle_reduction_note note;
    note.file = whittle_message_text(&reader).bytes;
    note.problem = whittle_message_text(&reader).bytes;
    note.budget = whittle_message_number(&reader);
    return note;
}

whittle_status whittle_reduction_write(whittle_arena *arena, const whittle_store *store,
                                       whittle_id id, const whittle_reduction_note *note,
                                       whittle_error *error)
{
    whittle_buffer record = whittle_store_record(arena);
    whittle_message_put_text(&record, whittle_text_of(note->file));
    whittle_message_put_text(&record, whittle_text_of(note->problem));
    whittle_message_put_number(&record, note->budget);
    return whittle_store_write(store, note_name(arena, id), &record, error);
}

whittle_status whittle_reduction_forget(whittle_arena *arena, const whittle_store *store,
                                        whittle_id id, whittle_error *error)
{
    return whittle_reduction_write(arena, store, id,
                                   &(whittle_reduction_note){ .file = "", .problem = "" }, error);
}

json_t *whittle_reduction_result(whittle_arena *arena, const whittle_store *store, whittle_id id,
                                 whittle_reduction_note *note)
{
    const char *path = whittle_format(arena, "%s/%s/result.json", store->path,
                                      whittle_reduction_folder(arena, id));
    *note = whittle_reduction_recall(arena, store, id);
    return *note->file ? whittle_json_read(arena, path) : NULL;
}
