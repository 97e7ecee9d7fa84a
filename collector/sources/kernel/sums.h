/* The samples of an epoch, summed by the names of process and thread, by stack and by state. */
#pragma once

#include "collector/writer/writer.h"

struct sums;

/* @writer is new, and outlives the sums. */
struct sums *sums_create(struct writer *writer);
void sums_destroy(struct sums *sums);

/* The id that stands for all such threads. */
uint32_t sums_thread(struct sums *sums, const char *process_name, const char *thread_name);
/* Of the clock. All that are added have one duration. */
void sums_add(struct sums *sums, const struct event *event);
/* Give the writer an event for each sum. */
void sums_write(const struct sums *sums);
/* What memory follows: the sums, and the threads, frames and stacks that they refer to. */
size_t sums_item_count(const struct sums *sums);
