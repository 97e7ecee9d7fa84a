/* How fast this CPU is running, which turns clock samples into cycles. This is x86-64. */
#pragma once

#include <stdint.h>

/* In Hz, or 0. It takes about 0.1 ms. /proc/cpuinfo has only the nominal rate in most guests. */
uint64_t cpu_rate_measure(void);
