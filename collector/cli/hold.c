#include "config.h"

#include "collector/cli/hold.h"

#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "collector/sources/link/program.h"

void hold_shield(const struct settings *settings, const char *path, struct reply *warnings)
{
	if (!settings->sample_signal && !settings->pause_signal)
		return;
	/* Only this outlasts exec. We still get them ourselves, once they are blocked. */
	if (settings->sample_signal)
		signal(settings->sample_signal, SIG_IGN);
	if (settings->pause_signal)
		signal(settings->pause_signal, SIG_IGN);

	const char *obstacle = program_obstacle(path);
	if (obstacle)
		reply_warn(warnings,
			   "%s %s, so it ignores control signals: send them to process %d", path,
			   obstacle, getpid());
}

static bool is_next_child_the_program;

static void admit_in_child(void)
{
	if (is_next_child_the_program)
		prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
}

static void forget_in_parent(void)
{
	is_next_child_the_program = false;
}

void hold_admit_debuggers(void)
{
	is_next_child_the_program = true;
	pthread_atfork(NULL, forget_in_parent, admit_in_child);
}

/* A SIGSTOP that is pending when we let go stops it before it returns from exec. */
static bool stop_at_exec(pid_t pid)
{
	siginfo_t info = { 0 };

	for (;;) {
		if (TEMP_FAILURE_RETRY(
			    waitid(P_PID, (id_t)pid, &info, WSTOPPED | WEXITED | WNOWAIT)) ||
		    info.si_code != CLD_TRAPPED)
			return false;
		if (info.si_status >> 8 == PTRACE_EVENT_EXEC)
			break;
		/* A signal got in before the exec. */
		ptrace(PTRACE_CONT, pid, 0, info.si_status >> 8 ? 0L : (long)info.si_status);
	}
	kill(pid, SIGSTOP);
	ptrace(PTRACE_DETACH, pid, 0, 0);
	return TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)pid, &info, WSTOPPED | WEXITED | WNOWAIT)) ==
	       0;
}

struct error *hold_release(struct launch *launch, const struct buffer *environment,
			   struct reply *notices)
{
	if (ptrace(PTRACE_SEIZE, launch->pid, 0, PTRACE_O_TRACEEXEC))
		return error_from_errno(errno, "-x needs ptrace, as a debugger does");

	struct error *err = launch_release(launch, environment);
	if (!err && stop_at_exec(launch->pid))
		reply_say(
			notices,
			"Process %d is stopped. Debug it with gdb -p %d, or start it with kill -CONT %d",
			launch->pid, launch->pid, launch->pid);
	return err;
}
