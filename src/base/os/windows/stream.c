/* An address that is a path names a file, which only its owner can read, with the number of a port. Windows'
 * sockets in the file system take only short paths, in the legacy code page. */
#include "base/stream.h"

#include "base/file.h"
#include "base/number.h"
#include "base/os/windows/win32.h"
#include "base/storage.h"
#include "base/system.h"
#include "base/text.h"
#include "base/thread.h"

#include <ntsecapi.h>
#include <stdio.h>
#include <string.h>
#include <winsock2.h>

#define PORT_FILE_START "graft-port 1 "

enum {
    BACKLOG = 4,
    LARGEST_PIECE = 1 << 20,
    MILLISECONDS_BETWEEN_PEEKS = 2,
    /* Shutting a socket down does not wake a thread that waits on it, so that looks again this often. */
    LONGEST_POLL_MILLISECONDS = 100,
};

base_stream base_standard_input(void)
{
    return (base_stream){(intptr_t)GetStdHandle(STD_INPUT_HANDLE), false};
}

base_stream base_standard_output(void)
{
    return (base_stream){(intptr_t)GetStdHandle(STD_OUTPUT_HANDLE), false};
}

typedef struct waiting {
    WSAPOLLFD wanted;
    uint64_t deadline;
    bool is_ready;
} waiting;

static void poll_once(void *argument)
{
    waiting *self = argument;
    DWORD left = base_os_milliseconds_until(self->deadline);
    self->is_ready = WSAPoll(&self->wanted, 1, (int)BASE_MIN(left, (DWORD)LONGEST_POLL_MILLISECONDS)) != 0;
}

/* Returns when it is worth trying again, and false once the deadline has passed. */
static bool await(base_stream stream, short event, uint64_t deadline)
{
    waiting self = {{.fd = (SOCKET)stream.handle, .events = event}, deadline, false};
    base_run_blocking(poll_once, &self);
    return self.is_ready || base_time_nanoseconds() < deadline;
}

/* A pipe cannot be waited for. */
static ptrdiff_t read_file(HANDLE file, void *bytes, size_t size, uint64_t deadline)
{
    for (DWORD unread;
         deadline != BASE_NO_DEADLINE && PeekNamedPipe(file, NULL, 0, NULL, &unread, NULL) && !unread;) {
        if (base_time_nanoseconds() >= deadline) return BASE_STREAM_TIMED_OUT;
        base_thread_sleep(MILLISECONDS_BETWEEN_PEEKS);
    }
    size_t count;
    base_os_read(file, bytes, size, &count);
    return (ptrdiff_t)count;
}

ptrdiff_t base_stream_read(base_stream stream, void *bytes, size_t size, uint64_t deadline)
{
    if (!stream.is_socket) return read_file((HANDLE)stream.handle, bytes, size, deadline);
    do {
        int count = recv((SOCKET)stream.handle, bytes, (int)BASE_MIN(size, LARGEST_PIECE), 0);
        if (count >= 0) return count;
        if (WSAGetLastError() != WSAEWOULDBLOCK) return BASE_STREAM_ENDED;
    } while (await(stream, POLLRDNORM, deadline));
    return BASE_STREAM_TIMED_OUT;
}

bool base_stream_write(base_stream stream, const void *bytes, size_t size, uint64_t deadline)
{
    if (!stream.is_socket) return !base_os_write((HANDLE)stream.handle, bytes, size);
    for (const char *next = bytes; size;) {
        int count = send((SOCKET)stream.handle, next, (int)BASE_MIN(size, LARGEST_PIECE), 0);
        if (count < 0 && !(WSAGetLastError() == WSAEWOULDBLOCK && await(stream, POLLWRNORM, deadline)))
            return false;
        if (count < 0) continue;
        next += count;
        size -= (size_t)count;
    }
    return true;
}

void base_stream_shut_down(base_stream stream)
{
    if (stream.is_socket) shutdown((SOCKET)stream.handle, SD_BOTH);
}

void base_stream_close(base_stream stream)
{
    if (stream.is_socket)
        closesocket((SOCKET)stream.handle);
    else
        CloseHandle((HANDLE)stream.handle);
}

/* ---- Sockets ---- */

