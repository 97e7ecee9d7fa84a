/* libpfm4, which knows each CPU model's own events. It is loaded when a name first needs it. */
#pragma once

#include "collector/control/counters/counter.h"

/* Why it cannot be used, or NULL. */
const char *pfm_absence(void);
/* `errnum` is ENOENT if it knows no such event. */
MUST_CHECK struct error *pfm_encode(const char *name, struct counter_code *ret);

/* @masks are the event's unit masks, with blanks between. */
typedef void pfm_visitor(void *context, const char *name, const char *masks);
/* Call @visit for each event of this CPU's cores. */
void pfm_list(pfm_visitor *visit, void *context);
