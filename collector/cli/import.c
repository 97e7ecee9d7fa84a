/* `dwell import`: folded stacks or a callgrind file as an experiment. */
#include "config.h"

#include <getopt.h>
#include <stdio.h>
#include <sys/stat.h>

#include "collector/base/folded.h"
#include "collector/base/text.h"
#include "collector/cli/commands.h"
#include "collector/cli/counting.h"
#include "collector/format/imported.h"
#include "collector/writer/store.h"
#include "collector/writer/writer.h"

struct request {
	const char *input, *output;
	const struct import_unit *unit;
	bool wants_help, is_callgrind, has_unit;
};

static const char help[] =
	"Usage: dwell import FILE [-o NAME.er] [--unit UNIT]\n"
	"Make an experiment of folded stacks: lines of 'outer;...;leaf VALUE'. FILE may be -.\n"
	"A callgrind file is recognised, and needs no unit.\n\n"
	"  --callgrind           read it as one: for a pipe\n"
	"  -o, --output NAME.er  the experiment, which must not exist; test.N.er by default\n"
	"  -u, --unit UNIT       what the values are: samples (the default), bytes, or CPU time\n"
	"                        in ns, us, ms or s. 'dwell export folded' writes times in ns\n\n"
	"Example:\n"
	"  perf script | stackcollapse-perf.pl | dwell import - -o perf.er";

static struct error *choose_unit(const char *name, struct request *request)
{
	AUTO_DEINIT(buffer_deinit) struct buffer known = { 0 };

	for (request->unit = import_units; request->unit->name; request->unit++) {
		if (text_equal(name, request->unit->name))
			return NULL;
		buffer_printf(&known, " %s", request->unit->name);
	}
	return error_new("unknown unit '%s'; the units are:%s", name, buffer_string(&known));
}

static struct error *parse_arguments(int argc, char **argv, struct request *request)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "unit", required_argument, NULL, 'u' },
		{ "callgrind", no_argument, NULL, 'c' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	const char *unit = import_units[0].name;

	for (int option; (option = getopt_long(argc, argv, ":o:u:h", options, NULL)) != -1;) {
		if (option == 'o')
			request->output = optarg;
		else if (option == 'u')
			unit = optarg;
		else if (option == 'c')
			request->is_callgrind = true;
		else if (option == 'h')
			request->wants_help = true;
		else
			return error_new(option == ':' ? "%s needs a value"
						       : "unknown option %s; try --help",
					 argv[optind - 1]);
	}
	if (!request->wants_help && optind != argc - 1)
		return error_new("give one file of folded stacks; try --help");
	if (request->output && !text_ends_with(request->output, EXPERIMENT_SUFFIX))
		return error_new("the name of an experiment must end in " EXPERIMENT_SUFFIX ": %s",
				 request->output);
	request->has_unit = unit != import_units[0].name;
	request->input = argv[optind];
	return choose_unit(unit, request);
}

static frame_id add_function(struct writer *writer, uint32_t object, size_t index, const char *name)
{
	struct stored_frame frame = { .offset = import_artificial(name) };

	if (frame.offset == ARTIFICIAL_COUNT) {
		struct record symbol = { .type = RECORD_SYMBOL };

		frame = (struct stored_frame){ .offset = index, .object = object };
		record_number(&symbol, SYMBOL_OBJECT, object);
		record_number(&symbol, SYMBOL_OFFSET, index);
		record_number(&symbol, SYMBOL_SIZE, 1);
		record_text(&symbol, SYMBOL_NAME, name);
		writer_add_record(writer, &symbol);
	}
	return stack_table_frame(writer_stacks(writer), frame);
}

static void add_stacks(struct writer *writer, const struct folded *folded,
		       const struct kind_spec *kind)
{
	const struct stored_object code = { .type = STORED_GENERATED, .path = IMPORT_OBJECT_PATH };
	const uint32_t object = writer_add_object(writer, &code);
	AUTO_FREE frame_id *frames = xcalloc(folded->names.count, sizeof(*frames));
	AUTO_FREE stack_id *ids = xcalloc(folded->stacks.count, sizeof(*ids));

	for (size_t i = 0; i < folded->names.count; i++)
		frames[i] = add_function(writer, object, i, folded->names.items[i]);
	writer_add_kind(writer, kind);
	for (size_t i = 0; i < folded->stacks.count; i++) {
		const struct folded_stack *stack = &folded->stacks.items[i];

		if (i != EMPTY_STACK)
			ids[i] = stack_table_push(writer_stacks(writer), ids[stack->parent],
						  frames[stack->name]);
		if (stack->value)
			writer_add_event(
				writer, kind,
				&(struct event){ .stack = ids[i], .fields = &stack->value });
	}
}

static struct error *write_experiment(const char *path, const struct folded *folded,
				      const struct import_unit *unit)
{
	AUTO(writer_destroy) struct writer *writer = NULL;
	struct record run = { .type = RECORD_RUN }, setting = { .type = RECORD_SETTING };
	struct error *err = writer_create(path, &writer);

	if (err)
		return err;
	record_text(&run, RUN_VERSION, PACKAGE_VERSION);
	record_number(&run, RUN_UID, getuid());
	record_text(&run, RUN_STARTED_BY, "import");
	writer_add_record(writer, &run);
	record_text(&setting, SETTING_NAME, IMPORT_SETTING);
	record_text(&setting, SETTING_VALUE, unit->meaning);
	writer_add_record(writer, &setting);
	add_stacks(writer, folded, unit->kind);
	return writer_finish(writer, &(struct record){ .type = RECORD_END });
}

static struct error *import(const struct request *request)
{
	AUTO_DEINIT(folded_deinit) struct folded folded = { 0 };
	AUTO_FREE char *path = NULL;
	struct stat status;
	bool is_renumbered;

	if (request->output && lstat(request->output, &status) == 0)
		return error_new("%s already exists; remove it or choose another name",
				 request->output);
	if (stat(request->input, &status) == 0 && S_ISDIR(status.st_mode))
		return error_new("%s is a directory, not a file of folded stacks", request->input);
	if (request->is_callgrind || counting_recognises(request->input))
		return request->has_unit
			       ? error_new("--unit is for folded stacks, not a callgrind file")
			       : counting_import(request->input, request->output);
	struct error *err =
		folded_read(request->input, request->unit->scale, IMPORT_MAX_DEPTH, &folded);
	if (err || (err = store_create(&(struct store_names){ .experiment = request->output },
				       false, &path, &is_renumbered)))
		return err;
	if ((err = write_experiment(path, &folded, request->unit))) {
		store_discard(path);
		return err;
	}
	AUTO_FREE char *printable = text_printable(path);
	printf("Created %s, with the %s%s\n", printable, request->unit->meaning,
	       request->unit == import_units ? " (--unit chooses)" : "");
	return NULL;
}

int import_main(int argc, char **argv)
{
	struct request request = { 0 };
	struct error *err = parse_arguments(argc, argv, &request);

	if (!err && request.wants_help)
		puts(help);
	else if (!err && request.input)
		err = import(&request);
	return error_report("dwell import", err);
}
