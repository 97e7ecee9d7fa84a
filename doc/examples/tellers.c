/* Four tellers share a ledger, and an auditor keeps it locked while waiting for a printer. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum {
	TELLERS = 4,
	ROUNDS = 50,
};

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static long balance;

static void deposit(void)
{
	pthread_mutex_lock(&ledger);
	balance++;
	pthread_mutex_unlock(&ledger);
}

static void *teller(void *result)
{
	for (int i = 0; i < ROUNDS; i++) {
		deposit();
		usleep(2000);
	}
	return result;
}

static void audit(void)
{
	pthread_mutex_lock(&ledger);
	usleep(5000);
	pthread_mutex_unlock(&ledger);
}

int main(void)
{
	pthread_t tellers[TELLERS];

	for (int i = 0; i < TELLERS; i++)
		if (pthread_create(&tellers[i], NULL, teller, NULL))
			return 1;
	for (int i = 0; i < ROUNDS; i++) {
		audit();
		usleep(1000);
	}
	for (int i = 0; i < TELLERS; i++)
		pthread_join(tellers[i], NULL);
	printf("balance: %ld\n", balance);
	return 0;
}
