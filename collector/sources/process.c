#include "config.h"

#include "collector/sources/process.h"

#include <stdio.h>
#include <sys/wait.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/sources/data/regions.h"
#include "collector/sources/describe.h"
#include "collector/sources/during/during.h"
#include "collector/sources/during/sieve.h"
#include "collector/sources/generated/lookout.h"
#include "collector/sources/kernel/frames.h"
#include "collector/sources/openmp/openmp.h"
#include "collector/sources/source.h"
#include "collector/sources/stacks.h"
#include "collector/sources/trace/tracing.h"

struct process *process_create(struct collection *collection, pid_t pid, uint64_t time,
			       char *lineage, struct address_space *space)
{
	struct process *process = NEW(struct process);

	process->collection = collection;
	process->pid = pid;
	process->born = time;
	process->lineage = lineage;
	process->space = space;
	process->memory_fd = -1;
	return process;
}

static void thread_destroy(struct thread *thread)
{
	struct process *process = thread->process;

	map_remove(&process->collection->threads, (uint64_t)thread->tid);
	vector_last(&process->threads)->position = thread->position;
	vector_swap_remove(&process->threads, thread->position);
	watch_deinit(&thread->watch);
	vector_deinit(&thread->held.samples);
	free(thread);
}

void process_destroy(struct process *process)
{
	while (process->threads.count)
		thread_destroy(vector_last(&process->threads));
	vector_deinit(&process->threads);
	openmp_finish(process);
	ledger_deinit(&process->ledger);
	kernel_frames_destroy(process->kernel_frames);
	regions_destroy(process->regions);
	writer_destroy(process->writer);
	sieve_destroy(process->sieve);
	vector_deinit(&process->objects);
	map_deinit(&process->object_ids);
	map_deinit(&process->settings_written);
	map_deinit(&process->deadlocks.seen);
	map_deinit(&process->deadlocks.reported);
	vector_deinit(&process->functions);
	address_space_destroy(process->space);
	declared_deinit(&process->declared);
	lookout_destroy(process->lookout);
	close_and_reset(&process->memory_fd);
	buffer_deinit(&process->arguments);
	free(process->executable);
	free(process->directory);
	free(process->lineage);
	free(process);
}

struct error *process_open_experiment(struct process *process, const char *directory)
{
	struct error *err = writer_create(directory, &process->writer);

	if (err)
		return err;
	writer_add_kind(process->writer, &clock_kind);
	during_enrol(process);
	process->needs_description = true;
	process->has_news = true;
	return NULL;
}

/* The records that change as the process runs. */
static void bring_up_to_date(struct process *process, uint64_t time)
{
	if (process->needs_description) {
		describe_run(process);
		describe_settings(process);
	}
	if (process->collection->settings.archive == ARCHIVE_ALL ||
	    process->collection->settings.archive == ARCHIVE_ALL_SOURCES)
		stacks_store_mapped_objects(process);
	process->quality[QUALITY_TIME] = collection_time(process->collection, time);
}

static void add_quality(struct process *process)
{
	struct record record = { .type = RECORD_QUALITY };

	for (unsigned item = QUALITY_TIME; item < QUALITY_ITEM_END; item++)
		if (process->quality[item])
			record_number(&record, item, process->quality[item]);
	process_add_record(process, &record);
}

static void note_written(struct process *process, struct error *err)
{
	const uint64_t size = writer_size(process->writer);

	process->collection->size += size - process->size;
	process->size = size;
	process->has_news = false;
	collection_fail(process->collection, err);
}

void process_flush(struct process *process)
{
	const uint64_t now = clock_now();

	vector_for_each (thread, &process->threads) {
		held_release(*thread, NULL);
		watch_settle(*thread, now, false);
	}
	ledger_settle(process, SETTLE_SO_FAR);
	openmp_release(process, UINT64_MAX);
	if (!process->writer || !process->has_news)
		return;
	bring_up_to_date(process, now);
	add_quality(process);
	note_written(process, writer_flush(process->writer));
}

void process_finish_writing(struct process *process, struct record *end)
{
	add_quality(process);
	note_written(process, writer_finish(process->writer, end));
	writer_destroy(TAKE(process->writer));
}

void process_close_experiment(struct process *process, uint64_t time, const struct ending *ending)
{
	struct record end = { .type = RECORD_END };

	if (!process->writer)
		return;
	openmp_finish(process);
	lookout_finish(process);
	usage_take_point(process, time, CAUSE_END, NULL);
	bring_up_to_date(process, time);
	record_number(&end, END_TIME, collection_time(process->collection, time));
	record_text(&end, END_REASON, ending->reason);
	if (ending->has_status && WIFEXITED(ending->status))
		record_number(&end, END_EXIT_CODE, WEXITSTATUS(ending->status));
	if (ending->has_status && WIFSIGNALED(ending->status))
		record_number(&end, END_SIGNAL, WTERMSIG(ending->status));
	if (!during_defer_close(process, &end))
		process_finish_writing(process, &end);
}

