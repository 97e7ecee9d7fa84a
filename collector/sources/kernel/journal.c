#include "config.h"

#include "collector/sources/kernel/journal.h"

#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/sources/describe.h"
#include "collector/sources/machine_usage.h"
#include "collector/sources/stacks.h"

static uint64_t time_in(const struct journal *journal, uint64_t time)
{
	return time - MIN(time, journal->start);
}

static void describe(struct journal *journal, char *const *load)
{
	AUTO_DEINIT(buffer_deinit) struct buffer arguments = { 0 };
	AUTO_FREE char *directory = getcwd(NULL, 0);
	struct record record = { .type = RECORD_RUN };

	for (char *const *word = load; word && *word; word++)
		buffer_append(&arguments, *word, strlen(*word) + 1);
	record_text(&record, RUN_VERSION, PACKAGE_VERSION);
	record_number(&record, RUN_UID, geteuid());
	record_text(&record, RUN_EXECUTABLE, KERNEL_OBJECT_PATH);
	if (arguments.size)
		record_bytes(&record, RUN_ARGUMENTS, arguments.data, arguments.size);
	record_text(&record, RUN_DIRECTORY, directory);
	describe_machine(&record);
	record_number(&record, RUN_EPOCH, clock_read(CLOCK_REALTIME));
	record_number(&record, RUN_MONOTONIC, journal->start);
	record_text(&record, RUN_STARTED_BY, "kernel");
	writer_add_record(journal->writer, &record);
}

struct store_names journal_names(const struct settings *settings)
{
	return (struct store_names){ settings->directory, settings->experiment, settings->group,
				     "ktest" };
}

struct error *journal_open(struct journal *journal, const struct settings *settings,
			   struct kernel_names *names, char *const *load)
{
	const struct store_names store = journal_names(settings);
	bool renumbered;
	struct error *err = store_create(&store, false, &journal->name, &renumbered);

	if (err)
		return err;
	/* It tells what every user was doing. */
	if (chmod(journal->name, S_IRWXU))
		return error_from_errno(errno, "cannot make %s private", journal->name);
	if ((err = writer_create(journal->name, &journal->writer)))
		return err;
	journal->settings = settings;
	journal->start = clock_now();
	journal->kernel = kernel_frames_create(names, journal->writer);
	journal->unwinder = unwinder_create();
	journal->archiver = archiver_create(journal->name);
	describe(journal, load);
	journal_add_point(journal, CAUSE_START);
	return NULL;
}

void journal_deinit(struct journal *journal)
{
	if (journal->archiver)
		error_destroy(archiver_finish(journal->archiver));
	unwinder_destroy(journal->unwinder);
	kernel_frames_destroy(journal->kernel);
	writer_destroy(journal->writer);
	map_deinit(&journal->object_ids);
	free(journal->name);
}

static stack_id push(struct journal *journal, stack_id parent, struct stored_frame frame)
{
	struct stack_table *table = writer_stacks(journal->writer);

	return stack_table_push(table, parent, stack_table_frame(table, frame));
}

static stack_id user_mode(struct journal *journal)
{
	const struct stored_object code = { .type = STORED_GENERATED, .path = "[user]" };
	struct record record = { .type = RECORD_SYMBOL };

	if (journal->user_mode)
		return journal->user_mode;

	const uint32_t object = writer_add_object(journal->writer, &code);
	record_number(&record, SYMBOL_OBJECT, object);
	record_number(&record, SYMBOL_SIZE, 1);
	record_text(&record, SYMBOL_NAME, "<USER_MODE>");
	writer_add_record(journal->writer, &record);
	return journal->user_mode =
		       push(journal, EMPTY_STACK, (struct stored_frame){ 0, object, 0 });
}

static struct stored_frame stored(struct journal *journal, const struct unwound_frame *frame)
{
	if (!frame->object)
		return (struct stored_frame){ ARTIFICIAL_UNKNOWN, ARTIFICIAL_OBJECT, 0 };

	struct map_entry *id = map_insert(&journal->object_ids, frame->object->index);
	if (!id->value)
		id->value = stacks_write_object(journal->writer, journal->archiver,
						journal->settings->archive, frame->object);
	return (struct stored_frame){ frame->offset, (uint32_t)id->value, stacks_flags_of(frame) };
}

static stack_id user_stack(struct journal *journal, const struct journal_sample *sample)
{
	const struct unwind_input *input = sample->user;
	struct unwind_result walk;
	stack_id stack = EMPTY_STACK;

	/* In the middle of exec the registers are still those of the old image. */
	if (!input || (sample->in_kernel &&
		       !address_space_find(input->space, input->registers.value[REGISTER_PC])))
		return sample->in_kernel ? EMPTY_STACK : user_mode(journal);
	unwinder_walk(journal->unwinder, input, MAX_STACK_DEPTH, &walk);
	if (walk.end != UNWIND_COMPLETE) {
		stack = push(journal, stack,
			     (struct stored_frame){ .offset = ARTIFICIAL_TRUNCATED });
		journal->quality[QUALITY_TRUNCATED]++;
	}

	bool is_guessed = false;
	for (size_t i = walk.count; i-- > 0;) {
		stack = push(journal, stack, stored(journal, &walk.frames[i]));
		is_guessed |= walk.frames[i].is_guessed;
	}
	journal->quality[QUALITY_GUESSED] += is_guessed;
	return stack;
}

