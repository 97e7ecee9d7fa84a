/*
 * Writes an experiment with known numbers: generate NAME.er < SCRIPT. A script's lines are
 *
 *   STATE MS FRAME,FRAME...         one event, such as user or sleep, outermost frame first
 *   event KIND NS FRAMES [FIELD=VALUE...]
 *                                   one of a traced kind, NS after the last; VALUE may be a name
 *   repeat COUNT                    the last event that many times more
 *   random EVENTS STACKS            events of 1 ms on a random tree of calls
 *   elf PATH BUILD-ID|- ARCHIVE|-   the file that later frames of the form 0xADDRESS are in
 *   point MS USER-MS RSS [LABEL]    a sample point
 *   cause NUMBER                    of the next point, such as 4 for a pause
 *   thread ID CPU                   where later events are; the thread's tid is 100 + ID
 *   at MS                           when the next event starts
 *   rank RANK SIZE HOST MS          of an MPI job; by its host's clock it started MS late
 *   warning TEXT
 *   stolen MS                       the kernel counted that much less than the samples
 *   future                          what a later release might add: a record, a kind and a metric
 *   flush
 *   crash                           stop as if killed
 *
 * Any other frame is a function of generated code, or one of the artificial functions.
 */
#include "config.h"

#include <stdio.h>
#include <sys/stat.h>

#include "collector/base/clock.h"
#include "collector/base/text.h"
#include "collector/format/kind_counter.h"
#include "collector/format/kind_data.h"
#include "collector/format/kind_fpe.h"
#include "collector/format/kind_heap.h"
#include "collector/format/kind_io.h"
#include "collector/format/kind_mpi.h"
#include "collector/format/kind_sync.h"
#include "collector/format/kind_syscall.h"
#include "collector/writer/writer.h"

enum {
	FUNCTION_SIZE = 64,
	RANDOM_FUNCTIONS = 2000,
	SOME_EPOCH = 1700000000,
};

static struct writer *writer;
static uint32_t generated_object, elf_object;
static struct map offsets; /* by the hash of a function's name */
static uint64_t now, quality[QUALITY_ITEM_END], fields[CLOCK_FIELD_COUNT], points, cause;
static stack_id last_stack;
static char *last_traced; /* its line, if the last event was not of the clock */
static uint32_t thread, cpu;

static void check(struct error *err)
{
	if (err)
		exit(error_report("generate", err));
}

static char *word(char **rest)
{
	return *rest ? strsep(rest, " ") : "";
}

static uint64_t number(char **rest)
{
	return strtoull(word(rest), NULL, 0);
}

static struct stored_frame frame_named(const char *name)
{
	for (uint64_t i = 0; i < ARTIFICIAL_COUNT; i++)
		if (text_equal(name, artificial_names[i]))
			return (struct stored_frame){ .offset = i };
	if (text_starts_with(name, "0x"))
		return (struct stored_frame){ strtoull(name, NULL, 0), elf_object, 0 };

	struct map_entry *entry = map_insert(&offsets, hash_bytes(name, strlen(name)));
	if (!entry->value) {
		struct record record = { .type = RECORD_SYMBOL };

		entry->value = offsets.count * FUNCTION_SIZE;
		record_number(&record, SYMBOL_OBJECT, generated_object);
		record_number(&record, SYMBOL_OFFSET, entry->value);
		record_number(&record, SYMBOL_SIZE, FUNCTION_SIZE);
		record_text(&record, SYMBOL_NAME, name);
		writer_add_record(writer, &record);
	}
	return (struct stored_frame){ entry->value, generated_object, 0 };
}

static stack_id call(stack_id caller, const char *name, bool is_leaf)
{
	struct stack_table *stacks = writer_stacks(writer);
	struct stored_frame frame = frame_named(name);

	/* A call that ends its function returns to the first byte of the next one. */
	if (!is_leaf && frame.object == generated_object)
		frame = (struct stored_frame){ frame.offset + FUNCTION_SIZE, frame.object,
					       FRAME_RETURN };
	return stack_table_push(stacks, caller, stack_table_frame(stacks, frame));
}

