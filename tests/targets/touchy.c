/*
 * touchy: notices what a careless profiler would do to it. Threads start and end all the time,
 * others wait in calls that must not fail, and one counts numbered real-time signals. It gives the
 * cue "ready", runs until the cue "stop", and fails if anything was amiss.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>

#include "tests/targets/cue.h"
#include "tests/targets/spin.h"

static _Atomic int sent, received, is_out_of_order;

static void check(int is_fine, const char *what)
{
	if (is_fine)
		return;
	perror(what);
	_exit(1);
}

static NOINLINE void *brief(void *unused)
{
	spin_ms(0.2);
	return unused;
}

static void *churn(void *unused)
{
	for (;;) {
		pthread_t thread;

		check(!(errno = pthread_create(&thread, NULL, brief, NULL)), "pthread_create");
		pthread_join(thread, NULL);
		check(!usleep(500), "usleep");
	}
	return unused;
}

static void *wait_in_epoll(void *timeout)
{
	const int epoll = epoll_create1(0);
	struct epoll_event event;

	for (;;)
		check(!epoll_wait(epoll, &event, 1, (int)(intptr_t)timeout), "epoll_wait");
	return timeout;
}

static void *wait_in_poll(void *unused)
{
	for (;;)
		check(!poll(NULL, 0, 7), "poll");
	return unused;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	(void)number, (void)context;
	is_out_of_order |= info->si_value.sival_int != received++;
}

static void *receive(void *signals)
{
	pthread_sigmask(SIG_UNBLOCK, signals, NULL);
	for (;;)
		pause();
	return signals;
}

static void start(void *(*run)(void *), void *argument)
{
	pthread_t thread;

	check(!(errno = pthread_create(&thread, NULL, run, argument)), "pthread_create");
}

int main(void)
{
	static sigset_t signals;

	sigaddset(&signals, SIGRTMIN);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	sigaction(SIGRTMIN,
		  &(struct sigaction){ .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO }, NULL);
	start(receive, &signals);
	start(churn, NULL);
	start(churn, NULL);
	start(wait_in_epoll, (void *)5);
	start(wait_in_epoll, (void *)-1);
	start(wait_in_poll, NULL);
	cue_give("ready");
	while (!cue_is_given("stop")) {
		if (!sigqueue(getpid(), SIGRTMIN, (union sigval){ .sival_int = sent }))
			sent++;
		check(!nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL), "nanosleep");
	}
	for (int patience = 10000; received < sent && patience; patience--)
		usleep(1000);
	printf("sent %d\nreceived %d\ndisorder %d\n", sent, received, is_out_of_order);
	return received != sent || is_out_of_order;
}
