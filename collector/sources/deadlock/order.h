/* The order in which the threads of one process have taken locks. */
#pragma once

#include "collector/sources/deadlock/finding.h"

struct nesting;

/* From a lock that was held, to the one that was taken meanwhile. */
struct order_edge {
	struct nesting *nesting;
	uint32_t held; /* which of its locks this edge leaves */
};

/* One lock, for as long as it lives. Only those that were nested have a node. */
struct lock_node {
	uint64_t address;
	uint64_t born, ended; /* by the order's `serial`; UINT64_MAX while it lives */
	uint32_t users;	      /* nestings */
	bool is_handed_on;    /* one thread locks it and another unlocks it, like a semaphore */

	/* For a search. */
	VECTOR(struct order_edge) edges;
	uint32_t visit, lowest, component;
	uint32_t path_readers;
	bool has_path_writer, is_wanted_on_path;
	uint64_t reported_sites; /* the key of the code of the last deadlock that it was in */
};

struct taken_lock {
	struct lock_node *node;
	enum lock_mode mode;
};

struct witness {
	uint32_t thread;
	uint64_t serial, time;
	stack_id wanted_stack, held_stacks[];
};

/* `wanted` was taken while just these were held, by each of the witnesses. */
struct nesting {
	uint64_t key, serial;
	bool has_news; /* since the last search */
	VECTOR(struct witness *) witnesses;
	struct taken_lock wanted;
	uint32_t held_count;
	struct taken_lock held[];
};

/* All zeroes but for the process is an empty one. */
struct order {
	struct process *process;
	uint64_t serial;
	VECTOR(struct lock_node *) nodes;
	struct map living; /* nodes, by address */
	VECTOR(struct nesting *) nestings;
	struct map known;      /* nestings, by key */
	struct map distrusted; /* by thread: the serial up to which it is no witness */
	size_t ended_count;
	bool has_news, is_full;

	struct map reported; /* keys of cycles; and of their code, with a count */
	size_t reported_count;
	unsigned warnings; /* a bit for each enum order_warning that was given */
};

enum order_warning {
	ORDER_TOO_LARGE,
	ORDER_TOO_DEEP,
	ORDER_TOO_TANGLED,
	ORDER_TOO_MANY_FINDINGS,
};

void order_deinit(struct order *order);

/* @thread has taken @wanted, without a time limit, while it held the @count others. */
void order_add(struct order *order, uint32_t thread, uint64_t time, const struct lock_use *wanted,
	       const struct lock_use *held, size_t count);
/* Whatever is locked at @address from now on is another lock. */
void order_end_lock(struct order *order, uint64_t address);
void order_note_handing_on(struct order *order, uint64_t address);
bool order_is_handed_on(const struct order *order, uint64_t address);
/* @thread has held a lock that we did not know of, which may have made its nestings safe. */
void order_distrust(struct order *order, uint32_t thread);
bool order_trusts(const struct order *order, const struct witness *witness);

/* Store the potential deadlocks that are new, and forget the locks that have ended. */
void order_settle(struct order *order);
void order_warn(struct order *order, enum order_warning warning);
