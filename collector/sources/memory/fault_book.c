#include "config.h"

#include "collector/sources/memory/fault_book.h"

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/sources/collection.h"
#include "collector/sources/stacks.h"

#define REREAD_PERIOD (10 * NS_PER_MS)

/* The kernel's counts run on through exec, and so does this. */
struct account {
	uint64_t known[FAULT_TYPE_COUNT];   /* how much of the kernel's count is explained */
	uint64_t reading[FAULT_TYPE_COUNT]; /* of that count */
	uint64_t read_at;
	segment_list segments;
	uint64_t next_reread;
	uint64_t heap_start; /* 0 until it is read */
	struct map stored_names;
	bool has_kind; /* in the experiment of its present image */
};

static void account_destroy(struct account *account)
{
	vector_deinit(&account->segments);
	map_deinit(&account->stored_names);
	free(account);
}

static void read_count(struct account *account, pid_t pid)
{
	struct task_stat stat;

	if (!procfs_stat(pid, 0, &stat))
		return;
	account->reading[FAULT_MINOR] = stat.minor_faults;
	account->reading[FAULT_MAJOR] = stat.major_faults;
	account->read_at = clock_now();
}

static void read_segments(struct fault_book *book, struct account *account,
			  const struct process *process)
{
	const uint64_t start = clock_now();

	if (process->awaits_exec || !process->threads.count)
		return;
	segments_read(&account->segments, process->pid, process->threads.items[0]->tid,
		      &book->names);
	account->next_reread = start + MAX(REREAD_PERIOD, 20 * (clock_now() - start));
}

static struct account *account_of(struct fault_book *book, struct process *process)
{
	struct account *account = map_get(&book->accounts, (uint64_t)process->pid);

	if (!account) {
		const struct account *parent =
			map_get(&book->accounts, (uint64_t)process->parent_pid);

		account = NEW(struct account);
		if (parent)
			vector_for_each (segment, &parent->segments)
				vector_push(&account->segments, *segment);
		map_insert(&book->accounts, (uint64_t)process->pid)->pointer = account;
	}
	if (!account->has_kind && process->writer) {
		writer_add_kind(process->writer, &fault_kind);
		account->has_kind = true;
	}
	return account;
}

static bool read_family_count(const struct fault_book *book, uint64_t ret[FAULT_TYPE_COUNT])
{
	struct task_stat stat;

	if (!procfs_stat(book->collection->target.pid, 0, &stat))
		return false;
	ret[FAULT_MINOR] = stat.minor_faults + stat.reaped_minor_faults;
	ret[FAULT_MAJOR] = stat.major_faults + stat.reaped_major_faults;
	return true;
}

void fault_book_init(struct fault_book *book, struct collection *collection)
{
	*book = (struct fault_book){ .collection = collection };
}

void fault_book_deinit(struct fault_book *book)
{
	map_for_each (entry, &book->accounts)
		account_destroy(entry->pointer);
	map_deinit(&book->accounts);
	segment_names_deinit(&book->names);
}

void fault_book_restart(struct fault_book *book)
{
	const struct collection *collection = book->collection;

	map_for_each (entry, &collection->processes) {
		struct process *process = entry->pointer;
		struct account *account = account_of(book, process);

		read_count(account, process->pid);
		memcpy(account->known, account->reading, sizeof(account->known));
		read_segments(book, account, process);
	}
	book->covers_family = collection->founder->awaits_exec && !collection->settings.follow &&
			      read_family_count(book, book->family_base);
}

void fault_book_mapped(struct fault_book *book, struct process *process, const char *path,
		       struct map_segment segment)
{
	struct account *account = account_of(book, process);
	const bool is_anonymous = text_equal(path, "//anon");
	struct task_stat stat;

	/* The kernel calls the heap by its name only from its second growth on. */
	if (is_anonymous && !account->heap_start)
		account->heap_start =
			procfs_stat(process->pid, 0, &stat) ? stat.heap_start : UINT64_MAX;
	if (is_anonymous && account->heap_start - segment.start < segment.end - segment.start)
		path = "[heap]";
	segment.name = segment_names_add(&book->names, path);
	segments_add(&account->segments, segment);
}

