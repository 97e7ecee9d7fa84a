#include "config.h"

#include "collector/cli/mpi_job.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "collector/agent/launch.h"
#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/cli/messages.h"
#include "collector/cli/parent.h"
#include "collector/count/run.h"
#include "collector/format/chunk.h"
#include "collector/format/kind_mpi.h"
#include "collector/sources/collection.h"
#include "collector/sources/rank.h"
#include "collector/writer/store.h"

#define PROGRAM "dwell collect"

enum {
	MOST_STEMS = 10000,
	PATIENCE_MS = 5000, /* for the rank that is writing the group */
};

enum owner {
	NOBODY,
	OUR_JOB,
	ANOTHER,
};

static char *rank_path(const char *stem, uint64_t rank)
{
	return xasprintf("%s.%" PRIu64 EXPERIMENT_SUFFIX, stem, rank);
}

static bool rank_exists(const char *stem, uint64_t rank)
{
	AUTO_FREE char *path = rank_path(stem, rank);
	struct stat status;

	return !lstat(path, &status);
}

static enum owner owner_of(const char *group, const char *head)
{
	AUTO_CLOSE int fd = open(group, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char found[128] = "";

	if (fd < 0)
		return errno == ENOENT ? NOBODY : ANOTHER;
	for (int waited = 0; waited < PATIENCE_MS && !pread(fd, found, strlen(head), 0); waited++)
		usleep(1000);
	return text_equal(found, head) ? OUR_JOB : ANOTHER;
}

/* It is no failure if another has just done so. */
static struct error *write_group(const char *group, const char *head, const char *stem,
				 uint64_t size)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	AUTO_CLOSE int fd = open(group, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (fd < 0 && errno == EEXIST)
		return NULL;
	buffer_append_string(&text, head);
	for (uint64_t rank = 0; rank < size; rank++)
		buffer_printf(&text, "%s%s.%" PRIu64 EXPERIMENT_SUFFIX "\n",
			      strchr("# \t", *path_base(stem)) ? "./" : "", path_base(stem), rank);
	if (fd < 0 || !write_all(fd, text.data, text.size))
		return error_from_errno(errno, "cannot write group %s", group);
	return NULL;
}

/* A stem belongs to the job whose group has its name. That is made before any of its experiments.
 */
static struct error *try_stem(const char *stem, const struct job_place *place, bool *ret_is_ours)
{
	AUTO_FREE char *group = xasprintf("%s" GROUP_SUFFIX, stem);
	AUTO_FREE char *head = xasprintf(GROUP_FIRST_LINE "\n" MPI_GROUP_MARK "%s\n", place->job);
	bool is_free = owner_of(group, head) == NOBODY;

	for (uint64_t rank = 0; is_free && rank < place->size; rank++)
		is_free = !rank_exists(stem, rank);

	struct error *err = is_free ? write_group(group, head, stem, place->size) : NULL;
	*ret_is_ours = !err && owner_of(group, head) == OUR_JOB && !rank_exists(stem, place->rank);
	return err;
}

/* Of NAME.er, NAME.N.er or NAME.erg. */
static char *wanted_stem(const struct settings *settings)
{
	AUTO_FREE char *name = xstrdup(settings->experiment ?: settings->group ?: "test" GROUP_SUFFIX);
	uint64_t number;

	*strrchr(name, '.') = '\0';

	char *dot = strrchr(name, '.');
	if (settings->experiment && dot && text_to_unsigned(dot + 1, UINT64_MAX, &number))
		*dot = '\0';
	return path_join(settings->directory, name);
}

static void take_name(struct collect_options *options, char *path)
{
	struct settings *settings = &options->control.settings;

	free(settings->experiment);
	settings->experiment = path;
	free(TAKE(settings->directory));
	free(TAKE(settings->group));
	options->is_quiet = true;
}

struct error *mpi_job_name_rank(struct collect_options *options)
{
	struct job_place place;
	const bool is_rank = job_place_read(getpid(), &place);

	if (options->mpi_founder) {
		take_name(options, xasprintf("%s/" MPI_RANK_PREFIX "%" PRIu64 EXPERIMENT_SUFFIX,
					     options->mpi_founder, is_rank ? place.rank : 0));
		options->notes.size = 0;
		return NULL;
	}
	if (!is_rank || options->pid || options->action != COLLECT_RECORD)
		return NULL;

