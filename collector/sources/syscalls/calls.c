#include "config.h"

#include "collector/sources/syscalls/calls.h"

#include <sys/syscall.h>

#include "collector/arch/interrupted.h"
#include "collector/base/clock.h"
#include "collector/format/kind_syscall.h"
#include "collector/sources/collection.h"
#include "collector/sources/stacks.h"

/* Whatever amends a result does so before the thread runs on. */
#define SETTLED_AFTER (100 * NS_PER_MS)

enum {
	MAX_ERRNO = 4095,
};

bool calls_are_wanted(const struct collection *collection)
{
	return collection->settings.traces[TRACE_SYSCALLS] && !collection->paused_at;
}

static bool is_exec(uint64_t number)
{
	return number == SYS_execve || number == SYS_execveat;
}

static bool is_spawn(uint64_t number)
{
	return number == SYS_clone || number == SYS_clone3 || number == SYS_fork ||
	       number == SYS_vfork;
}

static enum syscall_status status_of(const struct thread_call *call)
{
	if (call->phase == CALL_RUNNING)
		return SYSCALL_UNFINISHED;
	if (call->result == -EINTR)
		return SYSCALL_INTERRUPTED;
	return call->result < 0 && call->result >= -MAX_ERRNO ? SYSCALL_ERROR : SYSCALL_OK;
}

static void write_call(struct thread *thread)
{
	struct process *process = thread->process;
	struct thread_call *call = &thread->call;

	if (call->phase == CALL_ABSENT)
		return;
	if (call->phase == CALL_SUSPENDED)
		call->result = call->transferred ? call->transferred : -EINTR;

	const enum syscall_status status = status_of(call);
	const bool has_errno = status == SYSCALL_ERROR || status == SYSCALL_INTERRUPTED;
	const uint64_t fields[SYSCALL_FIELD_COUNT] = {
		[SYSCALL_FIELD_STATUS] = status,
		[SYSCALL_FIELD_NUMBER] = call->site.number,
		[SYSCALL_FIELD_RESULT] = status == SYSCALL_UNFINISHED ? 0 : (uint64_t)call->result,
		[SYSCALL_FIELD_ERRNO] = has_errno ? (uint64_t)-call->result : 0,
		[SYSCALL_FIELD_DURATION] = call->duration,
	};

	call->phase = CALL_ABSENT;
	if (!process_takes_event(process))
		return;
	process->collection->calls.count++;
	process->collection->calls.failed += has_errno;
	if (!call->stack)
		call->stack = stacks_push_artificial(process, EMPTY_STACK, ARTIFICIAL_UNATTRIBUTED);
	process_add_event(process, &syscall_kind,
			  (struct event){ call->time, thread->id, call->cpu, call->stack, fields });
}

static bool goes_on(const struct thread *thread, const struct call_site *site)
{
	const struct thread_call *call = &thread->call;
	struct registers place = { 0 };

	registers_set(&place, REGISTER_PC, site->pc);
	if (transfer_is_waiting(&place, thread->process->transfer_stub))
		return call->phase != CALL_ABSENT;
	return call->phase == CALL_SUSPENDED && site->context == call->site.context &&
	       site->pc == call->site.pc &&
	       (site->number == call->site.number || site->number == SYS_restart_syscall);
}

static bool is_ours(const struct process *process, uint64_t pc)
{
	const struct mapping *mapping = address_space_find(process->space, pc);

	return mapping && stacks_is_ours(mapping->object);
}

bool calls_enter(struct thread *thread, const struct call_site *site, uint64_t time, uint32_t cpu)
{
	const struct process *process = thread->process;
	struct thread_call *call = &thread->call;

	/* Our signal handler makes calls of its own, and then returns through the C library. */
	const bool ends_our_handler = call->follows_ours && site->number == SYS_rt_sigreturn;

	call->follows_ours = is_ours(process, site->pc);
	call->skips_exit = thread->is_paused || !process->writer || process->awaits_exec ||
			   call->follows_ours || ends_our_handler;
	if (call->skips_exit)
		return false;
	if (goes_on(thread, site)) {
		call->transferred = call->phase == CALL_RETURNED ? call->result : call->transferred;
		call->phase = CALL_RUNNING;
		call->time = time;
		return false;
	}
	write_call(thread);
	call->phase = CALL_RUNNING;
	call->site = *site;
	call->time = time;
	call->duration = 0;
	call->transferred = 0;
	call->stack = EMPTY_STACK;
	call->cpu = cpu;
	return !process->collection->is_full;
}

bool calls_capture(struct thread *thread, struct unwind_input *input)
{
	/* The signal trampoline's unwind table ends with this call. */
	input->is_return = thread->call.site.number == SYS_rt_sigreturn;

	const struct captured_stack stack = stacks_capture_call(thread->process, input);
	thread->call.stack = stack.id;
	return !stack.is_truncated;
}

bool calls_adopt(struct thread *thread, const struct call_site *site, int64_t result,
		 uint64_t since)
{
	const struct thread_call *call = &thread->call;

	/* A new thread or program begins with the exit of a call that was counted elsewhere. */
	if (call->phase == CALL_RUNNING || call->skips_exit || (int64_t)site->number < 0 ||
	    (!result && (is_spawn(site->number) || is_exec(site->number))))
		return false;
	return calls_enter(thread, site, MAX(since, MAX(call->time, thread->born)), NO_CPU);
}

static void set_result(struct thread_call *call, int64_t result)
{
	/* What this one leaves is the register of the code that the signal interrupted. */
	if (call->site.number == SYS_rt_sigreturn)
		result = 0;
	call->phase = result_is_restart(result) ? CALL_SUSPENDED : CALL_RETURNED;
	call->result = call->transferred ? call->transferred + MAX(result, 0) : result;
}

void calls_leave(struct thread *thread, int64_t result, uint64_t time, uint64_t delay)
{
	struct thread_call *call = &thread->call;

	if (call->skips_exit || call->phase != CALL_RUNNING) {
		call->skips_exit = false;
		return;
	}
	call->duration += time - MIN(time, call->time + delay);
	call->time = time;
	set_result(call, result);
}

void calls_amend(struct thread *thread, int64_t result)
{
	if (thread->call.phase == CALL_SUSPENDED)
		set_result(&thread->call, result);
}

void calls_end(struct thread *thread, uint64_t time)
{
	struct thread_call *call = &thread->call;

	if (call->phase == CALL_RUNNING) {
		call->duration += time - MIN(time, call->time);
		call->time = MAX(time, call->time);
		/* An exec that succeeds ends its thread. */
		if (is_exec(call->site.number))
			set_result(call, 0);
	} else if (call->phase == CALL_SUSPENDED) {
		call->phase = CALL_RUNNING;
	}
	write_call(thread);
}

void calls_end_all(struct collection *collection, uint64_t time)
{
	map_for_each (entry, &collection->threads) {
		struct thread *thread = entry->pointer;

		calls_end(thread, time);
		thread->call.skips_exit = false;
		thread->call.resumed_at = 0;
	}
}

void calls_settle(struct collection *collection, uint64_t now)
{
	map_for_each (entry, &collection->threads) {
		struct thread *thread = entry->pointer;

		if (thread->call.phase == CALL_RETURNED && now > thread->call.time + SETTLED_AFTER)
			write_call(thread);
	}
}
