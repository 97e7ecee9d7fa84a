#include "config.h"

#include "collector/sources/describe.h"

#include <inttypes.h>
#include <sys/utsname.h>

#include "collector/arch/cpu_rate.h"
#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/format/kind_mpi.h"
#include "collector/format/kind_sync.h"
#include "collector/sources/collection.h"
#include "collector/sources/rank.h"
#include "collector/sources/trace/threshold.h"

enum {
	MAX_ARGUMENTS_SIZE = 128 << 10,
};

void describe_learn_command(struct process *process)
{
	if (process->arguments.size || process->awaits_exec)
		return;

	/* By now the process may have moved on to another program, whose arguments are not ours. */
	AUTO_FREE char *running = procfs_link(process->pid, "exe");
	if (!running || (process->executable && !text_starts_with(running, process->executable)))
		return;
	if (!process->executable)
		process->executable = TAKE(running);
	if (!process->directory)
		process->directory = procfs_link(process->pid, "cwd");
	if (procfs_read(process->pid, 0, "cmdline", &process->arguments))
		process->needs_description = true;
}

void describe_machine(struct record *record)
{
	struct utsname machine;

	if (uname(&machine))
		return;
	AUTO_FREE char *system = xasprintf("%s %s", machine.sysname, machine.release);
	record_text(record, RUN_HOST, machine.nodename);
	record_text(record, RUN_SYSTEM, system);
	record_text(record, RUN_MACHINE, machine.machine);

	static long cpus; /* glibc reads a file for it, and a build has thousands of processes */
	if (!cpus)
		cpus = sysconf(_SC_NPROCESSORS_ONLN);
	record_number(record, RUN_CPUS, (uint64_t)cpus);

	static uint64_t rate;
	if (!rate)
		rate = cpu_rate_measure();
	record_number(record, RUN_CPU_RATE, rate);
}

static void describe_arguments(struct record *record, struct buffer *arguments)
{
	if (!arguments->size)
		return;
	/* A program that sets its own title may leave no NUL at the end. */
	arguments->size = MIN(arguments->size, MAX_ARGUMENTS_SIZE);
	if (arguments->data[arguments->size - 1])
		buffer_append_byte(arguments, '\0');
	record_bytes(record, RUN_ARGUMENTS, arguments->data, arguments->size);
}

void describe_run(struct process *process)
{
	const struct collection *collection = process->collection;
	struct record record = { .type = RECORD_RUN };

	record_text(&record, RUN_VERSION, PACKAGE_VERSION);
	record_number(&record, RUN_PID, (uint64_t)process->pid);
	record_number(&record, RUN_PARENT_PID, (uint64_t)process->parent_pid);
	record_number(&record, RUN_UID, collection->uid);
	record_text(&record, RUN_EXECUTABLE, process->executable);
	describe_arguments(&record, &process->arguments);
	record_text(&record, RUN_DIRECTORY, process->directory);
	describe_machine(&record);
	record_number(&record, RUN_EPOCH, collection->epoch);
	record_number(&record, RUN_MONOTONIC, collection->start);
	record_number(&record, RUN_START_TIME, collection_time(collection, process->born));
	record_text(&record, RUN_STARTED_BY, collection->target.started_by);
	record_text(&record, RUN_LINEAGE, process->lineage);
	process_add_record(process, &record);
	process->needs_description = false;
}

void describe_setting(struct process *process, const char *name, const char *value)
{
	struct map_entry *entry =
		map_insert(&process->settings_written, hash_bytes(name, strlen(name)));
	const uint64_t hash = hash_bytes(value, strlen(value)) | 1;
	const uint64_t time = entry->value ? clock_now() : process->born;
	struct record record = { .type = RECORD_SETTING };

	if (entry->value == hash)
		return;
	entry->value = hash;
	record_number(&record, SETTING_TIME, collection_time(process->collection, time));
	record_text(&record, SETTING_NAME, name);
	record_text(&record, SETTING_VALUE, value);
	process_add_record(process, &record);
}

/* Most experiments never have one, and say nothing of it. */
static void describe_restriction(struct process *process, const char *name, const char *value)
{
	const uint64_t key = hash_bytes(name, strlen(name));

	if (text_equal(value, "off") && !map_find(&process->settings_written, key))
		map_insert(&process->settings_written, key)->value =
			hash_bytes(value, strlen(value)) | 1;
	describe_setting(process, name, value);
}

static void describe_command(void *process, int count, const char *const *words)
{
	AUTO_FREE char *name =
		count > 2 ? xasprintf("%s %s", words[0], words[1]) : xstrdup(words[0]);

	if (text_equal(name, "kernel") || text_equal(name, "during") ||
	    text_equal(name, "between") || text_equal(name, "hwprofile") ||
	    text_equal(name, "openmp") || text_equal(name, "mpitrace") || text_equal(name, "java"))
		describe_restriction(process, name, words[1]);
	else if (!text_equal(words[0], "store") && !text_equal(words[0], "engine"))
		describe_setting(process, name, words[count - 1]);
}

void describe_rank(struct process *process, uint64_t rank, uint64_t size)
{
	AUTO_FREE char *rank_text = xasprintf("%" PRIu64, rank),
		       *size_text = xasprintf("%" PRIu64, size);

	describe_setting(process, MPI_RANK_SETTING, rank_text);
	describe_setting(process, MPI_SIZE_SETTING, size_text);
}

/* Once only: the MPI library, if it is traced, knows better than the launcher. */
static void describe_place(struct process *process)
{
	const struct collection *collection = process->collection;
	struct job_place place;

	if (process->settings_written.count || *process->lineage ||
	    !job_place_read(process->pid, &place))
		return;
	describe_rank(process, place.rank, place.size);
	describe_setting(process, MPI_JOB_SETTING, collection->target.mpi_job ?: place.job);
}

void describe_settings(struct process *process)
{
	describe_place(process);
	if (process->collection->engine)
		describe_setting(process, "engine", process->collection->engine);
	settings_as_commands(&process->collection->settings, describe_command, process);
	if (process->collection->settings.traces[TRACE_SYNC]) {
		AUTO_FREE char *threshold =
			xasprintf("%" PRIu64, sync_threshold_of(&process->collection->settings));

		describe_setting(process, SYNC_THRESHOLD_SETTING, threshold);
	}
	if (process->collection->calls.are_stops &&
	    (process->collection->settings.traces[TRACE_IO] ||
	     process->collection->settings.traces[TRACE_SYNC]))
		describe_setting(process, CAVEAT_SETTING "systrace",
				 "I/O and lock times too high, by the stops of systrace");
}
