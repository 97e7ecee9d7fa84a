#include "config.h"

#include "viewer/export/export.h"
#include "viewer/reader/overwrite.h"

#include <getopt.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/analysis/filter/criteria.h"

#define DEFAULT_METRIC "totalcpu"

static const struct export_format *const formats[] = {
	&folded_format, &flamegraph_format, &pprof_format,
	&trace_format,	&callgrind_format,  &raw_format,
};

struct request {
	const struct export_format *format;
	const char *metric, *output, *filter;
	text_list paths;
	struct naming naming;
	enum view_mode view_mode;
	bool folds_inlines, wants_help, wants_version;
};

/* With the clock off, the first that reports would show. */
static const char *default_metric(const struct session *session)
{
	const int usual = session_find_metric(session, DEFAULT_METRIC);

	vector_for_each (metric, &session->metrics)
		if (usual >= 0 && !session->metrics.items[usual].flags && metric->flags)
			return metric->name;
	return DEFAULT_METRIC;
}

static void print_help(void)
{
	puts("Usage: dwell export FORMAT [-m METRIC] [-o FILE] [experiment...]\n"
	     "Write experiments, summed, in another tool's format. With none named, the newest\n"
	     "in the current directory is used.\n\nFormats:");
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		printf("  %-12s%s\n", formats[i]->name, formats[i]->summary);
	puts("\nOptions:\n"
	     "  -m, --metric METRIC  totalcpu, user, system, total...; times are in ns. Without it,\n"
	     "                       folded and flamegraph take totalcpu, the others everything\n"
	     "  -o, --output FILE    write there instead of to standard output\n"
	     "  --filter EXPR        only the events for which EXPR is true, as in dwell print\n"
	     "  --inlines on|off     off counts inlined functions as part of their callers\n"
	     "  --name FORM          long, short or mangled names; add :soname for objects\n"
	     "  --viewmode MODE      user, expert or machine stacks, for OpenMP and Java\n"
	     "\nExamples:\n"
	     "  dwell export flamegraph -o profile.svg\n"
	     "  dwell export pprof -o profile.pb.gz && go tool pprof -top profile.pb.gz\n"
	     "  dwell export folded -m system -o system.folded test.1.er test.2.er");
}

static struct error *choose_format(const char *name, struct request *request)
{
	AUTO_DEINIT(buffer_deinit) struct buffer known = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (name && text_equal(name, formats[i]->name)) {
			request->format = formats[i];
			return NULL;
		}
		buffer_printf(&known, " %s", formats[i]->name);
	}
	if (!name)
		return error_new("no format given; the formats are:%s", buffer_string(&known));
	return error_new("unknown format '%s'; the formats are:%s", name, buffer_string(&known));
}

static struct error *parse_arguments(int argc, char **argv, struct request *request)
{
	static const struct option options[] = {
		{ "metric", required_argument, NULL, 'm' },
		{ "output", required_argument, NULL, 'o' },
		{ "filter", required_argument, NULL, 'f' },
		{ "inlines", required_argument, NULL, 'i' },
		{ "name", required_argument, NULL, 'n' },
		{ "viewmode", required_argument, NULL, 'v' },
		{ "version", no_argument, NULL, 'V' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct error *err = NULL;

	for (int option;
	     !err && (option = getopt_long(argc, argv, ":m:o:hV", options, NULL)) != -1;) {
		if (option == 'm')
			request->metric = optarg;
		else if (option == 'o')
			request->output = optarg;
		else if (option == 'f')
			request->filter = optarg;
		else if (option == 'i' && !text_equal(optarg, "on") && !text_equal(optarg, "off"))
			return error_new("--inlines: give 'on' or 'off', not '%s'", optarg);
		else if (option == 'i')
			request->folds_inlines = text_equal(optarg, "off");
		else if (option == 'n')
			err = error_wrap(naming_parse(optarg, &request->naming), "--name");
		else if (option == 'v')
			err = error_wrap(view_mode_parse(optarg, &request->view_mode),
					 "--viewmode");
		else if (option == 'h')
			request->wants_help = true;
		else if (option == 'V')
			request->wants_version = true;
		else if (option == ':')
			return error_new("%s needs a value", argv[optind - 1]);
		else if (optopt)
			return error_new("unknown option -%c; try --help", optopt);
		else
			return error_new("unknown option %s; try --help", argv[optind - 1]);
	}
	for (int i = optind + 1; i < argc; i++)
		vector_push(&request->paths, argv[i]);
	return err || request->wants_help || request->wants_version
		       ? err
		       : choose_format(argv[optind], request);
}

static struct error *write_output(const struct request *request, struct export_job *job)
{
	const struct export_format *format = request->format;
	const bool to_file = request->output && !text_equal(request->output, "-");
	struct error *err = format->check ? format->check(job) : NULL;

	if (err || (to_file &&
		    (err = overwrite_check(request->output, &job->profile->session->experiments))))
		return err;
	if (!to_file && format->is_binary && isatty(STDOUT_FILENO))
		return error_new("%s is not text: name a file with -o", format->name);
	job->out = to_file ? fopen(request->output, "we") : stdout;
	if (!job->out)
		return error_from_errno(errno, "cannot create %s", request->output);
	err = format->write(job);
	if (to_file && (ferror(job->out) | fclose(job->out)) && !err)
		return error_from_errno(errno, "cannot write %s", request->output);
	return err;
}

static struct error *run(const char *program, const struct request *request)
{
	AUTO(session_destroy) struct session *session = NULL;
	AUTO(profile_destroy) struct profile *profile = NULL;
	struct error *err = session_open(&request->paths, &session);

	if (err)
		return err;
	session->folds_inlines = request->folds_inlines;
	session->naming = request->naming;
	session->view_mode = request->view_mode;
	if (request->filter && (err = criteria_set_filter(session, request->filter)))
		return error_wrap(err, "--filter");
	AUTO_FREE char *warning = criteria_take_warning(session);
	if (warning)
		fprintf(stderr, "%s: warning: %s\n", program, warning);
	const char *name = request->metric ? request->metric : default_metric(session);
	const int metric = session_find_metric(session, name);
	if (metric < 0 && request->metric &&
	    (session->metrics.count || strcasecmp(name, DEFAULT_METRIC) != 0))
		return session_unknown_metric(session, name);
	if (metric >= 0 && session->metrics.items[metric].is_ratio)
		return error_new("%s is a ratio, which stacks cannot add up: export its counters",
				 name);
	const struct selection all = { .experiment_count = session->experiments.count,
				       .by_location = request->format->by_location,
				       .maps_stacks = request->format->maps_stacks };
	if ((err = profile_build(session, &all, &profile)))
		return err;
	/* Without the default metric, as in imported stacks, the first stands in. */
	struct export_job job = { .profile = profile,
				  .metric = MAX(metric, 0),
				  .is_metric_named = request->metric && metric >= 0,
				  .filter = request->filter };
	if ((err = write_output(request, &job)))
		return err;
	return session_report_problems(session, program);
}

struct error *export_main(const char *program, int argc, char **argv)
{
	struct request request = { 0 };
	struct error *err = parse_arguments(argc, argv, &request);

	if (!err && request.wants_help)
		print_help();
	else if (!err && request.wants_version)
		puts(PACKAGE_STRING);
	else if (!err && request.format)
		err = run(program, &request);
	vector_deinit(&request.paths);
	return err;
}
