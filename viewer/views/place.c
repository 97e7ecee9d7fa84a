#include "config.h"

#include "viewer/views/place.h"

#include <ctype.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "viewer/listing/stem.h"

static bool has_image(const struct session *session, const char *name)
{
	text_list paths = object_paths(session);
	bool is_found = false;

	vector_for_each (path, &paths)
		is_found |= object_is_called(*path, name);
	vector_deinit(&paths);
	return is_found;
}

/* The user may reach the file by another path than the process did. NULL if there is none. */
static char *find_image(const struct session *session, const char *name)
{
	AUTO_FREE char *real = strchr(name, '/') ? realpath(name, NULL) : NULL;

	if (has_image(session, name))
		return xstrdup(name);
	if (real && has_image(session, real))
		return TAKE(real);
	return text_equal(name, "vmlinux") && has_image(session, KERNEL_OBJECT_PATH)
		       ? xstrdup(KERNEL_OBJECT_PATH)
		       : NULL;
}

/* The first colon that is not half of C++'s `::`, nor inside its brackets. */
static const char *find_colon(const char *text)
{
	for (const char *next = text; *(next += strcspn(next, ":("));) {
		if (*next == '(')
			break;
		if (next[1] != ':')
			return next;
		next += 2;
	}
	return NULL;
}

static bool read_address(const char **text, uint64_t *ret)
{
	char *end;

	if (!text_starts_with(*text, "0x") || !isxdigit((unsigned char)(*text)[2]))
		return false;
	errno = 0;
	*ret = strtoull(*text, &end, 16);
	*text = end;
	return !errno;
}

static struct error *parse_range(const char *text, struct place *place)
{
	const char *rest = text;
	bool is_valid = read_address(&rest, &place->first);

	place->has_range = true;
	place->last = place->first;
	if (is_valid && *rest == '-') {
		rest++;
		is_valid = read_address(&rest, &place->last);
	}
	if (!is_valid || *rest || place->last < place->first)
		return error_new("'%s' is not a range of addresses, such as 0x1100-0x11ff", text);
	return NULL;
}

struct error *place_parse(const struct session *session, const char *text, struct place *ret)
{
	const char *colon = find_colon(text);
	AUTO_FREE char *name = colon ? xstrndup(text, (size_t)(colon - text)) : xstrdup(text);

	*ret = (struct place){ .image = find_image(session, text) };
	if (ret->image)
		return NULL;
	if (!*name || (colon && !colon[1]) || text_starts_with(text, "0x"))
		return error_new("'%s' is not " PLACE_SYNOPSIS, text);
	if (colon && !(ret->image = find_image(session, name)))
		return error_new("no image '%s' was recorded", name);
	if (colon && text_starts_with(colon + 1, "0x"))
		return parse_range(colon + 1, ret);
	ret->function = xstrdup(colon ? colon + 1 : text);
	return NULL;
}

void place_deinit(struct place *place)
{
	free(place->image);
	free(place->function);
}

void places_deinit(place_list *places)
{
	vector_for_each (place, places)
		place_deinit(place);
	vector_deinit(places);
}

bool place_has_function(const struct place *place, const struct function *function)
{
	if (place->image &&
	    (!function->object_path || !object_is_called(function->object_path, place->image)))
		return false;
	return !place->function || text_equal(function->name, place->function) ||
	       (function->symbol && text_equal(function->symbol, place->function)) ||
	       name_has_stem(function->name, place->function);
}
