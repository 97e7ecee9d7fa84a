/* What the commands of flat profiles share with the DCPI names. */
#pragma once

#include "viewer/print/printer.h"
#include "viewer/views/flat.h"

enum listing_form {
	FORM_BEST, /* source, or else disassembly, or else counts by address */
	FORM_SOURCE,
	FORM_ASSEMBLY,
	FORM_PATHS, /* the same, along the commonest paths; needs counts */
};

/* Add one to the places that later flat profiles are confined to. */
MUST_CHECK struct error *flat_add_place(struct printer *printer, const char *text);
/* The table of a flat profile under the printer's settings. */
MUST_CHECK struct error *flat_table(struct printer *printer, enum flat_kind kind,
				    struct table *table);
/* The recorded function at the place called @text. */
MUST_CHECK struct error *flat_find_function(struct printer *printer, const char *text,
					    function_id *ret);
/* List the function or the range of addresses at the place called @text. */
MUST_CHECK struct error *flat_list(struct printer *printer, const char *text,
				   enum listing_form form);