static void emit(void)
{
	const bool is_running = fields[CLOCK_FIELD_STATE] <= STATE_SYSTEM;

	fields[CLOCK_FIELD_WALL] = fields[CLOCK_FIELD_DURATION];
	now += fields[CLOCK_FIELD_DURATION];
	quality[QUALITY_TIME] = now;
	quality[QUALITY_SAMPLES] += is_running;
	quality[QUALITY_SAMPLED_CPU] += is_running ? fields[CLOCK_FIELD_DURATION] : 0;
	quality[QUALITY_KERNEL_CPU] += is_running ? fields[CLOCK_FIELD_DURATION] : 0;
	writer_add_event(writer, &clock_kind,
			 &(struct event){ now, thread, cpu, last_stack, fields });
}

static stack_id stack_of(char *frames)
{
	stack_id stack = EMPTY_STACK;

	while (frames) {
		const char *name = strsep(&frames, ",");

		stack = call(stack, name, !frames);
	}
	return stack;
}

static void add_event(enum thread_state state, char *rest)
{
	fields[CLOCK_FIELD_STATE] = state;
	fields[CLOCK_FIELD_DURATION] = number(&rest) * NS_PER_MS;
	quality[QUALITY_TRUNCATED] +=
		rest && text_starts_with(rest, artificial_names[ARTIFICIAL_TRUNCATED]);
	last_stack = stack_of(rest);
	free(last_traced);
	last_traced = NULL;
	emit();
}

static const struct kind_spec *counter_named(const char *name)
{
	static struct counter_kind counters[8];
	struct counter_kind *counter = counters;

	while (counter < counters + 7 && counter->spec.name &&
	       !text_equal(counter->metric.name, name))
		counter++;
	counter_kind_init(counter, name, name, UNIT_NUMBER, true);
	return &counter->spec;
}

static const struct kind_spec *kind_named(const char *name)
{
	static const struct kind_spec *const kinds[] = {
		&clock_kind,	   &holder_kind, &io_kind,  &sync_kind,	  &syscall_kind, &mpi_kind,
		&mpi_message_kind, &heap_kind,	 &fpe_kind, &access_kind, &region_kind,
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (text_equal(kinds[i]->name, name))
			return kinds[i];
	if (text_starts_with(name, COUNTER_KIND_PREFIX))
		return counter_named(name + strlen(COUNTER_KIND_PREFIX));
	exit(error_report("generate", error_new("unknown kind '%s'", name)));
}

static uint64_t field_value(const struct field_spec *field, const char *text)
{
	for (size_t i = 0; field->value_names && field->value_names[i]; i++)
		if (text_equal(field->value_names[i], text))
			return i;
	return strtoull(text, NULL, 0);
}

static void emit_traced(void)
{
	AUTO_FREE char *line = xstrdup(last_traced);
	char *rest = line;
	const struct kind_spec *kind = kind_named(word(&rest));
	uint64_t values[KIND_MAX_FIELDS] = { 0 };

	now += number(&rest);
	const stack_id stack = stack_of(word(&rest));
	while (rest) {
		const char *name = strsep(&rest, "=");
		size_t i = 0;

		while (!text_equal(kind->fields[i].name, name))
			if (++i == kind->field_count)
				check(error_new("unknown field '%s'", name));
		values[i] = field_value(&kind->fields[i], word(&rest));
	}
	writer_add_event(writer, kind, &(struct event){ now, thread, cpu, stack, values });
}

static void add_traced(const char *line)
{
	free(last_traced);
	last_traced = xstrdup(line);
	emit_traced();
}

static void add_random(char *rest)
{
	const uint64_t events = number(&rest), count = number(&rest);
	AUTO_FREE stack_id *stacks = xcalloc(count + 1, sizeof(*stacks));
	unsigned short seed[3] = { 1, 2, 3 };

	for (uint64_t i = 1; i <= count; i++) {
		/* Squaring favours a few functions, so that there is recursion too. */
		const double chance = erand48(seed);
		AUTO_FREE char *name = xasprintf("f%d", (int)(chance * chance * RANDOM_FUNCTIONS));

		stacks[i] = call(stacks[nrand48(seed) % i], name, i % 2);
	}
	fields[CLOCK_FIELD_DURATION] = NS_PER_MS;
	for (uint64_t i = 0; count && i < events; i++) {
		last_stack = stacks[1 + nrand48(seed) % count];
		fields[CLOCK_FIELD_STATE] = i % 8 ? STATE_USER : STATE_SYSTEM;
		emit();
	}
}

static void add_elf(char *rest)
{
	const char *path = word(&rest), *hex = word(&rest), *archive = word(&rest);
	AUTO_DEINIT(buffer_deinit) struct buffer id = { 0 };
	struct stat status;

	for (; hex[0] && hex[1]; hex += 2)
		buffer_append_byte(&id, strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16));
	if (stat(path, &status))
		check(error_from_errno(errno, "%s", path));
	const struct stored_object object = {
		.type = STORED_ELF,
		.path = path,
		.build_id = id.data,
		.build_id_size = id.size,
		.size = status.st_size,
		.mtime = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec,
		.archive = text_equal(archive, "-") ? NULL : archive,
	};
	elf_object = writer_add_object(writer, &object);
}

