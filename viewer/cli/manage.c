#include "config.h"

#include "viewer/cli/manage.h"

#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/chunk.h"
#include "viewer/cli/folder.h"
#include "viewer/reader/group.h"

#define TRANSFER_USAGE(verb) \
	"Usage: %1$s EXPERIMENT NEW.er\n" \
	"       %1$s EXPERIMENT... DIRECTORY\n" verb " experiments, and never overwrites one.\n" \
	"\nExample:\n  %1$s test.1.er before.er\n"
#define REMOVE_USAGE \
	"Usage: %1$s [-f] EXPERIMENT|GROUP...\n" \
	"Removes experiments, and groups with their members, and nothing else.\n" \
	"  -f   say nothing and always succeed\n" \
	"\nExample:\n  %1$s test.*.er\n"

struct options {
	bool is_done, force;
};

static struct error *parse(const char *program, int argc, char **argv, const char *letters,
			   const char *usage, struct options *ret)
{
	static const struct option long_options[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
		{ 0 },
	};

	*ret = (struct options){ 0 };
	opterr = 0;
	for (int option; (option = getopt_long(argc, argv, letters, long_options, NULL)) != -1;) {
		if (option == '?')
			return error_new("unknown option %s; see `%s --help`", argv[optind - 1],
					 program);
		if (option == 'h')
			printf(usage, program);
		if (option == 'V')
			puts(PACKAGE_STRING);
		ret->force |= option == 'f';
		ret->is_done |= option != 'f';
	}
	return NULL;
}

/* A descendant keeps its binaries in its founder's archives, and would lose them by leaving. */
static struct error *take_archives(const char *from, const char *to)
{
	AUTO_FREE char *founder = path_directory(from);
	AUTO_FREE char *archives = path_join(founder, EXPERIMENT_ARCHIVES);
	AUTO_FREE char *own = path_join(to, EXPERIMENT_ARCHIVES);

	if (!folder_is_experiment(founder) || access(archives, F_OK) || mkdir(own, 0777))
		return NULL;
	return folder_copy(archives, own);
}

static struct error *check_destination(const char *from, const char *to)
{
	AUTO_FREE char *parent = path_directory(to);
	AUTO_FREE char *real_parent = realpath(parent, NULL);
	AUTO_FREE char *real_from = realpath(from, NULL);

	if (!real_parent || !real_from)
		return error_from_errno(errno, "cannot create %s", to);
	if (!text_ends_with(to, EXPERIMENT_SUFFIX))
		return error_new(
			"%s is not a directory, nor a name that ends in " EXPERIMENT_SUFFIX, to);

	const size_t length = strlen(real_from);
	if (text_starts_with(real_parent, real_from) &&
	    (!real_parent[length] || real_parent[length] == '/'))
		return error_new("cannot put %s inside itself", from);
	if (mkdir(to, 0777) == 0)
		return NULL;
	return errno == EEXIST ? error_new("%s already exists", to)
			       : error_from_errno(errno, "cannot create %s", to);
}

static struct error *make_durable(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return syncfs(fd) ? error_from_errno(errno, "cannot write %s", path) : NULL;
}

static struct error *transfer(const char *from, const char *to, bool is_move)
{
	struct error *err = folder_check(from);

	/* The destination is claimed as an empty folder, which is all that a rename can replace. */
	if (err || (err = check_destination(from, to)))
		return err;
	if (is_move && rename(from, to) == 0)
		return take_archives(from, to);
	if (is_move && errno != EXDEV)
		err = error_from_errno(errno, "cannot move %s to %s", from, to);
	if (err || (err = folder_copy(from, to)) || (err = take_archives(from, to)) ||
	    (is_move && (err = make_durable(to)))) {
		error_destroy(folder_remove(to));
		return err;
	}
	return is_move ? folder_remove(from) : NULL;
}

static struct error *transfer_all(const char *program, int argc, char **argv, bool is_move)
{
	struct options options;
	struct error *err =
		parse(program, argc, argv, "V",
		      is_move ? TRANSFER_USAGE("Moves") : TRANSFER_USAGE("Copies"), &options);
	struct stat status;

	if (err || options.is_done)
		return err;
	if (argc - optind < 2)
		return error_new("name an experiment and where it goes; see `%s --help`", program);

	AUTO_FREE char *last = folder_name(argv[argc - 1]);
	const bool is_into = stat(last, &status) == 0 && S_ISDIR(status.st_mode) &&
			     !text_ends_with(last, EXPERIMENT_SUFFIX);
	if (!is_into && argc - optind > 2)
		return error_new("%s is not a directory to put experiments in", last);
	for (int i = optind; i < argc - 1 && !err; i++) {
		AUTO_FREE char *from = folder_name(argv[i]);
		AUTO_FREE char *to = is_into ? path_join(last, path_base(from)) : xstrdup(last);

		err = transfer(from, to, is_move);
	}
	return err;
}

struct error *copy_main(const char *program, int argc, char **argv)
{
	return transfer_all(program, argc, argv, false);
}

struct error *move_main(const char *program, int argc, char **argv)
{
	return transfer_all(program, argc, argv, true);
}

static struct error *remove_experiment(const char *path, bool only_check)
{
	AUTO_FREE char *name = folder_name(path);
	struct error *err = folder_check(name);

	return err || only_check ? err : folder_remove(name);
}

/* Every member is checked before any goes. One that has gone already is no obstacle. */
static struct error *remove_group(const char *path)
{
	AUTO_DEINIT(group_deinit) member_list members = { 0 };
	struct error *err = group_read(path, &members);

	for (int only_check = 1; !err && only_check >= 0; only_check--) {
		vector_for_each (member, &members) {
			err = remove_experiment(member->path, only_check);
			if (err && err->errnum != ENOENT)
				return error_wrap(err, "%s, line %zu", path, member->line);
			error_destroy(TAKE(err));
		}
	}
	return err || unlink(path) == 0 ? err : error_from_errno(errno, "cannot remove %s", path);
}

struct error *remove_main(const char *program, int argc, char **argv)
{
	struct options options;
	struct error *last = parse(program, argc, argv, "fV", REMOVE_USAGE, &options);

	if (last || options.is_done)
		return last;
	if (optind == argc && !options.force)
		return error_new("name an experiment or a group; see `%s --help`", program);
	for (int i = optind; i < argc; i++) {
		struct error *err = group_is_at(argv[i]) ? remove_group(argv[i])
							 : remove_experiment(argv[i], false);

		if (options.force) {
			error_destroy(err);
		} else if (err) {
			error_report(program, last);
			last = err;
		}
	}
	return last;
}
