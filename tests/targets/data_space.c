/*
 * Misses the cache on one thing at a time: data_space MODE [MILLISECONDS]. It prints where that
 * thing is, and nothing else is touched in the loop.
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define APART __attribute__((noinline, noipa))

enum {
	COUNT = 1 << 16,
	BURST = 20000,
};

struct record {
	char tag;
	long cold;
	struct {
		int misses, hot;
	} stats;
	unsigned ready : 1, done : 1;
	char text[90];
};

struct node {
	long key;
	struct node *next;
	char payload[112];
};

struct record hot_table[COUNT], cold_table[COUNT];
static long milliseconds = 100;

static int goes_on(long *since)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	const long elapsed = now.tv_sec * 1000 + now.tv_nsec / 1000000 + 1;
	*since = *since ?: elapsed;
	return elapsed - *since < milliseconds;
}

/* An atomic addition is slow on every processor, whatever the size of its caches. */
APART static void bump(struct record *records, unsigned mask)
{
	for (unsigned i = 0; i < BURST; i++)
		__atomic_fetch_add(&records[i * 7919 & mask].stats.hot, 1, __ATOMIC_SEQ_CST);
}

static void hammer(const char *what, struct record *records, unsigned count)
{
	printf("%s %lu\n%s_end %lu\n", what, (uintptr_t)records, what,
	       (uintptr_t)(records + count));
	for (long since = 0; goes_on(&since);)
		bump(records, count - 1);
}

APART static struct record *make_hot(void)
{
	struct record *records = malloc(1024 * sizeof(*records));

	records->tag = 1;
	return records;
}

APART static struct record *make_cold(void)
{
	struct record *records = malloc(1024 * sizeof(*records));

	records->tag = 2;
	return records;
}

/* The cold blocks have the hot one's address, before it and after it. */
static void on_heap(void)
{
	free(make_cold());
	struct record *hot = make_hot();
	hammer("heap", hot, 1024);
	free(hot);
	free(make_cold());
}

static void *on_stack(void *unused)
{
	struct record local[16] = { 0 };

	hammer("stack", local, 16);
	return unused;
}

APART static struct node *follow(struct node *node)
{
	for (int i = 0; i < BURST; i++)
		node = node->next;
	return node;
}

static void chase(void)
{
	struct node *nodes = calloc(COUNT, sizeof(*nodes)), *at = nodes;

	for (unsigned i = 0; i < COUNT; i++)
		nodes[i].next = &nodes[(i * 40505 + 1) % COUNT];
	for (long since = 0; goes_on(&since);)
		at = follow(at);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 2)
		milliseconds = atol(argv[2]);
	if (strstr(argv[1], "touch"))
		for (int i = 0; i < COUNT; i++)
			hot_table[i].cold = 1;
	if (strstr(argv[1], "global"))
		hammer("global", hot_table, 1024);
	if (strstr(argv[1], "heap"))
		on_heap();
	if (strstr(argv[1], "stack") && !pthread_create(&thread, NULL, on_stack, NULL))
		pthread_join(thread, NULL);
	if (strstr(argv[1], "chase"))
		chase();
	return cold_table[argc].tag;
}
