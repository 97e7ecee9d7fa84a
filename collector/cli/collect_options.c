#include "config.h"

#include "collector/cli/collect_options.h"

#include <getopt.h>
#include <string.h>

#include "collector/agent/running.h"
#include "collector/base/text.h"
#include "collector/cli/mpi_job.h"

enum {
	MAX_NOTES = 10,
	OPTION_HELP = 256,
	OPTION_STACK_DEPTH,
	OPTION_STATES,
	OPTION_KERNEL,
	OPTION_ENGINE,
	OPTION_TASK,
	OPTION_SIMULATE,
	OPTION_DURING,
	OPTION_SYSCALLS,
	OPTION_FAULTS,
	OPTION_ADDRSPACE,
	OPTION_PAGEBITS,
	OPTION_FPE,
	OPTION_OPENMP,
	OPTION_DETECTOR,
	OPTION_MPI_FOUNDER,
};

static const struct option long_options[] = {
	{ "help", no_argument, NULL, OPTION_HELP },
	{ "version", no_argument, NULL, 'V' },
	{ "stack-depth", required_argument, NULL, OPTION_STACK_DEPTH },
	{ "states", required_argument, NULL, OPTION_STATES },
	{ "kernel", optional_argument, NULL, OPTION_KERNEL },
	{ "engine", required_argument, NULL, OPTION_ENGINE },
	{ "during", required_argument, NULL, OPTION_DURING },
	{ "task", required_argument, NULL, OPTION_TASK },
	{ "simulate", required_argument, NULL, OPTION_SIMULATE },
	{ "syscalls", required_argument, NULL, OPTION_SYSCALLS },
	{ "faults", required_argument, NULL, OPTION_FAULTS },
	{ "addrspace", required_argument, NULL, OPTION_ADDRSPACE },
	{ "pagebits", required_argument, NULL, OPTION_PAGEBITS },
	{ "fpe", required_argument, NULL, OPTION_FPE },
	{ "openmp", required_argument, NULL, OPTION_OPENMP },
	{ "detector", required_argument, NULL, OPTION_DETECTOR },
	{ MPI_FOUNDER_OPTION, required_argument, NULL, OPTION_MPI_FOUNDER },
	{ 0 },
};

/* The options that are one subcommand, with the option's value as its last word. */
static const struct {
	int option;
	const char *topic, *second;
} plain_options[] = {
	{ 'l', "samplesig", NULL },
	{ 'y', "pausesig", NULL },
	{ 'L', "limit", NULL },
	{ 't', "duration", NULL },
	{ 'o', "store", "experiment" },
	{ 'd', "store", "directory" },
	{ 'g', "store", "group" },
	{ 'A', "archive", NULL },
	{ OPTION_STACK_DEPTH, "stackdepth", NULL },
	{ OPTION_STATES, "states", NULL },
	{ OPTION_KERNEL, "kernel", NULL },
	{ OPTION_ENGINE, "engine", NULL },
	{ 'F', "follow", NULL },
	{ OPTION_DURING, "during", NULL },
	{ OPTION_TASK, "task", NULL },
	{ 'H', "heaptrace", NULL },
	{ 'i', "iotrace", NULL },
	{ OPTION_SYSCALLS, "systrace", NULL },
	{ OPTION_FAULTS, "faulttrace", NULL },
	{ OPTION_ADDRSPACE, "addrspace", NULL },
	{ OPTION_PAGEBITS, "pagebits", NULL },
	{ OPTION_FPE, "fpetrace", NULL },
	{ OPTION_OPENMP, "openmp", NULL },
	{ 'r', "tha", NULL },
	{ 'm', "mpitrace", NULL },
};

