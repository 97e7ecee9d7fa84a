#include "config.h"

#include "viewer/reader/records.h"

#include "collector/base/buffer.h"

enum {
	KNOWN_TAGS = POINT_FIRST_USAGE + USAGE_ITEM_COUNT,
	KIND_MAX_METRICS = 256,
};

/* The attributes of one record by tag. Absent ones are zero or empty. */
struct record {
	struct experiment *experiment;
	bool has[KNOWN_TAGS];
	uint64_t number[KNOWN_TAGS];
	struct cursor bytes[KNOWN_TAGS];
};

static bool parse_attributes(struct cursor body, struct record *record)
{
	while (cursor_left(&body)) {
		const uint64_t key = cursor_varint(&body), value = cursor_varint(&body);
		const uint64_t tag = key >> 1;
		const bool is_bytes = (key & 1) == WIRE_BYTES;
		const struct cursor bytes = cursor_slice(&body, is_bytes ? value : 0);

		if (tag >= KNOWN_TAGS)
			continue;
		record->has[tag] = true;
		record->number[tag] = is_bytes ? 0 : value;
		record->bytes[tag] = bytes;
	}
	return !body.failed;
}

static const char *text_of(const struct record *record, unsigned tag)
{
	const struct cursor *bytes = &record->bytes[tag];

	if (!cursor_left(bytes))
		return "";
	return experiment_keep(record->experiment,
			       xstrndup((const char *)bytes->next, cursor_left(bytes)));
}

static text_list texts_of(const struct record *record, unsigned tag)
{
	text_list texts = { 0 };

	for (struct cursor bytes = record->bytes[tag]; cursor_left(&bytes);) {
		const char *text = cursor_string(&bytes);

		vector_push(&texts, experiment_keep(record->experiment, xstrdup(text)));
	}
	return texts;
}

static const char *hex_of(const struct record *record, unsigned tag)
{
	struct buffer hex = { 0 };

	for (struct cursor bytes = record->bytes[tag]; cursor_left(&bytes);)
		buffer_printf(&hex, "%02x", cursor_u8(&bytes));
	return experiment_keep(record->experiment, buffer_take_string(&hex));
}

static uint64_t time_of(const struct record *record, unsigned tag)
{
	record->experiment->last_time = MAX(record->experiment->last_time, record->number[tag]);
	return record->number[tag];
}

/* Give @id the index @index, unless it has one. */
static bool claim_id(struct map *indexes, uint64_t id, size_t index)
{
	if (id == MAP_NO_KEY || map_find(indexes, id))
		return false;
	map_insert(indexes, id)->value = index;
	return true;
}

static bool take_run(struct experiment *experiment, const struct record *record)
{
	vector_deinit(&experiment->run.arguments);
	experiment->run = (struct run){
		.version = text_of(record, RUN_VERSION),
		.executable = text_of(record, RUN_EXECUTABLE),
		.directory = text_of(record, RUN_DIRECTORY),
		.host = text_of(record, RUN_HOST),
		.system = text_of(record, RUN_SYSTEM),
		.machine = text_of(record, RUN_MACHINE),
		.started_by = text_of(record, RUN_STARTED_BY),
		.lineage = text_of(record, RUN_LINEAGE),
		.arguments = texts_of(record, RUN_ARGUMENTS),
		.pid = record->number[RUN_PID],
		.parent_pid = record->number[RUN_PARENT_PID],
		.uid = record->number[RUN_UID],
		.cpus = record->number[RUN_CPUS],
		.cpu_rate = record->number[RUN_CPU_RATE],
		.epoch = record->number[RUN_EPOCH],
		.start_time = time_of(record, RUN_START_TIME),
	};
	experiment->has_run = true;
	return true;
}

static bool take_setting(struct experiment *experiment, const struct record *record)
{
	vector_push(&experiment->settings,
		    (struct setting){ time_of(record, SETTING_TIME), text_of(record, SETTING_NAME),
				      text_of(record, SETTING_VALUE) });
	return true;
}

static bool take_kind(struct experiment *experiment, const struct record *record)
{
	const uint64_t id = record->number[KIND_ID];

	if (id > UINT16_MAX || !claim_id(&experiment->kind_indexes, id, experiment->kinds.count))
		return false;
	vector_push(&experiment->kinds, (struct kind){ .id = id,
						       .name = text_of(record, KIND_NAME),
						       .title = text_of(record, KIND_TITLE) });
	return true;
}

