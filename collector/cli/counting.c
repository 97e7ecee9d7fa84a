#include "config.h"

#include "collector/cli/counting.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/cli/messages.h"
#include "collector/cli/parent.h"
#include "collector/count/dumps.h"
#include "collector/sources/collection.h"
#include "collector/writer/store.h"

#define PROGRAM "dwell collect"

static struct error *start(const struct collect_options *options, const char *valgrind,
			   const char *directory, pid_t *ret)
{
	AUTO_FREE char *output = valgrind_file_option("--callgrind-out-file", directory, DUMP_STEM);
	const char *follow = options->control.settings.follow;
	const char *const words[] = {
		output,
		/* Twice -v has the log say where each object lies. */
		"-v",
		"-v",
		"--dump-instr=yes",
		"--collect-jumps=yes",
		/* Or a stub's instructions would count as executions of the call. */
		"--skip-plt=no",
		/* A child would repeat its parent's counts, and an exec would drop them. */
		"--dump-before=fork",
		"--dump-before=vfork",
		"--dump-before=posix_spawn",
		"--dump-before=posix_spawn@*",
		"--dump-before=posix_spawnp",
		"--dump-before=posix_spawnp@*",
		"--dump-before=execve",
		"--dump-before=execveat",
		"--dump-before=fexecve",
		options->count.simulates_caches ? "--cache-sim=yes" : "--cache-sim=no",
		options->count.simulates_branches ? "--branch-sim=yes" : "--branch-sim=no",
		NULL,
	};
	const struct valgrind_run run = { valgrind, "callgrind",	  directory,
					  !follow,  (char *const *)words, options->program };

	return valgrind_start(&run, ret);
}

static void take_dumps(void *dumps)
{
	dumps_take(dumps);
}

static struct error *convert(struct collect_options *options, struct dumps *dumps,
			     const struct parent *parent, struct conversion conversion)
{
	const struct settings *settings = &options->control.settings;
	const int status = parent_peek_status(parent);
	struct code_files files = { .not_after = UINT64_MAX };

	if (settings->archive != ARCHIVE_OFF)
		files.archiver = archiver_create(conversion.directory);
	vector_push(&options->count.skipped, NULL);
	conversion.files = &files;
	conversion.mode = "on";
	conversion.is_outlived =
		!settings->follow && valgrind_is_running(dumps->directory, parent->child);
	dumps_take(dumps);
	conversion.arguments = options->program;
	conversion.skipped = (char *const *)options->count.skipped.items;
	conversion.status = &status;
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
		reply_warn(&options->warnings,
			   "SIGKILL lost the counts since the last fork or exec");

	struct error *err = dumps_convert(dumps, parent->child, &conversion, !settings->follow,
					  &options->warnings);
	AUTO(error_destroy) struct error *unarchived = code_files_finish(&files);
	if (unarchived)
		reply_warn(&options->warnings, "%s", unarchived->message);
	return err;
}

static void say_what_next(struct reply *reply, const char *experiment)
{
	AUTO_DEINIT(buffer_deinit) struct buffer word = { 0 };

	text_append_shell_word(&word, experiment);
	reply_say(reply, "Next: dwell view %s", buffer_string(&word));
}

static struct error *record(struct collect_options *options, const char *path, int message_fd,
			    struct parent *parent)
{
	const struct store_names names = collection_names(&options->control.settings);
	const char *kept = options->count.directory;
	AUTO_FREE char *valgrind = NULL, *experiment = NULL;
	AUTO_DEINIT(dumps_deinit) struct dumps dumps = { .watch = -1 };
	pid_t pid = 0;
	struct error *err = valgrind_find(&valgrind);

	if (err ||
	    (err = store_create_with_notes(&names, buffer_string(&options->notes), &experiment)))
		return err;
	if (!(err = dumps_init(&dumps, kept ? kept : experiment))) {
		reply_say(&options->warnings, "Counting into %s, under callgrind.", experiment);
		messages_show(&options->warnings, PROGRAM, message_fd, message_fd);
		err = start(options, valgrind, dumps.directory, &pid);
	}
	if (!err && !(err = parent_init_alone(parent, pid))) {
		parent_wait_for_exit(parent, dumps.watch, take_dumps, &dumps);
		err = convert(options, &dumps, parent,
			      (struct conversion){ .directory = experiment, .executable = path });
	}
	if (err && pid)
		return error_wrap(err, "see the logs in %s", dumps.directory);
	/* Callgrind ends a process whose files it cannot write. */
	if (pid && valgrind_is_running(dumps.directory, pid))
		reply_warn(&options->warnings,
			   "descendants still run, and will leave their counts in %s",
			   dumps.directory);
	else if (err || !kept)
		dumps_remove(&dumps);
	if (err) {
		store_discard(experiment);
		return err;
	}
	say_what_next(&options->warnings, experiment);
	return store_join_group(&names, experiment);
}

int counting_record(struct collect_options *options, const char *path, int message_fd)
{
	struct parent parent = { 0 };
	struct error *err = record(options, path, message_fd, &parent);

	messages_show(&options->warnings, PROGRAM, message_fd, message_fd);
	return parent_finish_with(&parent, error_report(PROGRAM, err));
}

bool counting_recognises(const char *path)
{
	char start[64 << 10] = "\n";
	struct stat status;
	FILE *stream = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;

	if (!stream)
		return false;
	start[1 + fread(start + 1, 1, sizeof(start) - 2, stream)] = '\0';
	fclose(stream);
	return strstr(start, "\n# callgrind format") || strstr(start, "\nevents:");
}

static struct error *read_input(const char *input, struct callgrind *profile, uint64_t *ret_time)
{
	FILE *stream = text_equal(input, "-") ? stdin : fopen(input, "re");
	struct stat status;

	if (!stream)
		return error_from_errno(errno, "cannot open %s", input);
	if (!fstat(fileno(stream), &status))
		*ret_time = (uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND +
			    (uint64_t)status.st_mtim.tv_nsec;

	struct error *err = callgrind_read(stream, input, profile);
	fclose(stream);
	return err;
}

struct error *counting_import(const char *input, const char *output)
{
	AUTO_DEINIT(callgrind_deinit) struct callgrind profile = { 0 };
	AUTO_FREE char *path = NULL;
	struct code_files files = { 0 };
	bool is_renumbered;
	struct error *err = read_input(input, &profile, &files.not_after);

	if (err || (err = store_create(&(struct store_names){ .experiment = output }, false, &path,
				       &is_renumbered)))
		return err;
	files.archiver = archiver_create(path);
	err = convert_callgrind(&(struct conversion){
		.directory = path, .profile = &profile, .files = &files, .mode = "imported" });

	AUTO(error_destroy) struct error *unarchived = code_files_finish(&files);
	if (err) {
		store_discard(path);
		return err;
	}
	AUTO_FREE char *printable = text_printable(path);
	printf("Created %s from a callgrind file\n", printable);
	return TAKE(unarchived);
}
