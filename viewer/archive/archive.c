#include "config.h"

#include "viewer/archive/archive.h"

#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/records.h"
#include "viewer/archive/job.h"
#include "viewer/reader/load.h"

struct request {
	struct job job;
	bool skips_descendants, is_answered;
	const char *pattern, *shared_folder;
};

typedef VECTOR(struct build) build_list;

static void print_help(void)
{
	puts("Usage: dwell archive [-nqF] [-s no|used|all [-m REGEX]] [-d FOLDER] [experiment...]\n"
	     "Copy programs, libraries, debug files and sources into experiments, so that they read\n"
	     "the same after a rebuild or on another machine. With none named, the newest is used.\n"
	     "\nOptions:\n"
	     "  -s, --sources WHICH   no (the default), used (code that has events), or all\n"
	     "  -m, --match REGEX     only the sources whose path matches\n"
	     "  -d, -r, --share FOLDER  keep one copy of each file there, for many experiments\n"
	     "  -n, --no-descendants  leave out descendant processes\n"
	     "  -F, --force           copy again what is archived, where the original still fits\n"
	     "  -q, --quiet           print errors only\n"
	     "  -V, --version\n"
	     "\nExamples:\n"
	     "  dwell archive -s used test.1.er\n"
	     "  dwell archive -s all -m \"^$HOME/\" nightly.erg");
}

static struct error *choose_sources(const char *word, enum source_choice *ret)
{
	if (text_equal(word, "no"))
		*ret = SOURCES_NONE;
	else if (text_equal(word, "used") || text_equal(word, "usedsrc"))
		*ret = SOURCES_USED;
	else if (text_equal(word, "all") || text_equal(word, "src"))
		*ret = SOURCES_ALL;
	else
		return error_new("invalid choice of sources '%s': use no, used or all", word);
	return NULL;
}

static struct error *take_option(int option, const char *word, struct request *request)
{
	switch (option) {
	case 's':
		return choose_sources(optarg, &request->job.sources);
	case 'm':
		request->pattern = optarg;
		return NULL;
	case 'd':
	case 'r':
		request->shared_folder = optarg;
		return NULL;
	case 'n':
		request->skips_descendants = true;
		return NULL;
	case 'A': /* Studio 12 copied load objects only when asked */
		return NULL;
	case 'F':
		request->job.rewrites = true;
		return NULL;
	case 'q':
		request->job.is_quiet = true;
		return NULL;
	case 'V':
	case 'h':
		option == 'h' ? print_help() : (void)puts(PACKAGE_STRING);
		request->is_answered = true;
		return NULL;
	case ':':
		return error_new("option %s needs a value", word);
	default:
		return optopt ? error_new("unknown option -%c; see `dwell archive --help`", optopt)
			      : error_new("unknown option %s; see `dwell archive --help`", word);
	}
}

