#include "config.h"

#include "collector/agent/agent.h"

#include <sys/resource.h>
#include <sys/syscall.h>

#include "collector/agent/remote.h"
#include "collector/agent/summary.h"
#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/sources/deadlock/hangs.h"

static enum collector_state get_state(void *host)
{
	return agent_state(host);
}

/* NAME.er of an experiment that has closed is followed by NAME.2.er, which is renumbered. */
static void avoid_last_name(struct agent *agent)
{
	char **name = &agent->control.settings.experiment;

	if (!*name || !agent->experiment ||
	    !text_equal(path_base(*name), path_base(agent->experiment)))
		return;

	AUTO_FREE char *stem = xstrndup(*name, strlen(*name) - strlen(EXPERIMENT_SUFFIX));
	const char *dot = strrchr(path_base(stem), '.');
	uint64_t number;
	if (dot && text_to_unsigned(dot + 1, UINT32_MAX, &number))
		return;
	free(*name);
	*name = xasprintf("%s.2" EXPERIMENT_SUFFIX, stem);
}

static struct error *open_experiment(void *host, const struct settings *settings,
				     struct reply *reply)
{
	struct agent *agent = host;

	avoid_last_name(agent);
	switches_block(settings);
	struct error *err =
		recorder_open(&agent->target, settings, &agent->notices, &agent->recorder);

	if (err)
		return err;

	const struct collection *collection = recorder_collection(agent->recorder);
	string_replace(&agent->experiment, collection->path);
	string_replace(&agent->experiment_name, collection->name);
	api_start(agent);
	switches_start(agent);
	if (settings->between)
		agent_obey(agent, 1, (const char *[]){ "pause" });
	agent->target.at_exec = false;
	agent->target.arguments = NULL;
	reply_say(reply, "Creating experiment %s (process %d)", collection->name,
		  agent->target.pid);
	if (settings->pause_signal && !settings->starts_recording)
		reply_say(reply, "It is paused until the first pause signal.");
	return NULL;
}

static struct error *close_experiment(void *host, struct reply *reply)
{
	struct agent *agent = host;
	const struct ending ending = { .reason = "the collector was disabled" };

	return recorder_close(TAKE(agent->recorder), &ending, reply);
}

static struct error *pause_experiment(void *host)
{
	return recorder_set_paused(((struct agent *)host)->recorder, true);
}

static struct error *resume_experiment(void *host)
{
	return recorder_set_paused(((struct agent *)host)->recorder, false);
}

static struct error *pause_thread(void *host, pid_t tid, bool paused)
{
	struct agent *agent = host;

	agent_catch_up(agent);
	if (!agent->recorder)
		return error_new("the experiment has just closed");

	struct thread *thread =
		map_get(&recorder_collection(agent->recorder)->threads, (uint64_t)tid);
	if (!thread)
		return error_new("no recorded thread has the id %d: give its LWP number", tid);
	if (thread->is_paused != paused)
		thread_set_paused(thread, paused);
	return NULL;
}

static struct error *take_sample(void *host, const char *label)
{
	recorder_take_point(((struct agent *)host)->recorder, CAUSE_MANUAL, label);
	return NULL;
}

static struct error *reconfigure(void *host, const struct settings *settings,
				 struct reply *reply UNUSED)
{
	const struct agent *agent = host;
	const bool *debugger_asks = agent->target.debugger_asks;

	if (!text_equal(settings->between ?: "", agent->control.settings.between ?: "") &&
	    !(debugger_asks && *debugger_asks))
		return error_new("`between` sets breakpoints, so it works only in GDB");
	return recorder_configure(agent->recorder, settings);
}

static void report_status(void *host, struct reply *reply)
{
	const struct agent *agent = host;

	recorder_flush(agent->recorder);
	for (int i = 0; i < 2 && agent->control.settings.traces[TRACE_HANGS]; i++) {
		hangs_look(recorder_collection(agent->recorder));
		recorder_flush(agent->recorder);
	}
	if (!recorder_await_judgement(agent->recorder))
		reply_warn(reply, "the latest events are held back while the function of `during` "
				  "is looked for");
	summary_of_open(recorder_collection(agent->recorder), reply);
}

static const struct control_ops agent_ops = {
	.state = get_state,
	.open = open_experiment,
	.close = close_experiment,
	.pause = pause_experiment,
	.resume = resume_experiment,
	.pause_thread = pause_thread,
	.sample = take_sample,
	.reconfigure = reconfigure,
	.status = report_status,
};

struct error *agent_init(struct agent *agent, const struct target *target,
			 const struct settings *settings)
{
	*agent = (struct agent){
		.target = *target,
		.remote.listener = -1,
		.api.server.listener = -1,
		.switches.fd = -1,
	};
	control_init(&agent->control, &agent_ops, agent);
	if (settings)
		settings_copy(&agent->control.settings, settings);
	agent->pidfd = (int)syscall(SYS_pidfd_open, target->pid, 0);
	if (agent->pidfd < 0)
		return error_from_errno(errno, "cannot watch process %d", target->pid);
	remote_start(agent);
	return NULL;
}

