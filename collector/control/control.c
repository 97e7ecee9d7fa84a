#include "config.h"

#include "collector/control/control.h"

#include <limits.h>
#include <string.h>

#include "collector/base/alloc.h"
#include "collector/base/text.h"
#include "collector/control/counters/check.h"
#include "collector/control/setting_table.h"
#include "collector/control/tasks.h"

enum {
	MAX_WORD_SIZE = 4096,
	DEFAULT_FUNCTIONS = 10,
	MAX_FUNCTIONS = 1000000,
};

/* A subcommand that is no setting: `TOPIC [OPTION] [ARGUMENT]`. */
struct action {
	const char *topic, *option;
	const char *argument; /* the syntax of its optional argument, if it takes one */
	bool needs_experiment;
	struct error *(*run)(struct control *control, const char *argument, struct reply *reply);
};

void control_init(struct control *control, const struct control_ops *ops, void *host)
{
	*control = (struct control){ .ops = ops, .host = host };
	settings_init(&control->settings);
}

void control_deinit(struct control *control)
{
	settings_deinit(&control->settings);
}

static enum collector_state state_of(const struct control *control)
{
	return control->ops->state(control->host);
}

static bool is_open(const struct control *control)
{
	return collector_state_is_open(state_of(control));
}

static void say_next_run(const struct control *control, struct reply *reply)
{
	reply_say(reply, "Later runs will %sbe recorded.", control->record_next_run ? "" : "not ");
}

static struct error *run_enable(struct control *control, const char *argument UNUSED,
				struct reply *reply)
{
	const enum collector_state state = state_of(control);

	if (collector_state_is_open(state)) {
		reply_warn(reply, "an experiment is already open; command ignored");
		return NULL;
	}
	if (state == COLLECTOR_IDLE) {
		struct error *err = control->ops->open(control->host, &control->settings, reply);
		if (err)
			return err;
	}
	control->record_next_run = true;
	if (state == COLLECTOR_NO_PROCESS)
		say_next_run(control, reply);
	return NULL;
}

static struct error *run_disable(struct control *control, const char *argument UNUSED,
				 struct reply *reply)
{
	const enum collector_state state = state_of(control);

	if (collector_state_is_open(state)) {
		struct error *err = control->ops->close(control->host, reply);
		if (err)
			return err;
	}
	control->record_next_run = false;
	if (state == COLLECTOR_IDLE)
		reply_warn(reply, "no experiment is open");
	if (state == COLLECTOR_NO_PROCESS)
		say_next_run(control, reply);
	return NULL;
}

static struct error *run_pause(struct control *control, const char *argument UNUSED,
			       struct reply *reply UNUSED)
{
	return state_of(control) == COLLECTOR_RECORDING ? control->ops->pause(control->host) : NULL;
}

static struct error *run_resume(struct control *control, const char *argument UNUSED,
				struct reply *reply UNUSED)
{
	return state_of(control) == COLLECTOR_PAUSED ? control->ops->resume(control->host) : NULL;
}

static struct error *set_thread_paused(struct control *control, const char *word, bool paused)
{
	uint64_t tid;

	if (!word || !text_to_unsigned(word, INT_MAX, &tid))
		return error_new("usage: collector %s thread TID", paused ? "pause" : "resume");
	return control->ops->pause_thread(control->host, (pid_t)tid, paused);
}

static struct error *run_pause_thread(struct control *control, const char *tid,
				      struct reply *reply UNUSED)
{
	return set_thread_paused(control, tid, true);
}

static struct error *run_resume_thread(struct control *control, const char *tid,
				       struct reply *reply UNUSED)
{
	return set_thread_paused(control, tid, false);
}

static struct error *run_sample(struct control *control, const char *label,
				struct reply *reply UNUSED)
{
	return control->ops->sample(control->host, label);
}

static struct error *adopt(struct control *control, const struct settings *changed,
			   struct reply *reply)
{
	struct error *err =
		is_open(control) ? control->ops->reconfigure(control->host, changed, reply) : NULL;

