#include "config.h"

#include "collector/sources/kernel/rights.h"

#include <sched.h>
#include <stdio.h>

#include "collector/base/file.h"
#include "collector/sources/perf/rings.h"

#define SYMBOLS "/proc/kallsyms"

enum {
	SETTING_SIZE = 64,
	HIDDEN_FROM_ALL = 2, /* in kptr_restrict */
};

static long setting(const char *name)
{
	AUTO_FREE char *path = path_join("/proc/sys/kernel", name);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	error_destroy(file_read(path, SETTING_SIZE, &text));
	return strtol(buffer_string(&text), NULL, 10);
}

struct error *kernel_rights_hidden_symbols(void)
{
	const long restriction = setting("kptr_restrict");

	if (restriction >= HIDDEN_FROM_ALL)
		return error_new(SYMBOLS
				 " hides its addresses even from root: kernel.kptr_restrict "
				 "is %ld (to allow it: sudo sysctl kernel.kptr_restrict=%d)",
				 restriction, geteuid() ? 0 : 1);
	if (!geteuid())
		return error_new(SYMBOLS " hides its addresses (give the container CAP_SYSLOG, and "
					 "leave that file unmasked)");
	return error_new(SYMBOLS
			 " hides its addresses: kernel.kptr_restrict is %ld (run as root, "
			 "or: sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1)",
			 restriction);
}

struct error *kernel_rights_denied(bool is_machine)
{
	return error_new(
		"samples %s are denied: kernel.perf_event_paranoid is %ld (%s, "
		"or: sudo sysctl kernel.perf_event_paranoid=%d%s)",
		is_machine ? "of other processes" : "in the kernel", setting("perf_event_paranoid"),
		geteuid() ? "run as root" : "give the container CAP_PERFMON", is_machine ? 0 : 1,
		setting("kptr_restrict") ? " kernel.kptr_restrict=0" : "");
}

static struct error *check_sampling(bool is_machine)
{
	struct perf_event_attr attr = perf_base_attr(PERF_COUNT_SW_TASK_CLOCK);

	attr.exclude_kernel = 0;
	AUTO_CLOSE int fd = perf_open(&attr, 0, (uint32_t)sched_getcpu());
	if (fd >= 0)
		return NULL;

	const int errnum = errno;
	if (errnum != EACCES || setting("perf_event_paranoid") <= 1)
		return error_new("perf_event_open: %s (see `dwell doctor`)", strerror(errnum));
	return kernel_rights_denied(is_machine);
}

/* Per-CPU variables may come first, and start at 0. */
static struct error *check_symbols(void)
{
	FILE *file = fopen(SYMBOLS, "re");
	char line[1024];
	bool is_shown = false;

	if (!file)
		return error_from_errno(errno, "cannot read the kernel's symbols in " SYMBOLS);
	while (fgets(line, sizeof(line), file)) {
		is_shown = strtoull(line, NULL, 16);
		if (is_shown || strstr(line, " T "))
			break;
	}
	fclose(file);
	return is_shown ? NULL : kernel_rights_hidden_symbols();
}

struct error *kernel_rights_check(void)
{
	return check_sampling(false) ?: check_symbols();
}

struct error *kernel_rights_check_machine(void)
{
	return check_sampling(true) ?: check_symbols();
}
