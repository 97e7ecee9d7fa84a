/* Finds the cycles in an order of locks in which the threads could all be at one moment. */
#pragma once

#include "collector/sources/deadlock/order.h"

/* Store the shortest through each nesting that has news, unless they are known. */
void cycles_find(struct order *order);
