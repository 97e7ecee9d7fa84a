/* Reads what ThreadSanitizer prints. */
#pragma once

#include "collector/race/report.h"

/* A report's threads are tids, 0 where it names none. */
#define TSAN_MAIN_THREAD UINT64_MAX

struct tsan_receiver {
	race_receiver *race;
	/* A line of anything else, such as another sort of report or a crash. */
	void (*other)(void *context, const char *line);
	void *context;
};

/* Takes whole reports off the front of @text; with @is_final, also what is unfinished. */
void tsan_text_take(struct buffer *text, bool is_final, const struct tsan_receiver *receiver);
