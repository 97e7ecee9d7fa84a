#include "config.h"

#include "collector/cli/racing.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "collector/cli/messages.h"
#include "collector/cli/parent.h"
#include "collector/count/helgrind.h"
#include "collector/sources/collection.h"
#include "collector/sources/link/program.h"
#include "collector/writer/store.h"

#define PROGRAM "dwell collect"
#define WHY "%s was not built with -fsanitize=thread, so Helgrind has to run it"

bool racing_is_needed(const struct collect_options *options, const char *path)
{
	return options->control.settings.traces[TRACE_RACES] && !options->pid &&
	       !options->insists_on_tsan && !program_has_thread_sanitizer(path);
}

static struct error *prepare(struct collect_options *options, const char *path, char **ret_valgrind)
{
	if (options->rival_of_helgrind)
		return collect_options_blame(
			error_new(WHY ", and nothing else can be recorded", path),
			options->rival_of_helgrind);
	if (options->control.settings.traces[TRACE_HANGS])
		reply_warn(&options->warnings,
			   WHY "; for deadlocks, record it again with -r deadlock", path);
	return error_wrap(valgrind_find(ret_valgrind), WHY, path);
}

static void take_files(void *helgrind)
{
	helgrind_take(helgrind);
}

static struct error *convert(struct collect_options *options, struct helgrind *helgrind,
			     const struct parent *parent, struct run_description run,
			     const char *experiment)
{
	const int status = parent_peek_status(parent);
	struct code_files files = { .not_after = UINT64_MAX };
	AUTO_DEINIT(buffer_deinit) struct buffer word = { 0 };

	if (options->control.settings.archive != ARCHIVE_OFF)
		files.archiver = archiver_create(experiment);

	struct error *err = helgrind_convert(helgrind, &run, status, &files, experiment);
	AUTO(error_destroy) struct error *unarchived = code_files_finish(&files);
	if (unarchived)
		reply_warn(&options->warnings, "%s", unarchived->message);
	if (err)
		return err;
	if (helgrind->caveat)
		reply_warn(&options->warnings, "%s", helgrind->caveat);
	text_append_shell_word(&word, experiment);
	reply_say(&options->warnings, "Recorded %s: %" PRIu64 " report%s of a data race.",
		  experiment, helgrind->race_count, helgrind->race_count == 1 ? "" : "s");
	reply_say(&options->warnings,
		  "Next: dwell view --tha %s   or   dwell print -rdetail all %s",
		  buffer_string(&word), buffer_string(&word));
	return NULL;
}

static struct error *record(struct collect_options *options, const char *path, int message_fd,
			    struct parent *parent)
{
	const struct settings *settings = &options->control.settings;
	const struct store_names names = collection_names(settings);
	AUTO_FREE char *valgrind = NULL, *experiment = NULL;
	AUTO_DEINIT(helgrind_deinit) struct helgrind helgrind = { .watch = -1 };
	pid_t pid = 0;
	struct error *err = prepare(options, path, &valgrind);

	if (err ||
	    (err = store_create_with_notes(&names, buffer_string(&options->notes), &experiment)))
		return err;
	if (!(err = helgrind_init(&helgrind, experiment))) {
		reply_say(&options->warnings, "Looking for races into %s, under Helgrind.",
			  experiment);
		messages_show(&options->warnings, PROGRAM, message_fd, message_fd);
		err = helgrind_start(&helgrind, valgrind, options->program, !settings->follow,
				     &pid);
	}
	if (!err && !(err = parent_init_alone(parent, pid))) {
		const struct run_description run = { .pid = (uint64_t)pid,
						     .executable = path,
						     .arguments = options->program,
						     .started_by = "collect",
						     .is_here = true };

		parent_wait_for_exit(parent, helgrind.watch, take_files, &helgrind);
		err = convert(options, &helgrind, parent, run, experiment);
	}
	if (err && pid)
		return error_wrap(err, "see the logs in %s", helgrind.directory);
	helgrind_remove_files(&helgrind);
	if (err)
		store_discard(experiment);
	return err ?: store_join_group(&names, experiment);
}

int racing_record(struct collect_options *options, const char *path, int message_fd)
{
	struct parent parent = { 0 };
	struct error *err = record(options, path, message_fd, &parent);

	messages_show(&options->warnings, PROGRAM, message_fd, message_fd);
	return parent_finish_with(&parent, error_report(PROGRAM, err));
}
