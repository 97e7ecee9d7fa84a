#include "config.h"

#include "viewer/cli/label.h"

#include <ctype.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/analysis/filter/keywords.h"
#include "viewer/analysis/filter/labels.h"

#define MAX_SECONDS UINT64_C(1000000000)

struct request {
	const char *path, *name;
	text_list markers, comments;
	bool is_answered; /* by --help or -V */
};

static void print_help(void)
{
	puts("Usage: dwell label -o EXPERIMENT -n NAME [-t start|stop[=TIME]]... [-C TEXT]...\n"
	     "Name stretches of time in an experiment, also while it is being recorded.\n"
	     "Using a name again adds to it.\n\n"
	     "TIME is [[hh:]mm:]ss[.frac] from the start of the experiment, or @ for now (the\n"
	     "default), or @+TIME or @-TIME. -C adds a comment, which 'describe' shows.\n\n"
	     "Example:\n"
	     "  dwell label -o test.1.er -n warmup -t start=0 -t stop=1:30.5\n"
	     "  dwell print -filters '!warmup' -functions test.1.er");
}

static struct error *parse_arguments(int argc, char **argv, struct request *request)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, { 0 } };

	for (int option; (option = getopt_long(argc, argv, ":o:n:t:C:hV", options, NULL)) != -1;) {
		if ((option == 'o' && request->path) || (option == 'n' && request->name))
			return error_new("give -%c once", option);
		request->is_answered |= option == 'h' || option == 'V';
		if (option == 'o')
			request->path = optarg;
		else if (option == 'n')
			request->name = optarg;
		else if (option == 't')
			vector_push(&request->markers, optarg);
		else if (option == 'C')
			vector_push(&request->comments, optarg);
		else if (option == 'h')
			print_help();
		else if (option == 'V')
			puts("dwell label " PACKAGE_VERSION);
		else
			return error_new(option == ':' ? "%s needs a value"
						       : "unknown option %s; try --help",
					 argv[optind - 1]);
	}
	if (optind < argc)
		return error_new("unexpected argument '%s'; try --help", argv[optind]);
	return NULL;
}

/* [[hh:]mm:]ss[.frac] */
static bool parse_duration(const char *text, int64_t *ret)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *fraction = copy, *rest = strsep(&fraction, ".");
	uint64_t seconds = 0, part, nanoseconds = 0;

	if (!*rest && fraction && *fraction)
		rest = NULL;
	for (int parts = 0; rest; parts++) {
		if (parts == 3 ||
		    !text_to_unsigned(strsep(&rest, ":"), parts ? 59 : MAX_SECONDS, &part))
			return false;
		seconds = seconds * 60 + part;
	}
	for (uint64_t scale = NS_PER_SECOND / 10; fraction && *fraction; fraction++, scale /= 10) {
		if (!isdigit((unsigned char)*fraction))
			return false;
		nanoseconds += scale * (*fraction - '0');
	}
	*ret = (int64_t)(MIN(seconds, MAX_SECONDS) * NS_PER_SECOND + nanoseconds);
	return seconds <= MAX_SECONDS;
}

static bool parse_time(const char *text, int64_t now, int64_t *ret)
{
	int64_t offset = 0;

	if (*text != '@')
		return parse_duration(text, ret);
	if (text[1] && (!strchr("+-", text[1]) || !parse_duration(text + 2, &offset)))
		return false;
	*ret = MAX(text[1] == '-' ? now - offset : now + offset, 0);
	return true;
}

static struct error *add_marker(const char *program, const char *name, const char *marker,
				int64_t now, struct label_list *labels, struct buffer *lines)
{
	AUTO_FREE char *verb = xstrndup(marker, strcspn(marker, "="));
	const char *value = marker + strlen(verb);
	const bool is_start = text_equal(verb, "start");
	int64_t time;

	if ((!is_start && !text_equal(verb, "stop")) ||
	    !parse_time(*value ? value + 1 : "@", now, &time))
		return error_new("-t %s: give start or stop, and perhaps =[[hh:]mm:]ss[.frac], "
				 "=@+TIME or =@-TIME",
				 marker);
	if (labels_mark(labels, name, is_start, time))
		buffer_printf(lines, "%s %s %" PRId64 "\n", name, verb, time);
	else
		fprintf(stderr, "%s: warning: -t %s is ignored: %s %s\n", program, marker, name,
			is_start ? "has been started and not stopped"
				 : "was not started before then");
	return NULL;
}

static struct error *compose(const char *program, const struct request *request, int64_t now,
			     struct buffer *lines)
{
	AUTO_DEINIT(labels_deinit) struct label_list labels = { 0 };
	struct error *err = labels_read_file(&labels, request->path);

	for (size_t i = 0; !err && i < request->markers.count; i++)
		err = add_marker(program, request->name, request->markers.items[i], now, &labels,
				 lines);
	vector_for_each (comment, &request->comments) {
		AUTO_FREE char *printable = text_printable(*comment);

		buffer_printf(lines, "%s comment %s\n", request->name, printable);
	}
	return err;
}

static struct error *append(const char *program, const struct request *request, int64_t now)
{
	AUTO_FREE char *path = path_join(request->path, EXPERIMENT_LABELS);
	AUTO_CLOSE int directory = open(request->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_DEINIT(buffer_deinit) struct buffer lines = { 0 };
	struct stat status;
	char last = '\n';

	if (directory < 0)
		return error_from_errno(errno, "cannot label %s", request->path);
	flock(directory, LOCK_EX);
	struct error *err = compose(program, request, now, &lines);
	if (err || !lines.size)
		return err;
	AUTO_CLOSE int fd =
		open(path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
	if (fd < 0 || fstat(fd, &status))
		return error_from_errno(errno, "cannot open %s", path);
	if (!S_ISREG(status.st_mode))
		return error_new("%s is not a regular file", path);
	if (status.st_size + lines.size >= MAX_LABELS_SIZE)
		return error_new("%s would pass the limit of %d bytes", path, MAX_LABELS_SIZE);
	/* An editor may have left the last line without its end. */
	const bool is_open = pread(fd, &last, 1, status.st_size - 1) == 1 && last != '\n';
	if (write_all(fd, "\n", is_open) && write_all(fd, lines.data, lines.size))
		return NULL;
	err = error_from_errno(errno, "cannot write %s", path);
	return ftruncate(fd, status.st_size) ? error_wrap(err, "half a line is left") : err;
}

static struct error *run(const char *program, const struct request *request)
{
	const uint64_t now = clock_read(CLOCK_REALTIME);
	AUTO(session_destroy) struct session *session = NULL;
	const char *path = request->path;

	if (!path || !request->name || !(request->markers.count + request->comments.count))
		return error_new("give -o EXPERIMENT, -n NAME, and -t or -C; try --help");
	if (text_ends_with(path, GROUP_SUFFIX))
		return error_new("%s is a group; label one experiment at a time", path);
	struct error *err = session_open(&(text_list){ &path, 1, 1 }, &session);
	if (err || (err = keyword_check_new(session, request->name)))
		return err;
	const uint64_t epoch = MIN(session->experiments.items[0]->run.epoch, now);
	return append(program, request, (int64_t)(now - epoch));
}

struct error *label_main(const char *program, int argc, char **argv)
{
	struct request request = { 0 };
	struct error *err = parse_arguments(argc, argv, &request);

	if (!err && !request.is_answered)
		err = run(program, &request);
	vector_deinit(&request.markers);
	vector_deinit(&request.comments);
	return err;
}
