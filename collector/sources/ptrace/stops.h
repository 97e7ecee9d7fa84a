/*
 * Waiting for tracees and letting them go on. Only the thread that seized them may call these.
 * A stop is looked at without being consumed: the kernel then still delivers its signal if we die.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum stop_kind {
	STOP_TRAP,   /* ours, a new tracee's first, or after SIGCONT: resume */
	STOP_CALL,   /* at the entry or the exit of a system call: resume */
	STOP_SIGNAL, /* a signal on its way in: resume with it */
	STOP_JOB,    /* job control: leave it stopped, but listen */
	STOP_SPAWN,  /* it has started the thread or process `other` */
	STOP_EXEC,   /* it was thread `other` before */
	STOP_EXIT,   /* a zombie: reap it */
};

struct stop {
	pid_t tid;
	enum stop_kind kind;
	int signal;
	pid_t other;
};

/* Trace @tid, and all that it starts, without stopping it. False with errno set. */
bool stops_seize(pid_t tid);
/* False if @tid, or for 0 any tracee, has nothing to report. */
bool stops_peek(pid_t tid, struct stop *ret);
/* Take a stop off the list and leave the thread as it is. This reaps a zombie. */
void stops_consume(const struct stop *stop);
/* A thread that has vanished meanwhile is no error. */
void stops_resume(const struct stop *stop, bool until_call);
void stops_detach(const struct stop *stop);
/* Before a tracer ends: call @serve while it says that stops are still due, for up to a second. */
void stops_await_last(bool (*serve)(void *context), void *context);
