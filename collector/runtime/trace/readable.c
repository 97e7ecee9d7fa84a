#include "config.h"

#include "collector/runtime/trace/readable.h"

#include <errno.h>

#include "collector/runtime/kernel.h"

enum {
	PAGE = 4096,
	/* The kernel maps nothing else this near to the first stack. */
	FIRST_STACK_REACH = 120 << 20,
	THREAD_STACK_REACH = 1 << 30,
	/* Of a stack whose end is not known, such as a coroutine's. */
	FOREIGN_STACK_COPY = 16 << 10,
};

extern void *__libc_stack_end;

static uint64_t page_of(uint64_t address)
{
	return address & -(uint64_t)PAGE;
}

/* No sandbox denies this call, and it reads the mask before it objects to the operation. */
bool readable_probe(uint64_t address)
{
	return KERNEL(rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) == -EINVAL;
}

/* glibc puts a thread's descriptor right above its stack. */
static uint64_t top_above(const struct readable *readable, uint64_t sp)
{
	const uint64_t first = page_of((uint64_t)__libc_stack_end) + PAGE;
	const uint64_t other = page_of((uint64_t)__builtin_thread_pointer()) + PAGE;

	if (first - sp < FIRST_STACK_REACH)
		return first;
	return readable->low + readable->size != first && other - sp < THREAD_STACK_REACH ? other
											  : 0;
}

void readable_discover(struct readable *readable, uint64_t sp)
{
	const uint64_t top = top_above(readable, sp);

	if (top && top != readable->low + readable->size)
		*readable = (struct readable){ .low = top };
	while (top && readable->low > sp && readable->low > readable->floor) {
		if (readable_probe(readable->low - PAGE)) {
			readable->low -= PAGE;
			readable->size += PAGE;
		} else {
			readable->floor = readable->low;
		}
	}
}

bool readable_elsewhere(struct readable *readable, uint64_t address)
{
	if (address < PAGE || (page_of(address) != readable->page && !readable_probe(address)))
		return false;
	readable->page = page_of(address);
	return true;
}

size_t readable_extent(struct readable *readable, uint64_t sp, size_t limit)
{
	uint64_t end = sp;

	if (readable_is_own(readable, sp))
		end = readable->low + readable->size;
	else
		while (end - sp < FOREIGN_STACK_COPY && readable_elsewhere(readable, page_of(end)))
			end = page_of(end) + PAGE;
	return end - sp < limit ? end - sp : limit;
}
