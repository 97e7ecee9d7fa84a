#include "config.h"

#include "viewer/cli/src.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <stdio.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "viewer/listing/target.h"
#include "viewer/reader/overwrite.h"
#include "viewer/symbols/elf_file.h"
#include "viewer/views/listings.h"

enum action {
	SHOW_SOURCE = LISTING_SOURCE,
	SHOW_DISASSEMBLY = LISTING_DISASSEMBLY,
	SHOW_FUNCTIONS,
};

struct step {
	enum action action;
	const char *item, *tag;
};

struct job {
	VECTOR(struct step) steps;
	const char *object, *outfile;
	struct listing_settings settings;
	bool is_answered; /* by the help or the version */

	struct model model;
	struct module *module;
	size_t listings; /* printed so far */
};

static void job_deinit(struct job *job)
{
	vector_deinit(&job->steps);
	listing_settings_deinit(&job->settings);
	session_destroy(job->model.session);
}

static void print_help(void)
{
	puts("Usage: dwell src [OPTION...] OBJECT\n"
	     "List the source or code of a program or shared library, with the compiler's\n"
	     "commentary. With no option, all its source is listed.\n\n"
	     "  -func                  its functions, with their addresses and sizes\n"
	     "  -source ITEM [N]       the source of a file, or the file of a function (-src)\n"
	     "  -disasm ITEM [N]       the same as instructions (-dis); `all -1` is everything\n"
	     "  -cc, -scc, -dcc SPEC   the commentary to show, as in `dwell print`\n"
	     "  -addpath DIR:...       look for source files and commentary there too\n"
	     "  -outfile FILE          write to FILE\n"
	     "  -V                     the version\n"
	     "\nExamples:\n"
	     "  dwell src -disasm main 1 ./program\n"
	     "  dwell src -cc loop -source solver.c ./program");
}

static bool is_option(const char *word, const char *name, const char *synonym)
{
	return text_equal(word, name) || text_equal(word, synonym);
}

static struct error *parse_valued(struct job *job, const char *option, const char *value)
{
	struct listing_style *styles = job->settings.styles;
	const bool for_source = is_option(option, "-scc", "-cc");
	const bool for_code = is_option(option, "-dcc", "-cc");
	const bool is_source = is_option(option, "-source", "-src");
	const bool is_listing = is_source || is_option(option, "-disasm", "-dis");
	struct error *err = NULL;

	if (!for_source && !for_code && !is_listing && !is_option(option, "-outfile", "-addpath"))
		return error_new("unknown option %s; try --help", option);
	if (!value)
		return error_new("%s needs a value; try --help", option);
	if (for_source)
		err = listing_style_parse(&styles[LISTING_SOURCE], value);
	if (for_code && !err)
		err = listing_style_parse(&styles[LISTING_DISASSEMBLY], value);
	if (is_listing)
		vector_push(&job->steps, (struct step){ is_source ? SHOW_SOURCE : SHOW_DISASSEMBLY,
							value, NULL });
	if (text_equal(option, "-outfile"))
		job->outfile = value;
	if (text_equal(option, "-addpath"))
		listing_settings_add_path(&job->settings, value);
	return error_wrap(err, "%s", option);
}

static struct error *parse(struct job *job, int argc, char **argv)
{
	struct error *err = NULL;
	uint64_t number;

	for (int i = 1; !err && !job->is_answered && i < argc; i++) {
		const char *word = argv[i];

		if (job->steps.count && argv[i - 1] == vector_last(&job->steps).item &&
		    i + 1 < argc &&
		    (text_equal(word, "-1") || text_starts_with(word, "0x") ||
		     text_to_unsigned(word, UINT32_MAX, &number))) {
			vector_last(&job->steps).tag = word;
		} else if (*word != '-' && job->object) {
			err = error_new("give one object, not both %s and %s", job->object, word);
		} else if (*word != '-') {
			job->object = word;
		} else if ((job->is_answered = is_option(word, "--help", "-h"))) {
			print_help();
		} else if ((job->is_answered = is_option(word, "--version", "-V"))) {
			puts(PACKAGE_STRING);
		} else if (text_equal(word, "-func")) {
			vector_push(&job->steps, (struct step){ .action = SHOW_FUNCTIONS });
		} else {
			err = parse_valued(job, word, argv[++i]);
		}
	}
	if (!job->steps.count)
		vector_push(&job->steps, (struct step){ SHOW_SOURCE, "all", "-1" });
	return err;
}

static char *build_id_of(Elf *elf)
{
	const void *bytes = NULL;
	const ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
	struct buffer text = { 0 };

	for (ssize_t i = 0; i < size; i++)
		buffer_printf(&text, "%02x", ((const uint8_t *)bytes)[i]);
	return buffer_take_string(&text);
}

/* The object becomes the only one of an experiment that has no events and no archives. */
static struct error *open_object(struct job *job)
{
	AUTO_DEINIT(elf_file_deinit) struct elf_file file = { 0 };
	struct error *err = elf_file_init(&file, job->object, 0);
	GElf_Ehdr header;

