/* Hands each candidate to a function, with no folder, process or time limit. */
#include "tester/callback.h"

typedef struct callback_oracle {
    whittle_oracle oracle;
    whittle_callback *judge;
    void *context;
} callback_oracle;

static whittle_status call(whittle_oracle *oracle, whittle_trial *trial, whittle_error *error)
{
    (void)error;
    const callback_oracle *self = (callback_oracle *)oracle;
    /* Copying is what ends each text in a NUL. */
    whittle_fileset files = whittle_fileset_copy(trial->arena, trial->files);
    trial->answer = self->judge(self->context, trial->arena, &files);
    trial->outcome = (whittle_outcome){ .code = trial->answer != WHITTLE_ANSWER_YES,
                                        .out = { "", 0 },
                                        .err = { "", 0 } };
    return WHITTLE_OK;
}

whittle_oracle *whittle_callback_open(whittle_arena *arena, whittle_callback *judge, void *context,
                                      bool concurrent)
{
    callback_oracle *self = WHITTLE_NEW(arena, callback_oracle);
    *self = (callback_oracle){
        .oracle = { .judge = call, .serial = !concurrent, .in_process = true },
        .judge = judge,
        .context = context,
    };
    return &self->oracle;
}
