/* Touches known pages, and prints the faults that the kernel counted for each function. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "tests/targets/cue.h"

#define KEPT __attribute__((noinline, noclone))
#define PAGE ((size_t)4096)
#define FIRST_AREA ((char *)0x200000000000)
#define RESERVATION ((char *)0x300000000000)

static char *map_at(void *address, size_t pages, int flags)
{
	char *area = mmap(address, pages * PAGE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);

	if (area == MAP_FAILED)
		exit(77);
	return area;
}

static KEPT void touch(volatile char *area, size_t pages, size_t stride)
{
	for (size_t i = 0; i < pages; i += stride)
		area[i * PAGE] = 1;
}

static KEPT void few(void)
{
	touch(map_at(FIRST_AREA, 20, MAP_FIXED), 20, 1);
}

static KEPT void *burst(void *unused)
{
	char *area = map_at(NULL, 10000, 0);

	for (int round = 0; round < 10; round++) {
		touch(area, 10000, 1);
		madvise(area, 10000 * PAGE, MADV_DONTNEED);
	}
	return unused;
}

/* Neither kind is a fault in the program's own code. */
static KEPT void in_kernel(void)
{
	if (read(open("/dev/zero", O_RDONLY), map_at(NULL, 500, 0), 500 * PAGE) < 0)
		exit(1);
	map_at(NULL, 700, MAP_POPULATE);
}

static KEPT void from_disk(int fd, size_t pages)
{
	volatile char *area = mmap(NULL, pages * PAGE, PROT_READ, MAP_SHARED, fd, 0);

	madvise((void *)area, pages * PAGE, MADV_RANDOM);
	for (size_t i = 0; i < pages; i++)
		(void)area[i * PAGE];
	munmap((void *)area, pages * PAGE);
}

static void fault_on_file(size_t pages, int rounds)
{
	const int fd = open("pages.data", O_RDWR | O_CREAT | O_TRUNC, 0666);
	struct rusage before, after;

	if (write(fd, memset(map_at(NULL, pages, 0), 1, pages * PAGE), pages * PAGE) < 0 ||
	    fsync(fd))
		exit(1);
	getrusage(RUSAGE_SELF, &before);
	while (rounds--) {
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
		from_disk(fd, pages);
	}
	getrusage(RUSAGE_SELF, &after);
	printf("major %ld\n", after.ru_majflt - before.ru_majflt);
}

static void take_turn(int number)
{
	char name[32];

	snprintf(name, sizeof(name), "done%d", number);
	cue_give(name);
	snprintf(name, sizeof(name), "go%d", number);
	cue_await(name);
}

/* 64 pages a character of the page map, and a terabyte with one page in a gigabyte touched. */
static void grow(void)
{
	char *area = map_at(FIRST_AREA, 4096, MAP_FIXED);

	touch(area, 1024, 1);
	take_turn(1);
	touch(area + 2048 * PAGE, 1024, 2);
	touch(area, 64, 1);
	touch(map_at(RESERVATION, 1 << 28, MAP_FIXED), 1 << 28, 1 << 18);
	take_turn(2);
	munmap(area, 4096 * PAGE);
	take_turn(3);
}

static void fault_everywhere(void)
{
	pthread_t thread;

	few();
	in_kernel();
	if (!fork()) {
		touch(map_at(NULL, 300, 0), 300, 1);
		in_kernel();
		_exit(0);
	}
	wait(NULL);
	pthread_create(&thread, NULL, burst, NULL);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	struct rusage own, children;

	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	if (argc > 2 && open(argv[2], O_WRONLY) < 0)
		return 1;
	if (!strcmp(mode, "grow")) {
		grow();
	} else if (!strcmp(mode, "turns")) {
		for (int turn = 1; turn <= 4; turn++) {
			take_turn(turn);
			few();
		}
		take_turn(5);
	} else if (!strcmp(mode, "major")) {
		fault_on_file(30, 1);
	} else if (!strcmp(mode, "thrash")) {
		fault_on_file(1000, 10);
	} else {
		/* Start-up is a burst of faults too, and a small ring needs time to empty. */
		usleep(50000);
		fault_everywhere();
	}
	getrusage(RUSAGE_SELF, &own);
	getrusage(RUSAGE_CHILDREN, &children);
	printf("faults %ld\n",
	       own.ru_minflt + own.ru_majflt + children.ru_minflt + children.ru_majflt);
	return 0;
}
