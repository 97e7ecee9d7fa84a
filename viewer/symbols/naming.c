#include "config.h"

#include "viewer/symbols/naming.h"

#include <inttypes.h>
#include <strings.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/ring.h"

/* What follows a name in parentheses. A label takes the first that makes it distinct. */
enum detail {
	DETAIL_NONE,
	DETAIL_OBJECT,
	DETAIL_SOURCE,
	DETAIL_ADDRESS,
};

const char *const naming_forms[] = {
	[NAME_LONG] = "long",
	[NAME_SHORT] = "short",
	[NAME_MANGLED] = "mangled",
};

struct error *naming_parse(const char *text, struct naming *ret)
{
	const size_t length = strcspn(text, ":");
	const char *suffix = text + length;
	const bool shows_object = strcasecmp(suffix, ":soname") == 0;

	for (size_t i = 0; i < ARRAY_SIZE(naming_forms); i++) {
		if (strlen(naming_forms[i]) == length &&
		    strncasecmp(text, naming_forms[i], length) == 0 &&
		    (!*suffix || shows_object || strcasecmp(suffix, ":nosoname") == 0)) {
			*ret = (struct naming){ i, shows_object };
			return NULL;
		}
	}
	return error_new("'%s' is not a form of names; give " NAMING_SYNOPSIS, text);
}

static char *bare_name(enum name_form form, const struct function *function)
{
	if (form == NAME_LONG || !function->symbol || text_equal(function->name, function->symbol))
		return xstrdup(function->name);
	if (form == NAME_SHORT && is_with_underscore(function->symbol, function->name))
		return xstrdup(function->name);
	AUTO_FREE char *name = demangle_name(function->symbol, form);
	return text_printable(name);
}

static char *with_detail(const char *name, const struct function *function, enum detail detail)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };

	if (detail == DETAIL_NONE || !function->object_path)
		return xstrdup(name);
	if (detail >= DETAIL_SOURCE && function->unit_name)
		buffer_printf(&text, "%s in ", path_base(function->unit_name));
	buffer_append_string(&text, path_base(function->object_path));
	if (detail == DETAIL_ADDRESS && !function->is_inlined)
		buffer_printf(&text, " at 0x%" PRIx64, function->address);
	AUTO_FREE char *printable = text_printable(buffer_string(&text));
	return xasprintf("%s (%s)", name, printable);
}

char *naming_name(const struct naming *naming, const struct function *function)
{
	AUTO_FREE char *name = bare_name(naming->form, function);

	return with_detail(name, function, naming->shows_object ? DETAIL_OBJECT : DETAIL_NONE);
}

static char *label_of(const struct naming *naming, const struct function *function,
		      enum detail detail)
{
	AUTO_FREE char *name = bare_name(naming->form, function);
	AUTO_FREE char *marked = xasprintf("%s%s", name, function->is_inlined ? " [inlined]" : "");
	/* So that a function of the program keeps its plain name, should ours have the same. */
	const bool is_ours = function->module && function->object_path &&
			     text_ends_with(function->object_path, "/" RUNTIME_FILE);
	const bool needs_object = naming->shows_object || function->is_stripped || is_ours;

	return with_detail(marked, function, needs_object ? MAX(detail, DETAIL_OBJECT) : detail);
}

char **naming_labels(const struct naming *naming, const struct symbols *symbols)
{
	const size_t count = symbols_function_count(symbols);
	AUTO_DEINIT(map_deinit) struct map uses = { 0 };
	AUTO_FREE uint64_t *keys = xcalloc(count, sizeof(*keys));
	char **labels = xcalloc(count + 1, sizeof(*labels));

	for (enum detail detail = DETAIL_NONE; detail <= DETAIL_ADDRESS; detail++) {
		for (size_t i = 0; i < count; i++) {
			if (labels[i] && map_insert(&uses, keys[i])->value == 1)
				continue;
			free(labels[i]);
			labels[i] = label_of(naming, symbols_function(symbols, i), detail);
			keys[i] = hash_bytes(labels[i], strlen(labels[i]));
		}
		map_clear(&uses);
		for (size_t i = 0; i < count; i++)
			map_insert(&uses, keys[i])->value++;
	}
	return labels;
}
