/* `dwell gdb`: GDB with the `collector` commands loaded. */
#include "config.h"

#include "collector/cli/commands.h"

#include <stdio.h>

#include "collector/base/file.h"
#include "collector/base/install.h"
#include "collector/base/text.h"
#include "collector/base/vector.h"

enum {
	MAX_COMMAND_FILE_SIZE = 1 << 20
};

/* The assignment that tells the command file where the plugin is. */
static char *plugin_assignment(const char *plugin)
{
	struct buffer text = { 0 };

	buffer_append_string(&text, "$_dwell_plugin = \"");
	for (; *plugin; plugin++) {
		if (strchr("\\\"\n", *plugin))
			buffer_printf(&text, "\\%03o", *plugin);
		else
			buffer_append_byte(&text, (uint8_t)*plugin);
	}
	buffer_append_byte(&text, '"');
	return buffer_take_string(&text);
}

/* One line, unless the files were moved after the command file was written. */
static struct error *print_init(const char *command_file, const char *assignment)
{
	AUTO_DEINIT(buffer_deinit) struct buffer contents = { 0 };
	struct error *err = file_read(command_file, MAX_COMMAND_FILE_SIZE, &contents);

	if (err)
		return err;
	if (!strstr(buffer_string(&contents), assignment))
		printf("set %s\n", assignment);
	printf("source %s\n", command_file);
	return fflush(stdout) ? error_from_errno(errno, "cannot write") : NULL;
}

/* Loading before the program lets the hooks and scripts of the command line use `collector`. */
static struct error *run_gdb(char *command_file, const char *assignment, int argc, char **argv)
{
	char *chosen = getenv("DWELL_GDB");
	char *gdb = chosen && *chosen ? chosen : "gdb";
	AUTO_FREE char *set_plugin = xasprintf("set %s", assignment);
	char *const first[] = { gdb, "-iex", set_plugin, "-ix", command_file };
	AUTO_FREE char **arguments = xcalloc(ARRAY_SIZE(first) + (size_t)argc, sizeof(char *));

	memcpy(arguments, first, sizeof(first));
	memcpy(arguments + ARRAY_SIZE(first), argv + 1, (size_t)argc * sizeof(char *));
	execvp(gdb, arguments);
	return error_from_errno(errno, "cannot run %s (install GDB, or name one in DWELL_GDB)",
				gdb);
}

static const char usage[] =
	"Usage: dwell gdb [ARGUMENT OF GDB...]\n"
	"       dwell gdb --init\n"
	"Runs GDB with the `collector` commands; `help collector` there lists them.\n"
	"DWELL_GDB names another GDB than the one in PATH. See also gdb --help.\n\n"
	"  --init   print what gives every GDB the commands, for ~/.gdbinit\n\n"
	"Examples:\n"
	"  dwell gdb --args ./solver input.dat\n"
	"  dwell gdb -p 4242\n"
	"  dwell gdb --init >>~/.gdbinit\n";

int gdb_main(int argc, char **argv)
{
	if (argc == 2 && (text_equal(argv[1], "--help") || text_equal(argv[1], "-h"))) {
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	}

	AUTO_FREE char *command_file = NULL, *plugin = NULL;
	struct error *err = install_find("collector.gdb", &command_file);

	if (!err)
		err = install_find("dwell-gdb.so", &plugin);
	if (err)
		return error_report("dwell gdb", err);

	AUTO_FREE char *assignment = plugin_assignment(plugin);
	if (argc == 2 && text_equal(argv[1], "--init"))
		return error_report("dwell gdb", print_init(command_file, assignment));
	return error_report("dwell gdb", run_gdb(command_file, assignment, argc, argv));
}
