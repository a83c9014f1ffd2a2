/* libFuzzer's entry point. Running out of memory is an answer that any parser may give. */
#include "fuzz.h"

#include "base/fs.h"

#include <stdlib.h>

typedef struct attempt {
    whittle_arena *arena;
    whittle_text input;
} attempt;

whittle_arena *whittle_fuzz_lasting(void)
{
    static whittle_arena *arena;
    if (!arena)
        arena = whittle_arena_root();
    return arena;
}

static char folder[] = "/tmp/whittle-fuzz-XXXXXX";

static void remove_folder(void)
{
    whittle_tree_remove(folder, &(whittle_error){ 0 });
}

const char *whittle_fuzz_folder(void)
{
    static bool made;
    if (!made && (!mkdtemp(folder) || atexit(remove_folder) != 0))
        abort();
    made = true;
    return folder;
}

unsigned whittle_fuzz_choose(whittle_text *input, unsigned count)
{
    if (input->size == 0)
        return 0;
    input->size--;
    return (unsigned char)*input->bytes++ % count;
}

static whittle_status try_input(void *context)
{
    const attempt *one = context;
    whittle_fuzz(one->arena, whittle_text_copy(one->arena, one->input));
    return WHITTLE_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    attempt one = { whittle_arena_root(), { (const char *)bytes, size } };
    whittle_error error;
    whittle_arena_guard(one.arena, try_input, &one, &error);
    whittle_arena_free(one.arena);
    return 0;
}
