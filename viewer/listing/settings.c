#include "config.h"

#include "viewer/listing/settings.h"

#include <strings.h>

#include "collector/base/text.h"

enum {
	DEFAULT_THRESHOLD = 75
};

static const struct {
	const char *name;
	size_t shortest; /* abbreviation */
	unsigned classes;
} class_names[] = {
	{ "basic", 1, REMARK_BASIC },
	{ "version", 1, REMARK_VERSION },
	{ "parallel", 2, REMARK_PARALLEL },
	{ "query", 1, REMARK_QUERY },
	{ "loop", 1, REMARK_LOOP },
	{ "pipe", 2, REMARK_PIPE },
	{ "inline", 1, REMARK_INLINE },
	{ "memops", 1, REMARK_MEMOPS },
	{ "fe", 1, REMARK_FRONT_END },
	{ "codegen", 2, REMARK_CODEGEN },
	{ "cg", 2, REMARK_CODEGEN },
	{ "cf", 2, REMARK_CONTROL_FLOW },
	{ "warn", 1, 0 }, /* Studio's compilers had such remarks */
	{ "all", 3, REMARK_ALL },
	{ "none", 4, 0 },
};

void listing_settings_deinit(struct listing_settings *settings)
{
	vector_for_each (prefix, &settings->prefixes)
		free(*prefix);
	vector_deinit(&settings->prefixes);
	free(TAKE(settings->search_path));
}

void listing_settings_add_path(struct listing_settings *settings, const char *folders)
{
	AUTO_FREE char *old = settings->search_path;

	settings->search_path = xasprintf("%s:%s", old ?: DEFAULT_SEARCH_PATH, folders);
}

struct error *listing_style_set_threshold(struct listing_style *style, const char *text)
{
	uint64_t percent;

	if (!text_to_unsigned(text, 100, &percent))
		return error_new("the threshold '%s' is not a whole number from 0 to 100", text);
	style->has_threshold = true;
	style->threshold = percent;
	return NULL;
}

unsigned listing_style_threshold(const struct listing_style *style)
{
	return style->has_threshold ? style->threshold : DEFAULT_THRESHOLD;
}

static bool abbreviates(const char *word, size_t length, const char *name, size_t shortest)
{
	return length >= shortest && strncasecmp(word, name, length) == 0;
}

static struct error *parse_option(struct listing_style *style, const char *word)
{
	const size_t length = strcspn(word, "=");

	if (word[length] && abbreviates(word, length, "threshold", 1))
		return listing_style_set_threshold(style, word + length + 1);
	if (abbreviates(word, strlen(word), "hex", 1) || !strcasecmp(word, "nohex")) {
		style->shows_bytes = strcasecmp(word, "nohex") != 0;
	} else if (abbreviates(word, strlen(word), "src", 1) || !strcasecmp(word, "nosrc") ||
		   !strcasecmp(word, "asrc")) {
		style->hides_source = !strcasecmp(word, "nosrc");
		style->annotates_source = !strcasecmp(word, "asrc");
	} else {
		return error_new("'%s' is none of basic, version, parallel, query, loop, pipe, "
				 "inline, memops, fe, codegen, cf, all, none, src, nosrc, asrc, "
				 "hex, nohex and threshold=N",
				 word);
	}
	return NULL;
}

struct error *listing_style_parse(struct listing_style *style, const char *spec)
{
	AUTO_FREE char *copy = xstrdup(spec);
	struct listing_style parsed = *style;
	bool names_classes = false;
	unsigned classes = 0;

	for (char *rest = copy; rest;) {
		const char *word = strsep(&rest, ":");
		size_t i = 0;

		while (i < ARRAY_SIZE(class_names) &&
		       !abbreviates(word, strlen(word), class_names[i].name,
				    class_names[i].shortest))
			i++;
		if (i < ARRAY_SIZE(class_names)) {
			names_classes = true;
			classes |= class_names[i].classes;
			continue;
		}
		struct error *err = parse_option(&parsed, word);
		if (err)
			return err;
	}
	if (names_classes)
		parsed.hidden_classes = REMARK_ALL & ~classes;
	*style = parsed;
	return NULL;
}

struct search_places search_places_of(const struct listing_settings *settings,
				      const struct session *session)
{
	struct search_places search = { .text = xstrdup(settings->search_path
								?: DEFAULT_SEARCH_PATH) };

	for (size_t i = 0; i + 1 < settings->prefixes.count; i += 2)
		vector_push(&search.places.maps,
			    (struct path_map){ settings->prefixes.items[i],
					       settings->prefixes.items[i + 1] });
	for (char *rest = search.text; rest;) {
		const char *folder = strsep(&rest, ":");

		if (text_equal(folder, "$expts")) {
			vector_for_each (experiment, &session->experiments)
				if (!(*experiment)->is_descendant)
					vector_push(&search.places.folders, (*experiment)->path);
		} else if (*folder) {
			vector_push(&search.places.folders, folder);
		}
	}
	return search;
}

void search_places_deinit(struct search_places *search)
{
	vector_deinit(&search->places.maps);
	vector_deinit(&search->places.folders);
	free(TAKE(search->text));
}
