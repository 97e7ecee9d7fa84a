/* Takes locks in orders whose verdict is known. A case that hangs prints its pid first. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define CHECK(condition) ((condition) ? (void)0 : (puts("failed: " #condition), exit(1)))

enum {
	FORKS = 12,
	ACCOUNTS = 40,
};

/* Letters as in `script`. */
pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = PTHREAD_MUTEX_INITIALIZER,
		c = PTHREAD_MUTEX_INITIALIZER, gate = PTHREAD_MUTEX_INITIALIZER,
		nested = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
		checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP, robust, inherits, inherits_too;
pthread_rwlock_t x = PTHREAD_RWLOCK_INITIALIZER, y = PTHREAD_RWLOCK_INITIALIZER,
		 z = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
struct {
	long meals;
	pthread_mutex_t lock;
} forks[FORKS], accounts[ACCOUNTS];
mtx_t standard;

static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static pthread_t threads[FORKS];

static pthread_mutex_t *mutex_named(char letter)
{
	static const char letters[] = "abcgnkopq";
	pthread_mutex_t *const mutexes[] = { &a,       &b,	&c,	   &gate,	 &nested,
					     &checked, &robust, &inherits, &inherits_too };

	return mutexes[strchr(letters, letter) - letters];
}

static pthread_rwlock_t *rwlock_named(char letter)
{
	return letter == 'x' ? &x : letter == 'y' ? &y : &z;
}

static void set_up(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	if (mutex == &robust)
		pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	if (mutex == &inherits || mutex == &inherits_too)
		pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	CHECK(!pthread_mutex_init(mutex, &attributes));
}

static APART void take_early(char letter)
{
	CHECK(!pthread_mutex_lock(mutex_named(letter)));
}

static APART void take_late(char letter)
{
	CHECK(!pthread_mutex_lock(mutex_named(letter)));
}

static APART void wait_briefly(char letter)
{
	CHECK(pthread_cond_timedwait(&condition, mutex_named(letter), &(struct timespec){ 0 }) ==
	      ETIMEDOUT);
}

static APART void wait_for_signal(char letter)
{
	pthread_barrier_wait(&barrier);
	for (;;)
		pthread_cond_wait(&condition, mutex_named(letter));
}

static void await_writer(const pthread_rwlock_t *lock)
{
	while (!__atomic_load_n(&lock->__data.__wrphase_futex, __ATOMIC_RELAXED))
		usleep(1000);
}

static void act_on_mutex(char verb, char letter)
{
	pthread_mutex_t *mutex = mutex_named(letter);

	if (verb == '?')
		CHECK(!pthread_mutex_trylock(mutex));
	else if (verb == 't')
		CHECK(!pthread_mutex_timedlock(mutex, &(struct timespec){ time(NULL) + 600, 0 }));
	else if (verb == '-')
		CHECK(!pthread_mutex_unlock(mutex));
	else if (verb == '!')
		CHECK(pthread_mutex_lock(mutex) == EDEADLK);
	else if (verb == 'd')
		CHECK(!pthread_mutex_destroy(mutex)), set_up(mutex);
	else if (verb == '0') /* as the constructor of std::mutex does */
		*mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static APART void fork_and_take(char letter)
{
	if (!fork())
		take_late(letter);
}

static void act(char verb, char letter)
{
	switch (verb) {
	case '+':
		return take_early(letter);
	case '>':
		return take_late(letter);
	case 'c':
		return wait_briefly(letter);
	case 'C':
		return wait_for_signal(letter);
	case 's':
		return CHECK(!pthread_cond_signal(&condition));
	case 'r':
		return CHECK(!pthread_rwlock_rdlock(rwlock_named(letter)));
	case 'w':
		return CHECK(!pthread_rwlock_wrlock(rwlock_named(letter)));
	case 'u':
		return CHECK(!pthread_rwlock_unlock(rwlock_named(letter)));
	case 'q':
		return await_writer(rwlock_named(letter));
	case 'm':
		return CHECK((letter == '+' ? mtx_lock : mtx_unlock)(&standard) == thrd_success);
	case 'j':
		return CHECK(!pthread_join(threads[letter - '0'], NULL));
	case '|':
		return (void)pthread_barrier_wait(&barrier);
	case 'f':
		return fork_and_take(letter);
	case 'g':
		while (access("go", F_OK))
			usleep(1000);
		return;
	default:
		return act_on_mutex(verb, letter);
	}
}

/* Words of a verb and a lock, such as "+a >b -b -a". */
static APART void *script(void *words)
{
	for (const char *next = words; *next; next += next[2] ? 3 : 2)
		act(next[0], next[1]);
	return NULL;
}

static APART void *dine(void *seat)
{
	pthread_mutex_t *left = &forks[(long)seat].lock,
			*right = &forks[((long)seat + 1) % FORKS].lock;

	pthread_mutex_lock(left);
	pthread_mutex_lock(right);
	pthread_mutex_unlock(right);
	pthread_mutex_unlock(left);
	return NULL;
}

static APART void transfer(int from, int to)
{
	pthread_mutex_lock(&accounts[from].lock);
	pthread_mutex_lock(&accounts[to].lock);
	pthread_mutex_unlock(&accounts[to].lock);
	pthread_mutex_unlock(&accounts[from].lock);
}

static void *bank_carelessly(void *unused)
{
	for (int i = 0; i < ACCOUNTS * ACCOUNTS; i++)
		if (i / ACCOUNTS != i % ACCOUNTS)
			transfer(i / ACCOUNTS, i % ACCOUNTS);
	return unused;
}

static void *bank_in_order(void *rounds)
{
	for (long i = 0; i < (long)rounds; i++)
		transfer((int)(i % 3), (int)(3 + i % (ACCOUNTS - 3)));
	return NULL;
}

static void run_alone(void *(*function)(void *), void *argument)
{
	CHECK(!pthread_create(threads, NULL, function, argument) && !pthread_join(*threads, NULL));
}

static void run_together(int count, char **scripts)
{
	pthread_barrier_init(&barrier, NULL, (unsigned)count);
	printf("pid %d\n", getpid());
	fflush(stdout);
	for (int i = 1; i < count; i++)
		pthread_create(&threads[i], NULL, script, scripts[i]);
	script(scripts[0]);
}

int main(int argc, char **argv)
{
	CHECK(argc > 1);
	set_up(&robust), set_up(&inherits), set_up(&inherits_too);
	mtx_init(&standard, mtx_plain);
	if (!strcmp(argv[1], "together"))
		run_together(argc - 2, argv + 2);
	for (int i = 2; !strcmp(argv[1], "in-turn") && i < argc; i++)
		run_alone(script, argv[i]);
	for (long i = 0; !strcmp(argv[1], "dine") && i < FORKS; i++)
		run_alone(dine, (void *)i);
	for (int i = 0; !strcmp(argv[1], "careless") && i < 3; i++)
		run_alone(bank_carelessly, NULL);
	if (!strcmp(argv[1], "orderly")) {
		for (int i = 0; i < atoi(argv[2]); i++)
			pthread_create(&threads[i], NULL, bank_in_order, (void *)atol(argv[3]));
		for (int i = 0; i < atoi(argv[2]); i++)
			pthread_join(threads[i], NULL);
	}
	wait(NULL);
	return 0;
}
