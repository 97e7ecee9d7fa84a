/*
 * One experiment in memory: everything but its events, which events.h reads on demand. Its size
 * follows the number of distinct stacks. No text in it is NULL, and none is safe on a terminal.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "collector/base/error.h"
#include "collector/base/map.h"
#include "collector/base/vector.h"
#include "collector/format/chunk.h"
#include "collector/format/kinds.h"

typedef VECTOR(const char *) text_list;

struct run {
	const char *version, *executable, *directory, *host, *system, *machine, *started_by;
	const char *lineage;
	text_list arguments;
	uint64_t pid, parent_pid, uid, cpus, epoch, start_time;
	uint64_t cpu_rate; /* in Hz, or 0 */
};

struct setting {
	uint64_t time;
	const char *name, *value;
};

struct field {
	const char *name, *title;
	enum unit unit;
	unsigned flags;
	text_list value_names;
	struct map value_texts; /* by value, where it stands for a text such as a file name */
};

struct stored_metric {
	const char *name, *title;
	int field; /* a summed field of the kind, or METRIC_COUNTS_EVENTS */
	unsigned flags;
	uint64_t classes;
};

struct kind {
	uint16_t id;
	const char *name, *title;
	uint64_t time_shift; /* see experiment_shift */
	VECTOR(struct field) fields;
	VECTOR(struct stored_metric) metrics;
};

struct stored_line {
	uint32_t offset, line; /* the offset is in the function */
};

struct stored_symbol {
	uint64_t offset, size;
	const char *name, *source;
	VECTOR(struct stored_line) lines;
};

struct load_object {
	uint64_t type, size, mtime;
	const char *path, *archive;
	const char *build_id; /* in hexadecimal */
	VECTOR(struct stored_symbol) symbols;
};

struct stored_thread {
	uint64_t id, tid, pid, start_time, end_time;
	const char *name;
};

struct point {
	uint64_t number, time, cause;
	const char *label;
	uint64_t usage[USAGE_ITEM_COUNT];
	uint32_t known_usage; /* a bit for each item */
};

struct message {
	uint64_t time, severity;
	const char *text;
};

struct ending {
	uint64_t time, exit_code, signal;
	bool has_exit_code;
	const char *reason;
};

/* These refer to each other by index, not by the file's ids, which damage leaves gaps in. */
struct frame {
	uint64_t offset;
	uint32_t object; /* ARTIFICIAL_OBJECT is index 0 */
	uint32_t flags;
};

/* The reader's own flag, on a frame that is no function but names an earlier stack. */
enum {
	FRAME_IS_LINK = 1 << 30
};

/* 0 for any other frame. */
static inline enum link_type frame_link(const struct frame *frame)
{
	return (enum link_type)(frame->flags & FRAME_IS_LINK ? frame->offset >> LINK_SHIFT : 0);
}

static inline uint32_t frame_target(const struct frame *link)
{
	return (uint32_t)link->offset;
}

struct stack {
	uint32_t parent; /* always a lower index */
	uint32_t frame;
};

/* After EMPTY_STACK come two stacks that stand in for what damage took. */
enum {
	LOST_CALLERS_STACK = 1,
	LOST_STACK = 2,
};

struct id_range {
	uint64_t first_id;
	uint32_t first_index, count;
};

typedef VECTOR(struct id_range) id_ranges;

struct chunk {
	struct chunk_header header;
	uint64_t offset; /* of the header */
};

enum experiment_state {
	EXPERIMENT_COMPLETE,
	EXPERIMENT_LIVE,
	EXPERIMENT_CUT_SHORT,
};

enum {
	NO_RANK = -1
};

/* How the clock of a rank's host stands to that of the job's first. */
struct host_clock {
	bool is_foreign, is_checked; /* another host's; compared by collective calls */
	int64_t correction;
	uint64_t margin;
};

struct experiment {
	const char *path, *data_path, *archives, *notes;
	bool is_descendant;   /* loaded because its founder was */
	const char *named_as; /* the experiment or group that the user named to load it */
	size_t argument;      /* the same for all that one name loaded, and rising along a list */
	enum experiment_state state;
	bool is_damaged;
	text_list problems; /* what is missing, a sentence each */
	uint64_t last_time;
	int64_t rank; /* this and the clock are for viewer/analysis/ranks.h to set */
	struct host_clock clock;

	bool has_run;
	struct run run;
	struct ending ending;
	uint64_t quality[QUALITY_ITEM_END];
	VECTOR(struct setting) settings;
	VECTOR(struct kind) kinds;
	VECTOR(struct load_object) objects;
	VECTOR(struct stored_thread) threads;
	VECTOR(struct point) points;
	VECTOR(struct message) messages;
	VECTOR(struct frame) frames;
	VECTOR(struct stack) stacks;

	/* For the reader alone. */
	VECTOR(struct chunk) event_chunks; /* events and totals, in the file's order */
	struct map kind_indexes, object_indexes, thread_indexes;
	id_ranges frame_ids, stack_ids;
	bool has_lost_stacks;
	struct data_file *held;	   /* of an open epoch, whose file each flush replaces; else NULL */
	struct derived *derived;   /* NULL until events are read */
	struct field_model *model; /* or NULL; whoever sets it owns it */
	uint64_t *folded_values;   /* by stack, for a file of folded stacks; else NULL */
	VECTOR(char *) strings;
};

/* Damage that leaves something to read is no error: see `problems`. */
MUST_CHECK struct error *experiment_open(const char *path, struct experiment **ret);
void experiment_destroy(struct experiment *experiment);
DEFINE_AUTO(struct experiment, experiment_destroy)

/* Make time 0 earlier by @shift. Times in the fields of events need their kind's `time_shift`
 * added. */
void experiment_shift(struct experiment *experiment, uint64_t shift);

/* The last value of a setting, or NULL. */
const char *experiment_setting(const struct experiment *experiment, const char *name);
struct kind *experiment_kind(const struct experiment *experiment, uint64_t id);
/* Whether @kind has the name of @spec and all its fields, so that its indexes can be used. */
bool kind_is(const struct kind *kind, const struct kind_spec *spec);
/* Such a kind, or NULL. */
const struct kind *experiment_kind_like(const struct experiment *experiment,
					const struct kind_spec *spec);
/* Whether it is a daemon's epoch, whose samples have no time, CPU or process id. */
bool experiment_is_summed(const struct experiment *experiment);
/* NULL if there is none. */
const struct stored_thread *experiment_thread(const struct experiment *experiment, uint64_t id);

/* For the reader alone. */
const char *experiment_keep(struct experiment *experiment, char *text);
PRINTF_LIKE(2, 3) void experiment_damage(struct experiment *experiment, const char *format, ...);
void experiment_malformed(struct experiment *experiment, const struct chunk *chunk);