static struct error *parse_options(int argc, char **argv, struct request *request)
{
	static const struct option options[] = {
		{ "sources", required_argument, NULL, 's' },
		{ "match", required_argument, NULL, 'm' },
		{ "share", required_argument, NULL, 'd' },
		{ "no-descendants", no_argument, NULL, 'n' },
		{ "force", no_argument, NULL, 'F' },
		{ "quiet", no_argument, NULL, 'q' },
		{ "version", no_argument, NULL, 'V' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct error *err = NULL;

	for (int option;
	     !err && !request->is_answered &&
	     (option = getopt_long(argc, argv, ":s:m:d:r:nAFqVh", options, NULL)) != -1;)
		err = take_option(option, argv[optind - 1], request);
	if (!err && request->pattern && request->job.sources == SOURCES_NONE)
		return error_new("-m chooses among sources, so it needs -s used or -s all");
	return err;
}

static struct build *find_build(build_list *builds, const struct experiment *experiment,
				const struct load_object *object)
{
	vector_for_each (build, builds)
		if (text_equal(build->object->archive, object->archive))
			return build;
	vector_push(builds, (struct build){ .experiment = experiment, .object = object });
	return &vector_last(builds);
}

static void add_builds(build_list *builds, const struct experiment *experiment)
{
	/* By object; one more than the index of its build. */
	AUTO_FREE size_t *numbers = xcalloc(experiment->objects.count, sizeof(*numbers));

	for (size_t i = 0; i < experiment->objects.count; i++) {
		if (experiment->objects.items[i].type != STORED_ELF)
			continue;
		const struct build *build =
			find_build(builds, experiment, &experiment->objects.items[i]);
		numbers[i] = (size_t)(build - builds->items) + 1;
	}
	vector_for_each (frame, &experiment->frames)
		if (numbers[frame->object])
			vector_push(&builds->items[numbers[frame->object] - 1].offsets,
				    frame->offset);
}

/* Archives the builds that have been gathered into the archives of @owner, and forgets them. */
static struct error *archive_builds(struct job *job, const struct experiment *owner,
				    build_list *builds)
{
	AUTO_DEINIT(shelf_deinit) struct shelf shelf;
	struct error *err = shelf_init(&shelf, owner, job->shared_fd);

	vector_for_each (build, builds) {
		if (!err && !job->failure)
			archive_build(job, &shelf, build);
		vector_deinit(&build->offsets);
	}
	vector_deinit(builds);
	return err ? err : TAKE(job->failure);
}

static bool has_own_archives(const struct experiment *experiment)
{
	return !experiment->is_descendant ||
	       !text_ends_with(experiment->archives, "/../" EXPERIMENT_ARCHIVES);
}

/* @family is a founder and its descendants. */
static struct error *archive_family(struct job *job, struct experiment **family, size_t count)
{
	struct error *err = NULL;

	for (size_t owner = 0; !err && owner < count; owner++) {
		build_list builds = { 0 };

		if (!has_own_archives(family[owner]))
			continue;
		add_builds(&builds, family[owner]);
		for (size_t i = 1; owner == 0 && i < count; i++)
			if (!has_own_archives(family[i]))
				add_builds(&builds, family[i]);
		err = archive_builds(job, family[owner], &builds);
	}
	return err;
}

static void report(struct job *job, const struct experiment *founder)
{
	AUTO_FREE char *name = text_printable(founder->path);
	const size_t *added = job->added;

	if (founder->state == EXPERIMENT_LIVE)
		job_warn(job, "%s is still being recorded, and may come to need more", name);
	if (!job->is_quiet)
		printf("Added to %s: %zu load object%s, %zu debug file%s, %zu source file%s.\n",
		       name, added[ROLE_OBJECT], added[ROLE_OBJECT] == 1 ? "" : "s",
		       added[ROLE_DEBUG], added[ROLE_DEBUG] == 1 ? "" : "s", added[ROLE_SOURCE],
		       added[ROLE_SOURCE] == 1 ? "" : "s");
	memset(job->added, 0, sizeof(job->added));
}

static struct error *archive_all(struct request *request, const experiment_list *list)
{
	struct job *job = &request->job;

	for (size_t first = 0, end; first < list->count; first = end) {
		for (end = first + 1; end < list->count && list->items[end]->is_descendant;)
			end++;
		struct error *err = archive_family(job, &list->items[first],
						   request->skips_descendants ? 1 : end - first);
		if (err)
			return err;
		report(job, list->items[first]);
	}
	if (job->unshared)
		job_warn(
			job,
			"%zu of the files are private copies: %s is on another file system, is not "
			"writable, or has other files of their names",
			job->unshared, request->shared_folder);
	if (job->missing_objects)
		return error_new("%zu of the load objects could not be archived",
				 job->missing_objects);
	return NULL;
}

static struct error *run(struct request *request, int count, char **paths)
{
	AUTO_DEINIT(experiments_deinit) experiment_list list = { 0 };
	const char *shared = request->shared_folder;
	AUTO_FREE char *newest = NULL;
	AUTO_CLOSE int shared_fd = -1;
	struct error *err = count ? NULL : experiments_find_newest(&newest);

	if (!err && newest)
		err = experiments_load(&list, newest);
	for (int i = 0; !err && i < count; i++)
		err = experiments_load(&list, paths[i]);
	if (err)
		return err;
	if (shared && ((mkdir(shared, 0777) && errno != EEXIST) ||
		       (shared_fd = open(shared, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0))
		return error_from_errno(errno, "cannot use the folder %s", shared);
	request->job.shared_fd = shared_fd;
	return archive_all(request, &list);
}

struct error *archive_main(const char *program, int argc, char **argv)
{
	struct request request = { .job.program = program };
	struct error *err = parse_options(argc, argv, &request);
	regex_t filter;

	if (err || request.is_answered)
		return err;
	const int status =
		regcomp(&filter, request.pattern ? request.pattern : "", REG_EXTENDED | REG_NOSUB);
	if (status) {
		char reason[100];

		regerror(status, &filter, reason, sizeof(reason));
		return error_new("invalid pattern '%s': %s", request.pattern, reason);
	}
	request.job.source_filter = &filter;
	err = run(&request, argc - optind, argv + optind);
	regfree(&filter);
	return err;
}
