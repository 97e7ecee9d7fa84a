#include "config.h"

#include "collector/count/helgrind.h"

#include <ftw.h>
#include <inttypes.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/race/helgrind_text.h"

#define LOG_PREFIX "log."
#define WRAPPERS_PREFIX "vgpreload_"

/* Of all images in turn. */
struct conversion_state {
	struct helgrind *helgrind;
	struct code_files *files;
	struct writer *writer;
	struct map object_ids;
	struct valgrind_log *logs; /* by image */
	size_t image;
	struct map threads; /* ids, by image and Helgrind's number */
};

struct error *helgrind_init(struct helgrind *helgrind, const char *parent)
{
	AUTO_FREE char *pattern = xasprintf("%s/helgrind.XXXXXX", parent);

	*helgrind = (struct helgrind){ .watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC) };
	if (helgrind->watch < 0)
		return error_from_errno(errno, "cannot watch for Helgrind's files");
	if (!mkdtemp(pattern) || !(helgrind->directory = realpath(pattern, NULL)) ||
	    inotify_add_watch(helgrind->watch, helgrind->directory, IN_CREATE) < 0)
		return error_from_errno(errno, "cannot keep Helgrind's files in %s", parent);
	return NULL;
}

void helgrind_deinit(struct helgrind *helgrind)
{
	close_and_reset(&helgrind->watch);
	vector_deinit(&helgrind->images);
	free(helgrind->directory);
}

struct error *helgrind_start(const struct helgrind *helgrind, const char *valgrind,
			     char *const *program, bool follows_exec, pid_t *ret)
{
	/* Not XML: beside a log, valgrind 3.19 has all forks write that to one file. */
	const char *const words[] = {
		/* For the log to say where each object lies. -v -v would add a line for every lock.
		 */
		"--trace-redir=yes",
		"--error-limit=no",
		"--num-callers=500",
		"--show-below-main=yes",
		"--track-lockorders=no",
		/* The viewer finds inlined calls itself. */
		"--read-inline-info=no",
		/* Or a thread that spins could keep the one that it waits for from running. */
		"--fair-sched=try",
		NULL,
	};

	return valgrind_start(&(struct valgrind_run){ valgrind, "helgrind", helgrind->directory,
						      follows_exec, (char *const *)words, program },
			      ret);
}

static char *image_folder(const struct helgrind *helgrind, size_t image)
{
	return xasprintf("%s/%zu", helgrind->directory, image);
}

/* After an exec, Helgrind would write over it. */
static void put_aside(struct helgrind *helgrind, const char *name)
{
	AUTO_FREE char *folder = image_folder(helgrind, helgrind->images.count);
	AUTO_FREE char *from = path_join(helgrind->directory, name), *to = path_join(folder, name);

	if (mkdir(folder, 0700) || rename(from, to))
		helgrind->caveat = "some of Helgrind's logs were lost, with their races";
	vector_push(&helgrind->images, (pid_t)text_number_after(name, LOG_PREFIX, 10));
}

void helgrind_take(struct helgrind *helgrind)
{
	_Alignas(struct inotify_event) char events[4096];

	for (ssize_t size; (size = read(helgrind->watch, events, sizeof(events))) > 0;) {
		for (const char *at = events; at < events + size;) {
			const struct inotify_event *event = (const void *)at;

			if (event->mask & IN_Q_OVERFLOW)
				helgrind->caveat =
					"processes started too fast for all of them to be read";
			if (event->len && text_starts_with(event->name, LOG_PREFIX))
				put_aside(helgrind, event->name);
			at += sizeof(*event) + event->len;
		}
	}
}

/* The log of a child of fork lacks the objects that it has inherited. SIZE_MAX for none. */
static size_t parent_of(const struct conversion_state *state, size_t image)
{
	const pid_t parent = state->logs[image].parent;

	while (image-- && state->helgrind->images.items[image] != parent)
		;
	return image;
}

/* Turns @address into one in the object. */
static uint32_t locate(struct conversion_state *state, uint64_t *address)
{
	for (size_t image = state->image; image != SIZE_MAX; image = parent_of(state, image)) {
		const struct valgrind_log *log = &state->logs[image];

		for (size_t i = log->objects.count; i--;) {
			const struct valgrind_object *loaded = &log->objects.items[i];
			const uint64_t offset = *address - loaded->bias;
			const struct object *object = code_files_find(state->files, loaded->path);

			if (object && object->segment_count &&
			    offset >= object->segments[0].offset && offset < object->end) {
				*address = offset;
				if (text_starts_with(path_base(object->path), WRAPPERS_PREFIX))
					return RACE_NO_FRAME;
				return code_files_store(state->files, object, state->writer,
							&state->object_ids);
			}
		}
	}
	return ARTIFICIAL_OBJECT;
}

