#include "config.h"

#include "collector/agent/switches.h"

#include "collector/agent/agent.h"
#include "collector/base/clock.h"
#include "collector/base/install.h"
#include "collector/format/api_link.h"

/* How long after one process's signal another's counts as the same one. */
#define VOLLEY_TIME (100 * NS_PER_MS)
#define GROUP_VOLLEY_TIME NS_PER_SECOND

void switches_deinit(struct switches *switches)
{
	close_and_reset(&switches->fd);
	vector_deinit(&switches->samples.receivers);
	vector_deinit(&switches->pauses.receivers);
}

static struct error *preload_handlers(struct collection *collection)
{
	const struct settings *settings = &collection->settings;
	struct buffer *environment = &collection->environment;
	const char *asan_options = getenv("ASAN_OPTIONS");
	AUTO_FREE char *library = NULL;
	struct error *err = install_find("dwell-signals.so", &library);

	if (err)
		return err;
	if (strpbrk(library, ": "))
		return error_new("%s cannot be preloaded, as its path has a blank or a colon",
				 library);
	buffer_printf(environment, "LD_PRELOAD=%s", library);
	buffer_append_byte(environment, 0);
	buffer_printf(environment, API_SIGNALS_VARIABLE "=%d,%d", settings->sample_signal,
		      settings->pause_signal);
	buffer_append_byte(environment, 0);
	/* AddressSanitizer otherwise ends a program in which any library comes before its own. */
	buffer_printf(environment, "ASAN_OPTIONS=%s:verify_asan_link_order=0",
		      asan_options ? asan_options : "");
	buffer_append_byte(environment, 0);
	return NULL;
}

static void reach_target(struct agent *agent)
{
	struct switches *switches = &agent->switches;
	AUTO(error_destroy) struct error *err = NULL;

	if (agent->target.at_exec)
		err = preload_handlers(recorder_collection(agent->recorder));
	else if (!sigismember(&switches->caught, switches->sample_signal) ||
		 !sigismember(&switches->caught, switches->pause_signal))
		err = error_new("process %d was already running and has no handler of ours",
				agent->target.pid);
	if (err)
		reply_warn(&agent->notices, "%s: send control signals only to process %d",
			   err->message, getpid());
}

static void add_signals(sigset_t *set, const struct settings *settings)
{
	if (settings->sample_signal)
		sigaddset(set, settings->sample_signal);
	if (settings->pause_signal)
		sigaddset(set, settings->pause_signal);
}

void switches_block(const struct settings *settings)
{
	sigset_t signals;

	sigemptyset(&signals);
	add_signals(&signals, settings);
	sigprocmask(SIG_BLOCK, &signals, NULL);
}

void switches_start(struct agent *agent)
{
	const struct collection *collection = recorder_collection(agent->recorder);
	struct switches *switches = &agent->switches;

	switches->sample_signal = collection->settings.sample_signal;
	switches->pause_signal = collection->settings.pause_signal;
	if (!switches->sample_signal && !switches->pause_signal)
		return;
	reach_target(agent);
	add_signals(&switches->caught, &collection->settings);
	switches->fd = signalfd(switches->fd, &switches->caught, SFD_NONBLOCK | SFD_CLOEXEC);
	if (switches->pause_signal && !collection->settings.starts_recording)
		agent_obey(agent, 1, (const char *[]){ "pause" });
}

/* One `kill` of a job or of all a server's workers is one command, however many it hits. */
static bool joins_volley(struct volley *volley, pid_t sender, pid_t receiver, uint64_t duration)
{
	const uint64_t now = clock_now();
	bool joins = volley->sender == sender && now < volley->ends;

	vector_for_each (earlier, &volley->receivers)
		joins &= *earlier != receiver;
	if (!joins)
		volley->ends = volley->receivers.count = 0;
	volley->sender = sender;
	volley->ends = MAX(volley->ends, now + duration);
	vector_push(&volley->receivers, receiver);
	return joins;
}

static struct volley *volley_of(struct switches *switches, int number)
{
	return number == switches->sample_signal ? &switches->samples : &switches->pauses;
}

static void act(struct agent *agent, int number)
{
	if (!agent->recorder || !number)
		return;
	if (number == agent->switches.sample_signal)
		recorder_take_point(agent->recorder, CAUSE_SIGNAL, NULL);
	else if (number == agent->switches.pause_signal)
		agent_obey(agent, 1,
			   (const char *[]){ agent_state(agent) == COLLECTOR_PAUSED ? "resume"
										    : "pause" });
}

void switches_reported(struct agent *agent, int number, pid_t sender, pid_t receiver)
{
	if (!joins_volley(volley_of(&agent->switches, number), sender, receiver, VOLLEY_TIME))
		act(agent, number);
}

bool switches_take(struct agent *agent, const struct signalfd_siginfo *info)
{
	struct switches *switches = &agent->switches;
	const int number = (int)info->ssi_signo;

	if (!sigismember(&switches->caught, number))
		return false;
	if (!switches->went_to_group || !switches->went_to_group(switches->context, number) ||
	    !joins_volley(volley_of(switches, number), (pid_t)info->ssi_pid, getpid(),
			  GROUP_VOLLEY_TIME))
		act(agent, number);
	return true;
}

void switches_serve(struct agent *agent)
{
	struct signalfd_siginfo info;

	while (read(agent->switches.fd, &info, sizeof(info)) == sizeof(info))
		switches_take(agent, &info);
}
