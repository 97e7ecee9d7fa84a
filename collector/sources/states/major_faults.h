/*
 * Names the waits for major faults that are too short for the poller to see. It works beside the
 * perf engine, and opens its event only once a program turns out to take such faults.
 */
#pragma once

#include "collector/sources/source.h"

extern const struct source_ops major_fault_timer;
