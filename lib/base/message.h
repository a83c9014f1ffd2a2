/* Messages between whittle's own processes: a length, then numbers and texts in an order that
 * both sides know. */
#ifndef WHITTLE_BASE_MESSAGE_H
#define WHITTLE_BASE_MESSAGE_H

#include "base/text.h"

void whittle_message_put_number(whittle_buffer *message, uint64_t number);
void whittle_message_put_text(whittle_buffer *message, whittle_text text);
void whittle_message_put_strings(whittle_buffer *message, const whittle_strings *strings);

/* Reading past the end yields zeros and empty texts, and sets `broken`. */
typedef struct whittle_reader {
    whittle_text rest;
    bool broken;
} whittle_reader;

uint64_t whittle_message_number(whittle_reader *reader);

/* Points into the message, and ends in an uncounted NUL. */
whittle_text whittle_message_text(whittle_reader *reader);
whittle_strings whittle_message_strings(whittle_arena *arena, whittle_reader *reader);

/* Both return false if the other side has gone. Neither raises SIGPIPE. */
bool whittle_message_send(int socket, whittle_text message);
bool whittle_message_receive(whittle_arena *arena, int socket, whittle_reader *out);

/* Both ends are close-on-exec. Ours is clear of the standard streams, so that what a host prints to
 * a closed one reaches no helper. False, with errno set and both -1, if there are none to be had.
 */
bool whittle_socket_pair(int *ours, int *theirs);

/* One byte, and with it a descriptor unless that is -1. A received one is close-on-exec. These
 * allocate nothing. */
bool whittle_byte_send(int socket, char byte, int descriptor);
bool whittle_byte_receive(int socket, char *byte, int *descriptor);

#endif
