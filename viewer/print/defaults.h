/* The settings in the .er.rc files. A mistake in one is a warning. */
#pragma once

#include "viewer/print/printer.h"

/* Open the experiments with those settings. */
MUST_CHECK struct error *defaults_open(struct printer *printer, const text_list *paths);
