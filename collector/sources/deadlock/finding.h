/* A deadlock that has been found, on its way into the experiment. */
#pragma once

#include "collector/format/kind_deadlock.h"
#include "collector/sources/process.h"

struct lock_use {
	uint64_t object; /* 0 for none */
	enum lock_mode mode;
	stack_id stack; /* EMPTY_STACK if it cannot be known */
};

/* One thread of a cycle. It wants what the next one holds. */
struct party {
	uint32_t thread;
	uint64_t time;
	struct lock_use held, wanted;
	bool only_precedes; /* for `held`: see DEADLOCK_PRECEDES */
	pid_t lost_owner;
};

typedef VECTOR(struct party) party_list;

/* It is stored whole, whatever `during` and the size limit say. */
void finding_store(struct process *process, enum deadlock_type type, const party_list *parties);

/* Spreads @value over a word. Sums of these are keys for sets. */
static inline uint64_t finding_mix(uint64_t value)
{
	value = (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
	value = (value ^ value >> 32) * UINT64_C(0xd6e8feb86659fd93);
	return value ^ value >> 32;
}
