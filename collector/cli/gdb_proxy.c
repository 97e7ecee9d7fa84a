#include "config.h"

#include "collector/cli/gdb_proxy.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "collector/base/cleanup.h"
#include "collector/base/macros.h"
#include "collector/format/protocol.h"

enum {
	MEMORY_TIMEOUT_MS = 2000, /* asked once for each program */
	SYSCALL_TIMEOUT_MS = 100,
};

static int plugin = -1;
static bool answer_is_due;

static bool receive(int timeout_ms, struct proxy_answer *answer, int *ret_fd)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(int))];
	} control = { .room = { 0 } };
	struct iovec data = { answer, sizeof(*answer) };
	struct msghdr message = { .msg_iov = &data,
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };
	struct pollfd ready = { .fd = plugin, .events = POLLIN };

	if (TEMP_FAILURE_RETRY(poll(&ready, 1, timeout_ms)) <= 0) {
		errno = ETIMEDOUT;
		return false;
	}
	answer_is_due = false;
	if (recvmsg(plugin, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) != sizeof(*answer)) {
		errno = EPIPE;
		return false;
	}
	if (message.msg_controllen && control.header.cmsg_type == SCM_RIGHTS)
		memcpy(ret_fd, control.room + CMSG_LEN(0), sizeof(*ret_fd));
	return true;
}

static bool ask(struct proxy_request request, struct proxy_answer *answer, int *ret_fd)
{
	const bool is_memory = request.operation == PROXY_OPEN_MEMORY;
	AUTO_CLOSE int late = -1;

	/* An answer that came too late must not pass for this one. */
	if (answer_is_due && !receive(is_memory ? MEMORY_TIMEOUT_MS : 0, answer, &late))
		return false;
	if (send(plugin, &request, sizeof(request), MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
		return false;
	answer_is_due = true;
	if (!receive(is_memory ? MEMORY_TIMEOUT_MS : SYSCALL_TIMEOUT_MS, answer, ret_fd))
		return false;
	if (answer->result < 0)
		errno = -answer->result;
	return answer->result >= 0;
}

static int open_memory(pid_t pid)
{
	struct proxy_answer answer;
	int fd = -1;

	return ask((struct proxy_request){ PROXY_OPEN_MEMORY, pid, 0 }, &answer, &fd) ? fd : -1;
}

static ssize_t read_syscall(pid_t pid, pid_t tid, char *out, size_t size)
{
	struct proxy_answer answer;
	AUTO_CLOSE int none = -1;

	if (!ask((struct proxy_request){ PROXY_READ_SYSCALL, pid, tid }, &answer, &none))
		return -1;
	size = MIN(size, (size_t)answer.result);
	memcpy(out, answer.text, size);
	return (ssize_t)size;
}

const struct access_proxy *gdb_proxy_on(int socket)
{
	static const struct access_proxy proxy = { .open_memory = open_memory,
						   .read_syscall = read_syscall };

	plugin = socket;
	answer_is_due = false;
	return &proxy;
}
