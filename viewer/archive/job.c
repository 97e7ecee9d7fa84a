#include "config.h"

#include "viewer/archive/job.h"

#include <stdio.h>

#include "collector/base/text.h"

void job_warn(const struct job *job, const char *format, ...)
{
	va_list arguments;

	if (job->is_quiet)
		return;
	va_start(arguments, format);
	AUTO_FREE char *text = xvasprintf(format, arguments);
	va_end(arguments);
	AUTO_FREE char *printable = text_printable(text);
	fprintf(stderr, "%s: warning: %s\n", job->program, printable);
}

void job_store(struct job *job, const struct shelf *shelf, enum file_role role,
	       const struct shelf_item *item)
{
	const bool is_new = job->rewrites || !shelf_holds(shelf, item);
	bool is_shared = false;

	if (job->failure || (!is_new && job->shared_fd < 0))
		return;
	job->failure = shelf_put(shelf, item, &is_shared);
	job->added[role] += is_new && !job->failure;
	job->unshared += job->shared_fd >= 0 && !is_shared && !job->failure;
}
