/* The settings that say where an experiment goes, and how much is kept. */
#include "config.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "collector/base/alloc.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/control/setting_table.h"
#include "collector/control/values.h"

#define MEGABYTE UINT64_C(1000000)
#define MAX_MEGABYTES UINT64_C(1000000000)

static const struct value_word archive_modes[] = {
	[ARCHIVE_OFF] = { "off", ARCHIVE_OFF },
	[ARCHIVE_USED] = { "on", ARCHIVE_USED },
	[ARCHIVE_ALL] = { "copy", ARCHIVE_ALL },
	[ARCHIVE_USED_SOURCES] = { "usedsrc", ARCHIVE_USED_SOURCES },
	[ARCHIVE_ALL_SOURCES] = { "src", ARCHIVE_ALL_SOURCES },
	{ "usedldobjects", ARCHIVE_USED },
	{ "ldobjects", ARCHIVE_ALL },
	{ NULL, 0 },
};

struct error *setting_parse_archive(const struct setting *setting UNUSED, const char *value,
				    struct settings *settings, struct reply *reply UNUSED)
{
	uint64_t mode;

	if (!value_find_word(archive_modes, value, &mode))
		return error_new("invalid archive mode '%s': use on, off, copy, usedsrc or src",
				 value);
	settings->archive = (enum archive_mode)mode;
	return NULL;
}

void setting_format_archive(const struct setting *setting UNUSED, const struct settings *settings,
			    struct buffer *out)
{
	buffer_append_string(out, archive_modes[settings->archive].word);
}

struct error *setting_parse_limit(const struct setting *setting UNUSED, const char *value,
				  struct settings *settings, struct reply *reply UNUSED)
{
	static const struct value_unit units[] = { { "", MEGABYTE }, { NULL, 0 } };
	uint64_t bytes = 0;

	if (!value_means_none(value) &&
	    (!value_parse(value, units, &bytes) || !bytes || bytes > MAX_MEGABYTES * MEGABYTE))
		return error_new(
			"invalid size limit '%s': use a positive number of megabytes, or none",
			value);
	settings->limit_bytes = bytes;
	return NULL;
}

void setting_format_limit(const struct setting *setting UNUSED, const struct settings *settings,
			  struct buffer *out)
{
	if (settings->limit_bytes)
		value_append(out, settings->limit_bytes, MEGABYTE);
	else
		buffer_append_string(out, "none");
}

struct error *setting_parse_directory(const struct setting *setting UNUSED, const char *value,
				      struct settings *settings, struct reply *reply UNUSED)
{
	struct stat status;
	const bool exists = stat(value, &status) == 0;

	if (exists && !S_ISDIR(status.st_mode))
		return error_new("cannot store experiments in '%s': not a directory", value);
	if (!exists || access(value, W_OK | X_OK))
		return error_from_errno(errno, "cannot store experiments in directory '%s'", value);
	string_replace(&settings->directory, value);
	return NULL;
}

static struct error *parse_name(const char *what, const char *suffix, const char *value,
				char **slot)
{
	if (!text_ends_with(value, suffix) || text_equal(path_base(value), suffix))
		return error_new("invalid %s name '%s': it must be NAME%s", what, value, suffix);
	if (strlen(path_base(value)) > NAME_MAX)
		return error_new("invalid %s name: it is longer than %d bytes", what, NAME_MAX);
	string_replace(slot, value);
	return NULL;
}

struct error *setting_parse_experiment(const struct setting *setting UNUSED, const char *value,
				       struct settings *settings, struct reply *reply UNUSED)
{
	return parse_name("experiment", ".er", value, &settings->experiment);
}

struct error *setting_parse_group(const struct setting *setting UNUSED, const char *value,
				  struct settings *settings, struct reply *reply UNUSED)
{
	if (!text_equal(value, "none"))
		return parse_name("group", ".erg", value, &settings->group);
	string_replace(&settings->group, NULL);
	return NULL;
}