static SOCKET new_socket(void)
{
    static bool has_started;
    if (!BASE_LOAD_ACQUIRE(&has_started) && WSAStartup(MAKEWORD(2, 2), &(WSADATA){0}) == 0)
        BASE_STORE_RELEASE(&has_started, true);
    return WSASocketW(AF_INET, SOCK_STREAM, 0, NULL, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
}

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static bool fail_at(base_local_address address, const char *action, SOCKET socket, base_error *error)
{
    base_os_reason reason = base_os_explain((DWORD)WSAGetLastError());
    if (socket != INVALID_SOCKET) closesocket(socket);
    if (address.path)
        return base_fail(error, BASE_ERROR_IO, "cannot %s %s: %s", action, address.path, reason.text);
    return base_fail(error, BASE_ERROR_IO, "cannot %s port %u: %s", action, address.port, reason.text);
}

static base_stream as_stream(SOCKET socket)
{
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, (const char *)&(int){1}, sizeof(int));
    ioctlsocket(socket, (long)FIONBIO, &(u_long){1});
    return (base_stream){(intptr_t)socket, true};
}

static bool read_port(const char *path, uint16_t *port, base_error *error)
{
    char *text = base_file_read(path, NULL, error);
    if (!text) return false;
    const char *digits = base_after_prefix(text, PORT_FILE_START);
    uint32_t number = 0;
    bool is_valid = digits && base_parse_number(digits, UINT16_MAX, &number);
    base_free(text);
    *port = (uint16_t)number;
    return is_valid ||
           base_fail(error, BASE_ERROR_IO, "cannot connect to %s: no program listens there", path);
}

bool base_socket_connect(base_local_address address, base_stream *connection, base_error *error)
{
    if (address.path && !read_port(address.path, &address.port, error)) return false;
    SOCKET socket = new_socket();
    struct sockaddr_in place = loopback(address.port);
    if (socket == INVALID_SOCKET || connect(socket, (struct sockaddr *)&place, sizeof place) != 0)
        return fail_at(address, "connect to", socket, error);
    *connection = as_stream(socket);
    return true;
}

/* A process that crashed leaves its file behind. */
static void remove_if_abandoned(const char *path)
{
    base_local_address address = {0};
    base_stream connection;
    if (!read_port(path, &address.port, NULL)) return;
    if (base_socket_connect(address, &connection, NULL))
        base_stream_close(connection);
    else
        base_file_remove(path);
}

static bool publish_port(const char *path, uint16_t port, base_error *error)
{
    char text[sizeof PORT_FILE_START "65535"];
    (void)snprintf(text, sizeof text, PORT_FILE_START "%u", port);
    return base_file_create(path, text, strlen(text), BASE_READERS_OWNER, error);
}

bool base_socket_listen(base_local_address *address, base_stream *listener, base_error *error)
{
    if (address->path) remove_if_abandoned(address->path);
    SOCKET socket = new_socket();
    struct sockaddr_in place = loopback(address->path ? 0 : address->port);
    /* Without the option, another program could bind the same port. */
    if (socket == INVALID_SOCKET ||
        setsockopt(socket, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, (const char *)&(int){1}, sizeof(int)) != 0 ||
        bind(socket, (struct sockaddr *)&place, sizeof place) != 0 || listen(socket, BACKLOG) != 0 ||
        getsockname(socket, (struct sockaddr *)&place, &(int){sizeof place}) != 0)
        return fail_at(*address, "listen on", socket, error);
    if (address->path && !publish_port(address->path, ntohs(place.sin_port), error))
        return closesocket(socket), false;
    if (!address->path) address->port = ntohs(place.sin_port);
    *listener = as_stream(socket);
    return true;
}

bool base_socket_accept(base_stream listener, base_stream *connection, uint64_t deadline)
{
    SOCKET socket;
    while ((socket = accept((SOCKET)listener.handle, NULL, NULL)) == INVALID_SOCKET)
        if (WSAGetLastError() != WSAEWOULDBLOCK || !await(listener, POLLRDNORM, deadline)) return false;
    SetHandleInformation((HANDLE)socket, HANDLE_FLAG_INHERIT, 0);
    *connection = as_stream(socket);
    return true;
}

bool base_random_bytes(void *bytes, size_t size, base_error *error)
{
    return RtlGenRandom(bytes, (ULONG)size) || base_fail(error, BASE_ERROR_IO, "cannot get random bytes");
}
