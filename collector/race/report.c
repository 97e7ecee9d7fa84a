#include "config.h"

#include "collector/race/report.h"

#include <inttypes.h>

void race_report_deinit(struct race_report *report)
{
	for (size_t i = 0; i < RACE_PART_COUNT; i++) {
		vector_for_each (frame, &report->parts[i].frames)
			free(frame->object);
		vector_deinit(&report->parts[i].frames);
	}
	free(report->object);
	free(report->place);
	*report = (struct race_report){ 0 };
}

void race_report_place_in_block(struct race_report *report, uint64_t offset, uint64_t size)
{
	free(report->place);
	report->place = xasprintf("byte %" PRIu64 " of a heap block of %" PRIu64, offset, size);
}

static stack_id push(struct writer *writer, stack_id stack, struct stored_frame frame)
{
	struct stack_table *table = writer_stacks(writer);

	return stack_table_push(table, stack, stack_table_frame(table, frame));
}

static stack_id store_stack(const struct race_stack *part, const struct race_names *names,
			    struct writer *writer)
{
	const size_t count = MIN(part->frames.count, (size_t)STACK_MAX_DEPTH);
	stack_id stack = EMPTY_STACK;

	if (part->is_truncated || count < part->frames.count)
		stack = push(writer, stack,
			     (struct stored_frame){ .offset = ARTIFICIAL_TRUNCATED });
	for (size_t i = count; i--;) {
		const struct race_frame *frame = &part->frames.items[i];
		uint64_t offset = frame->address;
		const uint32_t object = names->code(names->context, frame->object, &offset);

		if (object == RACE_NO_FRAME)
			continue;
		stack = push(writer, stack,
			     object == ARTIFICIAL_OBJECT
				     ? (struct stored_frame){ .offset = ARTIFICIAL_UNKNOWN }
				     : (struct stored_frame){ offset + frame->is_call, object,
							      frame->is_call ? FRAME_RETURN : 0 });
	}
	return stack;
}

void race_report_store(const struct race_report *report, const struct race_names *names,
		       struct writer *writer, uint64_t id, uint64_t time)
{
	uint64_t fields[RACE_FIELD_COUNT] = {
		[RACE_FIELD_ID] = id,
		[RACE_FIELD_ADDRESS] = report->address,
		[RACE_FIELD_PLACE] = report->place ? id : 0,
	};

	if (report->is_static)
		fields[RACE_FIELD_MODULE] =
			names->data(names->context, report, &fields[RACE_FIELD_OFFSET]);
	if (report->place)
		writer_add_value_text(writer, &race_kind, RACE_FIELD_PLACE, id, report->place);
	for (enum race_part i = 0; i < RACE_PART_COUNT; i++) {
		const struct race_stack *part = &report->parts[i];

		if (!part->is_known)
			continue;
		fields[RACE_FIELD_TYPE] = part->type;
		fields[RACE_FIELD_COUNTED] = i != RACE_BLOCK;
		fields[RACE_FIELD_PART] = i;
		fields[RACE_FIELD_SIZE] = part->size;

		const stack_id stack = store_stack(part, names, writer);
		writer_add_event(writer, &race_kind,
				 &(struct event){ time, names->thread(names->context, part->thread),
						  NO_CPU, stack, fields });
	}
}
