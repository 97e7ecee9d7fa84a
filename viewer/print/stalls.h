/* What the commands of stalls share with the DCPI names. */
#pragma once

#include "viewer/print/printer.h"
#include "viewer/views/blocks.h"

enum block_form {
	BLOCKS_LIST,
	BLOCKS_LINES,
	BLOCKS_GRAPH,
};

/* Finds the function, once the experiments are known to go together. */
typedef struct error *function_finder(struct printer *printer, const char *const words[2],
				      function_id *ret);

/* @quantities is as in a block_request. */
MUST_CHECK struct error *stalls_print_blocks(struct printer *printer, function_finder *find,
					     const char *const words[2], enum block_form form,
					     unsigned quantities);
