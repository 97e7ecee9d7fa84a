#include "config.h"

#include "collector/sources/kernel/sampler.h"

#include <sys/ioctl.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/sources/kernel/rights.h"
#include "collector/sources/perf/decode.h"

#define EVERY_TASK (-1)

static struct error *open_on(struct perf_event_attr *attr, const struct perf_ring *ring, int *ret)
{
	AUTO_CLOSE int fd = perf_open(attr, EVERY_TASK, ring->cpu);

	if (fd < 0 && errno == EACCES)
		return kernel_rights_denied(true);
	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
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
	news.ksymbol = 1;
	news.mmap = news.mmap2 = follows;
	/* A little off the round figure, so as not to fall in step with the kernel's own tick. */
	clock.sample_period = sampler->period = interval - interval * 3 / 1000;
	clock.sample_type |= PERF_SAMPLE_CALLCHAIN;
	clock.exclude_kernel = 0;
	clock.exclude_callchain_user = 1;
	if (follows) {
		clock.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		clock.sample_regs_user = registers_perf_mask;
		clock.sample_stack_user = perf_rings_stack_copy(&sampler->rings, interval);
	}
	vector_for_each (cpu, &sampler->rings.cpus) {
		int fd = -1;
		struct error *err = open_on(&clock, &cpu->samples, &fd);

		if (err)
			return err;
		vector_push(&sampler->clocks, fd);
		if ((err = open_on(&news, cpu->news.page ? &cpu->news : &cpu->samples, &fd)))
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
	choose_processes(&sampler->tasks, settings->follow);
	if (err || (err = kernel_names_create("", &sampler->names)) ||
	    (err = perf_rings_init(&sampler->rings, false)) ||
	    (err = open_events(sampler, settings->interval)))
		return err;
	tasks_seed(&sampler->tasks);
	return NULL;
}

void sampler_deinit(struct sampler *sampler)
{
	vector_for_each (fd, &sampler->clocks)
		close(*fd);
	vector_for_each (fd, &sampler->news)
		close(*fd);
	vector_deinit(&sampler->clocks);
	vector_deinit(&sampler->news);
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

void sampler_watch(const struct sampler *sampler, poll_list *list)
{
	vector_for_each (cpu, &sampler->rings.cpus) {
		vector_push(list, (struct pollfd){ .fd = cpu->samples.fd, .events = POLLIN });
		/* A followed program's file is best opened while its process is there. */
		if (cpu->news.page && sampler->tasks.objects)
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
	struct unwind_input user = { .space = tasks_space(&sampler->tasks, id->pid) };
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
	if (user.space && id->time >= sampler->blind_until &&
	    cursor_u64(&body) == PERF_SAMPLE_REGS_ABI_64 && perf_decode_state(&body, &user))
		sample.user = &user;
	/* A task that has been reaped and still runs has -1. */
	if (id->tid == UINT32_MAX || id->pid == UINT32_MAX)
		sample.pid = sample.tid = 0;
	sample.task = tasks_find(&sampler->tasks, sample.pid, sample.tid);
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
		tasks_hear(&sampler->tasks, record);
	} else if (!sampler->said_throttled) {
		sampler->said_throttled = true;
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
