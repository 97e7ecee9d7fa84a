/* `dwell doctor`: what this machine allows, and how to allow more. */
#include "config.h"

#include <stdio.h>
#include <sys/utsname.h>

#include "collector/agent/launch.h"
#include "collector/agent/obstacles.h"
#include "collector/agent/running.h"
#include "collector/base/clock.h"
#include "collector/base/install.h"
#include "collector/base/text.h"
#include "collector/cli/commands.h"
#include "collector/cli/messages.h"
#include "collector/control/counters/check.h"
#include "collector/sources/kernel/rights.h"
#include "collector/sources/link/link.h"
#include "collector/sources/perf/rings.h"
#include "collector/sources/syscalls/tracepoints.h"

#define PROGRAM "dwell doctor"

enum {
	LABEL_WIDTH = 28,
	LINE_WIDTH = 79,
	TEXT_COLUMN = LABEL_WIDTH + 3,
};

static void print_help(FILE *out)
{
	fputs("Usage: dwell doctor [PID]\n"
	      "Shows what this machine lets you record, which engine would be used, and how to\n"
	      "allow more. With PID, does the same for that process, without touching it.\n"
	      "The status is 1 if `dwell collect` could not record that process.\n"
	      "\nExample:\n  dwell doctor 4242\n",
	      out);
}

/* How much of @text fits in a row, without breaking a word. */
static size_t fitting_length(const char *text)
{
	size_t length = strcspn(text, " ");

	while (text[length]) {
		const size_t longer = length + 1 + strcspn(text + length + 1, " ");

		if (longer > LINE_WIDTH - TEXT_COLUMN)
			break;
		length = longer;
	}
	return length;
}

static PRINTF_LIKE(2, 3) void row(const char *label, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *raw = xvasprintf(format, args);
	va_end(args);
	AUTO_FREE char *text = text_printable(raw);
	for (const char *rest = text; *rest; label = "") {
		const size_t length = fitting_length(rest);

		printf("  %-*s %.*s\n", LABEL_WIDTH, label, (int)length, rest);
		rest += length + strspn(rest + length, " ");
	}
}

/* Destroys @obstacle, and returns whether the way is free. */
static bool permission_row(const char *label, struct obstacle obstacle)
{
	const bool is_free = !obstacle.cause;

	if (is_free) {
		row(label, "yes");
	} else {
		row(label, "no: %s", obstacle.cause);
		row("", "-> %s", obstacle.remedy);
	}
	obstacle_deinit(&obstacle);
	return is_free;
}

static void setting_row(const char *label, const char *name)
{
	long value;

	if (obstacles_setting(name, &value))
		row(label, "%ld", value);
	else
		row(label, "not in this kernel");
}

static void show_machine(void)
{
	struct utsname machine = { 0 };

	uname(&machine);
	puts("This machine");
	row("Kernel", "%s %s, %ld CPUs", machine.sysname, machine.release,
	    sysconf(_SC_NPROCESSORS_ONLN));
	row("User", "uid %u, %s CAP_SYS_PTRACE", geteuid(),
	    obstacles_are_waived() ? "with" : "without");
	setting_row("kernel.perf_event_paranoid", "perf_event_paranoid");
	setting_row("kernel.kptr_restrict", "kptr_restrict");
	setting_row("kernel.yama.ptrace_scope", "yama/ptrace_scope");
	row("seccomp filter", procfs_status_value(getpid(), "Seccomp") ? "yes" : "none");
}

static void show_counters(void)
{
	AUTO(error_destroy) struct error *hardware = counters_obstacle(COUNTER_CYCLES);
	AUTO(error_destroy) struct error *kernel = counters_obstacle("page-faults:k");
	const char *yes = kernel ? "yes, in user mode only" : "yes";

	row("hardware counters", "%s%s", hardware ? "no: " : yes,
	    hardware ? hardware->message : "");
	row("software counters", "%s", yes);
}

/* The buffers are really made, since other recordings draw on the same allowance. */
static bool show_perf_limits(void)
{
	AUTO_DEINIT(perf_rings_deinit) struct perf_rings rings;
	AUTO(error_destroy) struct error *err = perf_rings_init(&rings, false);

	if (err) {
		row("perf buffers", "no: %s", err->message);
		return false;
	}

	const uint32_t copy = perf_rings_stack_copy(&rings, NS_PER_MS);
	row("perf buffers", "%zu KiB a CPU: %u KiB of stack at 1 ms", rings.sample_ring_size >> 10,
	    (copy + 512) >> 10);
	if (copy < LARGEST_STACK_COPY)
		row("", "-> for deeper stacks, raise `ulimit -l`");
	if (perf_may_sample_kernel(&rings)) {
		row("stacks of system time", "yes");
	} else {
		row("stacks of system time", "no: they are inferred, under <Kernel>");
		row("", "-> sudo sysctl kernel.perf_event_paranoid=1");
	}

	AUTO(error_destroy) struct error *refusal = kernel_rights_check();
	row("kernel frames", "%s%s", refusal ? "no: " : "yes", refusal ? refusal->message : "");
	show_counters();
	return true;
}

