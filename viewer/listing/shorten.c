#include "config.h"

#include "viewer/listing/shorten.h"

#include <string.h>

#include "collector/base/alloc.h"
#include "collector/base/cleanup.h"
#include "collector/base/text.h"
#include "viewer/listing/stem.h"

enum {
	DEEPEST_KEPT = 2
};

struct draft {
	char *text;
	size_t width;
	const char *ellipsis;
};

static bool starts_character(char byte)
{
	return (byte & 0xc0) != 0x80;
}

static size_t length_of(const char *text)
{
	size_t length = 0;

	for (; *text; text++)
		length += starts_character(*text);
	return length;
}

static const char *after_characters(const char *text, size_t count)
{
	while (*text && (count || !starts_character(*text)))
		count -= starts_character(*text++);
	return text;
}

/* Like every step below, it returns whether the name now fits. */
static bool adopt(struct draft *draft, struct buffer *text)
{
	free(draft->text);
	draft->text = buffer_take_string(text);
	return length_of(draft->text) <= draft->width;
}

static bool replace(struct draft *draft, const char *old, const char *new)
{
	struct buffer out = { 0 };
	const char *at = draft->text;

	for (const char *found; (found = strstr(at, old)); at = found + strlen(old))
		buffer_printf(&out, "%.*s%s", (int)(found - at), at, new);
	buffer_append_string(&out, at);
	return adopt(draft, &out);
}

static bool drop_noise(struct draft *draft)
{
	return replace(draft, "__cxx11::", "") || replace(draft, "[abi:cxx11]", "") ||
	       replace(draft, "basic_string<char, std::char_traits<char>, std::allocator<char> >",
		       "string") ||
	       replace(draft, "(anonymous namespace)::", "");
}

/* Empty the brackets that start with @opener and lie @depth deep, or remove them altogether. */
static bool fold(struct draft *draft, char opener, size_t depth, bool removes)
{
	struct buffer out = { 0 };
	size_t level = 0;

	for (const char *at = draft->text, *end; *at; at = end) {
		/* Not the brackets of <Total>, of `main <libc.so>` or of `f (inlined)`. */
		const bool is_wanted =
			*at == opener && level == depth && at > draft->text && at[-1] != ' ';

		end = is_wanted ? name_skip_part(at) : NULL;
		if (end && end - at > 2 &&
		    (removes || (size_t)(end - at) > 2 + strlen(draft->ellipsis))) {
			if (!removes)
				buffer_printf(&out, "%c%s%c", opener, draft->ellipsis, end[-1]);
			continue;
		}
		level += *at == '<' || *at == '(';
		level -= level && (*at == '>' || *at == ')');
		end = name_skip_token(at);
		buffer_append(&out, at, (size_t)(end - at));
	}
	return adopt(draft, &out);
}

static bool fold_nested(struct draft *draft)
{
	for (size_t depth = DEEPEST_KEPT; depth; depth--)
		if (fold(draft, '<', depth, false))
			return true;
	return false;
}

static bool keep_from(struct draft *draft, const char *prefix, const char *start)
{
	struct buffer out = { 0 };

	buffer_printf(&out, "%s%s", prefix, start);
	return adopt(draft, &out);
}

/* The name proper follows the last blank before the parameters. */
static bool drop_return_type(struct draft *draft)
{
	const char *start = draft->text, *at = start;

	for (; at && *at && *at != '(' && !text_starts_with(at, "operator");
	     at = name_skip_part(at))
		if (*at == ' ' && at[1] != '(')
			start = at + 1;
	return at && *at && (at == start || at[-1] != ' ') && keep_from(draft, "", start);
}

/* From the outside in, until @kept scopes are left. */
static bool drop_scopes(struct draft *draft, size_t kept)
{
	for (;;) {
		const char *second = NULL, *at = draft->text;
		size_t scopes = 0;

		for (; at && *at && *at != ' '; at = name_skip_part(at))
			if (text_starts_with(at, "::") && !scopes++)
				second = at + 2;
		if (scopes <= kept)
			return false;
		if (keep_from(draft, draft->ellipsis, second))
			return true;
	}
}

static void cut_middle(struct draft *draft)
{
	const size_t mark = length_of(draft->ellipsis), length = length_of(draft->text);
	const bool has_room = draft->width > mark + 2;
	const size_t tail = has_room ? (draft->width - mark) / 2 : 0;
	const size_t head = has_room ? draft->width - mark - tail : draft->width;
	struct buffer out = { 0 };

	buffer_append(&out, draft->text,
		      (size_t)(after_characters(draft->text, head) - draft->text));
	if (has_room)
		buffer_printf(&out, "%s%s", draft->ellipsis,
			      after_characters(draft->text, length - tail));
	adopt(draft, &out);
}

char *name_shorten(const char *name, size_t width, const char *ellipsis)
{
	struct draft draft = { xstrdup(name), width, ellipsis };

	/* Functions without names differ only in their addresses, which come first. */
	if (length_of(name) > width && strncmp(name, "<static>@", strlen("<static>@")) == 0)
		draft.text[strcspn(name, " ")] = '\0';
	if (length_of(draft.text) > width && !drop_noise(&draft) && !fold_nested(&draft) &&
	    !fold(&draft, '(', 0, false) && !fold(&draft, '<', 0, false) &&
	    !drop_return_type(&draft) && !fold(&draft, '(', 0, true) && !drop_scopes(&draft, 2) &&
	    !fold(&draft, '<', 0, true) && !drop_scopes(&draft, 0))
		cut_middle(&draft);
	return draft.text;
}
