/* The kernel fails on a page of a mapped file that is still protected, so these touch it first.
 * The other end may be a child. */
#include "preload/loader/interpose.h"
#include "preload/posix/posix.h"
#include "preload/waits/pipes.h"

#include <limits.h>
#include <poll.h>
#include <sys/socket.h>

static void touch_message(const struct msghdr *message, bool write)
{
    for (size_t i = 0; message && i < MIN(message->msg_iovlen, IOV_MAX); i++)
        posix_touch(message->msg_iov[i].iov_base, message->msg_iov[i].iov_len, write);
}

static bool await(int fd, short events, int flags)
{
    return pipes_await(fd, events, !(flags & MSG_DONTWAIT));
}

INTERPOSE ssize_t send(int fd, const void *bytes, size_t size, int flags)
{
    posix_touch((void *)bytes, size, false);
    return await(fd, POLLOUT, flags) ? pipes_after_news(REAL(send)(fd, bytes, size, flags)) : -1;
}

INTERPOSE ssize_t sendto(int fd, const void *bytes, size_t size, int flags, __CONST_SOCKADDR_ARG to,
                         socklen_t to_size)
{
    posix_touch((void *)bytes, size, false);
    return await(fd, POLLOUT, flags)
               ? pipes_after_news(REAL(sendto)(fd, bytes, size, flags, to, to_size))
               : -1;
}

INTERPOSE ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    touch_message(message, false);
    return await(fd, POLLOUT, flags) ? pipes_after_news(REAL(sendmsg)(fd, message, flags)) : -1;
}

INTERPOSE ssize_t recv(int fd, void *bytes, size_t size, int flags)
{
    posix_touch(bytes, size, true);
    return await(fd, POLLIN, flags) ? pipes_after_news(REAL(recv)(fd, bytes, size, flags)) : -1;
}

INTERPOSE ssize_t recvfrom(int fd, void *restrict bytes, size_t size, int flags,
                           __SOCKADDR_ARG from, socklen_t *restrict from_size)
{
    posix_touch(bytes, size, true);
    return await(fd, POLLIN, flags)
               ? pipes_after_news(REAL(recvfrom)(fd, bytes, size, flags, from, from_size))
               : -1;
}

INTERPOSE ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    touch_message(message, true);
    return await(fd, POLLIN, flags) ? pipes_after_news(REAL(recvmsg)(fd, message, flags)) : -1;
}
