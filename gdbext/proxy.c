#include "config.h"

#include "gdbext/proxy.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>

#include "collector/base/alloc.h"
#include "collector/format/protocol.h"
#include "gdbext/process.h"

/* A descriptor, or a negative errno. */
static int open_requested(const struct proxy_request *request)
{
	if (request->operation != PROXY_OPEN_MEMORY && request->operation != PROXY_READ_SYSCALL)
		return -EINVAL;

	const bool is_memory = request->operation == PROXY_OPEN_MEMORY;
	AUTO_FREE char *path =
		is_memory ? xasprintf("/proc/%d/mem", request->pid)
			  : xasprintf("/proc/%d/task/%d/syscall", request->pid, request->tid);
	if (!process_is_ours(request->pid))
		return -EPERM;

	const int fd = open(path, (is_memory ? O_RDWR : O_RDONLY) | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

/* Never waits: an agent has one request under way, so there is room for the answer. */
static bool send_answer(int socket, struct proxy_answer *answer, int fd)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(fd))];
	} control = { .room = { 0 } };
	struct iovec data = { answer, sizeof(*answer) };
	struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1 };

	if (fd >= 0) {
		control.header.cmsg_len = CMSG_LEN(sizeof(fd));
		control.header.cmsg_level = SOL_SOCKET;
		control.header.cmsg_type = SCM_RIGHTS;
		memcpy(control.room + CMSG_LEN(0), &fd, sizeof(fd));
		message.msg_control = &control;
		message.msg_controllen = sizeof(control);
	}
	return sendmsg(socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}

static bool serve_request(int socket)
{
	struct proxy_request request;

	if (TEMP_FAILURE_RETRY(recv(socket, &request, sizeof(request), 0)) != sizeof(request))
		return false;

	AUTO_CLOSE int fd = open_requested(&request);
	struct proxy_answer answer = { .result = MIN(fd, 0) };
	if (fd < 0 || request.operation == PROXY_OPEN_MEMORY)
		return send_answer(socket, &answer, fd);

	const ssize_t size = read(fd, answer.text, sizeof(answer.text));
	answer.result = size < 0 ? -errno : (int32_t)size;
	return send_answer(socket, &answer, -1);
}

static void *serve(void *argument)
{
	AUTO_FREE int *socket = argument;

	while (serve_request(*socket))
		continue;
	close(*socket);
	return NULL;
}

struct error *proxy_start(int *ret_socket)
{
	pthread_t thread;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return error_from_errno(errno, "cannot create a socket for the agent");

	int *ours = NEW(int);
	*ours = ends[0];
	const int errnum = pthread_create(&thread, NULL, serve, ours);
	if (errnum) {
		free(ours);
		close(ends[0]);
		close(ends[1]);
		return error_from_errno(errnum, "cannot start a thread");
	}
	pthread_detach(thread);
	*ret_socket = ends[1];
	return NULL;
}
