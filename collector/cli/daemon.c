/* The command line of `dwell daemon`, or `dcpid`. */
#include "config.h"

#include "collector/daemon/daemon.h"

#include <getopt.h>
#include <pwd.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/cli/collect_options.h"
#include "collector/cli/commands.h"
#include "collector/cli/messages.h"
#include "collector/control/values.h"

#define PROGRAM "dwell daemon"
#define MINUTE (60 * NS_PER_SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define MEGABYTE (UINT64_C(1) << 20)

enum {
	OPTION_DB = 256,
	OPTION_CGROUP,
	OPTION_UID,
	OPTION_STACKS,
	OPTION_FLUSH,
	OPTION_ROTATE,
	OPTION_MAX_SIZE,
	OPTION_EPOCH,
	OPTION_EVENT,
};

struct arguments {
	struct collect_options common;
	struct daemon_options daemon;
	const char *cgroup;
	bool has_uid;
	uid_t uid;
};

static void arguments_deinit(struct arguments *arguments)
{
	collect_options_deinit(&arguments->common);
}

static void print_help(void)
{
	fputs("Usage: dwell daemon --db DIR [--cgroup PATH | --uid USER] [OPTION...]\n"
	      "Samples the whole machine, or a part of it, into the epochs of a database, until\n"
	      "`dwell ctl DIR quit` or a signal. It stays in the foreground, and mostly needs root.\n"
	      "\n"
	      "  --db DIR          the database, which is created if need be (default $DCPIDB)\n"
	      "  --cgroup PATH     only this cgroup and those below it\n"
	      "  --uid USER        only the processes of this user, by number or name\n"
	      "  -p INTERVAL       between samples on each CPU: N[m|u] (default 10m)\n"
	      "  --stacks on|off   record callers (default on)\n"
	      "  --flush TIME      write the open epoch so often: N[s|m|h|d] (default 1m)\n"
	      "  --rotate TIME     begin an epoch so often (default 1h)\n"
	      "  --max-size SIZE   remove the oldest epochs beyond N[K|M|G] (default 1G), or none\n"
	      "  -A on|off         keep a copy of each program that was sampled (default on)\n"
	      "  -O FILE           append messages to this file\n"
	      "\n"
	      "Examples:\n"
	      "  dwell daemon --db /var/lib/dwell --cgroup system.slice/redis.service &\n"
	      "  dwell ctl /var/lib/dwell flush && dwell view /var/lib/dwell@latest\n",
	      stdout);
}

static struct error *parse_period(const char *value, uint64_t *ret)
{
	static const struct value_unit units[] = {
		{ "", NS_PER_SECOND }, { "s", NS_PER_SECOND }, { "m", MINUTE },
		{ "h", HOUR },	       { "d", DAY },	       { 0 },
	};

	if (!value_parse(value, units, ret) || *ret < NS_PER_SECOND || *ret > 366 * DAY)
		return error_new("invalid time '%s': use N[s|m|h|d], from 1s to 366d", value);
	return NULL;
}

static struct error *parse_size(const char *value, uint64_t *ret)
{
	static const struct value_unit units[] = {
		{ "", MEGABYTE },	 { "K", MEGABYTE >> 10 }, { "M", MEGABYTE },
		{ "G", MEGABYTE << 10 }, { "T", MEGABYTE << 20 }, { 0 },
	};

	if (text_equal(value, "none"))
		*ret = UINT64_MAX;
	else if (!value_parse(value, units, ret) || !*ret)
		return error_new("invalid size '%s': use N[K|M|G|T] above 0, or none", value);
	return NULL;
}

static struct error *parse_user(const char *value, uid_t *ret)
{
	const struct passwd *user;
	uint64_t number;

	if (text_to_unsigned(value, UINT32_MAX - 1, &number))
		*ret = (uid_t)number;
	else if ((user = getpwnam(value)))
		*ret = user->pw_uid;
	else
		return error_new("there is no user '%s'", value);
	return NULL;
}

static struct error *check_switch(const char *value)
{
	return text_equal(value, "on") || text_equal(value, "off")
		       ? NULL
		       : error_new("invalid setting '%s': use on or off", value);
}

