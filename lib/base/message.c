/* Both ends run on one machine, so a number is eight bytes in its own order. A text is its size,
 * its bytes and a NUL, which lets the reader use it in place. */
#include "base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Far above any real message: a length past it is noise from a helper that has gone wrong. */
static const uint64_t LONGEST_MESSAGE = (uint64_t)1 << 35;

void whittle_message_put_number(whittle_buffer *message, uint64_t number)
{
    whittle_buffer_add(message, &number, sizeof number);
}

void whittle_message_put_text(whittle_buffer *message, whittle_text text)
{
    whittle_buffer_reserve(message, sizeof(uint64_t) + text.size + 1);
    whittle_message_put_number(message, text.size);
    whittle_buffer_text(message, text);
    whittle_buffer_add(message, "", 1);
}

void whittle_message_put_strings(whittle_buffer *message, const whittle_strings *strings)
{
    whittle_message_put_number(message, strings->count);
    WHITTLE_EACH (string, strings)
        whittle_message_put_text(message, whittle_text_of(*string));
}

static const char *take(whittle_reader *reader, size_t size)
{
    const char *bytes = reader->rest.bytes;
    reader->rest = (whittle_text){ bytes + size, reader->rest.size - size };
    return bytes;
}

uint64_t whittle_message_number(whittle_reader *reader)
{
    uint64_t number = 0;
    reader->broken |= reader->rest.size < sizeof number;
    if (!reader->broken)
        memcpy(&number, take(reader, sizeof number), sizeof number);
    return number;
}

whittle_text whittle_message_text(whittle_reader *reader)
{
    uint64_t size = whittle_message_number(reader);
    reader->broken |= size >= reader->rest.size || reader->rest.bytes[size] != '\0';
    if (reader->broken)
        return (whittle_text){ "", 0 };
    return (whittle_text){ take(reader, size + 1), size };
}

whittle_strings whittle_message_strings(whittle_arena *arena, whittle_reader *reader)
{
    whittle_strings strings = { 0 };
    for (uint64_t left = whittle_message_number(reader); left > 0 && !reader->broken; left--)
        WHITTLE_PUSH(arena, &strings, whittle_message_text(reader).bytes);
    return reader->broken ? (whittle_strings){ 0 } : strings;
}

bool whittle_message_send(int socket, whittle_text message)
{
    /* One call for both parts, so that the other side wakes once. */
    uint64_t size = message.size;
    struct iovec parts[] = { { &size, sizeof size }, { (void *)message.bytes, message.size } };
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        struct msghdr header = { .msg_iov = parts, .msg_iovlen = WHITTLE_COUNT(parts) };
        ssize_t sent = sendmsg(socket, &header, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        for (size_t i = 0; sent > 0; i++) {
            size_t taken = WHITTLE_MIN((size_t)sent, parts[i].iov_len);
            parts[i].iov_base = (char *)parts[i].iov_base + taken;
            parts[i].iov_len -= taken;
            sent -= (ssize_t)taken;
        }
    }
    return true;
}

static bool receive_exactly(int socket, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(socket, (char *)bytes + done, size - done, MSG_WAITALL);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool whittle_message_receive(whittle_arena *arena, int socket, whittle_reader *out)
{
    *out = (whittle_reader){ .rest = { "", 0 }, .broken = true };
    uint64_t size;
    if (!receive_exactly(socket, &size, sizeof size) || size > LONGEST_MESSAGE)
        return false;
    char *bytes = whittle_arena_alloc(arena, size, 1);
    if (!receive_exactly(socket, bytes, size))
        return false;
    *out = (whittle_reader){ .rest = { bytes, size } };
    return true;
}

bool whittle_socket_pair(int *ours, int *theirs)
{
    int ends[2];
    *ours = *theirs = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *ours = fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(ends[0]);
    if (*ours < 0)
        close(ends[1]);
    else
        *theirs = ends[1];
    return *ours >= 0;
}

bool whittle_byte_send(int socket, char byte, int descriptor)
{
    _Alignas(struct cmsghdr) char space[CMSG_SPACE(sizeof descriptor)] = { 0 };
    struct msghdr header = { .msg_iov = &(struct iovec){ &byte, 1 }, .msg_iovlen = 1 };
    if (descriptor >= 0) {
        header.msg_control = space;
        header.msg_controllen = sizeof space;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&header);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        rights->cmsg_len = CMSG_LEN(sizeof descriptor);
        memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL)) == 1;
}

bool whittle_byte_receive(int socket, char *byte, int *descriptor)
{
    _Alignas(struct cmsghdr) char space[CMSG_SPACE(sizeof *descriptor)];
    struct msghdr header = { .msg_iov = &(struct iovec){ byte, 1 },
                             .msg_iovlen = 1,
                             .msg_control = space,
                             .msg_controllen = sizeof space };
    bool received = TEMP_FAILURE_RETRY(recvmsg(socket, &header, MSG_CMSG_CLOEXEC)) == 1;
    *descriptor = -1;
    if (received && CMSG_FIRSTHDR(&header))
        memcpy(descriptor, CMSG_DATA(CMSG_FIRSTHDR(&header)), sizeof *descriptor);
    return received;
}