static struct record thread_record(const struct thread *thread)
{
	struct record record = { .type = RECORD_THREAD };

	record_number(&record, THREAD_ID, thread->id);
	return record;
}

void thread_describe(const struct thread *thread)
{
	struct process *process = thread->process;
	struct record record = thread_record(thread);

	record_number(&record, THREAD_TID, (uint64_t)thread->tid);
	record_number(&record, THREAD_PID, (uint64_t)process->pid);
	record_text(&record, THREAD_NAME, thread->name);
	record_number(&record, THREAD_START_TIME,
		      collection_time(process->collection, thread->born));
	process_add_record(process, &record);
}

struct thread *process_add_thread(struct process *process, pid_t tid, uint64_t time,
				  const char *name)
{
	struct thread *thread = NEW(struct thread);

	thread->process = process;
	thread->position = process->threads.count;
	thread->tid = tid;
	thread->id = ++process->thread_count;
	thread->born = time;
	watch_init(&thread->watch);
	if (tid == process->pid)
		process->main_thread = thread->id;
	snprintf(thread->name, sizeof(thread->name), "%s", name);
	vector_push(&process->threads, thread);
	map_insert(&process->collection->threads, (uint64_t)tid)->pointer = thread;
	thread_describe(thread);
	return thread;
}

void thread_rename(struct thread *thread, const char *name)
{
	if (text_equal(thread->name, name))
		return;
	snprintf(thread->name, sizeof(thread->name), "%s", name);

	struct record record = thread_record(thread);
	record_text(&record, THREAD_NAME, thread->name);
	process_add_record(thread->process, &record);
}

void thread_set_paused(struct thread *thread, bool paused)
{
	watch_settle(thread, clock_now(), false);
	tracing_settle(thread->process->collection->tracing, thread->process);
	thread->is_paused = paused;
	thread->ledger.last_stack = EMPTY_STACK;
}

void thread_end(struct thread *thread, uint64_t time)
{
	struct record record = thread_record(thread);

	vector_for_each (source, &thread->process->collection->sources)
		if ((*source)->ops->thread_ending)
			(*source)->ops->thread_ending(*source, thread, time);
	tracing_thread_ending(thread->process->collection->tracing, thread);
	held_release(thread, NULL);
	watch_settle(thread, time, true);
	ledger_end_thread(thread, time);
	record_number(&record, THREAD_END_TIME, collection_time(thread->process->collection, time));
	process_add_record(thread->process, &record);
	thread_destroy(thread);
}

bool process_takes_event(struct process *process)
{
	if (!process->writer || process->awaits_exec)
		return false;
	if (process->collection->is_full)
		process_count(process, QUALITY_DROPPED, 1);
	return !process->collection->is_full;
}

void process_add_event(struct process *process, const struct kind_spec *kind, struct event event)
{
	if (process->writer && !openmp_hold(process, kind, &event))
		process_store_event(process, kind, event);
}

void process_store_event(struct process *process, const struct kind_spec *kind, struct event event)
{
	event.time = collection_time(process->collection, event.time);
	if (process->sieve)
		sieve_add(process->sieve, kind, &event);
	else
		writer_add_event(process->writer, kind, &event);
	process->has_news = true;
}

void process_add_time(struct process *process, const struct claim *time, uint32_t cpu)
{
	const bool is_main = time->thread == NO_THREAD ? process->thread_count == 1
						       : time->thread == process->main_thread;
	const uint64_t fields[CLOCK_FIELD_COUNT] = {
		[CLOCK_FIELD_STATE] = time->state,
		[CLOCK_FIELD_DURATION] = time->amount,
		[CLOCK_FIELD_WALL] = is_main ? time->amount : 0,
	};

	process_add_event(process, &clock_kind,
			  (struct event){ time->time, time->thread, cpu, time->stack, fields });
}

void process_add_record(struct process *process, struct record *record)
{
	if (process->writer)
		writer_add_record(process->writer, record);
	else
		buffer_deinit(&record->attributes);
	process->has_news = true;
}

void process_count(struct process *process, enum quality_item item, uint64_t amount)
{
	if (!process->writer || !amount)
		return;
	process->quality[item] += amount;
	process->collection->quality[item] += amount;
	process->has_news = true;
}
