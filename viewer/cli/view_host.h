/* Gives the analyzer the commands of `dwell print`. */
#pragma once

#include "viewer/print/printer.h"
#include "viewer/tui/host.h"

struct view_host {
	struct host host;
	struct printer *printer;
	enum tab_set tabs;
};

/* @printer has its model. */
struct view_host view_host_of(struct printer *printer, enum tab_set tabs);