static bool take_field(struct experiment *experiment, const struct record *record)
{
	struct kind *kind = experiment_kind(experiment, record->number[FIELD_KIND]);
	const uint64_t index = record->number[FIELD_INDEX], unit = record->number[FIELD_UNIT];

	if (!kind || index >= KIND_MAX_FIELDS)
		return false;
	while (kind->fields.count <= index)
		vector_push(&kind->fields, (struct field){ .name = "", .title = "" });
	vector_deinit(&kind->fields.items[index].value_names);
	map_deinit(&kind->fields.items[index].value_texts);
	kind->fields.items[index] = (struct field){
		.name = text_of(record, FIELD_NAME),
		.title = text_of(record, FIELD_TITLE),
		.unit = unit <= UNIT_ADDRESS ? unit : UNIT_NUMBER,
		.flags = record->number[FIELD_FLAGS],
		.value_names = texts_of(record, FIELD_VALUE_NAMES),
	};
	return true;
}

static bool take_value_text(struct experiment *experiment, const struct record *record)
{
	struct kind *kind = experiment_kind(experiment, record->number[VALUE_TEXT_KIND]);
	const uint64_t field = record->number[VALUE_TEXT_FIELD];
	const uint64_t value = record->number[VALUE_TEXT_VALUE];

	if (!kind || field >= kind->fields.count || value == MAP_NO_KEY)
		return false;
	map_insert(&kind->fields.items[field].value_texts, value)->pointer =
		(char *)text_of(record, VALUE_TEXT_TEXT);
	return true;
}

static bool take_metric(struct experiment *experiment, const struct record *record)
{
	struct kind *kind = experiment_kind(experiment, record->number[METRIC_KIND]);
	const uint64_t field = record->number[METRIC_FIELD];

	if (!kind || kind->metrics.count == KIND_MAX_METRICS)
		return false;
	if (record->has[METRIC_FIELD] &&
	    (field >= kind->fields.count || !(kind->fields.items[field].flags & FIELD_SUMMED)))
		return false;
	const struct stored_metric metric = {
		.name = text_of(record, METRIC_NAME),
		.title = text_of(record, METRIC_TITLE),
		.field = record->has[METRIC_FIELD] ? (int)field : METRIC_COUNTS_EVENTS,
		.flags = record->number[METRIC_FLAGS],
		.classes =
			record->has[METRIC_CLASSES] ? record->number[METRIC_CLASSES] : UINT64_MAX,
	};
	vector_push(&kind->metrics, metric);
	return true;
}

static bool take_object(struct experiment *experiment, const struct record *record)
{
	if (!claim_id(&experiment->object_indexes, record->number[OBJECT_ID],
		      experiment->objects.count))
		return false;
	const struct load_object object = {
		.type = record->number[OBJECT_TYPE],
		.size = record->number[OBJECT_SIZE],
		.mtime = record->number[OBJECT_MTIME],
		.path = text_of(record, OBJECT_PATH),
		.archive = text_of(record, OBJECT_ARCHIVE),
		.build_id = hex_of(record, OBJECT_BUILD_ID),
	};
	vector_push(&experiment->objects, object);
	return true;
}

static bool take_symbol(struct experiment *experiment, const struct record *record)
{
	const struct map_entry *object =
		map_find(&experiment->object_indexes, record->number[SYMBOL_OBJECT]);

	if (!object)
		return false;
	struct stored_symbol symbol = { .offset = record->number[SYMBOL_OFFSET],
					.size = record->number[SYMBOL_SIZE],
					.name = text_of(record, SYMBOL_NAME),
					.source = text_of(record, SYMBOL_SOURCE) };
	for (struct cursor lines = record->bytes[SYMBOL_LINES];
	     cursor_left(&lines) >= 2 * sizeof(uint32_t);) {
		const uint32_t offset = cursor_u32(&lines);

		vector_push(&symbol.lines, (struct stored_line){ offset, cursor_u32(&lines) });
	}
	vector_push(&experiment->objects.items[object->value].symbols, symbol);
	return true;
}

static void update(uint64_t *value, const struct record *record, unsigned tag)
{
	if (record->has[tag])
		*value = record->number[tag];
}

static bool take_thread(struct experiment *experiment, const struct record *record)
{
	const uint64_t id = record->number[THREAD_ID];

	if (claim_id(&experiment->thread_indexes, id, experiment->threads.count))
		vector_push(&experiment->threads, (struct stored_thread){ .id = id, .name = "" });
	const struct map_entry *entry = map_find(&experiment->thread_indexes, id);
	if (!entry)
		return false;
	struct stored_thread *thread = &experiment->threads.items[entry->value];
	update(&thread->tid, record, THREAD_TID);
	update(&thread->pid, record, THREAD_PID);
	update(&thread->start_time, record, THREAD_START_TIME);
	update(&thread->end_time, record, THREAD_END_TIME);
	if (record->has[THREAD_NAME])
		thread->name = text_of(record, THREAD_NAME);
	return true;
}

