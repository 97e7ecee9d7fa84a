#include "config.h"

#include "viewer/reader/read_ahead.h"

#include <pthread.h>
#include <signal.h>

enum {
	SLOTS = 4,
	FEWEST_EVENTS = 1 << 16, /* that repay starting a thread */
};

struct slot {
	struct decoded_batch decoded;
	bool is_ready;
};

struct read_ahead {
	struct data_file *file;
	const struct experiment *experiment;
	const chunk_list *chunks;
	unsigned needs;
	bool has_helper;
	pthread_t helper;

	pthread_mutex_t lock; /* of the rest; a slot's batch belongs to whoever claimed it */
	pthread_cond_t changed;
	size_t claimed, handed_out, released; /* counts of chunks */
	bool is_ending;
	struct slot slots[SLOTS];
};

static struct slot *slot_for(struct read_ahead *ahead, size_t chunk)
{
	return &ahead->slots[ahead->has_helper ? chunk % SLOTS : 0];
}

/* Decode the next chunk if there is one and room for it, or else wait. Called with the lock. */
static void work_or_wait(struct read_ahead *ahead, struct data_file *file)
{
	if (ahead->claimed == MIN(ahead->chunks->count, ahead->released + SLOTS)) {
		pthread_cond_wait(&ahead->changed, &ahead->lock);
		return;
	}
	const size_t index = ahead->claimed++;
	struct slot *slot = slot_for(ahead, index);

	pthread_mutex_unlock(&ahead->lock);
	batch_decode(&slot->decoded, file, ahead->experiment, ahead->chunks->items[index],
		     ahead->needs);
	pthread_mutex_lock(&ahead->lock);
	slot->is_ready = true;
	pthread_cond_signal(&ahead->changed);
}

static void *help(void *context)
{
	struct read_ahead *ahead = context;
	struct data_file file = { .fd = ahead->file->fd }; /* with buffers of its own */

	pthread_mutex_lock(&ahead->lock);
	while (!ahead->is_ending && ahead->claimed < ahead->chunks->count)
		work_or_wait(ahead, &file);
	pthread_mutex_unlock(&ahead->lock);
	file.fd = -1;
	data_file_close(&file);
	return NULL;
}

/* Signals stay with the main thread. If no thread can be had, the reader does all the work. */
static void start_helper(struct read_ahead *ahead)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_mutex_lock(&ahead->lock);
	ahead->has_helper = pthread_create(&ahead->helper, NULL, help, ahead) == 0;
	pthread_mutex_unlock(&ahead->lock);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

struct read_ahead *read_ahead_create(struct data_file *file, const struct experiment *experiment,
				     const chunk_list *chunks, unsigned needs)
{
	struct read_ahead *ahead = NEW(struct read_ahead);
	uint64_t events = 0;

	*ahead = (struct read_ahead){ file,
				      experiment,
				      chunks,
				      needs,
				      .lock = PTHREAD_MUTEX_INITIALIZER,
				      .changed = PTHREAD_COND_INITIALIZER };
	for (size_t i = 1; i < chunks->count; i++)
		events += chunks->items[i]->header.count;
	if (events >= FEWEST_EVENTS)
		start_helper(ahead);
	return ahead;
}

void read_ahead_destroy(struct read_ahead *ahead)
{
	if (!ahead)
		return;
	pthread_mutex_lock(&ahead->lock);
	ahead->is_ending = true;
	pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
	if (ahead->has_helper)
		pthread_join(ahead->helper, NULL);
	for (size_t i = 0; i < SLOTS; i++)
		columns_deinit(&ahead->slots[i].decoded.columns);
	free(ahead);
}

struct decoded_batch *read_ahead_next(struct read_ahead *ahead)
{
	pthread_mutex_lock(&ahead->lock);
	ahead->released = ahead->handed_out;
	pthread_cond_signal(&ahead->changed);
	struct slot *slot = slot_for(ahead, ahead->handed_out++);
	while (!slot->is_ready)
		work_or_wait(ahead, ahead->file);
	slot->is_ready = false;
	pthread_mutex_unlock(&ahead->lock);
	return &slot->decoded;
}
