#include "config.h"

#include "collector/control/counters/check.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector/base/file.h"
#include "collector/control/counters/names.h"

enum {
	SETTING_SIZE = 64,
	ANY_INTERVAL = 1 << 20,
};

/* Returns 0 or an errno. */
static int try_counter(const struct counter *counter)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = counter->code.type,
		.config = counter->code.config[0],
		.config1 = counter->code.config[1],
		.config2 = counter->code.config[2],
		.sample_period = counter->interval,
		.sample_type = (counter->wants_addresses ? PERF_SAMPLE_ADDR : 0) |
			       (counter->has_physical_addresses ? PERF_SAMPLE_PHYS_ADDR : 0),
		.precise_ip = counter->precision,
		.exclude_user = !(counter->modes & COUNT_USER),
		.exclude_kernel = !(counter->modes & COUNT_KERNEL),
		.exclude_hv = 1,
		.disabled = 1,
	};
	AUTO_CLOSE int fd =
		(int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? errno : 0;
}

static int try_event(uint32_t type, uint64_t config, unsigned modes)
{
	return try_counter(&(struct counter){
		.code = { type, { config } }, .interval = ANY_INTERVAL, .modes = modes });
}

static long paranoia(void)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	error_destroy(file_read("/proc/sys/kernel/perf_event_paranoid", SETTING_SIZE, &text));
	return strtol(buffer_string(&text), NULL, 10);
}

static struct error *perf_denied(int errnum)
{
	if (errnum == EACCES && paranoia() > 2)
		return error_new(
			"perf events are denied: kernel.perf_event_paranoid is %ld (run as "
			"root, or: sudo sysctl kernel.perf_event_paranoid=2)",
			paranoia());
	return error_new("perf events are denied: %s (see `dwell doctor`)", strerror(errnum));
}

static struct error *kernel_denied(const struct counter *counter)
{
	return error_new("%scounting in the kernel is denied: kernel.perf_event_paranoid is %ld "
			 "(%s, or: sudo sysctl kernel.perf_event_paranoid=1)",
			 counter_is_scheduling(counter) ? "it happens only in the kernel, and "
							: "",
			 paranoia(), geteuid() ? "run as root" : "give the container CAP_PERFMON");
}

static struct error *refused(const struct counter *counter, int errnum)
{
	const struct counter plain = { .code = counter->code,
				       .interval = counter->interval,
				       .modes = counter->modes };
	const uint32_t type = counter->code.type;
	const bool is_core =
		type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW;

	if (is_core && try_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, COUNT_USER))
		return error_new("this machine has no hardware counters that can be sampled, as is "
				 "usual in a virtual one (`dwell collect -h` lists what it has)");
	if (counter->precision && !try_counter(&plain))
		return error_new("this CPU cannot sample it precisely (leave out + and :p)");
	if (is_core && (errnum == ENOENT || errnum == EINVAL || errnum == EOPNOTSUPP))
		return error_new(
			"this CPU does not have it (`dwell collect -h` lists what it has)");
	return error_new("the kernel cannot sample it in a process: %s", strerror(errnum));
}

/* What would be accepted by the kernel, and then never count or never have an address. */
static struct error *check_software(const struct counter *counter)
{
	if (!known_counter_coded(&counter->code))
		return error_new("the kernel does not count this software event here");
	if (counter_is_scheduling(counter) && counter->modes == COUNT_USER)
		return error_new("it happens only in the kernel, so user mode has none");
	if (counter_is_clock(counter) && counter->modes &&
	    counter->modes != (COUNT_USER | COUNT_KERNEL))
		return error_new("the kernel's clocks cannot count one mode alone");
	if (counter->wants_addresses && !counter_is_page_fault(counter))
		return error_new("it has no data address (leave out the +)");
	return NULL;
}

struct error *counter_check(struct counter *counter)
{
	const bool seeks_precision =
		counter->wants_addresses && !counter->precision && !counter_is_software(counter);
	struct error *err = counter_is_software(counter) ? check_software(counter) : NULL;
	int errnum = try_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, COUNT_USER);

	if (err || errnum)
		return err ? err : perf_denied(errnum);

	const bool has_kernel = !try_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, COUNT_KERNEL);
	if (!has_kernel && (counter->modes & COUNT_KERNEL || counter_is_scheduling(counter)))
		return kernel_denied(counter);
	counter->misses_kernel = !has_kernel && !counter->modes;
	if (!counter->modes)
		counter->modes = has_kernel ? COUNT_USER | COUNT_KERNEL : COUNT_USER;
	if (seeks_precision)
		counter->precision = MOST_PRECISE;
	while ((errnum = try_counter(counter)) && seeks_precision && counter->precision > 1)
		counter->precision--;
	if (errnum)
		return refused(counter, errnum);
	counter->has_physical_addresses = counter->wants_addresses;
	if (counter->wants_addresses && try_counter(counter))
		counter->has_physical_addresses = false;
	return NULL;
}

struct error *counters_check(counter_list *list)
{
	vector_for_each (counter, list) {
		struct error *err = counter_check(counter);

		if (err)
			return error_wrap(err, "counter '%s'", counter->text);
	}
	return NULL;
}

struct error *counters_obstacle(const char *text)
{
	AUTO_DEINIT(counters_deinit) counter_list list = { 0 };
	struct error *err = counters_parse(text, &list);

	for (size_t i = 0; i < list.count && !err; i++)
		err = counter_check(&list.items[i]);
	return err;
}
