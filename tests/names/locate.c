/*
 * Prints what the viewer knows of the first ELF file of an experiment: locate NAME.er < QUERIES.
 *
 *   0xADDRESS            its frames, innermost first, a line of SYMBOL and FILE:LINE for each
 *   about 0xADDRESS      where each of those functions is defined, and the first byte of code
 *   lines FILE           each stretch of code from that file, and its line
 *   tree                 the call tree by location
 */
#include "config.h"

#include <inttypes.h>
#include <stdio.h>

#include "collector/base/text.h"
#include "viewer/analysis/profile.h"

static void print_place(const struct symbols *symbols, function_id id, struct source_line source)
{
	const struct function *function = symbols_function(symbols, id);

	printf("%s\t%s:%" PRIu32 "\n", function->symbol ? function->symbol : function->name,
	       source.file ? source.file : "??", source.line);
}

static void print_frames(struct symbols *symbols, struct module *module, const char *address,
			 bool about)
{
	const struct frame frame = { .offset = strtoull(address, NULL, 0) };
	const struct location_chain chain = symbols_locate(symbols, module, &frame);
	struct cursor code = symbols_code(symbols, module, frame.offset);

	for (location_id id = chain.first + chain.count; id-- > chain.first;) {
		const struct location *location = symbols_location(symbols, id);

		print_place(symbols, location->function,
			    about ? symbols_definition(symbols, location->function)
				  : location->source);
	}
	if (about)
		printf("%02x", cursor_u8(&code));
	putchar('\n');
}

static void print_lines(struct symbols *symbols, struct module *module, const char *file)
{
	line_table table = symbols_lines(symbols, module, file, 0, UINT64_MAX);

	vector_for_each (range, &table)
		printf("%" PRIu64 " %" PRIu64 " %" PRIu32 "\n", range->start, range->end,
		       range->source.line);
	vector_deinit(&table);
}

static struct error *print_tree(const struct session *session)
{
	const struct selection selection = { .experiment_count = 1, .by_location = true };
	AUTO(profile_destroy) struct profile *profile = NULL;
	struct error *err = profile_build(session, &selection, &profile);

	for (size_t i = ROOT_NODE + 1; !err && i < profile->nodes.count; i++)
		print_place(session->symbols, profile->nodes.items[i].function,
			    symbols_location(session->symbols, profile->nodes.items[i].location)
				    ->source);
	return err;
}

int main(int argc, char **argv)
{
	const text_list paths = { .items = (const char **)argv + 1, .count = argc - 1 };
	AUTO(session_destroy) struct session *session = NULL;
	struct error *err = session_open(&paths, &session);
	struct module *module = NULL;
	char query[4096];

	for (size_t i = 1; !err && !module && i < session->experiments.items[0]->objects.count; i++)
		if (session->experiments.items[0]->objects.items[i].type == STORED_ELF)
			module = session->modules.items[0][i];
	while (!err && fgets(query, sizeof(query), stdin)) {
		query[strcspn(query, "\n")] = '\0';
		if (text_starts_with(query, "lines "))
			print_lines(session->symbols, module, query + strlen("lines "));
		else if (text_starts_with(query, "about "))
			print_frames(session->symbols, module, query + strlen("about "), true);
		else if (text_equal(query, "tree"))
			err = print_tree(session);
		else
			print_frames(session->symbols, module, query, false);
	}
	if (!err)
		err = session_report_problems(session, "locate");
	return err ? error_report("locate", err) : 0;
}
