/* What this machine lets this user count. It is found by opening each event on ourselves. */
#pragma once

#include "collector/control/control.h"
#include "collector/control/counters/counter.h"

/* Settle the modes and the precision of @counter, or say why it cannot be had. */
MUST_CHECK struct error *counter_check(struct counter *counter);
/* The same for each. The error names the counter. */
MUST_CHECK struct error *counters_check(counter_list *list);
/* Why the counters in @text cannot be had, without their names; or NULL. */
MUST_CHECK struct error *counters_obstacle(const char *text);

/* `hwprofile list`. With @all, also the events of this model of CPU. */
void counters_list(bool all, struct reply *reply);