void collect_options_print_help(FILE *out)
{
	fputs("Usage: dwell collect [OPTION...] PROGRAM [ARGUMENT...]\n"
	      "       dwell collect [OPTION...] -P PID\n"
	      "Runs PROGRAM, records an experiment, and exits with PROGRAM's status. With -P,\n"
	      "records a running process until Ctrl-C, the time of -t, or its exit.\n"
	      "\n"
	      "What to record:\n"
	      "  -p INTERVAL       clock profiling: N[m|u] (default 1m), hi, on (10m), lo, off\n"
	      "  -p +[INTERVAL]    the same, with the addresses of data\n"
	      "  -h NAME[,N]...    sample every N events of these counters; on: cycles and\n"
	      "                    instructions. Alone, -h lists the counters of this machine\n"
	      "  --stack-depth N   keep N frames of each stack, 1 to 4096; 1 samples only the PC\n"
	      "  --states on|off   also record where threads wait, sleep and block (default on)\n"
	      "  --kernel          the kernel's frames too, above the program's\n"
	      "  --engine NAME     auto (default), perf, ptrace or signal\n"
	      "  -F on|off|=REGEX  descendants: all (default), none, or by program or lineage\n"
	      "  --during FUNCTION keep only the events beneath it, inlined copies included\n"
	      "  -j on|JVM         Java methods and lines; on already for a .class or .jar file\n"
	      "  -J OPTIONS        the same, with these options for the JVM\n"
	      "  -S SECONDS        resource-usage samples: a period (default 1), on, off\n"
	      "  -t [START-]END    record only between these times, in seconds or Nm minutes\n"
	      "  -L MEGABYTES      drop events past this size (default unlimited)\n"
	      "\n"
	      "What to trace, each off unless asked for:\n"
	      "  --task NAME       a ready set: bottleneck, cpu, pc, io, syscalls, faults,\n"
	      "                    leaks, locks or fpe. Later options add to it\n"
	      "  -H on             heap allocations, leaks and errors\n"
	      "  -s on|all|MICROS  waits for locks: past a calibrated time, all, or that long\n"
	      "  -i on             reads and writes of files, pipes and sockets\n"
	      "  --syscalls on     every system call\n"
	      "  --faults on       page faults\n"
	      "  --addrspace on    the segments and their pages, at each sample point\n"
	      "  --pagebits clear  with it, pages referenced and modified since the last point\n"
	      "  --fpe on          floating-point exceptions\n"
	      "  -m on             MPI calls and messages: mpirun -np 4 dwell collect -m on ...\n"
	      "  -M OPENMPI        the same, as: dwell collect -M OPENMPI mpirun ... -- PROGRAM\n"
	      "  --openmp on       OpenMP regions, tasks and waits, in a program on LLVM's libomp\n"
	      "  --openmp libomp   the same, and run a program built by GCC on that runtime\n"
	      "  -r deadlock|hang  potential and actual deadlocks, or only actual ones\n"
	      "  -r race|all       data races, by ThreadSanitizer or Helgrind; or those and\n"
	      "                    deadlocks. -r turns the clock off, but for -p or --task\n"
	      "  --detector tsan   never use Helgrind: for a script that starts such programs\n"
	      "\n"
	      "Exact counts, in place of all the above (needs valgrind):\n"
	      "  -c on             count every call and instruction; also --task ideal\n"
	      "  -c static         count each instruction of the file once, and run nothing\n"
	      "  --simulate WHAT   with simulated misses: cache, branch or all\n"
	      "  -N LIBRARY        leave out the counts of this object; may be repeated\n"
	      "  -I DIRECTORY      keep callgrind's own files there\n"
	      "\n"
	      "Control while it runs (see also dwell ctl):\n"
	      "  -l SIGNAL         take a sample point at each such signal\n"
	      "  -y SIGNAL[,r]     pause or resume at each; start paused, or with ,r recording\n"
	      "  -x                leave PROGRAM stopped just after exec, for a debugger\n"
	      "\n"
	      "Where to put it:\n"
	      "  -o NAME.er        the experiment (default: the next free test.N.er)\n"
	      "  -d DIRECTORY      the folder that it goes in\n"
	      "  -g NAME.erg       add it to this group\n"
	      "  -A on|copy|off    archive the objects that have events (default), all, or none\n"
	      "  -A usedsrc|src    archive sources too: of the code that has events, or all\n"
	      "  -C TEXT           store a comment, up to 10 times\n"
	      "  -O FILE           append collect's own messages to FILE\n"
	      "\n"
	      "  -n                check the options and show the settings, but run nothing\n"
	      "  -v                show the version and the settings, then record\n"
	      "  -V                show the version\n"
	      "\n"
	      "Examples:\n"
	      "  dwell collect ./server --port 8080\n"
	      "  dwell collect -P 4242 -t 10\n"
	      "  dwell collect -P 4242 -H on\n"
	      "  dwell collect -p 250u -t 5-15 -o warm.er ./solver input.dat\n",
	      out);
}

static enum collector_state no_process(void *host UNUSED)
{
	return COLLECTOR_NO_PROCESS;
}

/* With no process, the state machine only stores settings. */
static const struct control_ops before_launch = { .state = no_process };

static struct error *run(struct collect_options *options, const char *topic, const char *second,
			 const char *value)
{
	const char *const words[] = { topic, second ? second : value, value };

	return control_execute(&options->control, second ? 3 : 2, words, &options->warnings);
}

static struct error *set_profile(struct collect_options *options, const char *value)
{
	if (text_equal(value, "off"))
		return run(options, "profile", NULL, "off");