	if (!err)
		settings_copy(&control->settings, changed);
	return err;
}

static struct error *run_task(struct control *control, const char *name, struct reply *reply)
{
	AUTO_DEINIT(settings_deinit) struct settings changed = { 0 };

	settings_copy(&changed, &control->settings);
	struct error *err = task_apply(name, &changed);
	return err ? err : adopt(control, &changed, reply);
}

static struct error *run_status(struct control *control, const char *argument UNUSED,
				struct reply *reply)
{
	if (is_open(control)) {
		control->ops->status(control->host, reply);
		return NULL;
	}
	reply_say(reply, "No experiment is open.");
	say_next_run(control, reply);
	return NULL;
}

static struct error *run_version(struct control *control UNUSED, const char *argument UNUSED,
				 struct reply *reply)
{
	reply_say(reply, "%s", PACKAGE_STRING);
	return NULL;
}

static struct error *run_counter_list(struct control *control UNUSED, const char *argument,
				      struct reply *reply)
{
	if (argument && !text_equal(argument, "all"))
		return error_new("usage: collector hwprofile list [all]");
	counters_list(argument, reply);
	return NULL;
}

/* Append "TOPIC" or "TOPIC OPTION". */
static void append_name(struct buffer *out, const char *topic, const char *option)
{
	buffer_printf(out, "%s%s%s", topic, option ? " " : "", option ? option : "");
}

static struct error *unknown_topic(const char *topic)
{
	AUTO_DEINIT(buffer_deinit) struct buffer topics = { 0 };

	for (const struct setting *setting = setting_table; setting->topic; setting++)
		if (setting == setting_table || !text_equal(setting->topic, setting[-1].topic))
			buffer_printf(&topics, ", %s", setting->topic);
	return error_new("unknown topic '%s': use all%s", topic, buffer_string(&topics));
}

static struct error *run_show(struct control *control, const char *topic, struct reply *reply)
{
	const bool all = !topic || text_equal(topic, "all");
	bool found = false;

	for (const struct setting *setting = setting_table; setting->topic; setting++) {
		AUTO_DEINIT(buffer_deinit) struct buffer name = { 0 }, value = { 0 };

		if (!setting->format || (!all && !text_equal(topic, setting->topic)))
			continue;
		found = true;
		append_name(&name, setting->topic, setting->option);
		setting->format(setting, &control->settings, &value);
		reply_say(reply, "collector %s %s", buffer_string(&name),
			  value.size ? buffer_string(&value) : setting->unset);
	}
	return found || all ? NULL : unknown_topic(topic);
}

static const struct action actions[] = {
	{ .topic = "enable", .run = run_enable },
	{ .topic = "disable", .run = run_disable },
	{ "pause", "thread", "TID", .needs_experiment = true, .run = run_pause_thread },
	{ "resume", "thread", "TID", .needs_experiment = true, .run = run_resume_thread },
	{ .topic = "pause", .needs_experiment = true, .run = run_pause },
	{ .topic = "resume", .needs_experiment = true, .run = run_resume },
	{ "sample", "record", "[NAME]", .needs_experiment = true, .run = run_sample },
	{ "hwprofile", "list", "[all]", .run = run_counter_list },
	{ .topic = "show", .argument = "[TOPIC]", .run = run_show },
	{ .topic = "status", .run = run_status },
	{ .topic = "task", .argument = "NAME", .run = run_task },
	{ .topic = "version", .run = run_version },
	{ .topic = NULL },
};

static struct error *change_setting(struct control *control, const struct setting *setting,
				    const char *value, struct reply *reply)
{
	AUTO_DEINIT(settings_deinit) struct settings changed = { 0 };

	settings_copy(&changed, &control->settings);
	struct error *err = setting->parse(setting, value, &changed, reply);
	if (err)
		return err;
	if (!setting->for_next_experiment)
		return adopt(control, &changed, reply);
	if (is_open(control))
		reply_warn(reply, "an experiment is open; this applies to the next one");
	settings_copy(&control->settings, &changed);
	return NULL;
}

