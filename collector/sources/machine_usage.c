#include "config.h"

#include "collector/sources/machine_usage.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/base/cleanup.h"
#include "collector/base/clock.h"
#include "collector/base/file.h"

/* The kernel's times move in such steps, and a breakpoint can take points far more often. */
#define REFRESH_PERIOD (10 * NS_PER_MS)
#define KIB UINT64_C(1024)

enum {
	MAX_FILE_SIZE = 16 << 20
};

enum cpu_column {
	CPU_USER,
	CPU_NICE,
	CPU_SYSTEM,
	CPU_IDLE,
	CPU_IOWAIT,
	CPU_IRQ,
	CPU_SOFTIRQ,
	CPU_STEAL,
	CPU_COLUMN_COUNT,
};

/* Empty if the file is hidden, as in some containers. */
static char *read_text(const char *path)
{
	struct buffer contents = { 0 };
	AUTO(error_destroy) struct error *err = file_read(path, MAX_FILE_SIZE, &contents);

	if (err)
		buffer_deinit(&contents);
	return buffer_take_string(&contents);
}

/* What follows @key at the start of a line, or NULL. */
static char *after_key(char *text, const char *key)
{
	for (char *line = text; (line = strstr(line, key)); line++)
		if (line == text || line[-1] == '\n')
			return line + strlen(key);
	return NULL;
}

static void take_keyed(struct usage *usage, enum usage_item item, char *text, const char *key,
		       uint64_t scale)
{
	const char *value = after_key(text, key);

	if (value)
		usage_set(usage, item, strtoull(value, NULL, 10) * scale);
}

static void read_activity(struct usage *usage)
{
	const uint64_t tick = NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
	AUTO_FREE char *text = read_text("/proc/stat");
	char *next = after_key(text, "cpu ");
	uint64_t times[CPU_COLUMN_COUNT];

	if (!next)
		return;
	for (size_t i = 0; i < CPU_COLUMN_COUNT; i++)
		times[i] = strtoull(next, &next, 10) * tick;
	usage_set(usage, USAGE_MACHINE_USER_TIME, times[CPU_USER] + times[CPU_NICE]);
	usage_set(usage, USAGE_MACHINE_SYSTEM_TIME,
		  times[CPU_SYSTEM] + times[CPU_IRQ] + times[CPU_SOFTIRQ]);
	usage_set(usage, USAGE_MACHINE_IDLE_TIME, times[CPU_IDLE]);
	usage_set(usage, USAGE_MACHINE_IOWAIT_TIME, times[CPU_IOWAIT]);
	usage_set(usage, USAGE_MACHINE_STOLEN_TIME, times[CPU_STEAL]);
	take_keyed(usage, USAGE_MACHINE_SWITCHES, text, "ctxt ", 1);
	take_keyed(usage, USAGE_MACHINE_INTERRUPTS, text, "intr ", 1);
	take_keyed(usage, USAGE_MACHINE_FORKS, text, "processes ", 1);
	take_keyed(usage, USAGE_MACHINE_RUNNABLE, text, "procs_running ", 1);
}

static void take_used(struct usage *usage, enum usage_item item, char *text, const char *all_key,
		      const char *left_key)
{
	const char *all = after_key(text, all_key), *left = after_key(text, left_key);
	const uint64_t size = all ? strtoull(all, NULL, 10) : 0;

	if (all && left)
		usage_set(usage, item, (size - MIN(size, strtoull(left, NULL, 10))) * KIB);
}

static void read_memory(struct usage *usage)
{
	const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
	AUTO_FREE char *memory = read_text("/proc/meminfo");
	AUTO_FREE char *paging = read_text("/proc/vmstat");

	take_used(usage, USAGE_MACHINE_MEMORY, memory, "MemTotal:", "MemAvailable:");
	take_used(usage, USAGE_MACHINE_SWAP, memory, "SwapTotal:", "SwapFree:");
	take_keyed(usage, USAGE_MACHINE_PAGED_IN, paging, "pgpgin ", KIB);
	take_keyed(usage, USAGE_MACHINE_PAGED_OUT, paging, "pgpgout ", KIB);
	take_keyed(usage, USAGE_MACHINE_SWAPPED_IN, paging, "pswpin ", page);
	take_keyed(usage, USAGE_MACHINE_SWAPPED_OUT, paging, "pswpout ", page);
}

static void read_load(struct usage *usage)
{
	AUTO_FREE char *text = read_text("/proc/loadavg");
	char *point;
	const uint64_t whole = strtoull(text, &point, 10);

	if (*point == '.')
		usage_set(usage, USAGE_MACHINE_LOAD, whole * 100 + strtoull(point + 1, NULL, 10));
}

void machine_usage_refresh(struct usage *usage)
{
	const uint64_t now = clock_now();

	if (now - usage->machine_read_at < REFRESH_PERIOD)
		return;
	usage->machine_read_at = now;
	read_activity(usage);
	read_memory(usage);
	read_load(usage);
}
