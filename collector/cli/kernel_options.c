#include "config.h"

#include "collector/cli/kernel_options.h"

#include <getopt.h>

#include "collector/base/alloc.h"
#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/control/values.h"

#define LONGEST_QUIET_TIME (86400 * NS_PER_SECOND)

enum {
	OPTION_HELP = 256
};

void kernel_options_print_help(void)
{
	fputs("Usage: dwell kernel [OPTION...] [LOAD [ARGUMENT...]]\n"
	      "Profiles the kernel on every CPU into ktest.N.er, until LOAD exits, the time of -t\n"
	      "is up, or Ctrl-C. Exits with LOAD's status. It mostly needs root.\n"
	      "\n"
	      "  -p INTERVAL       between samples: N[m|u] (default 1m), hi, on (10m), lo\n"
	      "  -t [START-]END    record only between these times, in seconds or Nm minutes\n"
	      "  -q SECONDS        also record for so long before and after LOAD\n"
	      "  -F on|off|REGEX   user stacks too: of all processes, none (default), or by name\n"
	      "  -x on|off         leave out idle CPUs (default on)\n"
	      "  -S SECONDS        samples of the machine's usage: a period (default 1), on, off\n"
	      "  -L MEGABYTES      drop events past this size\n"
	      "  -A on|off         archive the programs that -F sampled (default on)\n"
	      "  -o -d -g -C -O -n -v -V   as in dwell collect\n"
	      "\n"
	      "Examples:\n"
	      "  dwell kernel -t 10\n"
	      "  dwell kernel -F 'cc1|ld' make -j8\n",
	      stdout);
}

static struct error *set_quiet_time(struct kernel_options *options, const char *value)
{
	static const struct value_unit units[] = {
		{ "", NS_PER_SECOND }, { "s", NS_PER_SECOND }, { "m", 60 * NS_PER_SECOND }, { 0 }
	};

	if (!value_parse(value, units, &options->quiet_time) ||
	    options->quiet_time > LONGEST_QUIET_TIME)
		return error_new("invalid time '%s': use seconds, up to a day", value);
	return NULL;
}

static struct error *set_follow(struct kernel_options *options, const char *value)
{
	const bool is_bare = value[0] != '=' && !text_equal(value, "on") &&
			     !text_equal(value, "all") && !text_equal(value, "off");
	AUTO_FREE char *setting = xasprintf("%s%s", is_bare ? "=" : "", value);

	return collect_options_apply(&options->common, 'F', setting);
}

static struct error *apply(struct kernel_options *options, int option, const char *value)
{
	switch (option) {
	case 'q':
		return set_quiet_time(options, value);
	case 'F':
		return set_follow(options, value);
	case 'x':
		options->omits_idle = text_equal(value, "on");
		return options->omits_idle || text_equal(value, "off")
			       ? NULL
			       : error_new("invalid setting '%s': use on or off", value);
	case 'h':
		return text_equal(value, "off")
			       ? NULL
			       : error_new("the whole machine is sampled only by the clock");
	default:
		return collect_options_apply(&options->common, option, value);
	}
}

static struct error *complete(struct kernel_options *options)
{
	struct settings *settings = &options->common.control.settings;

	if (!settings->profile)
		return error_new("-p off leaves nothing to record");
	if (settings->archive > ARCHIVE_ALL)
		return error_new("-A: sources are archived afterwards, by `dwell archive -s`");
	if (options->quiet_time && !options->common.program)
		return error_new("-q needs a load command");
	settings->archive = MIN(settings->archive, ARCHIVE_USED);
	settings->kernel_frames = true;
	settings->engine = ENGINE_PERF;
	return NULL;
}

struct error *kernel_options_parse(struct kernel_options *options, int argc, char **argv)
{
	static const struct option long_options[] = {
		{ "help", no_argument, NULL, OPTION_HELP },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};

	*options = (struct kernel_options){ .omits_idle = true };
	collect_options_init(&options->common);
	string_replace(&options->common.control.settings.follow, "off");
	for (;;) {
		const char *word = argv[optind];
		const int option = getopt_long(argc, argv, "+:p:h:t:q:F:x:S:L:A:o:d:g:C:O:nvV",
					       long_options, NULL);

		if (option == -1)
			break;
		if (option == '?' || option == ':')
			return error_new("%s %s; see `dwell kernel --help`", word,
					 option == '?' ? "is no option" : "needs a value");

		struct error *err = apply(options, option, optarg);
		if (err)
			return error_wrap(err, "-%c", option);
	}
	options->common.program = optind < argc ? argv + optind : NULL;
	return complete(options);
}

void kernel_options_deinit(struct kernel_options *options)
{
	collect_options_deinit(&options->common);
}

struct visit {
	setting_visitor *visit;
	void *context;
};

static void visit_command(void *context, int count, const char *const *words)
{
	static const char *const topics[] = { "profile", "kernel",  "engine", "follow",
					      "sample",	 "archive", "limit",  "duration" };
	const struct visit *visit = context;
	AUTO_FREE char *name =
		xasprintf("%s%s%s", words[0], count > 2 ? " " : "", count > 2 ? words[1] : "");

	for (size_t i = 0; i < ARRAY_SIZE(topics); i++)
		if (text_equal(words[0], topics[i]))
			visit->visit(visit->context, name, words[count - 1]);
}

void kernel_options_each_setting(const struct kernel_options *options, setting_visitor *visit,
				 void *context)
{
	settings_as_commands(&options->common.control.settings, visit_command,
			     &(struct visit){ visit, context });
	visit(context, "idle", options->omits_idle ? "left out" : "recorded");
}
