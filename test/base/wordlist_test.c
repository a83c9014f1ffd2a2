#include "base/wordlist.h"
#include "support/support.h"

static bool has(const char *word)
{
    return whittle_wordlist_has("lstat stat64 stat chdir", whittle_text_of(word));
}

static void only_whole_words_count(void **state)
{
    (void)state;
    assert_true(has("lstat") && has("stat") && has("chdir"));
    assert_false(has("") || has("sta") || has("dir") || has("chdirs") || has("stat chdir"));
}

int main(void)
{
    WHITTLE_ADD_TEST(only_whole_words_count);
    return whittle_test_run(NULL, NULL);
}
