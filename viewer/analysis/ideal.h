/*
 * The metrics `ideal` and `idealcycles`. They are not stored: an experiment with counts gets them
 * as derived fields, so that they are read, filtered and summed like any other.
 */
#pragma once

#include "viewer/analysis/operation.h"
#include "viewer/analysis/session.h"

/* An instruction that ran. If its code cannot be read, the size is 0 and the class unknown. */
struct executed {
	float cycles; /* ideal, of one execution */
	enum operation_class class;
	uint8_t size;
	bool loads, stores;
	char mnemonic[MNEMONIC_SIZE];
};

/* Give the experiment at @index the metrics, if it has counts of machine code. */
void ideal_attach(const struct session *session, size_t index);
void ideal_detach(struct experiment *experiment);
bool ideal_is_attached(const struct experiment *experiment);

/* The instruction at the end of @stack, while the experiment's counts are being read. */
const struct executed *ideal_instruction(const struct experiment *experiment, uint64_t stack);