static struct error *apply(struct arguments *arguments, int option, const char *value)
{
	switch (option) {
	case OPTION_DB:
		arguments->daemon.database = value;
		return NULL;
	case OPTION_CGROUP:
		arguments->cgroup = value;
		return NULL;
	case OPTION_UID:
		arguments->has_uid = true;
		return parse_user(value, &arguments->uid);
	case OPTION_STACKS:
		arguments->common.control.settings.stack_depth =
			text_equal(value, "off") ? 1 : MAX_STACK_DEPTH;
		return check_switch(value);
	case OPTION_FLUSH:
		return parse_period(value, &arguments->daemon.flush_period);
	case OPTION_ROTATE:
		return parse_period(value, &arguments->daemon.epoch_period);
	case OPTION_MAX_SIZE:
		return parse_size(value, &arguments->daemon.max_size);
	case OPTION_EPOCH:
		return NULL;
	case OPTION_EVENT:
		return text_equal(value, "cycles")
			       ? NULL
			       : error_new("the only event is cycles, for which the clock stands");
	case 'A':
		return check_switch(value)
			       ?: collect_options_apply(&arguments->common, option, value);
	case 'h':
		arguments->common.action = COLLECT_HELP;
		return NULL;
	default:
		return collect_options_apply(&arguments->common, option, value);
	}
}

static struct error *complete(struct arguments *arguments, char *const *rest)
{
	const char **database = &arguments->daemon.database;

	if (*rest && !*database)
		*database = *rest++;
	if (*rest)
		return error_new("unexpected argument '%s'; see `dwell daemon --help`", *rest);
	if (!*database)
		*database = getenv("DCPIDB");
	if (!*database || !**database)
		return error_new("give the database with --db DIR; see `dwell daemon --help`");
	if (arguments->cgroup && arguments->has_uid)
		return error_new("--cgroup and --uid exclude each other");
	return arguments->common.control.settings.profile
		       ? NULL
		       : error_new("-p off leaves nothing to record");
}

static struct error *parse(struct arguments *arguments, int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "db", required_argument, NULL, OPTION_DB },
		{ "cgroup", required_argument, NULL, OPTION_CGROUP },
		{ "uid", required_argument, NULL, OPTION_UID },
		{ "stacks", required_argument, NULL, OPTION_STACKS },
		{ "flush", required_argument, NULL, OPTION_FLUSH },
		{ "rotate", required_argument, NULL, OPTION_ROTATE },
		{ "max-size", required_argument, NULL, OPTION_MAX_SIZE },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		/* DCPI's. */
		{ "merge", required_argument, NULL, OPTION_FLUSH },
		{ "log", required_argument, NULL, 'O' },
		{ "epoch", no_argument, NULL, OPTION_EPOCH },
		{ "event", required_argument, NULL, OPTION_EVENT },
		{ 0 },
	};

	for (;;) {
		const char *word = argv[optind];
		const int option = getopt_long_only(argc, argv, "+:p:A:O:hV", long_options, NULL);

		if (option == -1)
			break;
		if (option == '?' || option == ':')
			return error_new("%s %s; see `dwell daemon --help`", word,
					 option == '?' ? "is no option" : "needs a value");

		struct error *err = apply(arguments, option, optarg);
		if (err)
			return error_wrap(err, "%.*s", (int)strcspn(word, "="), word);
	}
	return arguments->common.action == COLLECT_HELP ||
			       arguments->common.action == COLLECT_VERSION
		       ? NULL
		       : complete(arguments, argv + optind);
}

static struct error *run(struct arguments *arguments)
{
	struct daemon_options *options = &arguments->daemon;
	AUTO_CLOSE int message_fd = -1;
	struct error *err = messages_open(arguments->common.message_file, &message_fd);

	if (!err && arguments->cgroup)
		err = scope_init_cgroup(&options->scope, arguments->cgroup);
	if (!err && arguments->has_uid)
		err = scope_init_uid(&options->scope, arguments->uid);
	if (err)
		return err;
	messages_show(&arguments->common.warnings, PROGRAM, message_fd, message_fd);
	options->message_fd = message_fd;
	options->settings = &arguments->common.control.settings;
	return daemon_run(options);
}

int daemon_main(int argc, char **argv)
{
	AUTO_DEINIT(arguments_deinit)
	struct arguments arguments = { .daemon = { .flush_period = MINUTE,
						   .epoch_period = HOUR,
						   .max_size = MEGABYTE << 10 } };

	messages_fill_closed_streams();
	collect_options_init(&arguments.common);
	arguments.common.control.settings.interval = 10 * NS_PER_MS;

	struct error *err = parse(&arguments, argc, argv);
	if (err) {
		error_report(PROGRAM, err);
		return EXIT_USAGE;
	}
	if (arguments.common.action == COLLECT_HELP)
		print_help();
	else if (arguments.common.action == COLLECT_VERSION)
		puts(PACKAGE_STRING);
	else
		err = run(&arguments);
	return error_report(PROGRAM, err);
}
