#include "config.h"

#include "viewer/analysis/constructs.h"

#include <inttypes.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/kind_openmp.h"
#include "viewer/analysis/filter/criteria.h"

struct numbering {
	VECTOR(char *) names;
	struct map by_name;	     /* numbers, by its hash */
	VECTOR(uint32_t *) by_stack; /* by experiment first; NULL for one without OpenMP data */
};

struct constructs {
	struct numbering types[CONSTRUCT_TYPE_COUNT];
};

static const struct {
	enum link_type link;
	const char *noun;
} types[CONSTRUCT_TYPE_COUNT] = {
	[CONSTRUCT_REGION] = { LINK_REGION, "parallel region" },
	[CONSTRUCT_TASK] = { LINK_TASK, "task" },
};

bool experiment_has_openmp(const struct experiment *experiment)
{
	return experiment_kind_like(experiment, &openmp_kind);
}

bool session_has_openmp(const struct session *session)
{
	vector_for_each (experiment, &session->experiments)
		if (experiment_has_openmp(*experiment))
			return true;
	return false;
}

bool construct_is_body(const struct function *function)
{
	return strstr(function->name, "._omp_fn.") || strstr(function->name, ".omp_outlined") ||
	       text_starts_with(function->name, ".omp_task_entry.");
}

static location_id innermost(struct location_chain chain)
{
	return chain.first + chain.count - 1;
}

/* @stack ends in the call of the runtime, or just before it. */
static location_id locate_call(const struct session *session, size_t index, uint32_t stack)
{
	const struct experiment *experiment = session->experiments.items[index];
	struct module *const *modules = session->modules.items[index];
	const struct stack *top = &experiment->stacks.items[stack];
	const struct frame *frame = &experiment->frames.items[top->frame];
	const function_id callee = symbols_resolve(session->symbols, modules[frame->object], frame);

	if (!top->parent || !openmp_is_runtime(experiment->objects.items[frame->object].path))
		return innermost(symbols_locate(session->symbols, modules[frame->object], frame));
	frame = &experiment->frames.items[experiment->stacks.items[top->parent].frame];

	const location_id call =
		innermost(symbols_locate(session->symbols, modules[frame->object], frame));
	const struct location_chain jump = symbols_tail_caller(session->symbols, call, callee);
	return jump.count ? innermost(jump) : call;
}

static char *name_at(const struct session *session, enum construct_type type, location_id id)
{
	const struct location *location = symbols_location(session->symbols, id);
	const struct function *function = symbols_function(session->symbols, location->function);
	/* GCC names a body after its function. Clang's names say nothing. */
	const char *suffix = strstr(function->name, "._omp_fn.");
	const int length =
		(int)(suffix ? (size_t)(suffix - function->name) : strlen(function->name));
	const bool is_nameless = function->name[0] == '.' && construct_is_body(function);

	if (!location->source.line)
		return xasprintf("%s + 0x%08" PRIX64 ": %s", function->name,
				 location->address - function->address, types[type].noun);
	AUTO_FREE char *file = text_printable(path_base(location->source.file));
	return xasprintf("%.*s%s%s, line %u in \"%s\"", is_nameless ? 0 : length, function->name,
			 is_nameless ? "" : ": ", types[type].noun, (unsigned)location->source.line,
			 file);
}

/* Takes over @name. */
static uint32_t number_of(struct numbering *numbering, char *name)
{
	for (uint64_t key = hash_bytes(name, strlen(name));; key = hash_next(key)) {
		struct map_entry *entry = map_insert(&numbering->by_name, key);

		if (!entry->value) {
			vector_push(&numbering->names, name);
			return entry->value = numbering->names.count - 1;
		}
		if (text_equal(numbering->names.items[entry->value], name)) {
			free(name);
			return entry->value;
		}
	}
}

static uint32_t *number_stacks(const struct session *session, enum construct_type type,
			       size_t index, struct numbering *numbering)
{
	const struct experiment *experiment = session->experiments.items[index];
	uint32_t *numbers = xcalloc(experiment->stacks.count, sizeof(*numbers));
	AUTO_FREE uint32_t *by_frame = xcalloc(experiment->frames.count, sizeof(*by_frame));

	for (size_t i = EMPTY_STACK + 1; i < experiment->stacks.count; i++) {
		const struct stack *stack = &experiment->stacks.items[i];
		const struct frame *frame = &experiment->frames.items[stack->frame];

		if (frame_link(frame) == types[type].link && !by_frame[stack->frame])
			by_frame[stack->frame] = number_of(
				numbering,
				name_at(session, type,
					locate_call(session, index, frame_target(frame))));
		numbers[i] = by_frame[stack->frame] ?: numbers[stack->parent];
	}
	return numbers;
}

/* All experiments at once, so that the numbers do not depend on what was asked first. */
static const struct numbering *numbering_of(const struct session *session, enum construct_type type)
{
	if (!session->criteria->constructs)
		session->criteria->constructs = NEW(struct constructs);

	struct numbering *numbering = &session->criteria->constructs->types[type];
	if (numbering->names.count)
		return numbering;
	vector_push(&numbering->names, xasprintf("Implicit OpenMP %s", types[type].noun));
	for (size_t i = 0; i < session->experiments.count; i++)
		vector_push(&numbering->by_stack,
			    experiment_has_openmp(session->experiments.items[i])
				    ? number_stacks(session, type, i, numbering)
				    : NULL);
	return numbering;
}

int64_t construct_of(const struct session *session, enum construct_type type, size_t experiment,
		     uint32_t stack)
{
	const uint32_t *numbers = numbering_of(session, type)->by_stack.items[experiment];

	return numbers ? (int64_t)numbers[stack] : UNKNOWN_VALUE;
}

const char *construct_name(const struct session *session, enum construct_type type, int64_t number)
{
	return numbering_of(session, type)->names.items[number];
}

void constructs_destroy(struct constructs *constructs)
{
	for (size_t type = 0; constructs && type < CONSTRUCT_TYPE_COUNT; type++) {
		struct numbering *numbering = &constructs->types[type];

		vector_for_each (name, &numbering->names)
			free(*name);
		vector_for_each (numbers, &numbering->by_stack)
			free(*numbers);
		vector_deinit(&numbering->names);
		vector_deinit(&numbering->by_stack);
		map_deinit(&numbering->by_name);
	}
	free(constructs);
}
