/* SPDX-License-Identifier: MIT */
/* System calls are made directly: none is a cancellation point, and no tracer of I/O sees them. */
#include "config.h"

#include "collector/runtime/api/link.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define TEXT_OF(number) #number
#define TEXT(macro) TEXT_OF(macro)
#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define STORE(variable, value) __atomic_store_n(&(variable), (value), __ATOMIC_RELAXED)

enum {
	MAX_ANCESTORS = 64,
	/* After a timeout nobody waits for this long, or until the agent sends a new invitation. */
	IMPATIENT_SECONDS = 60,
};

enum outcome {
	DELIVERED,
	NO_AGENT,
	LOST, /* for want of descriptors or room; there may well be an agent */
};

__attribute__((used)) struct api_link dwell_api_link = { .magic = API_LINK_MAGIC, .declined = 1 };

/* clang-format off */
__asm__(".pushsection .note.dwell.api, \"a\", %note\n"
	".balign 4\n"
	".long 2f - 1f, 8, " TEXT(API_NOTE_TYPE) "\n"
	"1: .asciz \"" API_NOTE_NAME "\"\n"
	"2: .balign 4\n"
	".quad dwell_api_link - .\n"
	".popsection");
/* clang-format on */

static uint32_t found_key; /* by the first call, which needs no invitation */
static uint64_t impatient_with;
static time_t impatient_until;

static time_t seconds_now(void)
{
	struct timespec now = { 0 };

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec;
}

static enum outcome await_answer(int fd, uint64_t invitation)
{
	struct timespec left = { .tv_sec = API_TIMEOUT_SECONDS };
	struct pollfd answer = { .fd = fd, .events = POLLIN };
	long ready;
	char byte;

	if (LOAD(impatient_with) == invitation && seconds_now() < LOAD(impatient_until))
		return DELIVERED;
	/* The system call, unlike glibc's wrapper, counts `left` down. */
	do
		ready = syscall(SYS_ppoll, &answer, 1, &left, NULL, 0);
	while (ready < 0 && errno == EINTR);
	if (ready > 0)
		return syscall(SYS_recvfrom, fd, &byte, 1, 0, NULL, NULL) == 1 ? DELIVERED
									       : NO_AGENT;
	STORE(impatient_with, invitation);
	STORE(impatient_until, seconds_now() + IMPATIENT_SECONDS);
	return DELIVERED;
}

/* Anyone can take an abstract name. */
static bool is_trusted(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return syscall(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       (peer.uid == 0 || peer.uid == geteuid() || peer.uid == getuid());
}

static enum outcome converse(int fd, uint32_t key, const struct msghdr *message,
			     uint64_t invitation)
{
	struct sockaddr_un address;
	const socklen_t size = api_address(key, &address);

	if (syscall(SYS_connect, fd, &address, size))
		return errno == EAGAIN ? LOST : NO_AGENT;
	if (!is_trusted(fd))
		return NO_AGENT;
	if (syscall(SYS_sendmsg, fd, message, MSG_NOSIGNAL) < 0)
		return errno == EPIPE || errno == ECONNRESET ? NO_AGENT : LOST;
	return await_answer(fd, invitation);
}

static enum outcome deliver(uint32_t key, const struct msghdr *message, uint64_t invitation)
{
	const int fd =
		(int)syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return errno == EMFILE || errno == ENFILE ? LOST : NO_AGENT;

	const enum outcome outcome = converse(fd, key, message, invitation);
	syscall(SYS_close, fd);
	return outcome;
}

/* 0 if it has none, or /proc does not tell. */
static uint32_t parent_of(uint32_t pid)
{
	char path[] = "/proc/0000000000/stat", text[128];
	char *start = strrchr(path, '/');
	uint32_t parent = 0;

	for (; pid; pid /= 10)
		*--start = (char)('0' + pid % 10);
	start -= strlen("/proc/");
	memmove(start, path, strlen("/proc/"));

	const int fd = (int)syscall(SYS_openat, AT_FDCWD, start, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	const long size = syscall(SYS_read, fd, text, sizeof(text) - 1);
	syscall(SYS_close, fd);
	text[size > 0 ? size : 0] = '\0';

	/* PID (NAME) STATE PARENT */
	const char *at = strrchr(text, ')');
	if (!at || strlen(at) < strlen(") S "))
		return 0;
	for (at += strlen(") S "); *at >= '0' && *at <= '9'; at++)
		parent = parent * 10 + (uint32_t)(*at - '0');
	return parent;
}

/* A new program may call before the agent has heard of it, so it cannot wait to be invited. */
static enum outcome deliver_uninvited(uint32_t pid, const struct msghdr *message)
{
	if (LOAD(found_key))
		return deliver(LOAD(found_key), message, 0);
	for (int depth = 0; pid && depth < MAX_ANCESTORS; depth++) {
		const enum outcome outcome = deliver(pid, message, 0);

		if (outcome == DELIVERED)
			STORE(found_key, pid);
		if (outcome != NO_AGENT)
			return outcome;
		pid = depth ? parent_of(pid) : (uint32_t)getppid();
	}
	return NO_AGENT;
}

void dwell_api_send(struct api_request *request, const void *const parts[API_PART_COUNT])
{
	const int saved_errno = errno;
	const uint64_t invitation = LOAD(dwell_api_link.invitation);
	struct iovec pieces[1 + API_PART_COUNT] = { { request, sizeof(*request) } };
	const struct msghdr message = { .msg_iov = pieces, .msg_iovlen = 1 + API_PART_COUNT };

	request->pid = getpid();
	for (size_t i = 0; parts && i < API_PART_COUNT; i++)
		pieces[1 + i] = (struct iovec){ (void *)parts[i], request->part_size[i] };

	const enum outcome outcome = invitation ? deliver(invitation >> 32, &message, invitation)
						: deliver_uninvited(request->pid, &message);
	if (outcome != DELIVERED)
		STORE(dwell_api_link.missed, 1);
	if (outcome == NO_AGENT)
		STORE(dwell_api_link.declined, invitation);
	errno = saved_errno;
}
