#include "config.h"

#include "collector/cli/static_count.h"

#include <limits.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "collector/base/file.h"
#include "collector/base/install.h"
#include "collector/base/text.h"
#include "collector/cli/messages.h"
#include "collector/count/convert.h"
#include "collector/sources/collection.h"
#include "collector/writer/store.h"

#define PROGRAM "dwell collect"
#define LISTER "list-code"

/* The lister's own message, without its name. */
static struct error *failure_of(int messages)
{
	char text[PATH_MAX + 256] = "";
	const ssize_t size = pread(messages, text, sizeof(text) - 1, 0);
	const char *cause = size > 0 ? strstr(text, LISTER ": ") : NULL;

	if (!cause)
		return error_new("the disassembler failed");
	cause += strlen(LISTER ": ");
	return error_new("%.*s", (int)strcspn(cause, "\n"), cause);
}

static struct error *run_lister(const char *path, int output)
{
	AUTO_FREE char *viewer = NULL;
	struct error *err = install_find("dwell-viewer", &viewer);
	posix_spawn_file_actions_t actions;
	int status = 0;
	pid_t pid;

	if (err)
		return error_wrap(err, "-c static takes Dwell's viewer");
	AUTO_CLOSE int messages = memfd_create("dwell-messages", MFD_CLOEXEC);
	if (messages < 0)
		return error_from_errno(errno, "cannot make a temporary file");
	const char *const arguments[] = { viewer, LISTER, path, NULL };
	signal(SIGCHLD, SIG_DFL);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
	const int errnum =
		posix_spawn(&pid, viewer, &actions, NULL, (char *const *)arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (errnum || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return error_from_errno(errnum ?: errno, "cannot run %s", viewer);
	return status ? failure_of(messages) : NULL;
}

static struct error *read_code(const char *path, struct callgrind *profile)
{
	AUTO_CLOSE int output = memfd_create("dwell-code", MFD_CLOEXEC);
	FILE *stream = output < 0 ? NULL : fdopen(output, "r");

	if (!stream)
		return error_from_errno(errno, "cannot make a temporary file");
	output = -1;
	struct error *err = run_lister(path, fileno(stream));
	if (!err && fseek(stream, 0, SEEK_SET))
		err = error_from_errno(errno, "cannot read a temporary file");
	err = err ?: callgrind_read(stream, path, profile);
	fclose(stream);
	return err;
}

static struct error *write_counts(struct collect_options *options, const char *path,
				  const struct callgrind *profile, const char *experiment)
{
	struct code_files files = { .not_after = UINT64_MAX };

	if (options->control.settings.archive != ARCHIVE_OFF)
		files.archiver = archiver_create(experiment);
	struct error *err = convert_callgrind(
		&(struct conversion){ experiment, profile, &files, COUNT_STATIC_MODE,
				      .executable = path, .arguments = options->program });
	AUTO(error_destroy) struct error *unarchived = code_files_finish(&files);
	if (unarchived)
		reply_warn(&options->warnings, "%s", unarchived->message);
	if (err || !options->notes.size)
		return err;
	return store_write_notes(experiment, buffer_string(&options->notes));
}

static struct error *record(struct collect_options *options, const char *name)
{
	const struct store_names names = collection_names(&options->control.settings);
	AUTO_DEINIT(callgrind_deinit) struct callgrind profile = { 0 };
	AUTO_FREE char *path = realpath(name, NULL), *experiment = NULL;
	bool is_renumbered;

	if (!path)
		return error_from_errno(errno, "cannot read %s", name);
	struct error *err = read_code(path, &profile)
				    ?: store_create(&names, false, &experiment, &is_renumbered);
	if (err)
		return err;
	if ((err = write_counts(options, path, &profile, experiment))) {
		store_discard(experiment);
		return err;
	}
	reply_say(&options->warnings, "Counted each instruction once, into %s.", experiment);
	return store_join_group(&names, experiment);
}

int static_count_record(struct collect_options *options, const char *path, int message_fd)
{
	struct error *err = record(options, path);

	messages_show(&options->warnings, PROGRAM, message_fd, message_fd);
	return error_report(PROGRAM, err);
}