static bool find_gdb(void)
{
	const char *chosen = getenv("DWELL_GDB");
	AUTO_FREE char *path = NULL;
	AUTO(error_destroy)
	struct error *err = launch_find(chosen && *chosen ? chosen : "gdb", &path);

	row("GDB", "%s", err ? "not found" : path);
	if (err)
		row("", "-> install GDB, or name one in DWELL_GDB");
	return !err;
}

static const char *engine(bool has_perf, bool has_other, const char *other)
{
	return has_perf ? "perf" : has_other ? other : "none";
}

/* @pid is 0 for a program that we start ourselves. */
static struct error *check_runtime(pid_t pid)
{
	AUTO_DEINIT(inbox_deinit) struct inbox inbox = { 0 };
	AUTO_FREE char *runtime = NULL;
	struct error *err;

	if ((err = install_find(RUNTIME_FILE, &runtime)) || (err = inbox_init(&inbox, geteuid())))
		return err;
	return pid ? inject_check(pid, runtime) : NULL;
}

/* @may_join says whether ptrace is allowed on @pid, or for 0 on a running process of ours. */
static void show_tracing(pid_t pid, bool has_perf, bool has_ptrace, bool may_join)
{
	static const char label[] = "heap, locks, I/O, fpe";
	AUTO(error_destroy) struct error *runtime = check_runtime(pid);
	AUTO(error_destroy) struct error *tracepoints = tracepoints_check();

	puts("\nEvents that can be traced");
	if (runtime)
		row(label, "no: %s", runtime->message);
	else if (may_join)
		row(label, pid ? "yes" : "yes, in new and in running processes");
	else
		row(label,
		    pid ? "only from a GDB that holds it" : "only in a program that Dwell starts");
	row("system calls", has_perf && !tracepoints ? "yes, by tracepoints"
			    : has_ptrace	     ? "yes, by stopping it at each"
			    : pid		     ? "only from a GDB that holds it"
				  : "no: neither tracepoints nor ptrace are allowed");
	row("page faults", has_perf ? "yes" : "only their number, without perf events");
}

static void examine_machine(void)
{
	show_machine();

	const bool has_gdb = find_gdb();
	puts("\nAllowed");
	const bool perf = permission_row("perf events", obstacle_to_perf(0)) && show_perf_limits();
	const bool children = permission_row("tracing a new program", obstacle_to_ptrace(0));
	const bool strangers =
		children && permission_row("tracing a running process", obstacle_to_strangers());

	puts("\nEngine that would be used");
	row("dwell collect PROGRAM", "%s",
	    engine(perf, true, children ? "ptrace" : "signal, unless it is static"));
	row("dwell collect -P PID", "%s", engine(perf, strangers, "ptrace"));
	row("collector enable, in GDB", "%s",
	    has_gdb && children ? engine(perf, true, "signal") : "none");
	show_tracing(0, perf, children, strangers);
}

static bool examine_process(pid_t pid)
{
	AUTO_FREE char *name = running_name(pid);
	struct obstacle reading = obstacle_to_reading(pid);
	bool perf = false, ptrace = false;

	show_machine();
	printf("\nAllowed on %s\n", name);
	if (permission_row("looking inside", reading)) {
		perf = permission_row("perf events", obstacle_to_perf(pid)) && show_perf_limits();
		ptrace = permission_row("tracing", obstacle_to_ptrace(pid));
	}

	AUTO_FREE char *command = xasprintf("dwell collect -P %d", pid);
	puts("\nEngine that would be used");
	row(command, "%s", engine(perf, ptrace, "ptrace"));
	if (perf || ptrace)
		show_tracing(pid, perf, ptrace, ptrace);
	return perf || ptrace;
}

int doctor_main(int argc, char **argv)
{
	AUTO_DEINIT(reply_deinit) struct reply notices = { 0 };
	struct error *err = NULL;
	pid_t pid = 0;

	if (argc == 2 && text_equal(argv[1], "--help")) {
		print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (argc > 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (argc == 2 && (err = running_parse_pid(argv[1], &pid))) {
		error_report(PROGRAM, err);
		return EXIT_USAGE;
	}
	if (pid && (err = running_find(pid, &notices, &pid)))
		return error_report(PROGRAM, err);
	messages_show(&notices, PROGRAM, STDOUT_FILENO, STDERR_FILENO);

	const bool can_record = !pid || examine_process(pid);
	if (!pid)
		examine_machine();
	if (fflush(stdout))
		return error_report(PROGRAM, error_from_errno(errno, "cannot write"));
	return can_record ? EXIT_SUCCESS : EXIT_FAILURE;
}
