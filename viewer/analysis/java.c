#include "config.h"

#include "viewer/analysis/java.h"

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/java_log.h"
#include "viewer/analysis/objects.h"

enum owner {
	OWNER_PROGRAM,
	OWNER_JVM,
	OWNER_PLUMBING, /* starts the JVM and its threads */
};

/* Where a stack stands, for the frames inside it. */
struct state {
	uint32_t anchor; /* what the next Java frame, or the JVM, is shown to be called by */
	bool has_java, is_in_jvm, is_truncated;
};

static bool has_java(const struct experiment *experiment)
{
	vector_for_each (frame, &experiment->frames)
		if (frame->flags & (FRAME_MANAGED | FRAME_SUPPORT))
			return true;
	return false;
}

static enum owner owner_of(const char *path)
{
	const char *name = path_base(path);

	if (text_equal(name, "libjvm.so") || text_equal(name, "libjli.so") ||
	    text_equal(name, JAVA_AGENT_FILE))
		return OWNER_JVM;
	if (text_starts_with(name, "libc.so") || text_starts_with(name, "libpthread.so") ||
	    text_equal(name, "java") || object_is_ours(path))
		return OWNER_PLUMBING;
	return OWNER_PROGRAM;
}

/* *@state starts as that of the stack's parent. */
static struct java_stack as_user_sees(uint32_t index, uint32_t parent, const struct frame *frame,
				      enum owner owner, struct state *state)
{
	const uint32_t anchor = state->anchor;

	if (frame->flags & FRAME_MANAGED) {
		*state = (struct state){ .anchor = index, .has_java = true };
		return (struct java_stack){ anchor, JAVA_SHOWN };
	}
	if (state->is_in_jvm || frame->flags & (FRAME_HOST | FRAME_SUPPORT))
		return (struct java_stack){ parent, JAVA_ABSENT };
	if (owner == OWNER_JVM) {
		state->is_in_jvm = true;
		return (struct java_stack){ anchor,
					    state->is_truncated ? JAVA_NO_STACK : JAVA_SYSTEM };
	}
	state->is_truncated |=
		frame->object == ARTIFICIAL_OBJECT && frame->offset == ARTIFICIAL_TRUNCATED;
	if (state->has_java || owner == OWNER_PROGRAM)
		state->anchor = index;
	return (struct java_stack){ parent, JAVA_SHOWN };
}

struct java_stack *java_stacks(const struct experiment *experiment, enum view_mode mode)
{
	if (!has_java(experiment))
		return NULL;

	struct java_stack *views = xcalloc(experiment->stacks.count, sizeof(*views));
	AUTO_FREE struct state *states = xcalloc(experiment->stacks.count, sizeof(*states));
	AUTO_FREE enum owner *owners = xcalloc(experiment->objects.count, sizeof(*owners));
	const uint32_t absent = mode == VIEW_MACHINE ? FRAME_MANAGED : FRAME_HOST;

	for (size_t i = ARTIFICIAL_OBJECT + 1; i < experiment->objects.count; i++)
		owners[i] = owner_of(experiment->objects.items[i].path);
	for (uint32_t i = EMPTY_STACK + 1; i < experiment->stacks.count; i++) {
		const struct stack *stack = &experiment->stacks.items[i];
		const struct frame *frame = &experiment->frames.items[stack->frame];

		states[i] = states[stack->parent];
		if (mode == VIEW_USER)
			views[i] = as_user_sees(i, stack->parent, frame, owners[frame->object],
						&states[i]);
		else
			views[i] = (struct java_stack){ stack->parent, frame->flags & absent
									       ? JAVA_ABSENT
									       : JAVA_SHOWN };
	}
	return views;
}
