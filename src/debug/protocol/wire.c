#include "debug/protocol/wire.h"

#include "base/number.h"
#include "base/system.h"

#include <string.h>

#define LENGTH_FIELD "Content-Length:"
#define HEADER_END "\r\n\r\n"

enum {
    LONGEST_HEADER = 256,
    SECONDS_TO_SEND = 10,
};

/* Leaves the header's size 0 if it is not whole yet. */
static bool read_header(const debug_inbox *inbox, size_t *header_size, uint32_t *body_size, base_error *error)
{
    char header[LONGEST_HEADER + 1] = "";
    size_t length = BASE_MIN(inbox->unread.length, (size_t)LONGEST_HEADER);
    memcpy(header, base_text_string(&inbox->unread), length);
    const char *end = strstr(header, HEADER_END);
    if (memcmp(header, LENGTH_FIELD, BASE_MIN(length, strlen(LENGTH_FIELD))) != 0 ||
        (!end && length == LONGEST_HEADER))
        return base_fail(error, BASE_ERROR_ARGUMENT, "a message does not start with a Content-Length header");
    if (!end) return true;
    *header_size = (size_t)(end - header) + strlen(HEADER_END);
    char *number = header + strlen(LENGTH_FIELD);
    number[strcspn(number, "\r")] = '\0';
    return base_parse_number(number + strspn(number, " "), inbox->largest, body_size) ||
           base_fail(error, BASE_ERROR_ARGUMENT, "a message's length is not a number up to %u",
                     inbox->largest);
}

json_object *debug_take_message(debug_inbox *inbox, base_error *error)
{
    base_text *unread = &inbox->unread;
    size_t header_size = 0;
    uint32_t body_size = 0;
    error->kind = BASE_ERROR_NONE;
    if (unread->failed) return base_fail_out_of_memory(error), NULL;
    if (!read_header(inbox, &header_size, &body_size, error) || !header_size ||
        unread->length < header_size + body_size)
        return NULL;
    char *body = unread->data + header_size, following = body[body_size];
    body[body_size] = '\0';
    json_object *message = NULL;
    if (strlen(body) == body_size)
        message = base_json_parse("a message", body, error);
    else
        base_fail(error, BASE_ERROR_ARGUMENT, "a message holds a zero byte");
    body[body_size] = following;
    size_t left = unread->length - header_size - body_size;
    memmove(unread->data, body + body_size, left);
    base_text_truncate(unread, left);
    return message;
}

json_object *debug_receive(debug_inbox *inbox, uint64_t deadline, base_error *error)
{
    for (;;) {
        json_object *message = debug_take_message(inbox, error);
        if (message || error->kind != BASE_ERROR_NONE) return message;
        char bytes[16 << 10];
        ptrdiff_t count = base_time_nanoseconds() < deadline
                              ? base_stream_read(inbox->stream, bytes, sizeof bytes, deadline)
                              : BASE_STREAM_TIMED_OUT;
        if (count == BASE_STREAM_TIMED_OUT) base_fail(error, BASE_ERROR_IO, "no message came in time");
        if (count <= 0) return NULL;
        base_text_append_bytes(&inbox->unread, bytes, (size_t)count);
    }
}

void debug_outbox_open(debug_outbox *outbox, base_stream stream, uint32_t sent)
{
    base_mutex_lock(&outbox->lock);
    outbox->sent = sent;
    outbox->stream = stream;
    outbox->is_open = true;
    base_mutex_unlock(&outbox->lock);
}

void debug_outbox_close(debug_outbox *outbox)
{
    base_mutex_lock(&outbox->lock);
    outbox->is_open = false;
    base_mutex_unlock(&outbox->lock);
}

static bool write_message(base_stream stream, json_object *message)
{
    size_t size;
    const char *json = json_object_to_json_string_length(message, JSON_C_TO_STRING_NOSLASHESCAPE, &size);
    if (!json) return false;
    base_text text = {0};
    base_text_printf(&text, LENGTH_FIELD " %zu" HEADER_END, size);
    base_text_append_bytes(&text, json, size);
    uint64_t deadline = base_time_nanoseconds() + (uint64_t)SECONDS_TO_SEND * 1000000000;
    bool is_written = !text.failed && base_stream_write(stream, text.data, text.length, deadline);
    base_text_free(&text);
    return is_written;
}

bool debug_send(debug_outbox *outbox, json_object *message)
{
    base_mutex_lock(&outbox->lock);
    if (outbox->is_open && message) {
        if (!debug_member_is(message, "type", "request")) debug_put_number(message, "seq", ++outbox->sent);
        outbox->is_open = write_message(outbox->stream, message);
        if (!outbox->is_open) base_stream_shut_down(outbox->stream);
    }
    bool is_sent = outbox->is_open && message;
    base_mutex_unlock(&outbox->lock);
    json_object_put(message);
    return is_sent;
}