static uint32_t name_code(void *state, const char *object UNUSED, uint64_t *address)
{
	return locate(state, address);
}

static uint32_t name_data(void *state, const struct race_report *report, uint64_t *ret_offset)
{
	*ret_offset = report->address;

	const uint32_t object = locate(state, ret_offset);
	return object == RACE_NO_FRAME ? ARTIFICIAL_OBJECT : object;
}

/* Helgrind does not tell a thread's tid. */
static uint32_t name_thread(void *context, uint64_t number)
{
	struct conversion_state *state = context;
	struct map_entry *known =
		map_insert(&state->threads, (uint64_t)state->image << 32 | (uint32_t)number);
	struct record record = { .type = RECORD_THREAD };

	if (known->value)
		return (uint32_t)known->value;
	known->value = state->threads.count;

	AUTO_FREE char *name = xasprintf("Helgrind's #%" PRIu64, number);
	record_number(&record, THREAD_ID, known->value);
	record_number(&record, THREAD_PID, (uint64_t)state->helgrind->images.items[state->image]);
	record_text(&record, THREAD_NAME, name);
	writer_add_record(state->writer, &record);
	return (uint32_t)known->value;
}

static void on_race(void *context, const struct race_report *report)
{
	struct conversion_state *state = context;
	const struct race_names names = { name_code, name_data, name_thread, state };

	race_report_store(report, &names, state->writer, ++state->helgrind->race_count, 0);
}

static void convert_image(struct conversion_state *state, pid_t founder)
{
	struct helgrind *helgrind = state->helgrind;
	const pid_t pid = helgrind->images.items[state->image];
	AUTO_FREE char *folder = image_folder(helgrind, state->image);
	AUTO_FREE char *path = xasprintf("%s/" LOG_PREFIX "%d", folder, pid);
	FILE *log = fopen(path, "re");

	helgrind->is_outlived |= valgrind_is_running(folder, founder);
	valgrind_log_read(folder, pid, &state->logs[state->image]);
	if (!log)
		return;
	helgrind_text_read(log, on_race, state);
	fclose(log);
}

struct error *helgrind_convert(struct helgrind *helgrind, const struct run_description *run,
			       int status, struct code_files *files, const char *experiment)
{
	AUTO(writer_destroy) struct writer *writer = NULL;
	struct error *err = helgrind->images.count ? writer_create(experiment, &writer)
						   : error_new("Helgrind did not start");

	if (err)
		return err;
	run_describe(writer, run);
	run_add_setting(writer, "engine", "helgrind");
	run_add_setting(writer, "tha", "race");
	run_add_setting(writer, "tha detector", "Helgrind");
	writer_add_kind(writer, &race_kind);

	AUTO_FREE struct valgrind_log *logs = xcalloc(helgrind->images.count, sizeof(*logs));
	struct conversion_state state = { helgrind, files, writer, .logs = logs };
	for (; state.image < helgrind->images.count; state.image++)
		convert_image(&state, (pid_t)run->pid);
	/* Its wrappers of the thread functions get in as a library does. */
	bool is_wrapped = false;
	vector_for_each (object, &logs[0].objects)
		is_wrapped |= text_starts_with(path_base(object->path), WRAPPERS_PREFIX);
	if (!is_wrapped)
		helgrind->caveat =
			"Helgrind cannot see the locks of a static program, so its reports mean little";
	if (helgrind->is_outlived)
		helgrind->caveat =
			"descendants outlived the program, and their later races are missing";
	if (helgrind->caveat)
		run_add_setting(writer, CAVEAT_SETTING "helgrind", helgrind->caveat);
	for (size_t i = 0; i < helgrind->images.count; i++)
		valgrind_log_deinit(&logs[i]);
	map_deinit(&state.object_ids);
	map_deinit(&state.threads);
	return run_finish(writer, &status);
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
			struct FTW *place UNUSED)
{
	remove(path);
	return 0;
}

/* Valgrind ends a process whose files it cannot create. */
void helgrind_remove_files(const struct helgrind *helgrind)
{
	if (helgrind->directory && !helgrind->is_outlived)
		nftw(helgrind->directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
