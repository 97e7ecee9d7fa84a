#include "config.h"

#include "collector/sources/trace/races.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/trace_races.h"
#include "collector/race/tsan_text.h"
#include "collector/sources/describe.h"
#include "collector/sources/link/program.h"
#include "collector/sources/stacks.h"
#include "collector/sources/trace/image.h"

enum {
	MOST_NOTICES = 10,
	READ_SIZE = 1 << 20,
	LONGEST_REPORT = 16 << 20,
};

struct race_log {
	struct process *process;
	char *path; /* NULL in a process without ThreadSanitizer */
	int fd;
	struct buffer text;
	uint64_t time;
};

static const struct object *find_mapped(const struct process *process, const char *name)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(process->space, &count);
	const struct object *found = NULL;
	const size_t length = strlen(name);

	/* The sanitizer has the name of a link, such as libz.so.1 for libz.so.1.2.13. */
	for (size_t i = 0; i < count; i++) {
		const char *base = path_base(mappings[i].object->path);

		if (text_equal(base, name))
			return mappings[i].object;
		if (!strncmp(base, name, length) && base[length] == '.')
			found = mappings[i].object;
	}
	return found;
}

static uint32_t object_named(struct process *process, const char *name)
{
	const struct object *object = find_mapped(process, path_base(name));

	if (!object && process->threads.count && procfs_is_alive(process->pid)) {
		error_destroy(address_space_reload(process->space));
		object = find_mapped(process, path_base(name));
	}
	return object ? stacks_store_object(process, object) : ARTIFICIAL_OBJECT;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static uint32_t name_code(void *process, const char *object, uint64_t *address UNUSED)
{
	return object ? object_named(process, object) : ARTIFICIAL_OBJECT;
}

static uint32_t name_data(void *process, const struct race_report *report, uint64_t *ret_offset)
{
	*ret_offset = report->offset;
	return object_named(process, report->object);
}

static uint32_t name_thread(void *context, uint64_t tid)
{
	const struct process *process = context;

	return tid == TSAN_MAIN_THREAD
		       ? process->main_thread
		       : tracing_thread_id(process->collection->tracing, process, (pid_t)tid);
}

static void on_race(void *context, const struct race_report *report)
{
	const struct race_log *log = context;
	struct process *process = log->process;
	struct collection *collection = process->collection;
	const struct race_names names = { name_code, name_data, name_thread, process };
	AUTO_FREE char *place = text_printable(report->place ?: "memory without a name");

	race_report_store(report, &names, process->writer, ++process->race_count,
			  collection_time(collection, log->time));
	process->has_news = true;
	if (++collection->race_count <= MOST_NOTICES)
		reply_warn(collection->notices, "data race in process %d, on %s", process->pid,
			   place);
}

/* The user would have seen it, had we not taken the sanitizer's output. */
static void on_other(void *context, const char *line)
{
	const struct race_log *log = context;
	AUTO_FREE char *printable = text_printable(line);

	if (text_starts_with(line, "SUMMARY: "))
		collection_message(log->process->collection, SEVERITY_WARNING, "process %d: %s",
				   log->process->pid, printable + strlen("SUMMARY: "));
	else
		reply_say(log->process->collection->notices, "%s", printable);
}

static void read_log(struct race_log *log, uint64_t time, bool is_final)
{
	const struct tsan_receiver receiver = { on_race, on_other, log };
	ssize_t size;

	if (log->path && log->fd < 0)
		log->fd = open(log->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (log->fd < 0 || !log->process->writer)
		return;
	log->time = time;
	while ((size = read(log->fd, buffer_reserve(&log->text, READ_SIZE), READ_SIZE)) > 0) {
		log->text.size += (size_t)size;
		tsan_text_take(&log->text, log->text.size > LONGEST_REPORT, &receiver);
	}
	if (is_final && log->text.size)
		tsan_text_take(&log->text, true, &receiver);
}

static void *open_log(struct process *process)
{
	struct race_log *log = NEW(struct race_log);

	*log = (struct race_log){ .process = process, .fd = -1 };
	return log;
}

static bool decode(const struct trace_record *record)
{
	const struct race_body *body = record->body;
	struct race_log *log = record->state;
	struct process *process = record->process;

	if (record->size != sizeof(*body))
		return false;
	if (!body->key || log->path)
		return true;
	log->path = xasprintf(RACE_LOG_PREFIX "%08" PRIx32 "%016" PRIx64 ".%d",
			      process->collection->tracing->control.token, body->key, process->pid);
	/* Only now, so that a process that nothing watches has no metric, rather than a zero. */
	writer_add_kind(process->writer, &race_kind);
	describe_setting(process, "tha detector", "ThreadSanitizer");
	process->collection->has_race_detector = true;
	process->has_news = true;
	return true;
}

static void settle(struct process *process UNUSED, void *state, uint64_t time)
{
	read_log(state, time, false);
}

static void close_log(struct process *process UNUSED, void *state, uint64_t time)
{
	struct race_log *log = state;

	read_log(log, time, true);
	if (log->fd >= 0)
		unlink(log->path);
	close_and_reset(&log->fd);
	buffer_deinit(&log->text);
	free(log->path);
	free(log);
}

const struct trace_decoder races_decoder = {
	.kinds = (const struct kind_spec *const[]){ NULL },
	.wants_paused = true,
	.open = open_log,
	.decode = decode,
	.settle = settle,
	.close = close_log,
};

struct error *races_check_target(struct collection *collection)
{
	const struct process *target =
		map_get(&collection->processes, (uint64_t)collection->target.pid);
	AUTO_FREE char *running = xasprintf("/proc/%d/exe", collection->target.pid);

	if (!target || target->awaits_exec || program_has_thread_sanitizer(running))
		return NULL;
	return error_new(
		"races can be found in a running program only if it was built with "
		"-fsanitize=thread; `dwell collect -r race PROGRAM` runs any under Helgrind");
}

void races_tell_of_leftovers(struct collection *collection, uint32_t token)
{
	AUTO_FREE char *pattern = xasprintf(RACE_LOG_PREFIX "%08" PRIx32 "*", token);
	glob_t found;

	if (collection->settings.traces[TRACE_RACES] && !collection->has_race_detector)
		collection_message(
			collection, SEVERITY_WARNING,
			"races were not looked for, as no process was built with "
			"-fsanitize=thread; `dwell collect -r race PROGRAM` runs any under Helgrind");
	if (!glob(pattern, 0, NULL, &found))
		collection_message(
			collection, SEVERITY_WARNING,
			"ThreadSanitizer's reports from processes that were not recorded are in %s",
			pattern);
	globfree(&found);
}
