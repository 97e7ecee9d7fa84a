#include "config.h"

#include "collector/cli/parent.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "collector/agent/agent.h"

static const int relayed[] = {
	SIGHUP,	 SIGINT,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
	SIGALRM, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGWINCH,
};

static bool went_to_group(void *witness, int number)
{
	return witness_saw(witness, number);
}

struct error *parent_init_alone(struct parent *parent, pid_t child)
{
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(relayed); i++)
		sigaddset(&signals, relayed[i]);
	sigaddset(&signals, SIGCHLD);
	/* If it was left ignored, the kernel would reap the child and its status with it. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	parent->agent = NULL;
	parent->child = child;
	witness_init(&parent->witness);
	parent->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	return parent->signal_fd < 0 ? error_from_errno(errno, "cannot watch signals") : NULL;
}

struct error *parent_init(struct parent *parent, struct agent *agent)
{
	struct error *err = parent_init_alone(parent, agent->target.pid);

	parent->agent = agent;
	agent->switches.went_to_group = went_to_group;
	agent->switches.context = &parent->witness;
	return err;
}

/* Let the default action of @number happen to us. */
static void suffer(int number)
{
	sigset_t one, before;

	sigemptyset(&one);
	sigaddset(&one, number);
	signal(number, SIG_DFL);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &one, &before);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

void parent_wait_for_exit(struct parent *parent, int fd, void (*take)(void *context), void *context)
{
	struct pollfd fds[] = {
		{ .fd = parent->signal_fd, .events = POLLIN },
		{ .fd = fd, .events = POLLIN },
	};

	for (;;) {
		siginfo_t info = { 0 };
		const bool has_ended =
			waitid(P_PID, (id_t)parent->child, &info, WEXITED | WNOHANG | WNOWAIT) ||
			info.si_pid;

		take(context);
		if (has_ended)
			return;
		poll(fds, ARRAY_SIZE(fds), -1);
		parent_handle_signals(parent);
	}
}

void parent_stop_too(int number)
{
	/* After SIGSTOP nobody would wake us. */
	if (number && number != SIGSTOP)
		suffer(number);
}

static void follow_job_stop(const struct parent *parent)
{
	siginfo_t info = { 0 };

	/* We may have taken the signal with which a tracee announced its stop. */
	if (parent->agent && parent->agent->recorder &&
	    recorder_collection(parent->agent->recorder)->tracer)
		recorder_collection(parent->agent->recorder)->tracer->deadline = 0;
	if (waitid(P_PID, (id_t)parent->child, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
	    info.si_pid && info.si_code == CLD_STOPPED)
		parent_stop_too(info.si_status);
}

static bool needs_relay(const struct parent *parent, const struct signalfd_siginfo *info)
{
	/* A program that signals its parent does not expect to be hit itself. */
	return !witness_saw(&parent->witness, (int)info->ssi_signo) &&
	       (pid_t)info->ssi_pid != parent->child;
}

void parent_handle_signals(struct parent *parent)
{
	struct signalfd_siginfo info;

	while (read(parent->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			follow_job_stop(parent);
		else if (!(parent->agent && switches_take(parent->agent, &info)) &&
			 needs_relay(parent, &info))
			kill(parent->child, (int)info.ssi_signo);
	}
}

int parent_peek_status(const struct parent *parent)
{
	siginfo_t info = { 0 };

	TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)parent->child, &info, WEXITED | WNOWAIT));
	return info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0) : info.si_status;
}

int parent_finish(struct parent *parent)
{
	enum {
		SIGNAL_EXIT_BASE = 128
	};
	int status = 0;

	TEMP_FAILURE_RETRY(waitpid(parent->child, &status, 0));
	close_and_reset(&parent->signal_fd);
	witness_deinit(&parent->witness);
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	/* Our core would overwrite the program's. */
	prctl(PR_SET_DUMPABLE, 0);
	suffer(WTERMSIG(status));
	return SIGNAL_EXIT_BASE + WTERMSIG(status);
}

int parent_finish_with(struct parent *parent, int own_status)
{
	return (parent->child ? parent_finish(parent) : 0) ?: own_status;
}
