#include "config.h"

#include "viewer/reader/heap_events.h"

#include "collector/base/text.h"

static bool is_heap(const struct kind *kind)
{
	if (!text_equal(kind->name, heap_kind.name) || kind->fields.count < HEAP_FIELD_COUNT)
		return false;
	for (size_t i = 0; i < kind->fields.count; i++)
		if (i < HEAP_FIELD_COUNT ? kind->fields.items[i].flags != heap_kind.fields[i].flags
					 : kind->fields.items[i].flags & FIELD_CLASS)
			return false;
	return true;
}

const struct kind *heap_kind_of(const struct experiment *experiment)
{
	vector_for_each (kind, &experiment->kinds)
		if (is_heap(kind))
			return kind;
	return NULL;
}

struct error *heap_events_read(struct experiment *experiment, unsigned needs,
			       event_receiver *receive, void *context)
{
	const struct event_request request = { EVENTS_EACH, needs | NEEDS_FIELDS,
					       .only = heap_kind_of(experiment),
					       .skips_leaks = true };

	return request.only ? events_read_some(experiment, &request, receive, context) : NULL;
}
