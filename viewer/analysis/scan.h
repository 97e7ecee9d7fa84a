/*
 * Reads the events that the user's filter and selections leave. Profiles are made from these, so
 * a view that sums a profile needs nothing more. Whatever else reads events does it here.
 */
#pragma once

#include "viewer/analysis/session.h"
#include "viewer/reader/events.h"

/*
 * As events_read(), for the experiment at @index. A filter on time cuts an event that spans time
 * into parts, each with its own end time and duration; `counts` is 1 for the last and else 0.
 */
MUST_CHECK struct error *scan_events(const struct session *session, size_t index,
				     enum event_detail detail, event_receiver *receive,
				     void *context);

/* As scan_events() for each event, but only in the chunks that are true in @chunks, if given. */
MUST_CHECK struct error *scan_chunks(const struct session *session, size_t index,
				     const bool *chunks, event_receiver *receive, void *context);

/* Every event of one kind, with all columns, and never cut: a filter on time goes by its end. */
MUST_CHECK struct error *scan_whole_events(const struct session *session, size_t index,
					   const struct kind *kind, event_receiver *receive,
					   void *context);

struct query;

typedef void keyed_receiver(void *context, const struct event_batch *batch, const int64_t *keys);

/* The same for a query that has a key, whose value comes with each row. */
MUST_CHECK struct error *scan_keyed(const struct session *session, size_t index,
				    const struct query *query, keyed_receiver *receive,
				    void *context);
/* And as scan_whole_events(). */
MUST_CHECK struct error *scan_keyed_events(const struct session *session, size_t index,
					   const struct kind *kind, const struct query *query,
					   keyed_receiver *receive, void *context);
