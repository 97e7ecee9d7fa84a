#include "config.h"

#include "collector/sources/kernel/sampler.h"

#include <sys/ioctl.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/object/object_cache.h"
#include "collector/sources/kernel/rights.h"
#include "collector/sources/perf/decode.h"

enum {
	/* Within a budget a ring holds so many samples at least, which lets us sleep for longer. */
	SAMPLES_PER_RING = 32
};

static struct error *open_on(const struct scope *scope, struct perf_event_attr *attr,
			     const struct perf_ring *ring, int *ret)
{
	AUTO_CLOSE int fd = -1;
	struct error *err = scope_open_event(scope, attr, ring->cpu, &fd);

	if (err)
		return err;
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
		return error_from_errno(errno, "cannot sample CPU %u", ring->cpu);
	*ret = take_fd(&fd);
	return NULL;
}

static struct error *open_events(struct sampler *sampler, uint64_t interval)
{
	struct perf_event_attr news = perf_news_attr();
	struct perf_event_attr clock = perf_base_attr(PERF_COUNT_SW_CPU_CLOCK);
	const bool follows = sampler->tasks.objects;

	news.inherit = news.disabled = 0;
	/* A cgroup would hear only of the code that is loaded from inside it. */
	news.ksymbol = sampler->scope.kind != SCOPE_CGROUP;
	news.mmap = news.mmap2 = follows;
	/* A little off the round figure, so as not to fall in step with the kernel's own tick. */
	clock.sample_period = sampler->period = interval - interval * 3 / 1000;
	clock.sample_type |= PERF_SAMPLE_CALLCHAIN;
	clock.exclude_kernel = 0;
	clock.exclude_callchain_user = 1;
	clock.sample_max_stack = sampler->omits_stacks;
	if (follows) {
		clock.sample_type |= PERF_SAMPLE_REGS_USER;
		clock.sample_regs_user = registers_perf_mask;
	}
	if (follows && !sampler->omits_stacks) {
		clock.sample_type |= PERF_SAMPLE_STACK_USER;
		clock.sample_stack_user = perf_rings_stack_copy(&sampler->rings, interval);
	}
	if (sampler->ring_budget)
		clock.sample_stack_user =
			(uint32_t)MIN(clock.sample_stack_user,
				      sampler->rings.sample_ring_size / SAMPLES_PER_RING);
	vector_for_each (cpu, &sampler->rings.cpus) {
		int fd = -1;
		struct error *err = open_on(&sampler->scope, &clock, &cpu->samples, &fd);

		if (err)
			return err;
		vector_push(&sampler->clocks, fd);
		if ((err = open_on(&sampler->scope, &news,
				   cpu->news.page ? &cpu->news : &cpu->samples, &fd)))
			return err;
		vector_push(&sampler->news, fd);
	}
	return NULL;
}

/* The setting has been checked: NULL for all, "off", or "=" and a pattern. */
static void choose_processes(struct tasks *tasks, const char *follow)
{
	if (follow && text_equal(follow, "off"))
		return;
	tasks->objects = object_cache_create();
	if (follow) {
		tasks->pattern = NEW(regex_t);
		regcomp(tasks->pattern, follow + 1, REG_EXTENDED);
	}
}

struct error *sampler_open(struct sampler *sampler, const struct settings *settings,
			   bool omits_idle)
{
	struct error *err = kernel_rights_check_machine();

	sampler->omits_idle = omits_idle;
	sampler->tasks.scope = &sampler->scope;
	choose_processes(&sampler->tasks, settings->follow);
	if (sampler->ring_budget && sampler->tasks.objects)
		object_cache_share_anonymous(sampler->tasks.objects);
	if (err || (err = kernel_names_create("", &sampler->names)) ||
	    (err = sampler->ring_budget
			   ? perf_rings_init_within(&sampler->rings, sampler->ring_budget)
			   : perf_rings_init(&sampler->rings, false)) ||
	    (err = open_events(sampler, settings->interval)))
		return err;
	tasks_seed(&sampler->tasks);
	return NULL;
}

static void close_events(struct sampler *sampler)
{
	vector_for_each (fd, &sampler->clocks)
		close(*fd);
	vector_for_each (fd, &sampler->news)
		close(*fd);
	vector_deinit(&sampler->clocks);
	vector_deinit(&sampler->news);
}

struct error *sampler_reopen(struct sampler *sampler, uint64_t interval)
{
	close_events(sampler);
	sampler_drain(sampler);

	struct error *err = open_events(sampler, interval);
	if (!err)
		tasks_seed(&sampler->tasks);
	return err;
}

void sampler_deinit(struct sampler *sampler)
{
	close_events(sampler);
	scope_deinit(&sampler->scope);
	perf_rings_deinit(&sampler->rings);
	journal_deinit(&sampler->journal);
	tasks_deinit(&sampler->tasks);
	kernel_names_destroy(sampler->names);
}

