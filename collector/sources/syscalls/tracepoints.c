#include "config.h"

#include "collector/sources/syscalls/tracepoints.h"

#include <fcntl.h>
#include <inttypes.h>
#include <linux/mount.h>
#include <sys/syscall.h>

#include "collector/base/cursor.h"
#include "collector/sources/perf/rings.h"

enum {
	STACK_COPY = 32 << 10,
	STACK_RING = 64 << 20,
	CALL_RING = 8 << 20,
	SMALLEST_RING = 1 << 20,
	MOST_FULL_SIZE_CPUS = 4, /* with more, each has a share of that much */
	RAW_HEADER_SIZE = 8,
	ARGUMENTS_SIZE = 6 * sizeof(uint64_t),
};

/* Stacks have rings of their own, so that one which finds no room costs no call. */
enum probe_role {
	ROLE_EXITS,
	ROLE_ENTRIES,
	ROLE_STACKS,
	ROLE_COUNT,
};

struct tracepoints {
	struct collection *collection;
	struct perf_probe *probes[ROLE_COUNT];
	struct map strangers; /* by tid: stand-ins for threads that the engine does not know */
	uint64_t lost[ROLE_COUNT], calls, cut_stacks;
};

/* A mount that is attached nowhere: nobody else sees it, and it goes with its descriptor. */
static int mount_tracefs(void)
{
	AUTO_CLOSE int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);

	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		return -1;
	return (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
}

static bool read_id(int tracefs, const char *path, uint64_t *ret)
{
	AUTO_CLOSE int fd = openat(tracefs, path, O_RDONLY | O_CLOEXEC);
	char text[24] = { 0 };

	if (fd < 0 || read(fd, text, sizeof(text) - 1) <= 0)
		return false;
	*ret = strtoull(text, NULL, 10);
	return true;
}

static bool read_ids(int tracefs, uint64_t *ret_entry, uint64_t *ret_exit)
{
	return tracefs >= 0 && read_id(tracefs, "events/raw_syscalls/sys_enter/id", ret_entry) &&
	       read_id(tracefs, "events/raw_syscalls/sys_exit/id", ret_exit);
}

static struct error *find_ids(uint64_t *ret_entry, uint64_t *ret_exit)
{
	AUTO_CLOSE int mounted = open("/sys/kernel/tracing", O_PATH | O_CLOEXEC);

	if (read_ids(mounted, ret_entry, ret_exit))
		return NULL;

	AUTO_CLOSE int own = mount_tracefs();
	if (read_ids(own, ret_entry, ret_exit))
		return NULL;
	return errno == EPERM || errno == EACCES
		       ? error_new("tracepoints need root")
		       : error_from_errno(errno, "no tracepoints for system calls");
}

struct error *tracepoints_check(void)
{
	uint64_t entry_id = 0, exit_id = 0;
	struct error *err = find_ids(&entry_id, &exit_id);

	if (err)
		return err;

	struct perf_event_attr attr = perf_base_attr(entry_id);
	attr.type = PERF_TYPE_TRACEPOINT;
	attr.sample_type |= PERF_SAMPLE_RAW;
	attr.exclude_kernel = 0;
	AUTO_CLOSE int fd = perf_open(&attr, 0, ANY_CPU);
	return fd < 0 ? error_from_errno(errno, "no tracepoints: perf_event_open") : NULL;
}

static struct thread *thread_of(struct tracepoints *tracepoints, const struct probe_sample *sample)
{
	struct thread *stranger = map_get(&tracepoints->strangers, (uint64_t)sample->tid);

	if (!stranger && sample->thread)
		return sample->thread;
	if (!stranger) {
		stranger = NEW(struct thread);
		stranger->id = NO_THREAD;
		map_insert(&tracepoints->strangers, (uint64_t)sample->tid)->pointer = stranger;
	}
	/* The stack is of a process that may have gone. */
	if (stranger->process != sample->process)
		stranger->call = (struct thread_call){ 0 };
	stranger->process = sample->process;
	return stranger;
}

/* Nobody tells of a stranger's end, so it lasts for one call. */
static void dismiss_if_stranger(struct tracepoints *tracepoints, struct thread *thread,
				const struct probe_sample *sample)
{
	if (thread == sample->thread)
		return;
	calls_end(thread, sample->time);
	map_remove(&tracepoints->strangers, (uint64_t)sample->tid);
	free(thread);
}

static struct cursor raw_fields(const struct probe_sample *sample)
{
	struct cursor raw = cursor_over(sample->raw, sample->raw_size);

	cursor_bytes(&raw, RAW_HEADER_SIZE);
	return raw;
}

static bool never_returns(uint64_t number)
{
	return number == SYS_exit || number == SYS_exit_group;
}

/* An entry is heard of twice, with its stack and without, in either order. */
static void on_entry(void *context, struct probe_sample *sample)
{
	struct tracepoints *tracepoints = context;
	struct cursor raw = raw_fields(sample);
	const uint64_t number = cursor_u64(&raw);
	const void *arguments = cursor_bytes(&raw, ARGUMENTS_SIZE);
	const bool has_stack = sample->has_state && sample->state.stack_size;

	if (!arguments || (!sample->thread && never_returns(number) && has_stack))
		return;

	const struct call_site site = { number, sample->state.registers.value[REGISTER_PC],
					hash_bytes(arguments, ARGUMENTS_SIZE) };
	struct thread *thread = thread_of(tracepoints, sample);
	struct thread_call *call = &thread->call;
	if (call->skips_exit && number == SYS_rt_sigreturn)
		return;
	if (call->phase == CALL_RUNNING && call->site.context == site.context &&
	    (call->site.number == number || number == SYS_restart_syscall))
		call->time = sample->time;
	else
		tracepoints->calls += calls_enter(thread, &site, sample->time, sample->cpu);
	if (has_stack && call->phase == CALL_RUNNING && !call->skips_exit && !call->stack)
		tracepoints->cut_stacks += !calls_capture(thread, &sample->state);
	if (never_returns(number))
		dismiss_if_stranger(tracepoints, thread, sample);
}

