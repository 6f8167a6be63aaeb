#include "target/broker.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/locked.h"

enum { BROKER_END, CHILD_END };

static struct {
    GThread *thread;
    int epoll, sockets[2];
} broker;

/* A message that carries one descriptor. */
typedef struct {
    struct msghdr header;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
} Message;

static struct cmsghdr *message_init(Message *message) {
    *message =
        (Message){{.msg_control = message->control, .msg_controllen = sizeof message->control}};
    return CMSG_FIRSTHDR(&message->header);
}

bool broker_adopt(int listener) {
    Message message;
    struct cmsghdr *rights = message_init(&message);
    *rights = (struct cmsghdr){CMSG_LEN(sizeof listener), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &listener, sizeof listener);
    return sendmsg(broker.sockets[CHILD_END], &message.header, 0) == 0;
}

static bool watch(int descriptor) {
    struct epoll_event event = {EPOLLIN, {.fd = descriptor}};
    return epoll_ctl(broker.epoll, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

/* Closing is not enough while a child that has yet to exec holds a copy. */
static void drop(int listener) {
    epoll_ctl(broker.epoll, EPOLL_CTL_DEL, listener, NULL);
    close(listener);
}

/* If a listener is lost, the calls that its filter holds fail. */
static void receive_listener(void) {
    Message message;
    const struct cmsghdr *rights = message_init(&message);
    if (recvmsg(broker.sockets[BROKER_END], &message.header, MSG_CMSG_CLOEXEC) < 0 ||
        rights->cmsg_type != SCM_RIGHTS)
        return;
    int listener;
    memcpy(&listener, CMSG_DATA(rights), sizeof listener);
    if (!watch(listener)) close(listener);
}

/* An errno, or 0 to allow it. `receiver` is as for kill(2), or a thread's id. */
static int objection(pid_t sender, pid_t receiver) {
    gint64 group = receiver < 0 ? -(gint64)receiver : getpgid(receiver ? receiver : sender);
    if (group < 0) return ESRCH;
    return group == getpgid(sender) ? 0 : EPERM;
}

/* The receiver is in a register, so the caller cannot change it once it has been judged. */
static void answer(int listener) {
    struct seccomp_notif call = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0) return;
    int error = objection((pid_t)call.pid, (pid_t)call.data.args[0]);
    struct seccomp_notif_resp response = {
        .id = call.id, .error = -error, .flags = error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static _Noreturn void *serve(G_GNUC_UNUSED void *nothing) {
    for (;;) {
        struct epoll_event event;
        if (epoll_wait(broker.epoll, &event, 1, -1) < 1) continue;
        if (event.data.fd == broker.sockets[BROKER_END])
            receive_listener();
        else if (event.events & EPOLLIN)
            answer(event.data.fd);
        else if (event.events & EPOLLHUP)
            drop(event.data.fd);
    }
}

bool broker_start(void) {
    static GMutex mutex;
    LOCKED(&mutex);
    if (!broker.thread && (broker.epoll = epoll_create1(EPOLL_CLOEXEC)) >= 0 &&
        socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, broker.sockets) == 0 &&
        watch(broker.sockets[BROKER_END]))
        broker.thread = g_thread_try_new("broker", serve, NULL, NULL);
    return broker.thread != NULL;
}
