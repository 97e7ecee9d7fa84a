#include "config.h"

#include "gdbext/brackets.h"

/* Those of @thread, or if that is 0 of all threads, at @stack_pointer or deeper. */
static void drop(struct brackets *brackets, struct crossing from)
{
	size_t kept = 0;

	vector_for_each (open, &brackets->open)
		if (open->founder != from.founder || (from.thread && open->thread != from.thread) ||
		    open->stack_pointer > from.stack_pointer)
			brackets->open.items[kept++] = *open;
	brackets->open.count = kept;
}

void brackets_open(struct brackets *brackets, struct crossing crossing)
{
	drop(brackets, crossing);
	vector_push(&brackets->open, crossing);
}

void brackets_close(struct brackets *brackets, struct crossing crossing)
{
	const struct crossing *match = NULL;

	vector_for_each (open, &brackets->open)
		if (open->thread == crossing.thread &&
		    (!match || match->stack_pointer != crossing.stack_pointer))
			match = open;
	if (match)
		drop(brackets, *match);
}

bool brackets_any_open(const struct brackets *brackets, pid_t founder)
{
	vector_for_each (open, &brackets->open)
		if (open->founder == founder)
			return true;
	return false;
}

void brackets_forget(struct brackets *brackets, pid_t founder)
{
	drop(brackets, (struct crossing){ .founder = founder, .stack_pointer = UINT64_MAX });
}
