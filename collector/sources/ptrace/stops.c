#include "config.h"

#include "collector/sources/ptrace/stops.h"

#include <signal.h>
#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/base/clock.h"

#define LAST_STOPS_TIME NS_PER_SECOND
#define WAIT_FLAGS (WEXITED | WSTOPPED | WNOHANG | __WALL | __WNOTHREAD)

bool stops_seize(pid_t tid)
{
	/* Without the first, a thread at a system call would get SIGTRAP if we died. */
	const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
			     PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC;

	return ptrace(PTRACE_SEIZE, tid, NULL, options) == 0;
}

static enum stop_kind classify(const siginfo_t *info)
{
	if (info->si_code != CLD_TRAPPED)
		return STOP_EXIT;
	switch (info->si_status >> 8) {
	case 0:
		return info->si_status == (SIGTRAP | 0x80) ? STOP_CALL : STOP_SIGNAL;
	case PTRACE_EVENT_STOP:
		return (info->si_status & 0xff) == SIGTRAP ? STOP_TRAP : STOP_JOB;
	case PTRACE_EVENT_EXEC:
		return STOP_EXEC;
	default:
		return STOP_SPAWN;
	}
}

bool stops_peek(pid_t tid, struct stop *ret)
{
	siginfo_t info = { 0 };
	unsigned long message = 0;

	if (waitid(tid ? P_PID : P_ALL, (id_t)tid, &info, WAIT_FLAGS | WNOWAIT) || !info.si_pid)
		return false;
	*ret = (struct stop){ info.si_pid, classify(&info), info.si_status & 0xff, 0 };
	/* A thread whose id changed in exec takes no request until the stop has been consumed. */
	if (ret->kind == STOP_EXEC)
		stops_consume(ret);
	if (ret->kind == STOP_SPAWN || ret->kind == STOP_EXEC)
		ptrace(PTRACE_GETEVENTMSG, ret->tid, NULL, &message);
	ret->other = (pid_t)message;
	return true;
}

void stops_consume(const struct stop *stop)
{
	siginfo_t info;
	/* If it was killed since we looked, its end must still be reported. */
	const int flags = stop->kind == STOP_EXIT ? WAIT_FLAGS : WAIT_FLAGS & ~WEXITED;

	waitid(P_PID, (id_t)stop->tid, &info, flags);
}

static long signal_to_deliver(const struct stop *stop)
{
	return stop->kind == STOP_SIGNAL ? stop->signal : 0;
}

void stops_resume(const struct stop *stop, bool until_call)
{
	if (stop->kind == STOP_JOB)
		ptrace(PTRACE_LISTEN, stop->tid, NULL, NULL);
	else
		ptrace(until_call ? PTRACE_SYSCALL : PTRACE_CONT, stop->tid, NULL,
		       signal_to_deliver(stop));
}

void stops_detach(const struct stop *stop)
{
	ptrace(PTRACE_DETACH, stop->tid, NULL, signal_to_deliver(stop));
}

void stops_await_last(bool (*serve)(void *context), void *context)
{
	const uint64_t until = clock_now() + LAST_STOPS_TIME;

	while (serve(context) && clock_now() < until)
		usleep(100);
}
