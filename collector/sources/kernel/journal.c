#include "config.h"

#include "collector/sources/kernel/journal.h"

#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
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
	record_text(&record, RUN_STARTED_BY, journal->sums ? "daemon" : "kernel");
	writer_add_record(journal->writer, &record);
}

struct store_names journal_names(const struct settings *settings)
{
	return (struct store_names){ settings->directory, settings->experiment, settings->group,
				     "ktest" };
}

static void begin(struct journal *journal, const struct settings *settings,
		  struct kernel_names *names, char *const *load)
{
	journal->settings = settings;
	journal->start = clock_now();
	journal->kernel = kernel_frames_create(names, journal->writer);
	journal->unwinder = unwinder_create();
	describe(journal, load);
	journal_add_point(journal, CAUSE_START);
}

void journal_open_epoch(struct journal *journal, const struct settings *settings,
			struct kernel_names *names)
{
	*journal = (struct journal){ .writer = writer_create_in_memory() };
	journal->sums = sums_create(journal->writer);
	begin(journal, settings, names, NULL);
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
	journal->archiver = archiver_create(journal->name);
	begin(journal, settings, names, load);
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
	sums_destroy(journal->sums);
	map_deinit(&journal->lasting_ids);
	vector_deinit(&journal->unarchived);
	free(journal->name);
}

void journal_forget_objects(struct journal *journal)
{
	unwinder_destroy(journal->unwinder);
	journal->unwinder = unwinder_create();
	map_deinit(&journal->object_ids);
}

static stack_id push(struct journal *journal, stack_id parent, struct stored_frame frame)
{
	struct stack_table *table = writer_stacks(journal->writer);

	return stack_table_push(table, parent, stack_table_frame(table, frame));
}

/* An object with one function, at offset 0. */
static uint32_t add_stand_in(struct journal *journal, const char *path, const char *function)
{
	const struct stored_object code = { .type = STORED_GENERATED, .path = path };
	const uint32_t object = writer_add_object(journal->writer, &code);
	struct record record = { .type = RECORD_SYMBOL };

	record_number(&record, SYMBOL_OBJECT, object);
	record_number(&record, SYMBOL_SIZE, 1);
	record_text(&record, SYMBOL_NAME, function);
	writer_add_record(journal->writer, &record);
	return object;
}

static stack_id user_mode(struct journal *journal)
{
	if (!journal->user_mode)
		journal->user_mode =
			push(journal, EMPTY_STACK,
			     (struct stored_frame){
				     .object = add_stand_in(journal, "[user]", "<USER_MODE>") });
	return journal->user_mode;
}

/* A file may be closed and opened again in the course of an epoch. */
static uint64_t add_lasting(struct journal *journal, const struct object *object)
{
	const uint64_t identity[] = { hash_bytes(object->path, strlen(object->path)),
				      hash_bytes(object->build_id, object->build_id_size),
				      object->type, object->size, object->mtime };
	struct map_entry *id =
		map_insert(&journal->lasting_ids, hash_bytes(identity, sizeof(identity)));

	if (id->value)
		return id->value;
	if (object->type == OBJECT_ANONYMOUS)
		return id->value = add_stand_in(journal, object->path, "<Generated-code>");
	if (object->type == OBJECT_ELF &&
	    (journal->settings->archive != ARCHIVE_OFF || text_equal(object->path, "[vdso]")))
		vector_push(&journal->unarchived, object);
	return id->value = stacks_write_object(journal->writer, NULL, ARCHIVE_OFF, object);
}

static struct stored_frame stored(struct journal *journal, const struct unwound_frame *frame)
{
	if (!frame->object)
		return (struct stored_frame){ ARTIFICIAL_UNKNOWN, ARTIFICIAL_OBJECT, 0 };

	struct map_entry *id = map_insert(&journal->object_ids, frame->object->index);
	if (!id->value)
		id->value = journal->sums ? add_lasting(journal, frame->object)
					  : stacks_write_object(journal->writer, journal->archiver,
								journal->settings->archive,
								frame->object);
	/* Its addresses mean nothing across processes, and have no end. */
	if (journal->sums && frame->object->type == OBJECT_ANONYMOUS)
		return (struct stored_frame){ .object = (uint32_t)id->value };
	return (struct stored_frame){ frame->offset, (uint32_t)id->value, stacks_flags_of(frame) };
}

static struct stored_frame innermost(struct journal *journal, const struct unwind_input *input)
{
	const uint64_t pc = input->registers.value[REGISTER_PC];
	const struct mapping *mapping = address_space_find(input->space, pc);
	const struct unwound_frame frame = { .object = mapping ? mapping->object : NULL,
					     .offset = mapping ? pc - mapping->bias : 0 };

	return stored(journal, &frame);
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
	if (journal->settings->stack_depth == 1)
		return push(journal, stack, innermost(journal, input));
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
		.thread = journal->sums ? sums_thread(journal->sums, sample->process->name,
						      sample->task->name)
					: thread_of(journal, sample),
		.cpu = sample->cpu + 1,
		.stack = stack
				 ?: push(journal, stack,
					 (struct stored_frame){ .offset = ARTIFICIAL_KERNEL }),
		.fields = fields,
	};
	if (journal->sums)
		sums_add(journal->sums, &event);
	else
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

static void add_quality(struct journal *journal)
{
	struct record record = { .type = RECORD_QUALITY };

	journal->quality[QUALITY_TIME] = time_in(journal, clock_now());
	for (unsigned item = QUALITY_TIME; item < QUALITY_ITEM_END; item++)
		record_number(&record, item, journal->quality[item]);
	writer_add_record(journal->writer, &record);
}

struct error *journal_flush(struct journal *journal)
{
	add_quality(journal);
	return writer_flush(journal->writer);
}

struct snapshot {
	struct journal *journal;
	const char *reason;
};

static void add_passing(void *context)
{
	const struct snapshot *snapshot = context;
	struct journal *journal = snapshot->journal;
	struct record end = { .type = RECORD_END };

	sums_write(journal->sums);
	journal_add_point(journal, snapshot->reason ? CAUSE_END : CAUSE_PERIODIC);
	journal->usage.points--;
	add_quality(journal);
	if (!snapshot->reason)
		return;
	/* The events come before the record that says that nothing is missing. */
	error_destroy(writer_flush(journal->writer));
	record_number(&end, END_TIME, journal->quality[QUALITY_TIME]);
	record_text(&end, END_REASON, snapshot->reason);
	writer_add_record(journal->writer, &end);
}

struct error *journal_snapshot(struct journal *journal, const char *reason, struct buffer *out)
{
	return writer_snapshot(journal->writer, add_passing, &(struct snapshot){ journal, reason },
			       out);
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
