#include "config.h"

#include "collector/sources/kernel/sums.h"

struct sums {
	struct writer *writer;
	struct map threads; /* ids, by tid */
	struct map counts;  /* by stack, thread and state, from the highest bits down */
	uint64_t duration;
};

struct sums *sums_create(struct writer *writer)
{
	struct sums *sums = NEW(struct sums);

	sums->writer = writer;
	writer_add_kind(writer, &summed_clock_kind);
	return sums;
}

void sums_destroy(struct sums *sums)
{
	if (!sums)
		return;
	map_deinit(&sums->threads);
	map_deinit(&sums->counts);
	free(sums);
}

/* The same in every epoch. */
static uint64_t id_of(uint64_t seed, const char *name)
{
	const uint64_t parts[] = { seed, hash_bytes(name, strlen(name)) };

	return FIRST_NAME_ID + hash_bytes(parts, sizeof(parts)) % FIRST_NAME_ID;
}

static uint32_t find_thread(struct sums *sums, uint64_t pid, uint64_t tid, const char *name)
{
	struct map_entry *entry = map_insert(&sums->threads, tid);
	struct record record = { .type = RECORD_THREAD };

	if (!entry->value) {
		record_number(&record, THREAD_ID, entry->value = sums->threads.count);
		record_number(&record, THREAD_TID, tid);
		record_number(&record, THREAD_PID, pid);
		record_text(&record, THREAD_NAME, name);
		writer_add_record(sums->writer, &record);
	}
	return (uint32_t)entry->value;
}

uint32_t sums_thread(struct sums *sums, const char *process_name, const char *thread_name)
{
	const uint64_t pid = id_of(0, process_name);
	/* It names the process, whether or not it has samples. */
	const uint32_t main_thread = find_thread(sums, pid, pid, process_name);

	return strcmp(process_name, thread_name)
		       ? find_thread(sums, pid, id_of(pid, thread_name), thread_name)
		       : main_thread;
}

void sums_add(struct sums *sums, const struct event *event)
{
	const uint64_t key = (uint64_t)event->stack << 32 | event->thread << 1 |
			     (event->fields[CLOCK_FIELD_STATE] == STATE_SYSTEM);

	map_insert(&sums->counts, key)->value++;
	sums->duration = event->fields[CLOCK_FIELD_DURATION];
}

static int compare_keys(const void *left, const void *right)
{
	return COMPARE(((const struct map_entry *)left)->key,
		       ((const struct map_entry *)right)->key);
}

void sums_write(const struct sums *sums)
{
	VECTOR(struct map_entry) rows = { 0 };

	vector_reserve(&rows, sums->counts.count);
	map_for_each (entry, &sums->counts)
		vector_push(&rows, *entry);
	/* In order, they compress better. */
	vector_sort(&rows, compare_keys);
	vector_for_each (row, &rows) {
		const uint64_t fields[CLOCK_FIELD_COUNT + 1] = {
			[CLOCK_FIELD_STATE] = row->key & 1 ? STATE_SYSTEM : STATE_USER,
			[CLOCK_FIELD_DURATION] = row->value * sums->duration,
			[CLOCK_FIELD_COUNT] = row->value,
		};
		const struct event event = { .thread = (uint32_t)row->key >> 1,
					     .stack = (stack_id)(row->key >> 32),
					     .fields = fields };

		writer_add_event(sums->writer, &summed_clock_kind, &event);
	}
	vector_deinit(&rows);
}

size_t sums_item_count(const struct sums *sums)
{
	const struct stack_table *table = writer_stacks(sums->writer);

	return sums->counts.count + sums->threads.count + table->frames.count + table->stacks.count;
}
