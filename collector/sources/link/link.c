#include "config.h"

#include "collector/sources/link/link.h"

#include <inttypes.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/install.h"
#include "collector/base/text.h"
#include "collector/format/loadable.h"
#include "collector/sources/link/program.h"
#include "collector/sources/openmp/openmp.h"

enum {
	MAX_WARNINGS = 20,
};

/* A runtime may speak before the engine has told us of its process, so these go by pid and time. */
struct member {
	uint64_t spoke_at;
	uint32_t generation; /* that it has followed */
	bool awaits_call;
	unsigned awaited_kinds;
};

static struct member *member_of(struct link *link, pid_t pid)
{
	struct map_entry *entry = map_insert(&link->members, (uint64_t)pid);

	if (!entry->pointer)
		entry->pointer = NEW(struct member);
	return entry->pointer;
}

static void link_destroy(struct link *link)
{
	inbox_deinit(&link->inbox);
	map_for_each (entry, &link->members)
		free(entry->pointer);
	map_deinit(&link->members);
	map_deinit(&link->said);
	free(link->runtime);
	free(link);
}
DEFINE_AUTO(struct link, link_destroy)

static char *key_variable(const struct link *link)
{
	return xasprintf(RING_VARIABLE "=%016" PRIx64, link->inbox.key);
}

/* A process has none in the middle of exec, and once it exits. */
static bool has_arguments(pid_t pid, pid_t tid)
{
	AUTO_CLOSE int fd = procfs_open(pid, tid, "cmdline");
	char first;

	return read(fd, &first, 1) == 1;
}

bool link_may_be_preloaded(const struct link *link, pid_t pid, pid_t tid)
{
	AUTO_DEINIT(buffer_deinit) struct buffer environment = { 0 };
	AUTO_FREE char *variable = key_variable(link);

	if (!has_arguments(pid, tid))
		return true;
	if (procfs_read(pid, tid, "environ", &environment) && environment.size)
		return memmem(environment.data, environment.size, variable, strlen(variable));
	return !has_arguments(pid, tid);
}

static struct error *preload(struct link *link)
{
	struct buffer *environment = &link->collection->environment;
	const char *program = link->collection->target.program;
	const char *obstacle = program ? program_obstacle(program) : NULL;

	if (obstacle)
		return error_new("%s %s, so Dwell's runtime cannot be loaded into it", program,
				 obstacle);
	if (program && link->collection->settings.traces[TRACE_HEAP] &&
	    (obstacle = program_heap_obstacle(program)))
		return error_new("%s %s", program, obstacle);
	if (strpbrk(link->runtime, " :"))
		return error_new("LD_PRELOAD cannot name %s, which has a blank or a colon",
				 link->runtime);
	buffer_printf(environment, "LD_PRELOAD=%s", link->runtime);
	buffer_append_byte(environment, 0);

	AUTO_FREE char *variable = key_variable(link);
	buffer_append(environment, variable, strlen(variable) + 1);
	return openmp_preload(link->collection);
}

static struct error *link_create(struct collection *collection)
{
	AUTO(link_destroy) struct link *link = NEW(struct link);
	struct error *err;

	link->collection = collection;
	if ((err = install_find(RUNTIME_FILE, &link->runtime)) ||
	    (err = inbox_init(&link->inbox, collection->uid)) ||
	    (collection->founder->awaits_exec && (err = preload(link))))
		return err;
	link->inbox.control.state = RING_PAUSED;
	if (collection->founder->awaits_exec && !collection->target.has_wrapper)
		link->inbox.ring->founder = collection->target.pid;
	link_changed(link);
	collection->link = TAKE(link);
	return NULL;
}

struct error *link_acquire(struct collection *collection, struct link **ret)
{
	struct error *err = collection->link ? NULL : link_create(collection);

	if (err)
		return err;
	collection->link->users++;
	*ret = collection->link;
	return NULL;
}

void link_release(struct link *link)
{
	if (!link || --link->users)
		return;
	link->collection->link = NULL;
	link_destroy(link);
}

void link_changed(struct link *link)
{
	link->inbox.control.generation++;
	link->changed_at = clock_now();
	inbox_publish(&link->inbox);
}

bool link_has_joined(struct link *link, const struct process *process)
{
	return member_of(link, process->pid)->spoke_at >= process->born;
}

bool link_has_followed(struct link *link, const struct process *process)
{
	return link_has_joined(link, process) &&
	       member_of(link, process->pid)->generation == link->inbox.control.generation;
}

bool link_awaits_call(struct link *link, pid_t pid)
{
	return member_of(link, pid)->awaits_call;
}

