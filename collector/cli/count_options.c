#include "config.h"

#include "collector/cli/count_options.h"

#include <limits.h>

#include "collector/base/text.h"

struct error *count_options_set_mode(struct count_options *options, const char *value)
{
	if (text_equal(value, "on"))
		options->mode = COUNT_ON;
	else if (text_equal(value, "static"))
		options->mode = COUNT_STATIC;
	else if (text_equal(value, "off"))
		options->mode = COUNT_OFF;
	else
		return error_new("use on, static or off, not '%s'", value);
	return NULL;
}

struct error *count_options_simulate(struct count_options *options, const char *value)
{
	const bool is_all = text_equal(value, "all");

	if (!is_all && !text_equal(value, "cache") && !text_equal(value, "branch"))
		return error_new("use cache, branch or all, not '%s'", value);
	options->simulates_caches |= is_all || text_equal(value, "cache");
	options->simulates_branches |= is_all || text_equal(value, "branch");
	return NULL;
}

bool count_options_allow(int option, const char *value)
{
	if ((option <= CHAR_MAX && strchr("cINMCodgOnvV", option)) ||
	    (value && text_equal(value, "off")))
		return true;
	return (option == 'F' || option == 'A') && value &&
	       (text_equal(value, "on") || text_equal(value, "all") || text_equal(value, "copy"));
}

void count_options_note(struct count_options *options, int option, const char *value)
{
	if (!options->rival && !count_options_allow(option, value))
		options->rival = option;
}

struct error *count_options_check(struct count_options *options)
{
	if (options->mode == COUNT_OFF)
		options->rival = 0;
	if (options->mode != COUNT_ON && !options->rival &&
	    (options->directory || options->skipped.count || options->simulates_caches ||
	     options->simulates_branches))
		return error_new("-I, -N and --simulate need -c on");
	if (options->mode == COUNT_STATIC && options->rival)
		return error_new("cannot go with -c static, which runs nothing");
	if (options->rival == 'P')
		return error_new("a running process cannot be counted: -c must start the program");
	if (options->rival == 'F' || options->rival == 'A')
		return error_new("with -c it takes only on or off");
	return options->rival
		       ? error_new("cannot go with -c, which runs the program on a simulated "
				   "CPU; record it in a run of its own")
		       : NULL;
}
