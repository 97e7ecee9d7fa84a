/* Which locks of an order can be on a cycle together. */
#pragma once

#include "collector/sources/deadlock/order.h"

/* Set the `edges` of each node, and its `component`: two that reach each other have the same. */
void components_find(struct order *order);
