#include "config.h"

#include "collector/sources/during/during.h"

#include "collector/sources/during/sieve.h"
#include "collector/sources/family.h"

struct during {
	struct finder *finder;
	VECTOR(struct sieve *) orphans; /* of processes that have ended */
};

void during_enrol(struct process *process)
{
	const struct during *during = process->collection->during;

	if (!during || !process->writer)
		return;
	if (!process->sieve)
		process->sieve = sieve_create(process);
	sieve_aim(process->sieve, during->finder);
}

void during_aim(struct collection *collection, struct finder *finder)
{
	if (!collection->during)
		collection->during = NEW(struct during);
	finder_destroy(collection->during->finder);
	collection->during->finder = finder;
	family_for_each_open(collection, during_enrol);
}

void during_destroy(struct during *during)
{
	if (!during)
		return;
	vector_for_each (orphan, &during->orphans)
		sieve_destroy(*orphan);
	vector_deinit(&during->orphans);
	finder_destroy(during->finder);
	free(during);
}

bool during_defer_close(struct process *process, struct record *end)
{
	if (!process->sieve || (sieve_release(process->sieve), !sieve_has_waiting(process->sieve)))
		return false;
	sieve_inherit(process->sieve, end);
	vector_push(&process->collection->during->orphans, TAKE(process->sieve));
	return true;
}

static void release(struct process *process)
{
	if (process->sieve && process->writer)
		sieve_release(process->sieve);
}

void during_serve(struct collection *collection)
{
	struct during *during = collection->during;
	size_t kept = 0;

	if (!during || !during->finder)
		return;
	finder_poll(during->finder);
	family_for_each_open(collection, release);
	vector_for_each (orphan, &during->orphans) {
		sieve_release(*orphan);
		if (sieve_has_waiting(*orphan)) {
			during->orphans.items[kept++] = *orphan;
		} else {
			sieve_finish(*orphan);
			sieve_destroy(*orphan);
		}
	}
	during->orphans.count = kept;
}

bool during_is_busy(const struct collection *collection)
{
	return collection->during && collection->during->finder &&
	       finder_is_busy(collection->during->finder);
}

void during_settle(struct collection *collection)
{
	while (during_serve(collection), during_is_busy(collection))
		finder_doze();
}

void during_warn_if_unmatched(struct collection *collection)
{
	const struct finder *finder = collection->during ? collection->during->finder : NULL;
	AUTO_FREE char *miss = finder ? finder_describe_miss(finder, "the code that ran") : NULL;

	if (miss)
		collection_message(collection, SEVERITY_WARNING, "`during` never matched: %s",
				   miss);
}
