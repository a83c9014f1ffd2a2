#include "base/message.h"
#include "support/support.h"

#include <sys/socket.h>
#include <unistd.h>

static const whittle_text with_nul = { "a\0b", 3 };

static whittle_text sample(void)
{
    const char *words[] = { "one", "" };
    whittle_buffer message = { .arena = whittle_test_arena() };
    whittle_message_put_number(&message, UINT64_MAX);
    whittle_message_put_text(&message, with_nul);
    whittle_message_put_strings(&message, &(whittle_strings){ words, 2 });
    return whittle_buffer_view(&message);
}

static void a_message_crosses_a_socket_until_it_closes(void **state)
{
    (void)state;
    int ends[2];
    whittle_reader reader;
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_true(whittle_message_send(ends[0], sample()));
    close(ends[0]);
    assert_true(whittle_message_receive(whittle_test_arena(), ends[1], &reader));
    assert_int_equal(whittle_message_number(&reader), UINT64_MAX);
    assert_true(whittle_text_equal(whittle_message_text(&reader), with_nul));
    assert_string_equal(whittle_message_strings(whittle_test_arena(), &reader).items[0], "one");
    assert_false(reader.broken);

    assert_false(whittle_message_receive(whittle_test_arena(), ends[1], &reader));
    assert_false(whittle_message_send(ends[1], sample()));
    close(ends[1]);
}

static void every_truncation_is_noticed(void **state)
{
    (void)state;
    for (whittle_text message = sample(); message.size-- > 0;) {
        whittle_reader reader = { message };
        whittle_message_number(&reader);
        whittle_message_text(&reader);
        assert_int_equal(whittle_message_strings(whittle_test_arena(), &reader).count, 0);
        assert_true(reader.broken);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_crosses_a_socket_until_it_closes),
        cmocka_unit_test(every_truncation_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
