#include "config.h"

#include "collector/runtime/sample.h"

#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "collector/arch/registers.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/session.h"

enum {
	PAGE = 4096,
	/* Of a stack whose end is not known, such as a coroutine's. */
	FOREIGN_STACK_COPY = 64 << 10,
	LARGEST_STACK = 1 << 30,
	POPULATE_READ = 22, /* MADV_POPULATE_READ, which older headers lack */
};

_Static_assert((int)RING_REGISTERS == (int)REGISTER_COUNT, "a sample holds every register");

extern void *__libc_stack_end;

static atomic_bool was_taken;

bool sample_was_taken(void)
{
	return was_taken;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* glibc puts a thread's descriptor right above its stack. */
static struct ring_extent ordinary_stack(uint64_t sp, uint64_t limit)
{
	uint64_t descriptor = 0;

	KERNEL(arch_prctl, 0x1003 /* ARCH_GET_FS */, &descriptor);

	const uint64_t size =
		smaller((uint64_t)__libc_stack_end + 2 * sizeof(void *) - sp, descriptor - sp);
	return (struct ring_extent){ sp, smaller(size < LARGEST_STACK ? size : FOREIGN_STACK_COPY,
						 limit) };
}

static bool is_on(const stack_t *stack, uint64_t sp)
{
	return sp - (uint64_t)stack->ss_sp < stack->ss_size;
}

/* The kernel's frame for the outermost handler on @stack repeats where that stack is. */
static uint64_t interrupted_sp(const stack_t *stack, uint64_t sp)
{
	const uint64_t top = (uint64_t)stack->ss_sp + stack->ss_size;

	for (uint64_t at = (top - offsetof(ucontext_t, uc_sigmask)) & ~UINT64_C(15); at > sp;
	     at -= 16) {
		const ucontext_t *frame = (const ucontext_t *)at;

		if (frame->uc_stack.ss_sp == stack->ss_sp &&
		    frame->uc_stack.ss_size == stack->ss_size)
			return (uint64_t)frame->uc_mcontext.gregs[REG_RSP];
	}
	return 0;
}

static void find_stacks(const ucontext_t *context, uint64_t limit, struct ring_extent ret[2])
{
	const stack_t *alternate = &context->uc_stack;
	const uint64_t sp = (uint64_t)context->uc_mcontext.gregs[REG_RSP];

	ret[1] = (struct ring_extent){ 0 };
	if (!is_on(alternate, sp)) {
		ret[0] = ordinary_stack(sp, limit);
		return;
	}

	const uint64_t below = interrupted_sp(alternate, sp);
	const uint64_t top = (uint64_t)alternate->ss_sp + alternate->ss_size;
	ret[0] = (struct ring_extent){ sp, smaller(top - sp, limit) };
	if (below)
		ret[1] = ordinary_stack(below, limit - ret[0].size);
}

/* Where a sandbox denies process_vm_readv. */
static uint64_t copy_readable_pages(uint8_t *to, struct ring_extent from)
{
	uint64_t done = 0;

	while (done < from.size) {
		const uint64_t at = from.start + done;
		const uint64_t size = smaller(PAGE - at % PAGE, from.size - done);

		if (KERNEL(madvise, at - at % PAGE, PAGE, POPULATE_READ))
			break;
		copy_bytes(to + done, (const void *)at, size);
		done += size;
	}
	return done;
}

/* The kernel's copy stops at a hole instead of faulting, and trips no watchpoint. */
static uint64_t copy_stack(pid_t tid, uint8_t *to, struct ring_extent from)
{
	const struct iovec local = { to, from.size }, remote = { (void *)from.start, from.size };
	const long copied = from.size ? KERNEL(process_vm_readv, tid, &local, 1, &remote, 1) : 0;

	return copied >= 0	   ? (uint64_t)copied
	       : copied == -EFAULT ? 0
				   : copy_readable_pages(to, from);
}

static void write_sample(struct ring *ring, const ucontext_t *context, const struct cpu_times *last,
			 const struct cpu_times *now)
{
	struct ring_extent stacks[2];
	struct reservation room;
	unsigned cpu = 0;

	find_stacks(context, smaller(ring->control.stack_limit, RING_MAX_STACK), stacks);
	if (!session_reserve(ring, RING_SAMPLE,
			     sizeof(struct ring_sample) + stacks[0].size + stacks[1].size, &room))
		return;

	struct ring_sample *sample = (struct ring_sample *)room.record;
	uint8_t *end = (uint8_t *)(sample + 1);
	KERNEL(getcpu, &cpu);
	sample->record.cpu = cpu + 1;
	sample->record.cpu_time = now->exact;
	sample->record.duration = now->exact - last->exact;
	sample->user_time = now->user_ticks - last->user_ticks;
	sample->system_time = now->ticks - last->ticks - sample->user_time;
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		sample->registers[i] =
			*(const uint64_t *)((const char *)context + registers_signal_offset[i]);
	for (size_t i = 0; i < 2; i++) {
		stacks[i].size = copy_stack(sample->record.tid, end, stacks[i]);
		sample->stacks[i] = stacks[i];
		end += stacks[i].size;
	}
	session_commit(&room, (size_t)(end - (uint8_t *)sample));
	was_taken = true;
}

void sample_take(struct ring *ring, struct slot *slot, const ucontext_t *context)
{
	const struct cpu_times now = threads_read_times(0);
	const uint64_t interval = ring->control.interval;

	threads_follow_interval(slot, interval);
	if (ring->control.state == RING_RECORDING) {
		if (interval > slot->period &&
		    now.exact - slot->last.exact + slot->period / 2 < interval)
			return;
		write_sample(ring, context, &slot->last, &now);
	}
	slot->last = now;
}
