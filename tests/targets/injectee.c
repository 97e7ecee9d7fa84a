/*
 * injectee registers|epoll|sleep|churn: keeps at it until SIGTERM, and fails as soon as its
 * state is not what it should be. It prints "ready" first.
 */
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

static volatile sig_atomic_t is_over;

static void finish(int number)
{
	is_over = number;
}

/* A value sits in a vector register, a scratch register and the red zone all the while. */
static __attribute__((noinline)) int holds_values(long value)
{
	long differences;

	__asm__ volatile(
		"movq %1, %%xmm5; mov %1, %%r11; mov %1, -120(%%rsp); mov $3000000, %%ecx\n"
		"1: dec %%ecx; jnz 1b\n"
		"movq %%xmm5, %0; xor %1, %0; xor %1, %%r11; or %%r11, %0\n"
		"mov -120(%%rsp), %%r11; xor %1, %%r11; or %%r11, %0"
		: "=&r"(differences)
		: "r"(value)
		: "xmm5", "r11", "rcx", "cc", "memory");
	return !differences;
}

static void *churn(void *unused)
{
	while (!is_over) {
		void *volatile block = malloc(5000);

		free(block);
		dlclose(dlopen("libm.so.6", RTLD_NOW));
		for (volatile int i = 0; i < 20000; i++)
			continue;
	}
	return unused;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	const int epoll = epoll_create1(0);
	struct epoll_event event;
	pthread_t thread;

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	signal(SIGTERM, finish);
	for (int i = 0; !strcmp(mode, "churn") && i < 2; i++)
		pthread_create(&thread, NULL, churn, NULL);
	puts("ready");
	fflush(stdout);
	for (long round = 1; !is_over; round++) {
		errno = EDOM;
		if (!strcmp(mode, "epoll"))
			assert(!epoll_wait(epoll, &event, 1, 200) || is_over);
		else if (!strcmp(mode, "sleep"))
			assert(!usleep(200000) || is_over);
		else if (!strcmp(mode, "churn"))
			churn(NULL);
		else
			assert(holds_values(round) && errno == EDOM);
	}
	_exit(0);
}
