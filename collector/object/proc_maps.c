#include "config.h"

#include "collector/object/proc_maps.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#include "collector/base/file.h"
#include "collector/base/text.h"

enum {
	MAX_MAPS_SIZE = 1 << 30
};

DEFINE_AUTO(DIR, closedir)

static void parse_line(const char *text, struct proc_maps *maps)
{
	struct mapping_report report = { 0 };
	unsigned major_number, minor_number;
	char access[5];
	uint64_t inode;
	int path = 0;

	if (sscanf(text, "%" SCNx64 "-%" SCNx64 " %4c %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &report.start, &report.end, access, &report.file_offset, &major_number,
		   &minor_number, &inode, &path) != 7)
		return;
	report.device = makedev(major_number, minor_number);
	report.inode = inode;
	report.path = text + path;
	vector_push(&maps->lines,
		    (struct maps_line){ report, access[2] == 'x', !strncmp(access, "---", 3) });
}

static struct error *read_through(pid_t reader, struct proc_maps *maps)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/maps", reader);

	maps->reader = reader;
	maps->text.size = 0;
	return file_read(path, MAX_MAPS_SIZE, &maps->text);
}

/* Once the main thread has exited, only the other threads' folders show the memory. */
static void read_through_any_thread(pid_t pid, struct proc_maps *maps)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/task", pid);
	AUTO(closedir) DIR *threads = opendir(path);
	const struct dirent *entry;
	uint64_t tid;

	while (threads && !maps->text.size && (entry = readdir(threads))) {
		if (!text_to_unsigned(entry->d_name, INT32_MAX, &tid))
			continue;
		AUTO(error_destroy) struct error *err = read_through((pid_t)tid, maps);

		if (err)
			maps->text.size = 0;
	}
}

struct error *proc_maps_read(pid_t pid, struct proc_maps *ret)
{
	struct error *err = read_through(pid, ret);

	if (err)
		return err;
	if (!ret->text.size)
		read_through_any_thread(pid, ret);
	if (!ret->text.size)
		return error_from_errno(ESRCH, "cannot read the mappings of process %d", pid);
	proc_maps_parse(ret);
	return NULL;
}

void proc_maps_parse(struct proc_maps *maps)
{
	for (char *rest = buffer_string(&maps->text); rest;)
		parse_line(strsep(&rest, "\n"), maps);
}

void proc_maps_deinit(struct proc_maps *maps)
{
	vector_deinit(&maps->lines);
	buffer_deinit(&maps->text);
}
