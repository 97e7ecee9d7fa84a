#include "config.h"

#include "collector/control/counters/pmu.h"

#include <dirent.h>

#include "collector/base/file.h"
#include "collector/base/text.h"

enum {
	LONGEST_FILE = 4096,
	HEX_DIGITS = 16,
};

static const char *const config_names[] = { "config", "config1", "config2" };

bool pmu_parse_number(const char *text, uint64_t *ret)
{
	if (!text_starts_with(text, "0x") && !text_starts_with(text, "0X"))
		return text_to_unsigned(text, UINT64_MAX, ret);

	const size_t digits = strspn(text + 2, "0123456789abcdefABCDEF");
	*ret = strtoull(text, NULL, 16);
	return digits && digits <= HEX_DIGITS && !text[2 + digits];
}

/* Its first line, or NULL. */
static char *read_line(const char *unit, const char *part, const char *name)
{
	AUTO_FREE char *path = xasprintf("%s/%s%s", unit, part, name);
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	AUTO(error_destroy) struct error *err = file_read(path, LONGEST_FILE, &text);

	return err ? NULL : xstrndup(buffer_string(&text), strcspn(buffer_string(&text), "\n"));
}

/* @format is such as `config:0-7,32-35`. False if @value does not fit. */
static bool deposit(char *format, uint64_t value, struct counter_code *code)
{
	const char *word = strsep(&format, ":");
	size_t index = 0;

	while (index < ARRAY_SIZE(config_names) && !text_equal(word, config_names[index]))
		index++;
	if (index == ARRAY_SIZE(config_names))
		return false;
	while (format) {
		char *end;
		const unsigned long first = strtoul(strsep(&format, ","), &end, 10);
		const unsigned long last = *end == '-' ? strtoul(end + 1, NULL, 10) : first;

		for (unsigned long bit = first; bit <= last && bit < 64; bit++, value >>= 1)
			code->config[index] =
				(code->config[index] & ~(UINT64_C(1) << bit)) | (value & 1) << bit;
	}
	return !value;
}

static char *format_of(const char *unit, const char *field)
{
	for (size_t i = 0; i < ARRAY_SIZE(config_names); i++)
		if (text_equal(field, config_names[i]))
			return xasprintf("%s:0-63", field);
	return read_line(unit, "format/", field);
}

static struct error *apply_terms(const char *unit, char *terms, bool takes_events,
				 struct counter_code *code)
{
	while (terms) {
		char *number = strsep(&terms, ",");
		const char *field = strsep(&number, "=");
		AUTO_FREE char *format = format_of(unit, field);
		AUTO_FREE char *event =
			takes_events && !number ? read_line(unit, "events/", field) : NULL;
		struct error *err = NULL;
		uint64_t value = 1;

		if (event)
			err = apply_terms(unit, event, false, code);
		else if (!format)
			err = error_new("%s has no event or field '%s'", path_base(unit), field);
		else if ((number && !pmu_parse_number(number, &value)) ||
			 !deposit(format, value, code))
			err = error_new("'%s' does not fit the field %s", number ?: "1", field);
		if (err)
			return err;
	}
	return NULL;
}

struct error *pmu_encode(const char *folder, const char *pmu, const char *terms,
			 struct counter_code *ret)
{
	AUTO_FREE char *unit = path_join(folder, pmu), *copy = xstrdup(terms);
	AUTO_FREE char *type = read_line(unit, "", "type");
	uint64_t number;

	if (!type || !text_to_unsigned(type, UINT32_MAX, &number))
		return error_new("this machine has no counting unit '%s' in %s", pmu, folder);
	*ret = (struct counter_code){ .type = (uint32_t)number };
	return apply_terms(unit, copy, true, ret);
}

/* The others are the scales and units of events. */
static int is_event(const struct dirent *entry)
{
	return !strchr(entry->d_name, '.');
}

void pmu_list(const char *folder, const char *pmu, void (*visit)(void *context, const char *name),
	      void *context)
{
	AUTO_FREE char *path = xasprintf("%s/%s/events", folder, pmu);
	AUTO_FREE struct dirent **entries = NULL;
	const int count = scandir(path, &entries, is_event, alphasort);

	for (int i = 0; i < count; i++) {
		visit(context, entries[i]->d_name);
		free(entries[i]);
	}
}