struct map_segment fault_book_segment(struct fault_book *book, struct process *process,
				      uint64_t address)
{
	struct account *account = account_of(book, process);
	const struct map_segment *segment = segments_find(&account->segments, address);

	/* The kernel sends no news of mremap. /proc is ahead of us, so it only fills the gap. */
	if (!segment && clock_now() >= account->next_reread) {
		struct account present = { 0 };

		read_segments(book, &present, process);
		account->next_reread = present.next_reread;
		if ((segment = segments_find(&present.segments, address)))
			segments_add(&account->segments, *segment);
		vector_deinit(&present.segments);
		segment = segments_find(&account->segments, address);
	}
	return segment ? *segment : (struct map_segment){ 0 };
}

void fault_book_count(struct fault_book *book, struct process *process, enum fault_type type)
{
	account_of(book, process)->known[type]++;
	book->booked[type]++;
}

static void write_event(struct process *process, const struct fault *fault, uint64_t count)
{
	const uint64_t fields[FAULT_FIELD_END] = {
		[FAULT_FIELD_TYPE] = fault->type,
		[FAULT_FIELD_COUNT] = count,
		[FAULT_FIELD_ADDRESS] = fault->address,
		[FAULT_FIELD_SEGMENT] = fault->segment.name,
		[FAULT_FIELD_ACCESS] = fault->segment.access,
	};
	struct event event = fault->event;

	event.fields = fields;
	process->collection->fault_count += count;
	process_add_event(process, &fault_kind, event);
}

void fault_book_write(struct fault_book *book, struct process *process, const struct fault *fault)
{
	if (fault->segment.name)
		segment_names_store(&book->names, fault->segment.name,
				    &account_of(book, process)->stored_names, process, &fault_kind,
				    FAULT_FIELD_SEGMENT);
	write_event(process, fault, 1);
}

static void write_unattributed(struct fault_book *book, struct process *process,
			       enum fault_type type, uint64_t count, uint64_t time)
{
	book->booked[type] += count;
	book->unattributed += count;
	if (!count || !process_takes_event(process))
		return;

	const struct fault fault = {
		.event.time = time,
		.event.thread = process->thread_count == 1 ? process->main_thread : NO_THREAD,
		.event.stack =
			stacks_push_artificial(process, EMPTY_STACK, ARTIFICIAL_UNATTRIBUTED),
		.type = type,
	};
	write_event(process, &fault, count);
}

static void settle(struct fault_book *book, struct process *process)
{
	struct account *account = account_of(book, process);

	for (int type = 0; type < FAULT_TYPE_COUNT && !process->awaits_exec; type++) {
		const uint64_t missing =
			account->reading[type] - MIN(account->reading[type], account->known[type]);

		account->known[type] += missing;
		if (process->threads.count == 1 && process->threads.items[0]->is_paused)
			book->booked[type] += missing;
		else
			write_unattributed(book, process, type, missing, account->read_at);
	}
}

void fault_book_read(struct fault_book *book)
{
	map_for_each (entry, &book->collection->processes)
		read_count(account_of(book, entry->pointer), (pid_t)entry->key);
}

void fault_book_settle(struct fault_book *book)
{
	map_for_each (entry, &book->collection->processes)
		settle(book, entry->pointer);
}

void fault_book_end(struct fault_book *book, struct process *process, bool settles)
{
	struct account *account = account_of(book, process);

	if (process->is_executing) {
		account->segments.count = account->heap_start = 0;
		account->has_kind = false;
		map_clear(&account->stored_names);
		return;
	}
	if (settles) {
		read_count(account, process->pid);
		settle(book, process);
	}
	/* The target stays listed, and would start again from zero. */
	if (process->pid == book->collection->target.pid)
		return;
	map_remove(&book->accounts, (uint64_t)process->pid);
	account_destroy(account);
}

void fault_book_close(struct fault_book *book, uint64_t lost)
{
	struct collection *collection = book->collection;
	uint64_t total[FAULT_TYPE_COUNT];

	if (book->covers_family && !collection->settings.follow &&
	    !procfs_is_alive(collection->target.pid) && read_family_count(book, total))
		for (int type = 0; type < FAULT_TYPE_COUNT; type++) {
			const uint64_t known = book->family_base[type] + book->booked[type];

			write_unattributed(book, collection->founder, type,
					   total[type] - MIN(total[type], known), clock_now());
		}
	write_unattributed(book, collection->founder, FAULT_MINOR,
			   lost - MIN(lost, book->unattributed), clock_now());
}