static bool take_point(struct experiment *experiment, const struct record *record)
{
	struct point point = {
		.number = record->number[POINT_NUMBER],
		.time = time_of(record, POINT_TIME),
		.cause = record->number[POINT_CAUSE],
		.label = text_of(record, POINT_LABEL),
	};

	for (unsigned item = 0; item < USAGE_ITEM_COUNT; item++) {
		point.usage[item] = record->number[POINT_FIRST_USAGE + item];
		point.known_usage |= (uint32_t)record->has[POINT_FIRST_USAGE + item] << item;
	}
	vector_push(&experiment->points, point);
	return true;
}

static bool take_message(struct experiment *experiment, const struct record *record)
{
	vector_push(&experiment->messages, (struct message){ time_of(record, MESSAGE_TIME),
							     record->number[MESSAGE_SEVERITY],
							     text_of(record, MESSAGE_TEXT) });
	return true;
}

static bool take_quality(struct experiment *experiment, const struct record *record)
{
	memcpy(experiment->quality, record->number, sizeof(experiment->quality));
	time_of(record, QUALITY_TIME);
	return true;
}

static bool take_end(struct experiment *experiment, const struct record *record)
{
	experiment->state = EXPERIMENT_COMPLETE;
	experiment->ending = (struct ending){
		.time = time_of(record, END_TIME),
		.reason = text_of(record, END_REASON),
		.has_exit_code = record->has[END_EXIT_CODE],
		.exit_code = record->number[END_EXIT_CODE],
		.signal = record->number[END_SIGNAL],
	};
	return true;
}

static bool (*const takers[])(struct experiment *, const struct record *) = {
	[RECORD_RUN] = take_run,
	[RECORD_SETTING] = take_setting,
	[RECORD_KIND] = take_kind,
	[RECORD_FIELD] = take_field,
	[RECORD_METRIC] = take_metric,
	[RECORD_OBJECT] = take_object,
	[RECORD_SYMBOL] = take_symbol,
	[RECORD_THREAD] = take_thread,
	[RECORD_POINT] = take_point,
	[RECORD_MESSAGE] = take_message,
	[RECORD_QUALITY] = take_quality,
	[RECORD_END] = take_end,
	[RECORD_VALUE_TEXT] = take_value_text,
};

bool records_read(struct experiment *experiment, struct cursor payload, uint32_t count)
{
	bool sound = true;

	for (uint32_t i = 0; i < count; i++) {
		const uint64_t type = cursor_varint(&payload), size = cursor_varint(&payload);
		const struct cursor body = cursor_slice(&payload, size);
		struct record record = { .experiment = experiment };

		if (payload.failed)
			return false;
		if (type < ARRAY_SIZE(takers) && takers[type])
			sound &= parse_attributes(body, &record) &&
				 takers[type](experiment, &record);
	}
	return sound && !cursor_left(&payload);
}

void records_init(struct experiment *experiment)
{
	const struct record empty = { .experiment = experiment };

	take_run(experiment, &empty);
	experiment->has_run = false;
	take_object(experiment, &empty); /* ARTIFICIAL_OBJECT */
	experiment->ending.reason = "";
}

void records_deinit(struct experiment *experiment)
{
	vector_for_each (kind, &experiment->kinds) {
		vector_for_each (field, &kind->fields) {
			vector_deinit(&field->value_names);
			map_deinit(&field->value_texts);
		}
		vector_deinit(&kind->fields);
		vector_deinit(&kind->metrics);
	}
	vector_for_each (object, &experiment->objects) {
		vector_for_each (symbol, &object->symbols)
			vector_deinit(&symbol->lines);
		vector_deinit(&object->symbols);
	}
	vector_deinit(&experiment->run.arguments);
	vector_deinit(&experiment->settings);
	vector_deinit(&experiment->kinds);
	vector_deinit(&experiment->objects);
	vector_deinit(&experiment->threads);
	vector_deinit(&experiment->points);
	vector_deinit(&experiment->messages);
	map_deinit(&experiment->kind_indexes);
	map_deinit(&experiment->object_indexes);
	map_deinit(&experiment->thread_indexes);
}