void sampler_enable(struct sampler *sampler, bool enable)
{
	vector_for_each (fd, &sampler->clocks)
		ioctl(*fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void sampler_sweep(struct sampler *sampler)
{
	AUTO_DEINIT(map_deinit) struct map used = { 0 };

	tasks_sweep(&sampler->tasks);
	tasks_list_objects(&sampler->tasks, &used);
	vector_for_each (object, &sampler->journal.unarchived)
		map_insert(&used, (*object)->index);
	if (object_cache_keep_only(sampler->tasks.objects, &used))
		journal_forget_objects(&sampler->journal);
}

void sampler_watch(const struct sampler *sampler, bool with_news, poll_list *list)
{
	vector_for_each (cpu, &sampler->rings.cpus) {
		vector_push(list, (struct pollfd){ .fd = cpu->samples.fd, .events = POLLIN });
		/* A followed program's file is best opened while its process is there. */
		if (with_news && cpu->news.page && sampler->tasks.objects)
			vector_push(list, (struct pollfd){ .fd = cpu->news.fd, .events = POLLIN });
	}
}

static bool is_interrupt_entry(const char *name)
{
	return text_starts_with(name, "asm_sysvec_") || text_ends_with(name, "common_interrupt") ||
	       text_ends_with(name, "do_softirq") || text_equal(name, "handle_softirqs");
}

/*
 * perf's own `exclude_idle` would also drop the interrupts that an idle CPU serves, and with them
 * most of the network's work. Tasks outside our PID namespace have the idle task's number too.
 */
static bool is_idle(struct sampler *sampler, const struct journal_sample *sample)
{
	bool is_in_loop = false;

	for (size_t i = 0; !sample->tid && i < sample->kernel.count; i++) {
		const uint64_t address = sample->kernel.entries[i];
		struct kernel_place place;

		if (address >= PERF_CONTEXT_MAX ||
		    !kernel_names_find(sampler->names, address, sample->time, &place))
			continue;
		if (is_interrupt_entry(place.name))
			return false;
		is_in_loop |= text_equal(place.name, "do_idle") ||
			      text_equal(place.name, "cpu_startup_entry");
	}
	return is_in_loop;
}

static void on_sample(struct sampler *sampler, const struct perf_event_header *record,
		      const struct record_id *id, uint32_t cpu)
{
	struct cursor body = cursor_over(id + 1, record->size - sizeof(*record) - sizeof(*id));
	struct unwind_input user = { 0 };
	struct journal_sample sample = {
		id->time,
		sampler->period,
		id->pid,
		id->tid,
		cpu,
		.in_kernel =
			(record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER,
		.kernel = kernel_chain_read(&body),
	};

	if (sampler->omits_idle && is_idle(sampler, &sample))
		return;
	/* A task that has been reaped and still runs has -1. */
	if (id->tid == UINT32_MAX || id->pid == UINT32_MAX)
		sample.pid = sample.tid = 0;
	sample.process = tasks_find(&sampler->tasks, sample.pid, sample.pid);
	sample.task = tasks_find(&sampler->tasks, sample.pid, sample.tid);
	if (sample.pid && id->time >= sampler->blind_until &&
	    cursor_u64(&body) == PERF_SAMPLE_REGS_ABI_64 && perf_decode_state(&body, &user)) {
		tasks_adopt(&sampler->tasks, sample.task);
		user.space = tasks_space(&sampler->tasks, sample.pid);
		sample.user = user.space ? &user : NULL;
	}
	journal_add_sample(&sampler->journal, &sample);
}

static void on_symbol(struct sampler *sampler, const struct perf_event_header *record)
{
	struct cursor body = cursor_over(record + 1, record->size - sizeof(*record));
	const uint64_t start = cursor_u64(&body), size = cursor_u32(&body);

	cursor_u16(&body); /* its type */
	const bool is_gone = cursor_u16(&body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	kernel_names_hear(sampler->names, start, size, is_gone ? NULL : cursor_string(&body));
}

static void on_record(void *context, const struct perf_event_header *record,
		      const struct record_id *id, uint32_t cpu)
{
	struct sampler *sampler = context;

	if (record->type == PERF_RECORD_SAMPLE) {
		on_sample(sampler, record, id, cpu);
	} else if (record->type == PERF_RECORD_KSYMBOL) {
		on_symbol(sampler, record);
	} else if (record->type == PERF_RECORD_LOST) {
		sampler->journal.quality[QUALITY_LOST] += perf_decode_lost(record);
	} else if (record->type != PERF_RECORD_THROTTLE) {
		sampler->news_count++;
		tasks_hear(&sampler->tasks, record);
	} else if (!sampler->journal.said_throttled) {
		sampler->journal.said_throttled = true;
		journal_warn(&sampler->journal, PERF_THROTTLED_TEXT);
	}
}

static void on_overflow(void *context, bool of_news)
{
	struct sampler *sampler = context;

	if (of_news) {
		sampler->blind_until = UNTIL_FURTHER_NOTICE;
		kernel_names_forget_heard(sampler->names);
	}
}

void sampler_drain(struct sampler *sampler)
{
	const struct perf_feed feed = { &sampler->rings, { on_record, on_overflow, sampler } };

	perf_rings_drain(&feed, 1, clock_now());
	if (sampler->blind_until == UNTIL_FURTHER_NOTICE) {
		tasks_seed(&sampler->tasks);
		sampler->blind_until = clock_now();
	}
}
