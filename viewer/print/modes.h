/* Reports in the print modes other than text. doc/printing.md describes each. */
#pragma once

#include <stdio.h>

#include "viewer/views/model.h"

enum print_mode {
	PRINT_TEXT,
	PRINT_HTML,
	PRINT_DELIMITED,
	PRINT_CSV,
	PRINT_JSON,
};

void csv_print(FILE *out, const struct table *table);
void delimited_print(FILE *out, const struct table *table, char delimiter);
/* One line. @report is the command's name. */
void json_print(FILE *out, const struct table *table, const char *report,
		const struct model *model);
void html_print_head(FILE *out);
/* @footer is the lines that close the report in text. */
void html_print(FILE *out, const struct table *table, const char *footer);
