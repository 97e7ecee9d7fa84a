#include "config.h"

#include "viewer/reader/group.h"

#include <ctype.h>
#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/chunk.h"

enum {
	MAX_GROUP_SIZE = 64 << 20
};

bool group_is_at(const char *path)
{
	struct stat status;

	return text_ends_with(path, GROUP_SUFFIX) && stat(path, &status) == 0 &&
	       S_ISREG(status.st_mode);
}

static char *trim(char *line)
{
	size_t length = strlen(line);

	while (length && isspace((unsigned char)line[length - 1]))
		line[--length] = '\0';
	return line + strspn(line, " \t");
}

struct error *group_read(const char *path, member_list *members)
{
	AUTO_DEINIT(buffer_deinit) struct buffer contents = { 0 };
	AUTO_FREE char *directory = path_directory(path);
	bool has_heading = false;
	struct error *err = file_read(path, MAX_GROUP_SIZE, &contents);

	if (err)
		return err;
	char *rest = buffer_string(&contents);
	if (strlen(rest) != contents.size)
		return error_new("%s is not an experiment group: it is not text", path);
	rest += text_byte_order_mark(rest);
	for (size_t number = 1; rest; number++) {
		const char *line = trim(strsep(&rest, "\n"));

		if (!has_heading && *line && !text_equal(line, GROUP_FIRST_LINE))
			return error_new(
				"%s is not an experiment group: it does not open with '%s'", path,
				GROUP_FIRST_LINE);
		has_heading |= *line != '\0';
		if (*line && *line != '#')
			vector_push(members,
				    (struct group_member){ path_join(directory, line), number });
	}
	return NULL;
}

void group_deinit(member_list *members)
{
	vector_for_each (member, members)
		free(member->path);
	vector_deinit(members);
}