static void add_point(char *rest)
{
	struct record record = { .type = RECORD_POINT };

	record_number(&record, POINT_TIME, number(&rest) * NS_PER_MS);
	record_number(&record, POINT_FIRST_USAGE + USAGE_USER_TIME, number(&rest) * NS_PER_MS);
	record_number(&record, POINT_FIRST_USAGE + USAGE_RSS, number(&rest));
	record_number(&record, POINT_CAUSE, cause ?: rest ? CAUSE_MANUAL : CAUSE_PERIODIC);
	cause = 0;
	record_number(&record, POINT_NUMBER, points++);
	record_text(&record, POINT_LABEL, rest);
	writer_add_record(writer, &record);
}

static void switch_thread(char *rest)
{
	struct record record = { .type = RECORD_THREAD };

	thread = number(&rest);
	cpu = number(&rest) + 1;
	record_number(&record, THREAD_ID, thread);
	record_number(&record, THREAD_TID, 100 + thread);
	writer_add_record(writer, &record);
}

static void add_warning(const char *text)
{
	struct record record = { .type = RECORD_MESSAGE };

	record_number(&record, MESSAGE_SEVERITY, SEVERITY_WARNING);
	record_text(&record, MESSAGE_TEXT, text);
	record_text(&record, 1000, "an attribute that no release knows yet");
	writer_add_record(writer, &record);
}

static void add_future(void)
{
	static const struct field_spec mail_fields[] = {
		{ "BOX", "Box", UNIT_ADDRESS, FIELD_DELTA, NULL },
		{ "WEIGHT", "Weight", UNIT_BYTES, FIELD_SUMMED | FIELD_DELTA, NULL },
	};
	static const struct metric_spec metrics[] = {
		{ "letters", "Letters", METRIC_COUNTS_EVENTS, METRIC_SHOW_INCLUSIVE, 0 },
		{ "weight", "Weight", 1, 0, 0 },
	};
	static const struct kind_spec mail = { "mail", "Mail", mail_fields, 2, metrics, 2 };
	struct record record = { .type = RECORD_END + 100 };

	record_number(&record, 1, 1);
	writer_add_record(writer, &record);
	for (uint64_t weight = 30; weight; weight -= 10)
		writer_add_event(writer, &mail,
				 &(struct event){ .stack = last_stack,
						  .fields = (uint64_t[]){ 4096, weight } });
}