	const bool has_addresses = *value == '+';
	struct error *err = run(options, "profile", "dataspace", has_addresses ? "on" : "off");
	if (!err && !text_equal(value, "+"))
		err = run(options, "profile", "timer", value + has_addresses);
	return err ? err : run(options, "profile", NULL, "on");
}

static struct error *set_sampling(struct collect_options *options, const char *value)
{
	if (text_equal(value, "off"))
		return run(options, "sample", NULL, "manual");

	struct error *err = run(options, "sample", "period", text_equal(value, "on") ? "1" : value);
	return err ? err : run(options, "sample", NULL, "periodic");
}

/* Studio's `,n` asks for the waits of native code, which are all there is. */
static struct error *set_sync(struct collect_options *options, const char *value)
{
	const size_t suffix = text_ends_with(value, ",n")    ? 2
			      : text_ends_with(value, ",nj") ? 3
							     : 0;
	AUTO_FREE char *threshold = xstrndup(value, strlen(value) - suffix);

	if (text_equal(threshold, "off"))
		return run(options, "synctrace", NULL, "off");

	struct error *err = run(options, "synctrace", "threshold", threshold);
	return err ? err : run(options, "synctrace", NULL, "on");
}

static struct error *set_counters(struct collect_options *options, const char *value)
{
	const bool adds = options->control.settings.traces[TRACE_COUNTERS];

	if (text_equal(value, "list") || text_equal(value, "all")) {
		options->action = *value == 'a' ? COLLECT_LIST_ALL_COUNTERS : COLLECT_LIST_COUNTERS;
		return NULL;
	}
	if (text_equal(value, "off"))
		return run(options, "hwprofile", NULL, "off");
	return run(options, "hwprofile", adds ? "addcounter" : "counter", value);
}

/* Every launcher is used in the same way, but a mistyped name must not swallow the launcher's. */
static struct error *set_launcher(struct collect_options *options, const char *value)
{
	static const char *const names[] = { "OPENMPI", "OMPT",	    "CT",    "MPICH",
					     "MPICH2",	"MVAPICH2", "INTEL", "SLURM" };

	options->launches_mpi = false;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		options->launches_mpi |= !strcasecmp(value, names[i]);
	return options->launches_mpi || text_equal(value, "off")
		       ? NULL
		       : error_new("use OPENMPI, MPICH, MVAPICH2, INTEL or SLURM, not '%s'", value);
}

static struct error *set_founder(struct collect_options *options, const char *value)
{
	options->mpi_founder = text_after(value, ":");
	if (!options->mpi_founder)
		return error_new("only -M gives this");
	free(options->mpi_job);
	options->mpi_job = xstrndup(value, strcspn(value, ":"));
	return NULL;
}

static struct error *check_launcher(struct collect_options *options)
{
	char **word = options->program;

	if (!options->has_chosen_mpi_tracing && !options->count.mode &&
	    !options->control.settings.traces[TRACE_RACES])
		options->control.settings.traces[TRACE_MPI] = true;
	if (options->mpi_founder)
		return NULL;
	while (word && *word && !text_equal(*word, "--"))
		word++;
	return word && *word && word[1]
		       ? NULL
		       : error_new("-M needs a launcher, its options, `--` and then the program");
}

static struct error *set_java(struct collect_options *options, const char *value)
{
	options->has_chosen_java = true;
	options->java.jvm = strchr(value, '/') ? value : NULL;
	return run(options, "java", NULL, options->java.jvm ? "on" : value);
}

/* Under -M the launcher comes first, and each rank does this for itself. */
static struct error *prepare_java(struct collect_options *options)
{
	if (!options->program && options->java.options.size)
		return error_new("-J needs a program to start");
	if (!options->program || (options->launches_mpi && !options->mpi_founder))
		return NULL;

	const bool is_implied =
		java_command_is_needed(*options->program) || options->java.options.size;
	struct error *err =
		is_implied && !options->has_chosen_java ? set_java(options, "on") : NULL;
	return err ? err : java_command_apply(&options->java, &options->program);
}

static struct error *add_note(struct collect_options *options, const char *text)
{
	if (++options->note_count > MAX_NOTES)
		return error_new("at most %d comments can be given", MAX_NOTES);
	buffer_printf(&options->notes, "%s\n", text);
	return NULL;
}

