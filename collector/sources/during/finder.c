#include "config.h"

#include "collector/sources/during/finder.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/install.h"
#include "collector/base/map.h"
#include "collector/base/text.h"
#include "collector/base/vector.h"
#include "collector/format/found_code.h"

#define SEARCH_TIMEOUT (300 * NS_PER_SECOND)

enum {
	MAX_RUNNING = 2,
	MAX_FINDINGS_SIZE = 1 << 30,
	DOZE_MS = 2,
	/* The program, the dynamic loader, the vDSO and the vsyscall page. */
	OBJECTS_AT_EXEC = 4,
};

struct extent {
	uint64_t start, end;
};

struct search {
	const struct object *object;
	enum presence elsewhere; /* than in the extents */
	VECTOR(struct extent) extents;
	pid_t pid; /* of the viewer, once it has been started */
	int output;
	uint64_t deadline;
};

struct finder {
	char *name, *viewer;
	const char *object_name; /* or NULL for all */
	bool wants_any;
	struct map searches;		 /* by the object's index */
	VECTOR(struct search *) pending; /* the first few are running */
	bool is_found, is_typo, is_imported, may_load;
	bool has_gaps; /* a search has failed */
	char *nearest;
	uint64_t distance;
};

struct error *finder_create(const char *function, struct finder **ret)
{
	AUTO(finder_destroy) struct finder *finder = NEW(struct finder);
	struct error *err = install_find("dwell-viewer", &finder->viewer);

	if (err)
		return error_wrap(err, "finding a function takes Dwell's viewer");
	finder->name = xstrdup(function);

	char *at = strrchr(finder->name, '@');
	if (at && at > finder->name) {
		*at = '\0';
		finder->object_name = at + 1;
	}
	*ret = TAKE(finder);
	return NULL;
}

static void end_viewer(struct search *search)
{
	if (search->pid) {
		kill(search->pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(search->pid, NULL, 0));
	}
	search->pid = 0;
}

void finder_destroy(struct finder *finder)
{
	if (!finder)
		return;
	map_for_each (entry, &finder->searches) {
		struct search *search = entry->pointer;

		end_viewer(search);
		close_and_reset(&search->output);
		vector_deinit(&search->extents);
		free(search);
	}
	map_deinit(&finder->searches);
	vector_deinit(&finder->pending);
	free(finder->nearest);
	free(finder->viewer);
	free(finder->name);
	free(finder);
}

/* In a session of its own, since the terminal's signals are for the target. */
static bool start_viewer(const struct finder *finder, struct search *search)
{
	const char *const arguments[] = {
		finder->viewer, "find-code",	      finder->wants_any ? "any" : "all",
		finder->name,	search->object->path, NULL
	};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	search->deadline = clock_now() + SEARCH_TIMEOUT;
	search->output = memfd_create("dwell-findings", MFD_CLOEXEC);
	if (search->output < 0)
		return false;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, search->object->fd, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, search->output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	if (posix_spawn(&search->pid, arguments[0], &actions, &attributes, (char *const *)arguments,
			environ))
		search->pid = 0;
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return search->pid != 0;
}

static void take_suggestion(struct finder *finder, const char *text)
{
	char *name;
	const uint64_t distance = strtoull(text, &name, 10);

	if (!*name || (finder->nearest && distance >= finder->distance))
		return;
	finder->distance = distance;
	string_replace(&finder->nearest, name + 1);
}

static void take_line(struct finder *finder, struct search *search, char *line)
{
	const char type = *line++;

	if (type == FOUND_RANGE) {
		const uint64_t start = strtoull(line, &line, 16);

		vector_push(&search->extents, (struct extent){ start, strtoull(line, NULL, 16) });
	}
	if (type == FOUND_NEAREST)
		take_suggestion(finder, line);
	if (type == FOUND_END)
		search->elsewhere = PRESENCE_OUTSIDE;
	finder->is_found |= type == FOUND_RANGE;
	finder->is_typo |= type == FOUND_TYPO;
	finder->is_imported |= type == FOUND_IMPORT;
	finder->may_load |= type == FOUND_LOADER;
}

static void take_findings(struct finder *finder, struct search *search)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	lseek(search->output, 0, SEEK_SET);
	error_destroy(file_read_fd(search->output, "findings", MAX_FINDINGS_SIZE, &text));
	close_and_reset(&search->output);
	search->elsewhere = PRESENCE_UNKNOWN;

	char *rest = buffer_string(&text);
	for (char *line; (line = strtok_r(rest, "\n", &rest));)
		take_line(finder, search, line);
	finder->has_gaps |= search->elsewhere == PRESENCE_UNKNOWN;
}

static bool has_ended(const struct finder *finder, struct search *search)
{
	if (!search->pid)
		return !start_viewer(finder, search);
	if (waitpid(search->pid, NULL, WNOHANG))
		search->pid = 0;
	else if (clock_now() > search->deadline)
		end_viewer(search);
	return !search->pid;
}

