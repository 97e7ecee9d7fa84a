#include "config.h"

#include "collector/race/helgrind_text.h"

#include "collector/base/text.h"

enum {
	KEPT_FRAMES = 8, /* of an earlier access */
};

struct parser {
	struct race_report report;
	struct race_stack *part; /* that frames go to, or NULL */
};

static struct race_stack *open_part(struct parser *parser, enum race_part which,
				    enum race_type type, const char *text)
{
	parser->part = &parser->report.parts[which];
	parser->part->is_known = true;
	parser->part->type = type;
	parser->part->size = text_number_after(text, " of size ", 10);
	return parser->part;
}

static void take_access(struct parser *parser, enum race_part which, const char *text)
{
	open_part(parser, which, strstr(text, " write of ") ? RACE_WRITE : RACE_READ, text)
		->thread = text_number_after(text, "thread #", 10);
	if (which == RACE_LATER)
		parser->report.address = text_number_after(text, " at ", 16);
}

/* Large numbers have commas. */
static void drop_commas(char *text)
{
	char *out = text;

	for (; *text; text++)
		if (*text != ',' || text[1] < '0' || text[1] > '9')
			*out++ = *text;
	*out = '\0';
}

static void take_place(struct parser *parser, char *text)
{
	struct race_report *report = &parser->report;

	drop_commas(text);
	parser->part = NULL;

	const char *symbol = text_after(text, " inside data symbol \"");
	if (symbol) {
		free(report->place);
		report->place = xstrndup(symbol, strcspn(symbol, "\""));
	} else if (strstr(text, " inside a block of size ")) {
		race_report_place_in_block(
			report, text_number_after(text, " is ", 10),
			open_part(parser, RACE_BLOCK, RACE_ALLOCATION, text)->size);
	} else if (strstr(text, "'s stack")) {
		string_replace(&report->place, "a thread's stack");
	}
	report->is_static = symbol || strstr(text, " mapped file ") || strstr(text, " segment of ");
}

static void take_frame(struct race_stack *part, const char *text)
{
	const bool is_root = strstr(text, ": clone") || strstr(text, ": _start ") ||
			     strstr(text, ": (below main)");

	vector_push(&part->frames, (struct race_frame){ .address = text_number_after(text, " ", 16),
							.is_call = *text == 'b' });
	part->is_truncated = !is_root && part->frames.count >= KEPT_FRAMES;
}

static void take_line(struct parser *parser, char *text)
{
	if (text_starts_with(text, "Possible data race during "))
		take_access(parser, RACE_LATER, text);
	else if (!parser->report.parts[RACE_LATER].is_known)
		return;
	else if (parser->part &&
		 (text_starts_with(text, "at 0x") || text_starts_with(text, "by 0x")))
		take_frame(parser->part, text);
	else if (text_starts_with(text, "This conflicts with a previous "))
		take_access(parser, RACE_EARLIER, text);
	else if (text_starts_with(text, "Address 0x"))
		take_place(parser, text);
	else if (text_starts_with(text, "Block was alloc'd "))
		parser->report.parts[RACE_BLOCK].thread = text_number_after(text, "thread #", 10);
	else if (!text_starts_with(text, "Locks held: "))
		parser->part = NULL;
}

static void end_report(struct parser *parser, race_receiver *receive, void *context)
{
	if (parser->report.parts[RACE_LATER].is_known)
		receive(context, &parser->report);
	race_report_deinit(&parser->report);
	parser->part = NULL;
}

void helgrind_text_read(FILE *log, race_receiver *receive, void *context)
{
	struct parser parser = { 0 };
	AUTO_FREE char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, log) > 0) {
		/* What the user is meant to read starts with ==PID==. */
		char *text = text_starts_with(line, "==") ? strstr(line + 2, "== ") : NULL;

		if (!text)
			continue;
		text += strspn(text, "= ");
		if (text_starts_with(text, "---"))
			end_report(&parser, receive, context);
		else
			take_line(&parser, text);
	}
	end_report(&parser, receive, context);
}
