/* Prints the function, line, and first line of the function, for each generated frame. */
#include "config.h"

#include <stdio.h>

#include "viewer/symbols/symbols.h"

int main(int argc, char **argv)
{
	AUTO(experiment_destroy) struct experiment *experiment = NULL;

	if (argc != 2 || error_report("locate", experiment_open(argv[1], &experiment)))
		return EXIT_FAILURE;

	struct symbols *symbols = symbols_create();
	vector_for_each (frame, &experiment->frames) {
		if (experiment->objects.items[frame->object].type != STORED_GENERATED)
			continue;

		struct module *module = symbols_module(symbols, experiment, frame->object);
		const struct location *location =
			symbols_location(symbols, symbols_locate(symbols, module, frame).first);
		const struct function *function = symbols_function(symbols, location->function);
		line_table lines = symbols_lines(symbols, module, NULL, function->address,
						 function->address + function->size);

		printf("%s %s:%u from %u,", function->name,
		       location->source.file ? location->source.file : "?", location->source.line,
		       symbols_definition(symbols, location->function).line);
		vector_for_each (range, &lines)
			printf(" %u*%u", range->source.line, (unsigned)(range->end - range->start));
		putchar('\n');
		vector_deinit(&lines);
	}
	symbols_destroy(symbols);
	return EXIT_SUCCESS;
}