static void append_usage(struct buffer *out, const char *topic, const char *option,
			 const char *argument)
{
	buffer_append_string(out, out->size ? ", or collector " : "collector ");
	append_name(out, topic, option);
	if (argument)
		buffer_printf(out, " %s", argument);
}

static struct error *malformed(const char *topic)
{
	AUTO_DEINIT(buffer_deinit) struct buffer usage = { 0 };

	for (const struct action *action = actions; action->topic; action++)
		if (text_equal(action->topic, topic))
			append_usage(&usage, topic, action->option, action->argument);
	for (const struct setting *setting = setting_table; setting->topic; setting++)
		if (text_equal(setting->topic, topic))
			append_usage(&usage, topic, setting->option, setting->syntax);
	if (text_equal(topic, "finish") || text_equal(topic, "next"))
		return error_new("`%s` moves the program, so it works only in GDB", topic);
	if (text_equal(topic, "deadlocks"))
		return error_new(
			"`deadlocks` works only in GDB: use dwell collect -P PID -r deadlock, or dwell print -deadlocks");
	if (!usage.size)
		return error_new("unknown subcommand '%s'", topic);
	return error_new("usage: %s", buffer_string(&usage));
}

/* A subcommand's first words in today's spelling. */
struct name {
	const char *topic, *second;
};

static struct name name_of(int count, const char *const *words)
{
	struct name name = { words[0], count > 1 ? words[1] : "" };

	if (text_equal(name.topic, "enable_once"))
		name.topic = "enable";
	else if (text_equal(name.topic, "quit"))
		name.topic = "disable";
	else if (text_equal(name.topic, "store") && text_equal(name.second, "filename"))
		name.second = "experiment";
	return name;
}

/* How many words of @name a row takes: 0 if it is another row's. */
static int words_matched(struct name name, const char *topic, const char *option)
{
	if (!text_equal(name.topic, topic))
		return 0;
	if (!option)
		return 1;
	return text_equal(name.second, option) ? 2 : 0;
}

static struct error *run_action(struct control *control, const struct action *action,
				const char *argument, struct reply *reply)
{
	if (!action->needs_experiment || is_open(control))
		return action->run(control, argument, reply);
	reply_warn(reply, "no experiment is open; command ignored");
	return NULL;
}

struct error *control_execute(struct control *control, int count, const char *const *words,
			      struct reply *reply)
{
	if (count < 1)
		return error_new("a subcommand is missing");
	for (int i = 0; i < count; i++)
		if (strlen(words[i]) > MAX_WORD_SIZE)
			return error_new("an argument is longer than %d bytes", MAX_WORD_SIZE);

	const struct name name = name_of(count, words);
	for (const struct action *action = actions; action->topic; action++) {
		const int used = words_matched(name, action->topic, action->option);

		if (used && count - used > (action->argument ? 1 : 0))
			return malformed(name.topic);
		if (used)
			return run_action(control, action, count > used ? words[used] : NULL,
					  reply);
	}

	const struct setting *best = NULL;
	int most = 0;
	for (const struct setting *setting = setting_table; setting->topic; setting++) {
		const int used = words_matched(name, setting->topic, setting->option);

		if (used > most) {
			best = setting;
			most = used;
		}
	}
	if (!best || count == most || (count > most + 1 && !best->takes_list))
		return malformed(name.topic);

	AUTO_DEINIT(buffer_deinit) struct buffer value = { 0 };
	for (int i = most; i < count; i++)
		buffer_printf(&value, "%s%s",
			      i == most || text_ends_with(words[i - 1], ",") ? "" : ",", words[i]);
	return change_setting(control, best, buffer_string(&value), reply);
}

struct error *control_parse_report(size_t count, const char *const *words, uint64_t *ret_functions)
{
	*ret_functions = DEFAULT_FUNCTIONS;
	if (count > 1 || (count && (!text_to_unsigned(words[0], MAX_FUNCTIONS, ret_functions) ||
				    !*ret_functions)))
		return error_new("usage: collector report [N], with N from 1 to %d", MAX_FUNCTIONS);
	return NULL;
}
