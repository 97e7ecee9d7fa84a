#include "config.h"

#include "collector/sources/deadlock/finding.h"

#include "collector/sources/collection.h"
#include "collector/sources/stacks.h"

static void store_use(struct process *process, enum deadlock_type type, const struct party *party,
		      enum deadlock_role role)
{
	const struct lock_use *use = role == DEADLOCK_WANTS ? &party->wanted : &party->held;
	uint64_t fields[DEADLOCK_FIELD_COUNT] = {
		[DEADLOCK_FIELD_TYPE] = type,
		[DEADLOCK_FIELD_COUNTED] = role == DEADLOCK_WANTS && type != DEADLOCK_SUSPECTED,
		[DEADLOCK_FIELD_ID] = process->deadlocks.stored,
		[DEADLOCK_FIELD_ROLE] = role,
		[DEADLOCK_FIELD_MODE] = use->mode,
		[DEADLOCK_FIELD_OBJECT] = use->object,
		[DEADLOCK_FIELD_OWNER] = (uint32_t)party->lost_owner,
	};

	if (use->mode != LOCK_MODE_JOIN)
		fields[DEADLOCK_FIELD_MODULE] =
			stacks_place_data(process, use->object, &fields[DEADLOCK_FIELD_OFFSET]);
	writer_add_event(process->writer, &deadlock_kind,
			 &(struct event){ collection_time(process->collection, party->time),
					  party->thread, NO_CPU, use->stack, fields });
}

void finding_store(struct process *process, enum deadlock_type type, const party_list *parties)
{
	if (!process->writer)
		return;
	process->deadlocks.stored++;
	process->collection->deadlock_counts[type]++;
	process->has_news = true;
	vector_for_each (party, parties) {
		if (party->held.object)
			store_use(process, type, party,
				  party->only_precedes ? DEADLOCK_PRECEDES : DEADLOCK_HOLDS);
		store_use(process, type, party, DEADLOCK_WANTS);
	}
}
