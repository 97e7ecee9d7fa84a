/* Names for stretches of time: those of sample points, and those in the file `labels`. */
#pragma once

#include "viewer/analysis/filter/intervals.h"
#include "viewer/analysis/session.h"

#define EXPERIMENT_LABELS "labels"

enum {
	MAX_LABELS_SIZE = 16 << 20
};

struct label {
	char *name;
	char *comment;	    /* or NULL */
	interval_set times; /* the last reaches INT64_MAX if it has not been stopped */
};

struct label_list {
	VECTOR(struct label) labels;
	struct map indexes; /* by the hash of the name in lower case */
};

void labels_deinit(struct label_list *list);
/* Case is ignored. NULL if there is none. */
struct label *labels_find(const struct label_list *list, const char *name);

/* Add those in the file of the experiment at @path, in the order of its lines. */
MUST_CHECK struct error *labels_read_file(struct label_list *list, const char *path);
/* False if the marker is out of order, and so ignored. */
bool labels_mark(struct label_list *list, const char *name, bool is_start, int64_t time);
/* All that hold in the experiment at @index: its own and its founder's. */
MUST_CHECK struct error *labels_of_experiment(struct label_list *list,
					      const struct session *session, size_t index);
