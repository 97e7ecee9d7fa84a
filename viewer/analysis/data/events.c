#include "config.h"

#include "viewer/analysis/data/events.h"

#include "viewer/analysis/filter/machine.h"

bool kind_has_addresses(const struct kind *kind)
{
	return kind_find_field(kind, "VADDR") >= 0;
}

bool session_has_addresses(const struct session *session)
{
	vector_for_each (experiment, &session->experiments)
		vector_for_each (kind, &(*experiment)->kinds)
			if (kind_has_addresses(kind))
				return true;
	return false;
}

bool metric_has_addresses(const struct session *session, size_t index)
{
	vector_for_each (experiment, &session->experiments)
		vector_for_each (kind, &(*experiment)->kinds)
			vector_for_each (metric, &kind->metrics)
				if (session_find_metric(session, metric->name) == (int)index &&
				    kind_has_addresses(kind))
					return true;
	return false;
}

struct data_fields data_fields_of(const struct kind *kind)
{
	return (struct data_fields){ kind_find_field(kind, "VADDR"), kind_find_field(kind, "PADDR"),
				     kind_find_field(kind, "SEGMENT"),
				     kind_is(kind, &access_kind) };
}

static uint64_t value_at(const struct event_batch *batch, int field, size_t row)
{
	return field >= 0 && batch->fields[field] ? batch->fields[field][row] : 0;
}

struct data_event data_event_at(const struct data_fields *fields, const struct event_batch *batch,
				size_t experiment, size_t row)
{
	struct data_event event = {
		.experiment = experiment,
		.time = batch->times[row],
		.stack = batch->stacks[row],
		.address = value_at(batch, fields->address, row),
		.physical = value_at(batch, fields->physical, row),
	};

	if (fields->segment >= 0)
		event.segment = map_get(&batch->kind->fields.items[fields->segment].value_texts,
					value_at(batch, fields->segment, row));
	if (fields->is_access) {
		event.status = MIN(value_at(batch, ACCESS_FIELD_STATUS, row), DATA_NOT_RECORDED);
		event.base = value_at(batch, ACCESS_FIELD_BASE, row);
		event.offset = value_at(batch, ACCESS_FIELD_OFFSET, row);
	}
	if (event.address < LOWEST_DATA_ADDRESS) {
		event.address = 0;
		event.status = event.status == ACCESS_EXACT ? DATA_NOT_RECORDED : event.status;
	}
	return event;
}
