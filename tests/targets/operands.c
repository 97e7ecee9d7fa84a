/* Many ways to form an address, between two stops for tests/data/stepper.c: operands [ROUNDS]. */
#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct link {
	struct link *next;
	int values[6];
};

static struct link links[16];
static __thread volatile int own;

/* Each case is a jump target that also follows a memory access through another pointer. */
__attribute__((noinline)) static int fall_through(int choice, volatile int *a, volatile int *b)
{
	int sum = 0;

	switch (choice) {
	case 0:
		sum += *a;
		/* fall through */
	case 1:
		sum ^= b[1];
		/* fall through */
	case 2:
		sum += a[2];
		/* fall through */
	case 3:
		sum *= b[3];
		/* fall through */
	case 4:
		sum -= a[4];
		/* fall through */
	case 5:
		sum += b[5];
	}
	return sum * 3;
}

static int compare(const void *a, const void *b)
{
	return ((const struct link *)a)->values[0] - ((const struct link *)b)->values[0];
}

static void work(int round)
{
	char text[4096];
	regex_t pattern;

	for (int i = 0; i < 16; i++)
		links[i] = (struct link){ i ? &links[i - 1] : NULL, { i * 7 % 16, round } };
	for (struct link *link = &links[15]; link; link = link->next)
		own += fall_through(link->values[0] % 7, link->values, links->values);
	qsort(links, 16, sizeof(*links), compare);
	memset(text, round, sizeof(text));
	snprintf(text, sizeof(text), "%5d %-8s %g %#lx", own, "abc", 1.5e10 * round,
		 strlen(getenv("PATH")));
	if (round && !regcomp(&pattern, "([0-9]+) (a|b)+c", REG_EXTENDED)) {
		own += regexec(&pattern, text, 0, NULL, 0) + (int)strtod(text, NULL);
		regfree(&pattern);
	}
}

int main(int argc, char **argv)
{
	raise(SIGSTOP);
	for (int round = 0; round < (argc > 1 ? atoi(argv[1]) : 1); round++)
		work(round);
	raise(SIGSTOP);
	return 0;
}
