#include "config.h"

#include "viewer/reader/foreign.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "collector/base/file.h"
#include "collector/base/folded.h"
#include "collector/base/text.h"
#include "collector/format/imported.h"

enum {
	BATCH_ROWS = 1024,
	LOG_OPENING_SIZE = 4096,
};

bool foreign_is_folded(const char *path)
{
	struct stat status;

	return !text_ends_with(path, EXPERIMENT_SUFFIX) && stat(path, &status) == 0 &&
	       (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode));
}

static void add_kind(struct experiment *experiment, const struct kind_spec *spec)
{
	struct kind kind = { .name = spec->name, .title = spec->title };

	vector_push(&kind.fields, (struct field){ .name = spec->fields->name,
						  .title = spec->fields->title,
						  .unit = spec->fields->unit,
						  .flags = spec->fields->flags });
	vector_push(&kind.metrics,
		    (struct stored_metric){ spec->metrics->name, spec->metrics->title,
					    spec->metrics->field, spec->metrics->flags,
					    UINT64_MAX });
	vector_push(&experiment->kinds, kind);
	map_insert(&experiment->kind_indexes, kind.id);
}

/* A frame for each name, in their order. The experiment takes the names. */
static void add_functions(struct experiment *experiment, struct folded *folded)
{
	struct load_object object = {
		.type = STORED_GENERATED, .path = IMPORT_OBJECT_PATH, .archive = "", .build_id = ""
	};

	for (size_t i = 0; i < folded->names.count; i++) {
		const char *name = experiment_keep(experiment, folded->names.items[i]);
		struct frame frame = { .offset = import_artificial(name) };

		if (frame.offset == ARTIFICIAL_COUNT) {
			frame = (struct frame){ .offset = i, .object = experiment->objects.count };
			vector_push(&object.symbols,
				    (struct stored_symbol){
					    .offset = i, .size = 1, .name = name, .source = "" });
		}
		vector_push(&experiment->frames, frame);
	}
	folded->names.count = 0;
	vector_push(&experiment->objects, object);
}

struct error *foreign_read_folded(struct experiment *experiment)
{
	const struct import_unit *unit = &import_units[0];
	AUTO_DEINIT(folded_deinit) struct folded folded = { 0 };
	struct error *err = folded_read(experiment->path, unit->scale, IMPORT_MAX_DEPTH, &folded);
	const size_t first_frame = experiment->frames.count, shift = experiment->stacks.count - 1;

	if (err)
		return err;
	experiment->data_path = experiment->path;
	experiment->archives = experiment->notes = "";
	vector_push(&experiment->settings, (struct setting){ 0, IMPORT_SETTING, unit->meaning });
	add_kind(experiment, unit->kind);
	add_functions(experiment, &folded);
	experiment->folded_values = xcalloc(shift + folded.stacks.count, sizeof(uint64_t));
	experiment->folded_values[EMPTY_STACK] = folded.stacks.items[0].value;
	for (size_t i = 1; i < folded.stacks.count; i++) {
		const struct folded_stack *stack = &folded.stacks.items[i];

		experiment->folded_values[shift + i] = stack->value;
		vector_push(&experiment->stacks,
			    (struct stack){ stack->parent ? shift + stack->parent : EMPTY_STACK,
					    first_frame + stack->name });
	}
	return NULL;
}

void foreign_deliver(const struct experiment *experiment, event_receiver *receive, void *context)
{
	uint64_t stacks[BATCH_ROWS], values[BATCH_ROWS], zeroes[BATCH_ROWS] = { 0 };
	struct event_batch batch = { .kind = experiment->kinds.items,
				     .stacks = stacks,
				     .times = zeroes,
				     .threads = zeroes,
				     .cpus = zeroes,
				     .fields = { values } };

	for (size_t i = 0; i < experiment->stacks.count; i++) {
		stacks[batch.rows] = i;
		values[batch.rows] = experiment->folded_values[i];
		batch.rows += experiment->folded_values[i] != 0;
		if (batch.rows == BATCH_ROWS || (batch.rows && i + 1 == experiment->stacks.count)) {
			receive(context, &batch);
			batch.rows = 0;
		}
	}
}

/* Both keep a log.xml, where gprofng gives the version of binutils. */
struct error *foreign_refuse_experiment(const char *path)
{
	AUTO_FREE char *log = path_join(path, "log.xml");
	AUTO_CLOSE int fd = open(log, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char opening[LOG_OPENING_SIZE + 1] = "";

	if (fd < 0 || read(fd, opening, LOG_OPENING_SIZE) < 0 || !strstr(opening, "<experiment"))
		return NULL;
	if (strstr(opening, "<collector>2."))
		return error_new(
			"%s is a gprofng experiment, which Dwell cannot read: use 'gprofng "
			"display text', or record again with 'dwell collect'",
			path);
	return error_new("%s is a Studio or gprofng experiment, which Dwell cannot read: use that "
			 "tool's own analyzer, or record again with 'dwell collect'",
			 path);
}