void link_forget(struct link *link, const struct process *process, uint64_t time)
{
	struct member *member = member_of(link, process->pid);

	/* Otherwise it is the next image that has spoken, or that is to get the call. */
	if (member->spoke_at > time || member->awaits_call)
		return;
	free(member);
	map_remove(&link->members, (uint64_t)process->pid);
}

static bool is_held_by_debugger(const struct process *process)
{
	return process->collection->target.has_debugger &&
	       procfs_status_value(process->pid, "TracerPid");
}

void link_tidy(struct link *link, struct process *process)
{
	struct debugger_call call, *parting = link->collection->target.parting_call;

	if (!link_has_joined(link, process) || !procfs_is_alive(process->pid) ||
	    !inject_is_possible_yet(process))
		return;
	if (!is_held_by_debugger(process)) {
		inject_if_easy(process, link->runtime, link->inbox.key);
		return;
	}

	AUTO(error_destroy)
	struct error *err = inject_prepare_call(process, link->runtime, link->inbox.key, &call);
	if (parting && !err && call.function && !call.needs_others)
		*parting = call;
}

struct error *link_reach(struct link *link, struct process *process, unsigned kinds)
{
	const struct collection *collection = link->collection;
	struct debugger_call call;
	struct error *err;

	if (process->awaits_exec || link_has_followed(link, process))
		return NULL;
	if (!is_held_by_debugger(process)) {
		link->inbox.control.steps_calls = true;
		inbox_publish(&link->inbox);
		err = inject(process, link->runtime, link->inbox.key);
		link->inbox.control.steps_calls = false;
		inbox_publish(&link->inbox);
		return err;
	}
	if (!collection->target.proxy || collection->is_remote_command)
		return error_new(
			"GDB holds it, and only GDB can call into it: "
			"interrupt it there, and give this `collector` command at the prompt");
	/* To fail now, if it can never work. */
	if ((err = inject_prepare_call(process, link->runtime, link->inbox.key, &call)))
		return err;
	member_of(link, process->pid)->awaits_call = true;
	member_of(link, process->pid)->awaited_kinds |= kinds;
	return NULL;
}

struct error *link_prepare_call(struct link *link, struct process *process)
{
	link_drain(link);
	if (link_has_followed(link, process))
		link_cancel_call(link, process->pid);
	if (!link_awaits_call(link, process->pid))
		return NULL;
	return inject_prepare_call(process, link->runtime, link->inbox.key, &link->call);
}

unsigned link_cancel_call(struct link *link, pid_t pid)
{
	struct member *member = member_of(link, pid);
	const unsigned kinds = member->awaited_kinds;

	member->awaits_call = false;
	member->awaited_kinds = 0;
	return kinds;
}

void link_warn_untraced(struct link *link, const char *name, pid_t pid, const char *cause)
{
	const char *base = path_base(name);
	/* Some callers have only the kernel's short name. */
	const uint64_t key = hash_bytes(base, strnlen(base, TASK_NAME_SIZE - 1));

	if (link->said.count > MAX_WARNINGS || map_insert(&link->said, key)->value++)
		return;
	if (link->said.count > MAX_WARNINGS)
		collection_message(link->collection, SEVERITY_WARNING,
				   "further programs are not traced, or not fully");
	else
		collection_message(link->collection, SEVERITY_WARNING,
				   "cannot trace %s (process %d): %s", base, pid, cause);
}

static void on_unloadable(struct link *link, const struct ring_record *record, const char *name)
{
	const char *obstacle = loadable_obstacle(record->verdict);
	const char *follow = link->collection->settings.follow;
	AUTO_FREE char *cause = obstacle ? xasprintf("it %s", obstacle) : NULL;

	if (cause && link->inbox.control.tracing_key &&
	    (!follow || collection_follows(link->collection, "", name)))
		link_warn_untraced(link, name, record->pid, cause);
}

void link_hear(struct link *link, const struct ring_record *record)
{
	if (record->type != RING_FOLLOWED && record->type != RING_UNLOADABLE)
		return;

	AUTO_FREE char *text = xstrndup((const char *)(record + 1), record->size - sizeof(*record));
	if (record->type == RING_UNLOADABLE) {
		on_unloadable(link, record, text);
		return;
	}
	member_of(link, record->pid)->spoke_at = record->time;
	member_of(link, record->pid)->generation = record->generation;
	if (*text)
		link_warn_untraced(link, record->name, record->pid, text);
}

void link_drain(struct link *link)
{
	struct inbox *inbox = &link->inbox;

	if (inbox->control.samples)
		return;
	inbox_publish(inbox);
	inbox_gather(inbox, 0);
	vector_for_each (record, &inbox->records)
		link_hear(link, *record);
	inbox_drop_first(inbox, inbox->records.count);
}