	if (err)
		return err;
	if (!gelf_getehdr(file.elf, &header) || header.e_machine != EM_X86_64 ||
	    (header.e_type != ET_EXEC && header.e_type != ET_DYN))
		return error_new("%s is not a linked x86-64 program or shared library",
				 job->object);
	struct session *session = job->model.session = NEW(struct session);
	struct experiment *experiment = NEW(struct experiment);
	struct module **modules = xcalloc(2, sizeof(struct module *));
	const struct load_object object = {
		.type = STORED_ELF,
		.size = file.status.st_size,
		.mtime = file.status.st_mtim.tv_sec * NS_PER_SECOND + file.status.st_mtim.tv_nsec,
		.path = experiment_keep(experiment,
					realpath(job->object, NULL) ?: xstrdup(job->object)),
		.archive = "",
		.build_id = experiment_keep(experiment, build_id_of(file.elf)),
	};

	experiment->path = experiment->archives = "/dev/null";
	experiment->run.directory = "";
	vector_extend(&experiment->objects, ARTIFICIAL_OBJECT + 1);
	vector_push(&experiment->objects, object);
	vector_push(&session->experiments, experiment);
	vector_push(&session->modules, modules);
	session->symbols = symbols_create();
	job->module = modules[1] = symbols_module(session->symbols, experiment, 1);
	return symbols_image(session->symbols, job->module)
		       ? NULL
		       : error_new("%s changed while it was being read", job->object);
}

static struct error *list(struct job *job, enum action action, struct listing_target target)
{
	const struct listing_request request = { (enum listing_kind)action, target, &job->settings,
						 .has_fields = false };
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	struct error *err = listings_build(&job->model, NULL, &request, &table);

	if (err)
		return err;
	printf("%s%s\n\n", job->listings++ ? "\n" : "", table.title);
	vector_for_each (row, &table.rows)
		puts(row->name);
	return NULL;
}

static void list_functions(struct job *job)
{
	struct session *session = job->model.session;
	target_list functions = targets_of_module(session->symbols, job->module);

	printf("%s%-18s %8s  Name\n", job->listings++ ? "\n" : "", "Address", "Size");
	vector_for_each (function, &functions) {
		AUTO_FREE char *name = code_name_at(symbols_image(session->symbols, job->module),
						    &session->naming, function->address);
		AUTO_FREE char *printable = text_printable(name);

		printf("0x%016" PRIx64 " %8" PRIu64 "  %s\n", function->address, function->size,
		       printable);
	}
	vector_deinit(&functions);
}

static struct error *list_all(struct job *job, enum action action)
{
	if (action == SHOW_DISASSEMBLY)
		return list(job, action, (struct listing_target){ job->module, .is_whole = true });
	target_list functions = targets_of_module(job->model.session->symbols, job->module);
	struct map files = { 0 };
	struct error *err = NULL;

	for (size_t i = 0; !err && !ferror(stdout) && i < functions.count; i++) {
		const struct listing_target target = { job->module,
						       .file = functions.items[i].file };

		if (target.file && !map_insert(&files, (uintptr_t)target.file)->value++)
			err = list(job, action, target);
	}
	if (!err && !files.count)
		err = error_new("%s has no source lines: build it with -g, or use -disasm",
				job->object);
	map_deinit(&files);
	vector_deinit(&functions);
	return err;
}

static struct error *run_step(struct job *job, const struct step *step)
{
	struct listing_target target = { 0 };

	if (step->action == SHOW_FUNCTIONS) {
		list_functions(job);
		return NULL;
	}
	if (text_equal(step->item, "all") && (!step->tag || text_equal(step->tag, "-1")))
		return list_all(job, step->action);
	AUTO_FREE char *name = xstrdup(step->item);
	const char *context = target_split_context(name);
	struct error *err = target_find(job->model.session, name, step->tag, &target);
	if (err && err->errnum == ENOENT) {
		error_destroy(err);
		return error_new(
			"%s has no function or source file '%s'; -func lists the functions",
			job->object, name);
	}
	if (!err && context)
		err = target_set_context(job->model.session->symbols, &target, context);
	target.is_alone = context && target.is_function;
	return err ?: list(job, step->action, target);
}

static struct error *redirect(const struct job *job)
{
	AUTO_FREE char *real = realpath(job->outfile, NULL);

	if (text_equal(job->outfile, "-"))
		return NULL;
	if (real && text_equal(real, symbols_object(job->module)->path))
		return error_new("-outfile would overwrite %s", job->object);
	struct error *err = overwrite_check(job->outfile, &(experiment_list){ 0 });
	if (!err && !freopen(job->outfile, "we", stdout))
		err = error_from_errno(errno, "cannot write to %s", job->outfile);
	return err;
}

struct error *src_main(const char *program, int argc, char **argv)
{
	AUTO_DEINIT(job_deinit) struct job job = { 0 };
	struct error *err = parse(&job, argc, argv);

	if (err || job.is_answered)
		return err;
	if (!job.object)
		return error_new("name a program or shared library; try --help");
	if ((err = open_object(&job)) || (job.outfile && (err = redirect(&job))))
		return err;
	for (size_t i = 0; !err && i < job.steps.count; i++)
		err = run_step(&job, &job.steps.items[i]);
	return err ?: session_report_problems(job.model.session, program);
}
