/* Streams of bytes to other processes on this machine: local sockets, the standard streams, and a child's
 * output. Nothing here can listen on, or connect to, an address that leaves the machine.
 *
 * One thread may read a stream while another writes it. Deadlines are base_time_nanoseconds values. */
#ifndef GRAFT_BASE_STREAM_H
#define GRAFT_BASE_STREAM_H

#include "base/error.h"

#define BASE_NO_DEADLINE UINT64_MAX

typedef struct base_stream {
    intptr_t handle;
    bool is_socket;
} base_stream;

base_stream base_standard_input(void);
base_stream base_standard_output(void);

enum {
    BASE_STREAM_ENDED = 0, /* Or it is broken. */
    BASE_STREAM_TIMED_OUT = -1,
};

/* Waits for at least one byte. Gives how many it read, or one of the two above. */
ptrdiff_t base_stream_read(base_stream stream, void *bytes, size_t size, uint64_t deadline);
/* Writes all of them. Only a socket heeds the deadline, and never raises a signal. */
bool base_stream_write(base_stream stream, const void *bytes, size_t size, uint64_t deadline);
/* Ends a socket for both sides, and so for any thread that waits on it. It must still be closed. */
void base_stream_shut_down(base_stream stream);
void base_stream_close(base_stream stream);

/* A socket in the file system if `path` is set, and otherwise a TCP port of the loopback interface. On
 * Windows the path is of a file that names such a port. */
typedef struct base_local_address {
    const char *path;
    uint16_t port;
} base_local_address;

/* A port of 0 is replaced by a free one. A path is open to this user alone. It must be new, or a socket that
 * nothing listens on; the caller removes it. */
bool base_socket_listen(base_local_address *address, base_stream *listener, base_error *error);
/* False if no connection has come by the deadline. */
bool base_socket_accept(base_stream listener, base_stream *connection, uint64_t deadline);
bool base_socket_connect(base_local_address address, base_stream *connection, base_error *error);

/* Unpredictable enough for a secret. */
bool base_random_bytes(void *bytes, size_t size, base_error *error);

/* Another program, whose input is empty. */
typedef struct base_child {
    intptr_t handle;
    base_stream output, errors; /* For the caller to close. */
} base_child;

/* Both lists end with NULL, and arguments[0] is the program's path. `directory` may be NULL. */
bool base_child_start(base_child *child, const char *const *arguments, const char *const *environment,
                      const char *directory, base_error *error);
/* Does not wait. The status is 128 plus the signal if one ended it. After true, neither may be called. */
bool base_child_has_ended(base_child *child, int *status);
void base_child_kill(base_child *child);

#endif
