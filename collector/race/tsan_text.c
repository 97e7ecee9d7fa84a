#include "config.h"

#include "collector/race/tsan_text.h"

#include <ctype.h>

#include "collector/base/text.h"

#define RULE "==================\n"
#define TITLE "WARNING: ThreadSanitizer: "

struct parser {
	struct race_report report;
	struct race_stack *part; /* that frames go to, or NULL */
	const char *opening;	 /* the first line of the latest frame, without its number */
	struct map tids;	 /* by the sanitizer's number */
};

/* From the last "(NAME+0xOFFSET)". NULL if there is none. */
static char *read_object(const char *line, uint64_t *ret_offset)
{
	const char *plus = NULL, *name = NULL;

	for (const char *at = line; (at = strstr(at, "+0x")); at++)
		plus = at;
	for (const char *at = line; plus && (at = strstr(at, " (")) && at < plus; at++)
		name = at + 2;
	if (!name)
		return NULL;
	*ret_offset = strtoull(plus + 1, NULL, 16);
	return xstrndup(name, (size_t)(plus - name));
}

/* Inlined calls repeat an address. So does recursion, but that repeats the whole line. */
static void take_frame(struct parser *parser, const char *line)
{
	struct race_frame frame = { .is_call = true };
	const struct race_frame *inner =
		parser->part->frames.count ? &vector_last(&parser->part->frames) : NULL;

	line += strcspn(line, " ");
	frame.object = read_object(line, &frame.address);
	if (inner && inner->object && frame.object && text_equal(inner->object, frame.object) &&
	    inner->address == frame.address && !text_equal(line, parser->opening)) {
		free(frame.object);
		return;
	}
	parser->opening = line;
	vector_push(&parser->part->frames, frame);
}

static void open_part(struct parser *parser, enum race_part which, enum race_type type,
		      const char *line)
{
	parser->part = &parser->report.parts[which];
	parser->part->is_known = true;
	parser->part->type = type;
	parser->part->size = text_number_after(line, " of size ", 10);
	parser->part->thread = text_number_after(line, " by thread T", 10);
}

static void take_access(struct parser *parser, const char *line)
{
	const bool is_earlier = text_starts_with(line, "Previous ");
	const bool is_write = strcasestr(line, "write of size "),
		   is_atomic = strcasestr(line, "atomic ");

	open_part(parser, is_earlier ? RACE_EARLIER : RACE_LATER,
		  is_atomic ? (is_write ? RACE_ATOMIC_WRITE : RACE_ATOMIC_READ)
			    : (is_write ? RACE_WRITE : RACE_READ),
		  line);
	if (!is_earlier)
		parser->report.address = text_number_after(line, " at ", 16);
}

static void take_location(struct parser *parser, const char *what)
{
	struct race_report *report = &parser->report;

	free(TAKE(report->place));
	if (text_starts_with(what, "heap block ")) {
		open_part(parser, RACE_BLOCK, RACE_ALLOCATION, what);
		race_report_place_in_block(report,
					   report->address - text_number_after(what, " at ", 16),
					   parser->part->size);
	} else if (text_starts_with(what, "global '")) {
		const char *name = text_after(what, "'");

		free(report->object);
		report->object = read_object(what, &report->offset);
		report->is_static = report->object;
		if (*name != '<')
			report->place = xstrndup(name, strcspn(name, "'"));
	} else if (text_starts_with(what, "stack ")) {
		report->place = xstrdup("a thread's stack");
	} else if (text_starts_with(what, "TLS ")) {
		report->place = xstrdup("thread-local storage");
	} else if (text_starts_with(what, "file descriptor ")) {
		report->place = xasprintf("file descriptor %d",
					  (int)text_number_after(what, "descriptor ", 10));
	}
}

static void take_line(struct parser *parser, const char *line)
{
	line += strspn(line, " ");
	if (*line == '#' && parser->part) {
		take_frame(parser, line);
		return;
	}
	parser->part = NULL;
	if (text_starts_with(line, "Location is "))
		take_location(parser, text_after(line, "Location is "));
	else if (text_starts_with(line, "Thread T"))
		map_insert(&parser->tids, (uint32_t)text_number_after(line, "Thread T", 10))
			->value = (uint32_t)text_number_after(line, "(tid=", 10);
	else if (isalpha((unsigned char)*line) && strstr(line, " of size ") && strstr(line, " by "))
		take_access(parser, line);
}

/* False unless it is a race. */
static bool take_race(const char *text, const struct tsan_receiver *receiver)
{
	if (!text_starts_with(text, TITLE "data race") &&
	    !text_starts_with(text, TITLE "heap-use-after-free"))
		return false;

	AUTO_FREE char *lines = xstrdup(text);
	struct parser parser = { 0 };
	for (char *rest = lines; rest;)
		take_line(&parser, strsep(&rest, "\n"));
	if (strstr(text, TITLE "heap-use-after-free") && !parser.report.place)
		parser.report.place = xstrdup("a freed heap block");
	for (struct race_stack *part = parser.report.parts;
	     part < parser.report.parts + RACE_PART_COUNT; part++) {
		const struct map_entry *tid = map_find(&parser.tids, (uint32_t)part->thread);

		part->thread = !part->thread ? TSAN_MAIN_THREAD : tid ? tid->value : 0;
	}

	const bool is_race = parser.report.parts[RACE_LATER].is_known;
	if (is_race)
		receiver->race(receiver->context, &parser.report);
	race_report_deinit(&parser.report);
	map_deinit(&parser.tids);
	return is_race;
}

static void pass_on(char *text, const struct tsan_receiver *receiver)
{
	while (text) {
		const char *line = strsep(&text, "\n");

		if (*line && !text_starts_with(line, "ThreadSanitizer: reported "))
			receiver->other(receiver->context, line);
	}
}

/* The length of the report or the line that @text starts with, or 0 if that is unfinished. */
static size_t take_piece(const char *text, const struct tsan_receiver *receiver)
{
	const bool is_report = text_starts_with(text, RULE);
	const char *start = is_report ? text + strlen(RULE) : text;
	const char *end = text_after(start, is_report ? "\n" RULE : "\n");

	if (!end)
		return 0;

	AUTO_FREE char *piece =
		xstrndup(start, (size_t)(end - start) - (is_report ? strlen(RULE) : 0));
	if (!take_race(piece, receiver))
		pass_on(piece, receiver);
	return (size_t)(end - text);
}

void tsan_text_take(struct buffer *text, bool is_final, const struct tsan_receiver *receiver)
{
	size_t taken = 0, size;

	for (size_t i = 0; i < text->size; i++)
		text->data[i] = text->data[i] ?: '?';
	if (is_final)
		buffer_append_string(text, "\n" RULE);

	char *string = buffer_string(text);
	while ((size = take_piece(string + taken, receiver)))
		taken += size;
	text->size = is_final ? 0 : text->size - taken;
	memmove(string, string + taken, text->size);
}