	AUTO_FREE char *wanted = wanted_stem(&options->control.settings);
	if (strpbrk(path_base(wanted), "\r\n"))
		return error_new("a group cannot list experiments whose names have a line break");
	for (unsigned turn = 1; turn <= MOST_STEMS; turn++) {
		AUTO_FREE char *stem =
			turn > 1 ? xasprintf("%s-%u", wanted, turn) : xstrdup(wanted);
		bool is_ours;
		struct error *err = try_stem(stem, &place, &is_ours);

		if (err)
			return err;
		if (!is_ours)
			continue;
		take_name(options, rank_path(stem, place.rank));
		if (!place.rank)
			reply_say(&options->warnings,
				  "Recording %" PRIu64
				  " ranks into %s.RANK.er, which load as %s" GROUP_SUFFIX,
				  place.size, stem, stem);
		return NULL;
	}
	return error_new("every name from %s to %s-%d is taken", wanted, wanted, MOST_STEMS);
}

typedef VECTOR(char *) word_list;

/* Each program of the job follows a `--`, and a `:` goes on to the launcher's words for the next.
 */
static void insert_collectors(const struct collect_options *options, char *self, char *founder,
			      word_list *words)
{
	bool is_launchers = true;

	for (char **word = options->program; *word; word++) {
		if (!is_launchers || !text_equal(*word, "--")) {
			is_launchers |= text_equal(*word, ":");
			vector_push(words, *word);
			continue;
		}
		vector_push(words, self);
		vector_push(words, "collect");
		vector_push(words, founder);
		for (char **option = options->first_option; option < options->program; option++)
			vector_push(words, *option);
		if (!text_equal(vector_last(words), "--"))
			vector_push(words, "--");
		is_launchers = false;
	}
	vector_push(words, NULL);
}

static void take_nothing(void *context UNUSED)
{
}

static struct error *start_launcher(const struct collect_options *options, const char *path,
				    const char *experiment, const char *job, pid_t *ret)
{
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL),
		       *absolute = realpath(experiment, NULL);
	word_list words = { 0 };
	struct launch launch;

	if (!self || !absolute)
		return error_from_errno(errno, "cannot tell the ranks where %s is",
					self ? experiment : "dwell");

	AUTO_FREE char *founder = xasprintf("--" MPI_FOUNDER_OPTION "=%s:%s", job, absolute);
	insert_collectors(options, self, founder, &words);

	struct error *err = launch_prepare(&launch, path, words.items);
	if (!err && (err = launch_release(&launch, NULL)))
		launch_abandon(&launch);
	if (!err)
		*ret = launch.pid;
	vector_deinit(&words);
	return err;
}

static struct error *run_job(struct collect_options *options, const char *path, int message_fd,
			     struct parent *parent)
{
	const struct store_names names = collection_names(&options->control.settings);
	AUTO_FREE char *experiment = NULL,
		       *job = xasprintf("%016" PRIx64, clock_read(CLOCK_REALTIME));
	AUTO(writer_destroy) struct writer *writer = NULL;
	AUTO_DEINIT(buffer_deinit) struct buffer word = { 0 };
	pid_t pid = 0;
	struct error *err =
		store_create_with_notes(&names, buffer_string(&options->notes), &experiment);

	if (err)
		return err;
	if ((err = writer_create(experiment, &writer)) ||
	    (err = start_launcher(options, path, experiment, job, &pid))) {
		store_discard(experiment);
		return err;
	}
	reply_say(&options->warnings, "Recording the ranks of %s into %s", options->program[0],
		  experiment);
	messages_show(&options->warnings, PROGRAM, message_fd, message_fd);
	run_describe(writer, &(struct run_description){ .pid = (uint64_t)pid,
							.executable = path,
							.started_by = "collect",
							.arguments = options->program,
							.is_here = true });
	run_add_setting(writer, MPI_JOB_SETTING, job);

	AUTO(error_destroy) struct error *unwritten = writer_flush(writer);
	if ((err = parent_init_alone(parent, pid)))
		return err;
	parent_wait_for_exit(parent, -1, take_nothing, NULL);
	text_append_shell_word(&word, experiment);
	reply_say(&options->warnings, "Next: dwell view %s   or   dwell print -ranks %s",
		  buffer_string(&word), buffer_string(&word));

	const int status = parent_peek_status(parent);
	return TAKE(unwritten) ?: run_finish(writer, &status) ?: store_join_group(&names, experiment);
}

int mpi_job_launch(struct collect_options *options, const char *path, int message_fd)
{
	struct parent parent = { 0 };
	struct error *err = run_job(options, path, message_fd, &parent);

	messages_show(&options->warnings, PROGRAM, message_fd, message_fd);
	return parent_finish_with(&parent, error_report(PROGRAM, err));
}
