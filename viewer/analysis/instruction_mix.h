/* What the counted instructions were, and where they lay. The filter applies. */
#pragma once

#include "viewer/analysis/ideal.h"

enum {
	TEXT_PAGE_SIZE = 4096,
	TEXT_LINE_SIZE = 64,
};

struct mix_entry {
	enum operation_class class;
	char mnemonic[MNEMONIC_SIZE];
	uint64_t count;
	double cycles;
};

struct instruction_mix {
	bool has_counts;
	struct mix_entry total, loads, stores, classes[OPERATION_CLASS_COUNT];
	VECTOR(struct mix_entry) mnemonics; /* the most frequent first */
};

MUST_CHECK struct error *instruction_mix_read(const struct session *session,
					      struct instruction_mix *mix);
void instruction_mix_deinit(struct instruction_mix *mix);

struct object_text {
	struct module *module;
	uint64_t text_pages;	      /* of its executable segments */
	uint64_t pages, lines, bytes; /* that hold an instruction that ran */
	uint64_t packed_pages;	      /* the fewest that could hold the bytes */
};

struct working_set {
	bool has_counts;
	uint64_t unread; /* executions of instructions whose code cannot be read */
	struct object_text total;
	VECTOR(struct object_text) objects; /* most pages first */
};

/* An instruction counts once, however many experiments ran it. */
MUST_CHECK struct error *working_set_read(const struct session *session, struct working_set *set);
void working_set_deinit(struct working_set *set);
