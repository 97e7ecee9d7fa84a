/* Flat profiles by image, procedure and address, and the epochs of a database. */
#include "config.h"

#include "collector/base/text.h"
#include "viewer/print/commands.h"
#include "viewer/print/flat.h"

/* Asking for a function that was never seen would give an empty report. */
static struct error *check_function(struct model *model, const struct place *place)
{
	const struct symbols *symbols = model->session->symbols;
	struct error *err = model_load_profile(model);
	bool is_inlined = false;

	for (function_id id = 0; !err && id < symbols_function_count(symbols); id++) {
		if (!place_has_function(place, symbols_function(symbols, id)))
			continue;
		if (!(is_inlined = symbols_function(symbols, id)->is_inlined))
			return NULL;
	}
	if (err || is_inlined)
		return err
			       ?: error_new("%s is inlined, and counts as part of its callers",
					    place->function);
	return place->image ? error_new("no function '%s' was recorded in %s", place->function,
					place->image)
			    : error_new("no image or function '%s' was recorded", place->function);
}

struct error *flat_add_place(struct printer *printer, const char *text)
{
	vector_push(&printer->places, (struct place){ 0 });

	struct place *place = &vector_last(&printer->places);
	struct error *err = place_parse(printer->model->session, text, place);
	return err || !place->function ? err : check_function(printer->model, place);
}

/* Up to a comma that is not inside the brackets of a C++ name. */
static size_t place_length(const char *text)
{
	size_t length = 0;

	for (int depth = 0; text[length] && (text[length] != ',' || depth > 0); length++)
		depth +=
			(strchr("(<", text[length]) != NULL) - (strchr(")>", text[length]) != NULL);
	return length;
}

static struct error *run_within(struct printer *printer, const struct call *call)
{
	place_list before = printer->places;
	const char *rest = call->words[0];
	struct error *err = NULL;

	printer->places = (place_list){ 0 };
	for (bool has_more = !text_equal(rest, ALL_OBJECTS); has_more && !err;) {
		AUTO_FREE char *text = xstrndup(rest, place_length(rest));

		err = flat_add_place(printer, text + strspn(text, " "));
		has_more = rest[strlen(text)];
		rest += strlen(text) + has_more;
	}
	places_deinit(err ? &printer->places : &before);
	if (err)
		printer->places = before;
	return err;
}

static struct error *run_keep(struct printer *printer, const struct call *call)
{
	char *end;
	const double percent = strtod(call->words[0], &end);

	if ((*end && !text_equal(end, "%")) || !(percent > 0 && percent <= 100))
		return error_new("'%s' is not a percentage above 0 and up to 100", call->words[0]);
	printer->keep = percent;
	return NULL;
}

struct error *flat_table(struct printer *printer, enum flat_kind kind, struct table *table)
{
	const struct flat_request request = { kind, printer->places, printer->keep,
					      printer->limit };

	return flat_build(printer->model, &request, table);
}

static struct error *run_flat(struct printer *printer, const struct call *call)
{
	AUTO_DEINIT(table_deinit) struct table table = { 0 };
	const char *name = call->command->name;
	struct error *err = flat_table(printer,
				       text_equal(name, "images")	? FLAT_IMAGES
				       : text_equal(name, "procedures") ? FLAT_PROCEDURES
									: FLAT_ADDRESSES,
				       &table);

	if (!err)
		printer_table(printer, &table);
	return err;
}

static struct error *run_listing(struct printer *printer, const struct call *call)
{
	return flat_list(printer, call->words[0], FORM_BEST);
}

static const struct command commands[] = {
	{ "epoch_list", "", "the epochs that are loaded, as from DATABASE@latest-3..",
	  .view = &epoch_list_view, .run = command_run_view },
	{ "images", "", "samples by image, with cumulative shares", .run = run_flat },
	{ "procedures", "", "the same by procedure, with its image", .run = run_flat },
	{ "rawcounts", "", "samples by address, in the order of the code", .run = run_flat },
	{ "within", "PLACE,...|all", "confine those to IMAGE[:FUNCTION|:0xFROM-0xTO]",
	  ARGUMENT_TEXT, .run = run_within },
	{ "keep", "PERCENT", "end images and procedures at that cumulative share", ARGUMENT_WORD,
	  .run = run_keep },
	{ "listing", "PLACE", "its source, or else its code, or else its counts", ARGUMENT_TEXT,
	  .run = run_listing },
};

const struct command_topic flat_topic = COMMAND_TOPIC("Flat profiles and epochs", commands);
