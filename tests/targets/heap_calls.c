/*
 * Calls every allocating function of C a known number of times, each group under a function of its
 * own. With an argument it leaves out what valgrind refuses or counts in its own way.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <pwd.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define GROUP static __attribute__((noipa)) void
#define PAGE ((size_t)4096)

enum {
	THREADS = 4,
	HANDED_OVER = 20000,
};

static void *volatile kept;
static void *_Atomic mailbox;
static volatile size_t too_much = SIZE_MAX / 2 - 4096, nothing;

static void *used(void *block)
{
	return kept = block;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-optin.portability.UnixAPI) */

/* 7 blocks of 1,088 bytes. */
GROUP plain(void)
{
	void *aligned = NULL;

	free(used(malloc(100)));
	free(used(malloc(nothing)));
	free(used(calloc(7, 20)));
	free(used(aligned_alloc(64, 128)));
	free(used(memalign(256, 300)));
	free(used(valloc(400)));
	if (!posix_memalign(&aligned, 32, 20))
		free(used(aligned));
	free(used(NULL));
}

/* 5 blocks of 1,000,095 bytes. */
GROUP resized(void)
{
	void *block = used(realloc(used(NULL), 10));

	block = used(realloc(block, 20));
	block = used(realloc(block, 1000000));
	block = used(realloc(block, 5));
	block = used(reallocarray(block, 6, 10));
	used(realloc(block, nothing));
}

/* 4 failures, and the block of 50 bytes that outlives two of them. */
GROUP refused(void)
{
	void *block = used(malloc(50));

	errno = 0;
	if (used(malloc(too_much)) || errno != ENOMEM || used(calloc(too_much, 8)) ||
	    used(realloc(used(block), too_much)) || used(reallocarray(used(block), too_much, 8)))
		abort();
}

/* 3 leaks of 1,234 bytes. */
GROUP leaky(void)
{
	used(malloc(1000));
	used(realloc(used(malloc(3)), 234));
	used(malloc(nothing));
}

/* 7 blocks that libc makes and the program should have freed. */
GROUP leaky_through_libc(void)
{
	FILE *file = fopen("/proc/self/stat", "r");
	char *text = NULL;
	size_t size = 0;

	used(strdup("text"));
	used(realpath("/", NULL));
	used(opendir("/"));
	used(fopen("/dev/null", "r"));
	if (getline(&text, &size, file) < 0 || asprintf(&text, "%d", 42) < 0)
		abort();
}

/* Blocks that libc keeps, and the program cannot free. */
GROUP served_by_libc(void)
{
	const time_t now = 0;

	printf("%s\n", setlocale(LC_ALL, "C.UTF-8"));
	freelocale(newlocale(LC_ALL_MASK, "C.utf8", NULL));
	used(localtime(&now));
	used(getpwuid(0));
	used(strerror(12345));
	used(dlopen("libm.so.6", RTLD_NOW));
	setenv("HEAP_CALLS", "1", 1);
}

/* NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-optin.portability.UnixAPI) */

/* Each block is freed by whichever thread comes next, which then gets its address. */
static void *hand_over(void *unused)
{
	for (int i = 0; i < HANDED_OVER; i++)
		free(__atomic_exchange_n((void **)&mailbox, realloc(used(malloc(8)), 40),
					 __ATOMIC_ACQ_REL));
	return unused;
}

GROUP threaded(void)
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, hand_over, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	free(mailbox);
}

/* 3 mappings of 10, 1 and 20 pages. 3 and 20 pages are left. */
GROUP mapped(void)
{
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
	char *pages = mmap(NULL, 10 * PAGE - 1, PROT_READ, flags, -1, 0);

	munmap(pages + 3 * PAGE, 2 * PAGE);
	munmap(pages + 1, PAGE);
	used(mmap(pages + 5 * PAGE, PAGE, PROT_NONE, flags | MAP_FIXED, -1, 0));
	munmap(pages + 4 * PAGE, 4 * PAGE);
	used(mremap(pages + 8 * PAGE, 2 * PAGE, 20 * PAGE, MREMAP_MAYMOVE));
}

int main(int argc, char **argv)
{
	(void)argv;
	plain();
	resized();
	leaky();
	leaky_through_libc();
	served_by_libc();
	threaded();
	mapped();
	if (argc == 1)
		refused();
	return 0;
}