static void on_exit_of_call(void *context, struct probe_sample *sample)
{
	struct tracepoints *tracepoints = context;
	struct cursor raw = raw_fields(sample);
	const struct call_site site = { cursor_u64(&raw),
					sample->state.registers.value[REGISTER_PC], 0 };
	const int64_t result = (int64_t)cursor_u64(&raw);
	struct thread *thread = thread_of(tracepoints, sample);
	struct thread_call *call = &thread->call;

	/* After a loss, an exit without an entry may have begun at any time. */
	calls_adopt(thread, &site, result,
		    tracepoints->lost[ROLE_ENTRIES] || !sample->thread
			    ? sample->time
			    : tracepoints->collection->calls.since);
	if (call->phase == CALL_RUNNING && !call->skips_exit && !call->stack && sample->has_state) {
		registers_set(&sample->state.registers, REGISTER_SP, 0);
		calls_capture(thread, &sample->state);
	}
	calls_leave(thread, result, sample->time, 0);
	dismiss_if_stranger(tracepoints, thread, sample);
}

static void count_loss(struct tracepoints *tracepoints, enum probe_role role, uint64_t count)
{
	tracepoints->lost[role] += count;
	process_count(tracepoints->collection->founder, QUALITY_LOST, count);
}

static void on_lost_exits(void *tracepoints, uint64_t count)
{
	count_loss(tracepoints, ROLE_EXITS, count);
}

static void on_lost_entries(void *tracepoints, uint64_t count)
{
	count_loss(tracepoints, ROLE_ENTRIES, count);
}

static void on_lost_stacks(void *context, uint64_t count)
{
	struct tracepoints *tracepoints = context;

	tracepoints->lost[ROLE_STACKS] += count;
}

static size_t ring_size(size_t full)
{
	for (long cpus = sysconf(_SC_NPROCESSORS_CONF);
	     cpus > MOST_FULL_SIZE_CPUS && full > SMALLEST_RING; cpus /= 2)
		full /= 2;
	return full;
}

struct error *tracepoints_open(struct collection *collection, struct tracepoints **ret)
{
	static void (*const on_lost[ROLE_COUNT])(void *, uint64_t) = {
		[ROLE_EXITS] = on_lost_exits,
		[ROLE_ENTRIES] = on_lost_entries,
		[ROLE_STACKS] = on_lost_stacks,
	};
	struct tracepoints *tracepoints = NEW(struct tracepoints);
	uint64_t entry_id = 0, exit_id = 0;
	struct error *err = find_ids(&entry_id, &exit_id);

	tracepoints->collection = collection;
	for (enum probe_role role = 0; role < ROLE_COUNT && !err; role++) {
		const struct probe_spec spec = {
			.type = PERF_TYPE_TRACEPOINT,
			.config = role == ROLE_EXITS ? exit_id : entry_id,
			.with_kernel = true,
			.with_raw = true,
			.state = role == ROLE_STACKS ? PROBE_STACK : PROBE_PC,
			.stack_copy = role == ROLE_STACKS ? STACK_COPY : 0,
			.ring_size = ring_size(role == ROLE_STACKS ? STACK_RING : CALL_RING),
			.sample = role == ROLE_EXITS ? on_exit_of_call : on_entry,
			.lost = on_lost[role],
			.context = tracepoints,
		};

		err = perf_probe_open(collection, &spec, &tracepoints->probes[role]);
	}
	if (err)
		tracepoints_close(tracepoints);
	else
		*ret = tracepoints;
	return error_wrap(err, "no tracepoints");
}

static void warn_of_losses(const struct tracepoints *tracepoints)
{
	const uint64_t *lost = tracepoints->lost;

	if (lost[ROLE_ENTRIES] || lost[ROLE_EXITS])
		collection_message(
			tracepoints->collection, SEVERITY_WARNING,
			"system calls came faster than they could be read: up to %" PRIu64
			" are missing or incomplete",
			MAX(lost[ROLE_ENTRIES], lost[ROLE_EXITS]));
	if (lost[ROLE_STACKS])
		collection_message(tracepoints->collection, SEVERITY_WARNING,
				   "%" PRIu64
				   " system calls are counted without their callers, under "
				   "<Truncated-stack>: stacks came faster than they could be read",
				   lost[ROLE_STACKS]);
	if (tracepoints->cut_stacks > MAX(tracepoints->calls / 100, 10))
		collection_message(tracepoints->collection, SEVERITY_WARNING,
				   "%" PRIu64 " of %" PRIu64 " system calls have truncated stacks: "
				   "at most %d KiB of each is copied",
				   tracepoints->cut_stacks, tracepoints->calls, STACK_COPY >> 10);
}

void tracepoints_close(struct tracepoints *tracepoints)
{
	for (enum probe_role role = 0; role < ROLE_COUNT; role++)
		perf_probe_close(tracepoints->probes[role]);
	warn_of_losses(tracepoints);
	map_for_each (entry, &tracepoints->strangers)
		free(entry->pointer);
	map_deinit(&tracepoints->strangers);
	free(tracepoints);
}

/* Exits are heard of for the longest, so that no call is left open which has ended. */
void tracepoints_enable(struct tracepoints *tracepoints, bool enable)
{
	for (int i = 0; i < ROLE_COUNT; i++)
		perf_probe_enable(tracepoints->probes[enable ? i : ROLE_COUNT - 1 - i], enable);
	if (!enable)
		perf_probes_drain(tracepoints->collection);
}
