/* Messages on a stream: "Content-Length: N", an empty line, and N bytes of JSON. Once anything else has come,
 * the stream is of no further use, since there is no telling where the next message starts. */
#ifndef GRAFT_DEBUG_PROTOCOL_WIRE_H
#define GRAFT_DEBUG_PROTOCOL_WIRE_H

#include "base/stream.h"
#include "base/text.h"
#include "base/thread.h"
#include "debug/protocol/message.h"

enum {
    DEBUG_LARGEST_REQUEST = 1 << 20,
    DEBUG_LARGEST_RESPONSE = 256 << 20,
};

/* For one thread at a time. Set the first two members, and zero the rest. */
typedef struct debug_inbox {
    base_stream stream;
    uint32_t largest; /* In bytes of JSON. */
    base_text unread;
} debug_inbox;

/* The first message among the unread bytes, for json_object_put. NULL with no error if it is not whole yet.
 */
json_object *debug_take_message(debug_inbox *inbox, base_error *error);
/* Reads until it is. NULL with no error if the stream has ended. */
json_object *debug_receive(debug_inbox *inbox, uint64_t deadline, base_error *error);

/* For any thread. What is sent while it is closed is dropped. */
typedef struct debug_outbox {
    base_mutex lock;
    base_stream stream;
    bool is_open;
    uint32_t sent;
} debug_outbox;

#define DEBUG_OUTBOX_INIT       \
    {                           \
        .lock = BASE_MUTEX_INIT \
    }

/* `sent` counts the messages that the stream has carried already. */
void debug_outbox_open(debug_outbox *outbox, base_stream stream, uint32_t sent);
/* Leaves the stream as it is. */
void debug_outbox_close(debug_outbox *outbox);
/* Takes the message over, and numbers it unless it is a request. A socket whose reader has stopped reading is
 * shut down after some seconds, so that it cannot hold up the program for good. Says whether it was sent. */
bool debug_send(debug_outbox *outbox, json_object *message);

#endif
