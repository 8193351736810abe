#include "base/stream.h"

#include "base/os/posix/blocking.h"
#include "base/os/posix/dialect.h"
#include "base/system.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    BACKLOG = 4,
    LONGEST_POLL_MILLISECONDS = 60000,
};

base_stream base_standard_input(void)
{
    return (base_stream){STDIN_FILENO, false};
}

base_stream base_standard_output(void)
{
    return (base_stream){STDOUT_FILENO, false};
}

typedef struct waiting {
    struct pollfd wanted;
    uint64_t deadline;
    bool is_ready;
} waiting;

static void poll_until(void *argument)
{
    waiting *self = argument;
    for (uint64_t left = 1; left && !self->is_ready;) {
        uint64_t now = base_time_nanoseconds();
        left = self->deadline > now ? (self->deadline - now) / 1000000 + 1 : 0;
        int ready = poll(&self->wanted, 1, (int)BASE_MIN(left, (uint64_t)LONGEST_POLL_MILLISECONDS));
        self->is_ready = ready > 0 || (ready < 0 && errno != EINTR);
    }
}

/* False once the deadline has passed. A failure is left for the next call to find. */
static bool await(base_stream stream, short event, uint64_t deadline)
{
    waiting self = {{.fd = (int)stream.handle, .events = event}, deadline, false};
    base_run_blocking(poll_until, &self);
    return self.is_ready;
}

static bool may_retry(void)
{
    return errno == EINTR || errno == EAGAIN;
}

ptrdiff_t base_stream_read(base_stream stream, void *bytes, size_t size, uint64_t deadline)
{
    while (await(stream, POLLIN, deadline)) {
        ssize_t count = read((int)stream.handle, bytes, size);
        if (count >= 0) return count;
        if (!may_retry()) return BASE_STREAM_ENDED;
    }
    return BASE_STREAM_TIMED_OUT;
}

bool base_stream_write(base_stream stream, const void *bytes, size_t size, uint64_t deadline)
{
    for (const char *next = bytes; size;) {
        ssize_t count = stream.is_socket ? base_os_send((int)stream.handle, next, size)
                                         : base_os_write((int)stream.handle, next, size);
        if (count < 0 && !(may_retry() && await(stream, POLLOUT, deadline))) return false;
        if (count < 0) continue;
        next += count;
        size -= (size_t)count;
    }
    return true;
}

void base_stream_shut_down(base_stream stream)
{
    if (stream.is_socket) shutdown((int)stream.handle, SHUT_RDWR);
}

void base_stream_close(base_stream stream)
{
    close((int)stream.handle);
}

/* ---- Sockets ---- */

typedef struct endpoint {
    union {
        struct sockaddr any;
        struct sockaddr_in loopback;
        struct sockaddr_un file;
    };
    socklen_t size;
} endpoint;

static bool fail_at(base_local_address address, const char *action, int descriptor, base_error *error)
{
    const char *reason = strerror(errno);
    if (descriptor >= 0) close(descriptor);
    if (address.path)
        return base_fail(error, BASE_ERROR_IO, "cannot %s %s: %s", action, address.path, reason);
    return base_fail(error, BASE_ERROR_IO, "cannot %s port %u: %s", action, address.port, reason);
}

/* Gives a socket of the address's kind, or -1 with errno set. */
static int open_socket(base_local_address address, endpoint *place)
{
    memset(place, 0, sizeof *place);
    if (!address.path) {
        place->loopback.sin_family = AF_INET;
        place->loopback.sin_port = htons(address.port);
        place->loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        place->size = sizeof place->loopback;
    } else if (*address.path && strlen(address.path) < sizeof place->file.sun_path) {
        place->file.sun_family = AF_UNIX;
        memcpy(place->file.sun_path, address.path, strlen(address.path));
        place->size = sizeof place->file;
    } else {
        errno = *address.path ? ENAMETOOLONG : ENOENT;
        return -1;
    }
    return base_os_socket(place->any.sa_family);
}

static base_stream as_connection(int descriptor)
{
    base_os_prepare_connection(descriptor);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return (base_stream){descriptor, true};
}

bool base_socket_connect(base_local_address address, base_stream *connection, base_error *error)
{
    endpoint place;
    int descriptor = open_socket(address, &place);
    if (descriptor < 0 || connect(descriptor, &place.any, place.size) != 0)
        return fail_at(address, "connect to", descriptor, error);
    *connection = as_connection(descriptor);
    return true;
}

/* A process that crashed leaves its socket behind. */
static void remove_if_abandoned(base_local_address address)
{
    struct stat status;
    endpoint place;
    if (lstat(address.path, &status) != 0 || !S_ISSOCK(status.st_mode)) return;
    int descriptor = open_socket(address, &place);
    if (descriptor < 0) return;
    if (connect(descriptor, &place.any, place.size) != 0 && errno == ECONNREFUSED) unlink(address.path);
    close(descriptor);
}

bool base_socket_listen(base_local_address *address, base_stream *listener, base_error *error)
{
    endpoint place;
    int descriptor = open_socket(*address, &place);
    if (descriptor < 0) return fail_at(*address, "listen on", -1, error);
    if (address->path)
        remove_if_abandoned(*address);
    else
        setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    /* Nobody can connect before `listen`, so the permissions are set in time. */
    if (bind(descriptor, &place.any, place.size) != 0 || (address->path && chmod(address->path, 0600) != 0) ||
        listen(descriptor, BACKLOG) != 0 || fcntl(descriptor, F_SETFL, O_NONBLOCK) != 0 ||
        getsockname(descriptor, &place.any, &place.size) != 0)
        return fail_at(*address, "listen on", descriptor, error);
    if (!address->path) address->port = ntohs(place.loopback.sin_port);
    *listener = (base_stream){descriptor, true};
    return true;
}

bool base_socket_accept(base_stream listener, base_stream *connection, uint64_t deadline)
{
    int descriptor = await(listener, POLLIN, deadline) ? base_os_accept((int)listener.handle) : -1;
    if (descriptor >= 0) *connection = as_connection(descriptor);
    return descriptor >= 0;
}
