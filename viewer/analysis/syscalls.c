#include "config.h"

#include "viewer/analysis/syscalls.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "collector/format/kind_syscall.h"
#include "viewer/analysis/scan.h"

struct reading {
	struct syscall_summary *summary;
	struct placer *placer;
	size_t experiment;
	const struct kind *kind;
	struct map indexes;   /* of entries, by this experiment's number for the call */
	struct map functions; /* by its stacks */
};

static const char *value_name(const struct kind *kind, enum syscall_field field, uint64_t value)
{
	const text_list *names = &kind->fields.items[field].value_names;

	return value < names->count && *names->items[value] ? names->items[value] : NULL;
}

static char *name_of_call(const struct kind *kind, uint64_t number)
{
	const char *name = value_name(kind, SYSCALL_FIELD_NUMBER, number);

	if (name)
		return text_printable(name);
	if (number / SYSCALL_FOREIGN == 1)
		return xasprintf("syscall32_%" PRIu64, number - SYSCALL_FOREIGN);
	return xasprintf("syscall_%" PRId64, (int64_t)number);
}

/* By name, since experiments from different machines may number them differently. */
static struct syscall_entry *entry_for(struct reading *reading, uint64_t number)
{
	struct syscall_summary *summary = reading->summary;
	struct map_entry *known = map_insert(&reading->indexes, number & INT64_MAX);

	if (!known->value) {
		AUTO_FREE char *name = name_of_call(reading->kind, number);
		size_t index = 0;

		while (index < summary->entries.count &&
		       !text_equal(summary->entries.items[index].name, name))
			index++;
		if (index == summary->entries.count)
			vector_push(&summary->entries,
				    (struct syscall_entry){ .name = TAKE(name) });
		known->value = index + 1;
	}
	return &summary->entries.items[known->value - 1];
}

static function_id function_of(struct reading *reading, uint64_t stack)
{
	struct map_entry *known = map_insert(&reading->functions, stack);

	if (!known->value) {
		const node_id node =
			placer_node(reading->placer, reading->experiment, (uint32_t)stack);
		const struct profile *profile = placer_profile(reading->placer);

		known->value = profile->nodes.items[stack_program_node(profile, node)].function + 1;
	}
	return (function_id)(known->value - 1);
}

static struct syscall_sums *sums_for(struct syscall_entry *entry, function_id function)
{
	struct map_entry *known = map_insert(&entry->caller_indexes, function);

	if (!known->value) {
		vector_push(&entry->callers, (struct syscall_caller){ .function = function });
		known->value = entry->callers.count;
	}
	return &entry->callers.items[known->value - 1].sums;
}

static void receive(void *context, const struct event_batch *batch)
{
	struct reading *reading = context;

	for (size_t i = 0; batch->kind == reading->kind && i < batch->rows; i++) {
		const uint64_t count = batch->counts ? batch->counts[i] : 1;
		const uint64_t time = batch->fields[SYSCALL_FIELD_DURATION][i];
		const uint64_t errnum = batch->fields[SYSCALL_FIELD_ERRNO][i];
		struct syscall_sums *sums =
			sums_for(entry_for(reading, batch->fields[SYSCALL_FIELD_NUMBER][i]),
				 function_of(reading, batch->stacks[i]));

		sums->calls += count;
		sums->time += time;
		sums->longest = MAX(sums->longest, time);
		sums->unfinished += batch->classes[i] == SYSCALL_UNFINISHED ? count : 0;
		if (!errnum || !count)
			continue;
		sums->errors += count;
		map_insert(&sums->errnos, errnum & INT64_MAX)->value += count;
	}
}

static const struct kind *find_kind(const struct experiment *experiment)
{
	vector_for_each (kind, &experiment->kinds)
		if (text_equal(kind->name, syscall_kind.name) &&
		    kind->fields.count >= SYSCALL_FIELD_COUNT &&
		    kind->fields.items[SYSCALL_FIELD_STATUS].flags & FIELD_CLASS)
			return kind;
	return NULL;
}

void syscall_sums_add(struct syscall_sums *sums, const struct syscall_sums *more)
{
	sums->calls += more->calls;
	sums->errors += more->errors;
	sums->unfinished += more->unfinished;
	sums->time += more->time;
	sums->longest = MAX(sums->longest, more->longest);
	map_for_each (entry, &more->errnos)
		map_insert(&sums->errnos, entry->key)->value += entry->value;
}

static int compare_sums(const struct syscall_sums *a, const struct syscall_sums *b)
{
	return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(b->calls, a->calls);
}

static int compare_callers(const void *left, const void *right)
{
	const struct syscall_caller *a = left, *b = right;
	const int order = compare_sums(&a->sums, &b->sums);

	return order ? order : COMPARE(a->function, b->function);
}

static int compare_entries(const void *left, const void *right)
{
	const struct syscall_entry *a = left, *b = right;
	const int order = compare_sums(&a->sums, &b->sums);

	return order ? order : strcmp(a->name, b->name);
}

static void add_up(struct syscall_summary *summary)
{
	vector_for_each (entry, &summary->entries) {
		vector_for_each (caller, &entry->callers)
			syscall_sums_add(&entry->sums, &caller->sums);
		vector_sort(&entry->callers, compare_callers);
		map_deinit(&entry->caller_indexes);
		syscall_sums_add(&summary->total, &entry->sums);
	}
	vector_sort(&summary->entries, compare_entries);
}

struct error *syscall_summary_read(const struct session *session, struct syscall_summary *summary)
{
	struct placer *placer = placer_create(session);
	struct error *err = NULL;

	for (size_t i = 0; i < session->experiments.count && !err; i++) {
		struct reading reading = { summary, placer, i,
					   .kind = find_kind(session->experiments.items[i]) };

		if (!reading.kind)
			continue;
		summary->kind = reading.kind;
		err = scan_events(session, i, EVENTS_EACH, receive, &reading);
		map_deinit(&reading.indexes);
		map_deinit(&reading.functions);
	}
	placer_destroy(placer);
	add_up(summary);
	return err;
}

void syscall_summary_deinit(struct syscall_summary *summary)
{
	vector_for_each (entry, &summary->entries) {
		vector_for_each (caller, &entry->callers)
			map_deinit(&caller->sums.errnos);
		vector_deinit(&entry->callers);
		map_deinit(&entry->sums.errnos);
		free(entry->name);
	}
	vector_deinit(&summary->entries);
	map_deinit(&summary->total.errnos);
}

const struct map_entry *syscall_sums_main_error(const struct syscall_sums *sums)
{
	const struct map_entry *most = NULL;

	map_for_each (entry, &sums->errnos)
		if (!most || entry->value > most->value ||
		    (entry->value == most->value && entry->key < most->key))
			most = entry;
	return most;
}

char *syscall_error_name(const struct syscall_summary *summary, uint64_t errnum)
{
	const char *name = value_name(summary->kind, SYSCALL_FIELD_ERRNO, errnum);

	return name ? xstrdup(name) : xasprintf("errno_%" PRIu64, errnum);
}
