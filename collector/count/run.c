#include "config.h"

#include "collector/count/run.h"

#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/base/clock.h"

void run_add_setting(struct writer *writer, const char *name, const char *value)
{
	struct record record = { .type = RECORD_SETTING };

	record_text(&record, SETTING_NAME, name);
	record_text(&record, SETTING_VALUE, value);
	writer_add_record(writer, &record);
}

void run_describe(struct writer *writer, const struct run_description *description)
{
	const char *command = description->command;
	AUTO_DEINIT(buffer_deinit) struct buffer words = { 0 };
	AUTO_FREE char *first = command ? xstrndup(command, strcspn(command, " ")) : NULL;
	struct record run = { .type = RECORD_RUN };
	struct utsname machine;

	for (char *const *word = description->arguments; word && *word; word++)
		buffer_append(&words, *word, strlen(*word) + 1);
	for (const char *at = words.size ? NULL : command; at; at = *at ? at + 1 : NULL)
		buffer_append_byte(&words, *at == ' ' ? 0 : (uint8_t)*at);
	record_text(&run, RUN_VERSION, PACKAGE_VERSION);
	record_number(&run, RUN_PID, description->pid);
	record_number(&run, RUN_UID, getuid());
	record_text(&run, RUN_EXECUTABLE,
		    description->executable ? description->executable : first);
	if (words.size)
		record_bytes(&run, RUN_ARGUMENTS, words.data, words.size);
	record_text(&run, RUN_STARTED_BY, description->started_by);
	record_text(&run, RUN_LINEAGE, description->lineage);
	if (description->is_here && !uname(&machine)) {
		AUTO_FREE char *system = xasprintf("%s %s", machine.sysname, machine.release);
		AUTO_FREE char *directory = get_current_dir_name();

		record_text(&run, RUN_DIRECTORY, directory);
		record_text(&run, RUN_HOST, machine.nodename);
		record_text(&run, RUN_SYSTEM, system);
		record_text(&run, RUN_MACHINE, machine.machine);
		record_number(&run, RUN_CPUS, (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
		record_number(&run, RUN_EPOCH, clock_read(CLOCK_REALTIME));
	}
	writer_add_record(writer, &run);
}

struct error *run_finish(struct writer *writer, const int *status)
{
	struct record end = { .type = RECORD_END };

	if (status) {
		record_text(&end, END_REASON, END_REASON_EXITED);
		if (WIFEXITED(*status))
			record_number(&end, END_EXIT_CODE, (uint64_t)WEXITSTATUS(*status));
		else
			record_number(&end, END_SIGNAL, (uint64_t)WTERMSIG(*status));
	}
	return writer_finish(writer, &end);
}
