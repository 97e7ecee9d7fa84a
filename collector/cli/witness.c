#include "config.h"

#include "collector/cli/witness.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "collector/base/cleanup.h"

enum {
	ANSWER_TIMEOUT_MS = 1000,
};

static _Noreturn void testify(int socket)
{
	sigset_t all;
	int number;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	/* Under another name, so that `killall dwell` does not pass for a signal to the group. */
	prctl(PR_SET_NAME, "signal-witness");
	dup2(socket, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	while (TEMP_FAILURE_RETRY(read(STDIN_FILENO, &number, sizeof(number))) == sizeof(number)) {
		sigset_t one;

		sigemptyset(&one);
		sigaddset(&one, number);
		const bool saw = sigtimedwait(&one, NULL, &(struct timespec){ 0 }) == number;
		send(STDIN_FILENO, &saw, sizeof(saw), MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}

void witness_init(struct witness *witness)
{
	int ends[2];

	*witness = (struct witness){ .pid = -1, .socket = -1 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return;
	witness->pid = fork();
	if (witness->pid == 0)
		testify(ends[1]);
	close(ends[1]);
	witness->socket = ends[0];
}

void witness_deinit(struct witness *witness)
{
	close_and_reset(&witness->socket);
	if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0)
		TEMP_FAILURE_RETRY(waitpid(witness->pid, NULL, 0));
}

bool witness_saw(const struct witness *witness, int number)
{
	struct pollfd answer = { .fd = witness->socket, .events = POLLIN };
	bool saw = false;

	if (send(witness->socket, &number, sizeof(number), MSG_NOSIGNAL | MSG_DONTWAIT) < 0 ||
	    poll(&answer, 1, ANSWER_TIMEOUT_MS) <= 0)
		return false;
	return read(witness->socket, &saw, sizeof(saw)) == sizeof(saw) && saw;
}