static void add_setting(const char *name, const char *value)
{
	struct record record = { .type = RECORD_SETTING };

	record_text(&record, SETTING_NAME, name);
	record_text(&record, SETTING_VALUE, value);
	writer_add_record(writer, &record);
}

static void describe(const char *host, uint64_t delay)
{
	static const char arguments[] = "./demo\0two words";
	struct record record = { .type = RECORD_RUN };

	record_number(&record, RUN_PID, 4242);
	record_number(&record, RUN_EPOCH, SOME_EPOCH * NS_PER_SECOND + delay);
	record_text(&record, RUN_HOST, host);
	record_bytes(&record, RUN_ARGUMENTS, arguments, sizeof(arguments));
	writer_add_record(writer, &record);
}

static void become_rank(char *words)
{
	add_setting(MPI_RANK_SETTING, strsep(&words, " "));
	add_setting(MPI_SIZE_SETTING, strsep(&words, " "));
	add_setting(MPI_JOB_SETTING, "generated");

	const char *host = strsep(&words, " ");
	describe(host, strtoull(words ?: "", NULL, 10) * NS_PER_MS);
}

static void begin(const char *directory)
{
	mkdir(directory, 0777);
	check(writer_create(directory, &writer));
	describe(NULL, 0);
	add_setting("engine", "perf");
	add_setting("profile timer", "1m");
	writer_add_kind(writer, &clock_kind);
	generated_object = writer_add_object(
		writer, &(struct stored_object){ .type = STORED_GENERATED, .path = "demo" });
}

static void flush(void)
{
	struct record record = { .type = RECORD_QUALITY };

	for (unsigned item = QUALITY_TIME; item < QUALITY_ITEM_END; item++)
		record_number(&record, item, quality[item]);
	writer_add_record(writer, &record);
	check(writer_flush(writer));
}

static int state_named(const char *name)
{
	const char *const *names = clock_kind.fields[CLOCK_FIELD_STATE].value_names;

	for (int state = 0; names[state]; state++)
		if (text_equal(names[state], name))
			return state;
	return -1;
}

static void run_line(char *rest)
{
	const char *command = word(&rest);
	const int state = state_named(command);

	if (state >= 0)
		add_event(state, rest);
	else if (text_equal(command, "event"))
		add_traced(rest);
	else if (text_equal(command, "repeat"))
		for (uint64_t left = number(&rest); left; left--)
			(last_traced ? emit_traced : emit)();
	else if (text_equal(command, "random"))
		add_random(rest);
	else if (text_equal(command, "elf"))
		add_elf(rest);
	else if (text_equal(command, "point"))
		add_point(rest);
	else if (text_equal(command, "cause"))
		cause = number(&rest);
	else if (text_equal(command, "at"))
		now = number(&rest) * NS_PER_MS;
	else if (text_equal(command, "thread"))
		switch_thread(rest);
	else if (text_equal(command, "rank"))
		become_rank(rest);
	else if (text_equal(command, "warning"))
		add_warning(rest);
	else if (text_equal(command, "stolen"))
		quality[QUALITY_KERNEL_CPU] -= number(&rest) * NS_PER_MS;
	else if (text_equal(command, "future"))
		add_future();
	else if (text_equal(command, "flush"))
		flush();
	else if (text_equal(command, "crash"))
		_exit(EXIT_SUCCESS);
	else
		check(error_new("unknown command '%s'", command));
}

int main(int argc, char **argv)
{
	struct record end = { .type = RECORD_END };
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;

	if (argc != 2)
		check(error_new("usage: generate NAME.er < SCRIPT"));
	begin(argv[1]);
	while (getline(&line, &capacity, stdin) > 0) {
		line[strcspn(line, "\n")] = '\0';
		run_line(line);
	}
	flush();
	record_number(&end, END_TIME, now);
	record_text(&end, END_REASON, "the program exited");
	record_number(&end, END_EXIT_CODE, 0);
	check(writer_finish(writer, &end));
	writer_destroy(writer);
	return EXIT_SUCCESS;
}