struct error *collect_options_apply(struct collect_options *options, int option, const char *value)
{
	if (option == OPTION_TASK && text_equal(value, "ideal"))
		return count_options_set_mode(&options->count, "on");
	if (option == OPTION_MPI_FOUNDER)
		return set_founder(options, value);
	options->has_chosen_mpi_tracing |= option == 'm';
	options->has_chosen_profile |= option == 'p' || option == OPTION_TASK;
	if (!options->rival_of_helgrind && option != 'r' && option != OPTION_DETECTOR &&
	    !count_options_allow(option, value))
		options->rival_of_helgrind = option;
	if (option != OPTION_SIMULATE && option != OPTION_HELP)
		count_options_note(&options->count, option, value);
	for (size_t i = 0; i < ARRAY_SIZE(plain_options); i++)
		if (plain_options[i].option == option)
			return run(options, plain_options[i].topic, plain_options[i].second, value);

	switch (option) {
	case 'p':
		return set_profile(options, value);
	case 'h':
		return set_counters(options, value);
	case 's':
		return set_sync(options, value);
	case 'S':
		return set_sampling(options, value);
	case 'c':
		return count_options_set_mode(&options->count, value);
	case OPTION_SIMULATE:
		return count_options_simulate(&options->count, value);
	case OPTION_DETECTOR:
		options->insists_on_tsan = text_equal(value, "tsan");
		return options->insists_on_tsan || text_equal(value, "auto")
			       ? NULL
			       : error_new("use auto or tsan, not '%s'", value);
	case 'M':
		return set_launcher(options, value);
	case 'j':
		return set_java(options, value);
	case 'J':
		buffer_printf(&options->java.options, " %s", value);
		break;
	case 'I':
		options->count.directory = value;
		break;
	case 'N':
		vector_push(&options->count.skipped, value);
		break;
	case 'C':
		return add_note(options, value);
	case 'P':
		return options->pid ? error_new("only one process can be given")
				    : running_parse_pid(value, &options->pid);
	case 'O':
		options->message_file = value;
		break;
	case 'x':
		options->stops_at_exec = true;
		break;
	case 'v':
		options->is_verbose = true;
		break;
	case 'n':
		options->action = MAX(options->action, COLLECT_DRY_RUN);
		break;
	case 'V':
		options->action = COLLECT_VERSION;
		break;
	default:
		options->action = COLLECT_HELP;
		break;
	}
	return NULL;
}

struct error *collect_options_blame(struct error *err, int option)
{
	for (const struct option *row = long_options; row->name; row++)
		if (row->val == option)
			return error_wrap(err, "--%s", row->name);
	return error_wrap(err, "-%c", option);
}

/* `--kernel` needs no value, but takes one as the other switches do. */
static const char *optional_switch(char **argv)
{
	const char *next = argv[optind];

	if (optarg)
		return optarg;
	return next && (text_equal(next, "on") || text_equal(next, "off")) ? argv[optind++] : "on";
}

void collect_options_init(struct collect_options *options)
{
	*options = (struct collect_options){ .action = COLLECT_RECORD };
	control_init(&options->control, &before_launch, NULL);
}

struct error *collect_options_parse(struct collect_options *options, int argc, char **argv)
{
	collect_options_init(options);
	options->first_option = argv + optind;
	for (;;) {
		const char *word = argv[optind];
		const int option = getopt_long(
			argc, argv, "+:c:h:I:N:P:p:S:L:t:o:d:g:A:O:C:F:H:s:i:r:m:M:j:J:l:y:xnvV",
			long_options, NULL);

		if (option == -1)
			break;
		if (option == '?')
			return error_new("unknown option %s; see `dwell collect --help`", word);
		if (option == ':' && optopt == 'h')
			return set_counters(options, "list");
		if (option == ':')
			return error_new("%s needs a value", word);

		struct error *err = collect_options_apply(
			options, option, option == OPTION_KERNEL ? optional_switch(argv) : optarg);
		if (err)
			return collect_options_blame(err, option);
	}
	if (!options->has_chosen_profile && (options->control.settings.traces[TRACE_HANGS] ||
					     options->control.settings.traces[TRACE_RACES]))
		options->control.settings.profile = false;
	options->program = optind < argc ? argv + optind : NULL;
	if (options->program && options->pid)
		return error_new("-P takes one process and no program, but '%s' follows",
				 options->program[0]);
	if (options->stops_at_exec && options->pid)
		return error_new("-x stops a program that collect starts, so it cannot go with -P");

	struct error *err = (options->launches_mpi ? check_launcher(options) : NULL) ?: prepare_java(options)
				    ?: count_options_check(&options->count);
	return options->count.rival ? collect_options_blame(err, options->count.rival) : err;
}

void collect_options_deinit(struct collect_options *options)
{
	control_deinit(&options->control);
	reply_deinit(&options->warnings);
	buffer_deinit(&options->notes);
	java_command_deinit(&options->java);
	free(options->mpi_job);
	vector_deinit(&options->count.skipped);
}
