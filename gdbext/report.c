#include "config.h"

#include "gdbext/report.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "collector/base/alloc.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "gdbext/process.h"

#define VIEWER_PREFIX "dwell print: "

enum {
	MAX_REPORT_SIZE = 256 << 20,
	REPORT_TIMEOUT_MS = 300000, /* Ctrl-C ends the viewer sooner */
};

static struct error *read_back(int fd, struct buffer *text)
{
	lseek(fd, 0, SEEK_SET);
	return file_read_fd(fd, "the report", MAX_REPORT_SIZE, text);
}

/* The output is captured, so that it goes where GDB's own does: to MI, a log or a pipe. */
struct error *report_run_helper(const char *const *arguments, int proxy, struct reply *reply)
{
	AUTO_CLOSE int output = memfd_create("dwell", MFD_CLOEXEC);
	AUTO_CLOSE int errors = memfd_create("dwell", MFD_CLOEXEC);
	AUTO_DEINIT(buffer_deinit) struct buffer complaints = { 0 };
	int status;

	if (output < 0 || errors < 0)
		return error_from_errno(errno, "cannot create a file for the report");

	const int fds[] = { output, errors, -1, proxy };
	struct error *err = process_run_dwell(arguments, fds, REPORT_TIMEOUT_MS, &status);
	if (!err)
		err = read_back(output, &reply->output);
	if (!err)
		err = read_back(errors, &complaints);
	if (err)
		return err;

	char *complaint = buffer_string(&complaints);
	if (WIFSIGNALED(status))
		return error_new("the report was cut short: %s", strsignal(WTERMSIG(status)));
	if (status && text_starts_with(complaint, VIEWER_PREFIX))
		complaint += strlen(VIEWER_PREFIX);
	if (status)
		return error_new("%.*s", (int)strcspn(complaint, "\n"), complaint);
	buffer_append_string(&reply->output, complaint);
	return NULL;
}

struct error *report_run_viewer(const char *const *arguments, struct reply *reply)
{
	return report_run_helper(arguments, -1, reply);
}

struct error *report_functions(const char *experiment, uint64_t count, struct reply *reply)
{
	/* <Total> takes a row. */
	AUTO_FREE char *rows = xasprintf("%" PRIu64, count + 1);

	return report_run_viewer(
		(const char *[]){ "print", "-limit", rows, "-functions", experiment, NULL }, reply);
}
