#include "base/dictionary.h"
#include "support/support.h"

static void keeps_the_first_value_of_each_key_as_it_grows(void **state)
{
    enum {
        KEYS = 1000
    };
    static int values[KEYS + 1];
    whittle_dictionary dictionary = { .arena = whittle_test_arena() };

    (void)state;
    for (int key = 0; key < KEYS; key++) {
        whittle_text bytes = { (const char *)&key, sizeof key };
        assert_null(whittle_dictionary_get(&dictionary, bytes));
        assert_true(whittle_dictionary_put(&dictionary, bytes, &values[key]));
        assert_false(whittle_dictionary_put(&dictionary, bytes, &values[KEYS]));
    }
    for (int key = 0; key < KEYS; key++)
        assert_ptr_equal(
            whittle_dictionary_get(&dictionary, (whittle_text){ (const char *)&key, sizeof key }),
            &values[key]);
    assert_int_equal(dictionary.count, KEYS);
}

int main(void)
{
    WHITTLE_ADD_TEST(keeps_the_first_value_of_each_key_as_it_grows);
    return whittle_test_run(NULL, NULL);
}