void finder_poll(struct finder *finder)
{
	size_t kept = 0;

	vector_for_each (search, &finder->pending) {
		if (kept < MAX_RUNNING && has_ended(finder, *search))
			take_findings(finder, *search);
		else
			finder->pending.items[kept++] = *search;
	}
	finder->pending.count = kept;
}

bool finder_is_busy(const struct finder *finder)
{
	return finder->pending.count != 0;
}

void finder_doze(void)
{
	poll(NULL, 0, DOZE_MS);
}

static struct search *search_of(struct finder *finder, const struct object *object)
{
	struct map_entry *entry = map_insert(&finder->searches, object->index);

	if (entry->pointer)
		return entry->pointer;

	struct search *search = entry->pointer = NEW(struct search);
	*search = (struct search){ .object = object, .output = -1 };
	if (object->type == OBJECT_ANONYMOUS ||
	    (finder->object_name &&
	     !text_starts_with(path_base(object->path), finder->object_name)))
		search->elsewhere = PRESENCE_OUTSIDE;
	else if (object->type != OBJECT_ELF || (!finder->wants_any && !object_is_intact(object)))
		search->elsewhere = PRESENCE_UNKNOWN;
	else
		vector_push(&finder->pending, search);
	return search;
}

static int compare_with_extent(const void *key, const void *item)
{
	const uint64_t offset = *(const uint64_t *)key;
	const struct extent *extent = item;

	return offset < extent->start ? -1 : offset >= extent->end;
}

enum presence finder_ask(struct finder *finder, const struct object *object, uint64_t offset)
{
	const struct search *search = search_of(finder, object);

	return search->extents.count &&
			       bsearch(&offset, search->extents.items, search->extents.count,
				       sizeof(struct extent), compare_with_extent)
		       ? PRESENCE_INSIDE
		       : search->elsewhere;
}

void finder_ask_all(struct finder *finder, const struct address_space *space)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(space, &count);

	for (size_t i = 0; i < count; i++)
		search_of(finder, mappings[i].object);
}

char *finder_describe_miss(const struct finder *finder, const char *place)
{
	struct buffer text = { 0 };

	if (finder->is_found)
		return NULL;
	buffer_printf(&text, "no function '%s' is in %s", finder->name,
		      finder->object_name ? finder->object_name : place);
	if (finder->has_gaps)
		buffer_append_string(&text, ", as far as it could be read");
	if (finder->nearest)
		buffer_printf(&text, " (did you mean '%s'?)", finder->nearest);
	return buffer_take_string(&text);
}

static bool has_libraries(const struct finder *finder)
{
	map_for_each (entry, &finder->searches)
		if (text_starts_with(path_base(((struct search *)entry->pointer)->object->path),
				     "libc."))
			return true;
	return finder->searches.count > OBJECTS_AT_EXEC;
}

struct error *finder_judge(const struct finder *finder, struct reply *reply)
{
	const bool is_whole = has_libraries(finder);
	AUTO_FREE char *miss = finder_describe_miss(
		finder, is_whole ? "the program or its libraries" : "the program");

	if (!miss || finder->is_imported || finder_is_busy(finder))
		return NULL;
	if (!finder->object_name && !finder->may_load && !finder->has_gaps &&
	    (is_whole || finder->is_typo))
		return error_new("%s", miss);
	reply_say(reply, "So far %s; it is looked for in all code that is loaded later.", miss);
	return NULL;
}

static struct error *wait_and_judge(struct finder *finder, struct reply *reply)
{
	while (finder_poll(finder), finder_is_busy(finder) && !finder->is_found)
		finder_doze();
	return finder_judge(finder, reply);
}

static struct error *check_process(struct finder *finder, pid_t pid, struct reply *reply)
{
	struct object_cache *objects = object_cache_create();
	struct address_space *space = address_space_create(objects, pid);

	error_destroy(address_space_reload(space));
	finder_ask_all(finder, space);

	struct error *err = wait_and_judge(finder, reply);
	address_space_destroy(space);
	object_cache_destroy(objects);
	return err;
}

struct error *finder_check(const char *function, pid_t pid, const char *program,
			   struct reply *reply)
{
	AUTO(finder_destroy) struct finder *finder = NULL;
	struct error *err = finder_create(function, &finder);

	if (!finder)
		return err;
	finder->wants_any = true;
	if (pid)
		return check_process(finder, pid, reply);

	AUTO_FREE char *path = realpath(program, NULL);
	AUTO_CLOSE int fd = open(program, O_RDONLY | O_CLOEXEC);
	const struct object object = { .type = OBJECT_ELF, .path = path, .fd = fd };
	if (!path || fd < 0)
		return NULL;
	search_of(finder, &object);
	return wait_and_judge(finder, reply);
}