static uint32_t thread_of(struct journal *journal, const struct journal_sample *sample)
{
	struct record record = { .type = RECORD_THREAD };

	if (sample->task->id)
		return sample->task->id;
	record_number(&record, THREAD_ID, sample->task->id = ++journal->thread_count);
	record_number(&record, THREAD_TID, sample->tid);
	record_number(&record, THREAD_PID, sample->pid);
	record_text(&record, THREAD_NAME, sample->task->name);
	record_number(&record, THREAD_START_TIME,
		      time_in(journal, sample->time - sample->duration));
	writer_add_record(journal->writer, &record);
	return sample->task->id;
}

void journal_add_sample(struct journal *journal, const struct journal_sample *sample)
{
	const uint64_t limit = journal->settings->limit_bytes;
	const uint64_t fields[CLOCK_FIELD_COUNT] = {
		[CLOCK_FIELD_STATE] = sample->in_kernel ? STATE_SYSTEM : STATE_USER,
		[CLOCK_FIELD_DURATION] = sample->duration,
	};

	if (limit && writer_size(journal->writer) >= limit) {
		if (!journal->quality[QUALITY_DROPPED]++)
			journal_warn(journal,
				     "the size limit was reached; later events are dropped");
		return;
	}

	const stack_id stack =
		kernel_frames_push(journal->kernel, user_stack(journal, sample), sample->kernel);
	const struct event event = {
		.time = time_in(journal, sample->time),
		.thread = thread_of(journal, sample),
		.cpu = sample->cpu + 1,
		.stack = stack
				 ?: push(journal, stack,
					 (struct stored_frame){ .offset = ARTIFICIAL_KERNEL }),
		.fields = fields,
	};
	writer_add_event(journal->writer, &clock_kind, &event);
	journal->quality[QUALITY_SAMPLES]++;
	journal->quality[QUALITY_SAMPLED_CPU] += sample->duration;
}

void journal_add_point(struct journal *journal, enum point_cause cause)
{
	struct usage *usage = &journal->usage;
	struct record record = { .type = RECORD_POINT };

	machine_usage_refresh(usage);
	record_number(&record, POINT_NUMBER, usage->points++);
	record_number(&record, POINT_TIME,
		      cause == CAUSE_START ? 0 : time_in(journal, clock_now()));
	record_number(&record, POINT_CAUSE, cause);
	for (unsigned item = USAGE_FIRST_OF_MACHINE; item < USAGE_ITEM_COUNT; item++)
		if (usage->known & 1U << item)
			record_number(&record, POINT_FIRST_USAGE + item, usage->value[item]);
	writer_add_record(journal->writer, &record);
}

void journal_add_setting(struct journal *journal, const char *name, const char *value)
{
	struct record record = { .type = RECORD_SETTING };

	record_text(&record, SETTING_NAME, name);
	record_text(&record, SETTING_VALUE, value);
	writer_add_record(journal->writer, &record);
}

void journal_warn(struct journal *journal, const char *text)
{
	struct record record = { .type = RECORD_MESSAGE };

	record_number(&record, MESSAGE_TIME, time_in(journal, clock_now()));
	record_number(&record, MESSAGE_SEVERITY, SEVERITY_WARNING);
	record_text(&record, MESSAGE_TEXT, text);
	writer_add_record(journal->writer, &record);
}

struct error *journal_flush(struct journal *journal)
{
	struct record record = { .type = RECORD_QUALITY };

	journal->quality[QUALITY_TIME] = time_in(journal, clock_now());
	for (unsigned item = QUALITY_TIME; item < QUALITY_ITEM_END; item++)
		record_number(&record, item, journal->quality[item]);
	writer_add_record(journal->writer, &record);
	return writer_flush(journal->writer);
}

struct error *journal_finish(struct journal *journal, const char *reason)
{
	AUTO(error_destroy) struct error *unarchived = archiver_finish(TAKE(journal->archiver));
	struct record end = { .type = RECORD_END };

	if (unarchived)
		journal_warn(journal, unarchived->message);
	journal_add_point(journal, CAUSE_END);

	struct error *err = journal_flush(journal);
	if (err)
		return err;
	record_number(&end, END_TIME, journal->quality[QUALITY_TIME]);
	record_text(&end, END_REASON, reason);
	return writer_finish(journal->writer, &end);
}