void agent_deinit(struct agent *agent)
{
	api_stop(&agent->api);
	switches_deinit(&agent->switches);
	remote_stop(agent);
	close_and_reset(&agent->pidfd);
	control_deinit(&agent->control);
	reply_deinit(&agent->notices);
	vector_deinit(&agent->watched);
	free(agent->experiment);
	free(agent->experiment_name);
}

bool agent_target_has_ended(const struct agent *agent)
{
	return poll(&(struct pollfd){ .fd = agent->pidfd, .events = POLLIN }, 1, 0) > 0;
}

enum collector_state agent_state(const struct agent *agent)
{
	if (agent->recorder)
		return recorder_collection(agent->recorder)->paused_at ? COLLECTOR_PAUSED
								       : COLLECTOR_RECORDING;
	return agent_target_has_ended(agent) ? COLLECTOR_NO_PROCESS : COLLECTOR_IDLE;
}

void agent_close(struct agent *agent, const struct ending *ending)
{
	/* Our host may be about to die of the same signal as the target. */
	if (agent_target_has_ended(agent))
		remote_stop(agent);
	if (!agent->recorder)
		return;
	AUTO(error_destroy)
	struct error *err = recorder_close(TAKE(agent->recorder), ending, &agent->notices);
	if (err)
		reply_warn(&agent->notices, "%s", err->message);
	agent->has_failed |= err != NULL;
}

void agent_catch_up(struct agent *agent)
{
	const char *reason = agent->recorder ? recorder_service(agent->recorder) : NULL;

	if (reason)
		agent_close(agent, &(struct ending){ .reason = reason });
}

struct error *agent_execute(struct agent *agent, int count, const char *const *words,
			    struct reply *reply)
{
	struct error *err = control_execute(&agent->control, count, words, reply);

	if (agent->recorder)
		recorder_flush(agent->recorder);
	agent_catch_up(agent);
	return err;
}

void agent_obey(struct agent *agent, int count, const char *const *words)
{
	AUTO(error_destroy)
	struct error *err = control_execute(&agent->control, count, words, &agent->notices);

	if (err)
		reply_warn(&agent->notices, "%s", err->message);
}

static void serve_controllers(struct agent *agent, bool is_called)
{
	/* Signals first: one that was sent before a command shows in its answer. */
	if (is_called && agent->switches.fd >= 0)
		switches_serve(agent);
	api_serve(agent, is_called);
	if (is_called)
		remote_serve(agent);
}

static bool is_any_ready(const poll_list *list, size_t from, size_t to)
{
	while (from < to && !list->items[from].revents)
		from++;
	return from < to;
}

void agent_wait(struct agent *agent, struct pollfd *fds, size_t count)
{
	poll_list *list = &agent->watched;
	uint64_t deadline = UINT64_MAX;

	list->count = 0;
	for (size_t i = 0; i < count; i++)
		vector_push(list, (struct pollfd){ .fd = fds[i].fd, .events = fds[i].events });
	server_watch(&agent->remote, list);
	server_watch(&agent->api.server, list);
	vector_push(list, (struct pollfd){ .fd = agent->switches.fd, .events = POLLIN });

	const size_t controllers_end = list->count;
	if (agent->recorder)
		deadline = recorder_watch(agent->recorder, list);
	deadline = MIN(deadline, agent->api.next_invitations);

	const uint64_t now = clock_now();
	const struct timespec timeout = timespec_from_ns(deadline - MIN(deadline, now));
	ppoll(list->items, list->count, agent->recorder ? &timeout : NULL, NULL);
	for (size_t i = 0; i < count; i++)
		fds[i].revents = list->items[i].revents;
	agent_catch_up(agent);
	serve_controllers(agent, is_any_ready(list, count, controllers_end));
}

/* The first version of struct sched_attr, which glibc and the kernel's headers dispute. */
struct scheduling {
	uint32_t size, policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t runtime, deadline, period;
};

/*
 * The agent needs little CPU time, but needs it soon. A short time slice (Linux 6.12) gets any
 * user that; a lower nice value takes privileges, and is tried on top.
 */
static void ask_for_prompt_wakeups(void)
{
	enum {
		AGENT_NICE = -10
	};
	struct scheduling scheduling = { 0 };

	if (syscall(SYS_sched_getattr, 0, &scheduling, sizeof(scheduling), 0) || scheduling.policy)
		return;
	scheduling.runtime = 500 * NS_PER_US;
	syscall(SYS_sched_setattr, 0, &scheduling, 0);
	if (scheduling.nice > AGENT_NICE)
		setpriority(PRIO_PROCESS, 0, AGENT_NICE);
}

void agent_prepare_process(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	/* A closed pipe or a file size limit is an error to report, not a reason to die. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	ask_for_prompt_wakeups();
}
