#include "config.h"

#include "viewer/listing/stem.h"

#include <ctype.h>
#include <string.h>

#include "collector/base/text.h"

#define OPENERS "(<[{"
#define CLOSERS ")>]}"

static bool is_in(char c, const char *set)
{
	return c && strchr(set, c);
}

const char *name_skip_token(const char *at)
{
	const char *end = at;

	while (isalnum((unsigned char)*end) || *end == '_')
		end++;
	if ((size_t)(end - at) == strlen("operator") && text_starts_with(at, "operator"))
		return end + strspn(end, "<=>-");
	return end == at ? at + 1 : end;
}

const char *name_skip_part(const char *at)
{
	size_t depth = 0;

	do {
		if (!*at)
			return NULL;
		depth += is_in(*at, OPENERS);
		depth -= depth && is_in(*at, CLOSERS);
		at = name_skip_token(at);
	} while (depth);
	return at;
}

static bool is_only_signature(const char *at)
{
	if (*at && !is_in(*at, OPENERS " "))
		return false;
	while (at && (is_in(*at, OPENERS " &") || text_starts_with(at, "const") ||
		      text_starts_with(at, "volatile"))) {
		if (isalpha((unsigned char)*at) && is_in(*name_skip_token(at), OPENERS))
			return false;
		at = name_skip_part(at);
	}
	return at && !*at;
}

bool name_has_stem(const char *full, const char *stem)
{
	if (!*stem || !strstr(full, stem))
		return false;
	for (const char *at = full; at && *at; at = name_skip_part(at))
		if ((at == full || is_in(at[-1], ": ")) && text_starts_with(at, stem) &&
		    is_only_signature(at + strlen(stem)))
			return true;
	return false;
}
