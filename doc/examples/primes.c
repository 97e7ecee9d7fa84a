/* Counts primes in two ways, one of them needlessly slow. A profile shows which. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

enum {
	LIMIT = 5000000,
};

static NOINLINE bool is_prime(unsigned number)
{
	for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
		if (number % divisor == 0)
			return false;
	return true;
}

static NOINLINE unsigned count_by_division(void)
{
	unsigned count = 0;

	for (unsigned number = 2; number < LIMIT; number++)
		count += is_prime(number);
	return count;
}

static NOINLINE unsigned count_by_sieve(void)
{
	static bool is_composite[LIMIT];
	unsigned count = 0;

	for (unsigned number = 2; number < LIMIT; number++) {
		if (is_composite[number])
			continue;
		count++;
		for (unsigned multiple = 2 * number; multiple < LIMIT; multiple += number)
			is_composite[multiple] = true;
	}
	return count;
}

static NOINLINE bool solve(void)
{
	const unsigned count = count_by_sieve();

	printf("%u primes below %d\n", count, LIMIT);
	return count == count_by_division();
}

int main(void)
{
	return solve() ? EXIT_SUCCESS : EXIT_FAILURE;
}
