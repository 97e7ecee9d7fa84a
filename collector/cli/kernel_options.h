/* The command line of `dwell kernel`: some of the options of `dwell collect`, and two more. */
#pragma once

#include "collector/cli/collect_options.h"

struct kernel_options {
	struct collect_options common; /* its `program` is the load, or NULL */
	uint64_t quiet_time;	       /* before and after the load */
	bool omits_idle;
};

/* Call kernel_options_deinit also after an error. */
MUST_CHECK struct error *kernel_options_parse(struct kernel_options *options, int argc,
					      char **argv);
void kernel_options_deinit(struct kernel_options *options);
void kernel_options_print_help(void);

typedef void setting_visitor(void *context, const char *name, const char *value);

/* The settings that have a bearing on the whole machine. */
void kernel_options_each_setting(const struct kernel_options *options, setting_visitor *visit,
				 void *context);
