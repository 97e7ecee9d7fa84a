/*
 * Does what a careless tracer breaks, and fails if anything differs from running
 * alone: waits that end in EINTR, ignored signals, and large transfers that come back short.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/targets/spin.h"

#define CHECK(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

static unsigned char block[4 << 20], received[sizeof(block)];

static int has_time(uint64_t start)
{
	return read_ns(CLOCK_MONOTONIC) - start < 600000000;
}

/* It is about to block most of the time that it runs. */
static NOINLINE void wait_often(int poller)
{
	const struct timespec brief = { .tv_nsec = 20000 };
	struct epoll_event event;
	sigset_t none;

	sigemptyset(&none);
	for (const uint64_t start = read_ns(CLOCK_MONOTONIC); has_time(start);) {
		CHECK(epoll_wait(poller, &event, 1, 1) == 0);
		for (int i = 0; i < 20; i++)
			CHECK(sigtimedwait(&none, NULL, &brief) < 0 && errno == EAGAIN);
	}
}

/* A traced process is woken even by the signals that it ignores. */
static NOINLINE void ignore_children(int poller)
{
	struct epoll_event event;

	for (int i = 0; i < 10; i++) {
		if (fork() == 0)
			_exit(usleep(2000));
		CHECK(epoll_wait(poller, &event, 1, 10) == 0);
		CHECK(wait(NULL) > 0);
	}
}

/* However often they come, the timeout does too, and not early. */
static NOINLINE void ignore_a_stream(int poller)
{
	const pid_t parent = getpid(), child = fork();
	struct epoll_event event;

	while (child == 0)
		if (usleep(5000) || kill(parent, SIGWINCH))
			_exit(0);
	alarm(60);
	const uint64_t start = read_ns(CLOCK_MONOTONIC);
	CHECK(epoll_wait(poller, &event, 1, 40) == 0 &&
	      read_ns(CLOCK_MONOTONIC) - start >= 40000000);
	CHECK(kill(child, SIGKILL) == 0 && wait(NULL) > 0);
	alarm(0);
}

static NOINLINE void receive(int fd, int is_socket)
{
	size_t done = 0;

	for (ssize_t got = 1; got; done = (done + (size_t)got) % sizeof(block)) {
		got = is_socket ? recv(fd, received, sizeof(block), MSG_WAITALL)
				: read(fd, received, sizeof(block) - done);
		CHECK(got >= 0 && (!is_socket || got == 0 || got == sizeof(block)));
		CHECK(memcmp(received, block + done, (size_t)got) == 0);
	}
	_exit(done != 0);
}

static NOINLINE void transfer(const int ends[2], int is_socket)
{
	int status;

	if (fork() == 0) {
		close(ends[1]);
		receive(ends[0], is_socket);
	}
	close(ends[0]);
	for (const uint64_t start = read_ns(CLOCK_MONOTONIC); has_time(start);)
		CHECK(write(ends[1], block, sizeof(block)) == sizeof(block));
	close(ends[1]);
	CHECK(wait(&status) > 0 && status == 0);
}

int main(void)
{
	const int poller = epoll_create(1), random = open("/dev/urandom", O_RDONLY);
	int ends[2];

	wait_often(poller);
	ignore_children(poller);
	ignore_a_stream(poller);
	for (int i = 0; i < 5; i++)
		CHECK(read(random, block, sizeof(block)) == sizeof(block));
	CHECK(pipe(ends) == 0);
	transfer(ends, 0);
	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
	transfer(ends, 1);
	return 0;
}
