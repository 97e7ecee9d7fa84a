/*
 * stepper [--whole] PROGRAM ARGS...: single-step it, from its first int3 or from the very start,
 * and compare the unwinder at every instruction with the calls that were seen to be made.
 * Prints counts. A frame that differs from the true chain is an error in every kind of walk.
 */
#include "config.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "collector/base/map.h"
#include "collector/base/text.h"
#include "collector/base/vector.h"
#include "collector/unwind/unwinder.h"
#include "tests/unwind/oracle.h"

enum {
	MAX_FRAMES = 256,
	MAX_COMPLAINTS = 10,
	MAX_INSTRUCTION_SIZE = 15,
	COPY_SIZE = 16384,
	SYSCALL_OPCODE = 0x050f,
};

/* A caller, which is back in control once pc and sp have these values. */
struct caller {
	uint64_t pc, sp;
};

struct thread {
	VECTOR(struct caller) callers; /* outermost first */
	uint64_t pc, sp;	       /* at the last stop */
	bool is_signalled;
};

struct tally {
	const char *name;
	size_t walks, complete, guessed, wrong, complaints;
};

static struct address_space *space;
static struct unwinder *unwinder;
static struct map threads, seen_pcs;
static int memory;
static bool is_whole;
static struct tally live = { .name = "live" }, copied = { .name = "copied" },
		    cut = { .name = "cut" }, blocked = { .name = "blocked" };

static size_t read_memory(void *context UNUSED, uint64_t address, void *out, size_t size)
{
	const ssize_t got = pread(memory, out, size, (off_t)address);

	return got < 0 ? 0 : (size_t)got;
}

static uint64_t peek(uint64_t address)
{
	uint64_t word = 0;

	read_memory(NULL, address, &word, sizeof(word));
	return word;
}

static uint64_t true_pc(const struct thread *thread, size_t depth)
{
	return depth ? thread->callers.items[thread->callers.count - depth].pc : thread->pc;
}

static void complain(struct tally *tally, const char *what, const struct unwind_result *result)
{
	if (tally->complaints++ >= MAX_COMPLAINTS)
		return;
	fprintf(stderr, "%s: %s, end %d:", tally->name, what, result->end);
	for (const struct unwound_frame *f = result->frames; f < result->frames + result->count;
	     f++)
		fprintf(stderr, " %s+%#" PRIx64, f->object ? f->object->path : "", f->offset);
	fputc('\n', stderr);
}

static bool is_true(const struct thread *thread, const struct unwind_result *result)
{
	if (result->count > thread->callers.count + 1 ||
	    (result->end == UNWIND_COMPLETE && result->count <= thread->callers.count))
		return false;
	for (size_t i = 0; i < result->count; i++) {
		const uint64_t pc = true_pc(thread, i);
		const struct mapping *mapping = address_space_find(space, pc);

		if (!mapping || mapping->object != result->frames[i].object ||
		    pc - mapping->bias != result->frames[i].offset)
			return false;
	}
	return true;
}

/* Returns whether the walk was complete without a guess. */
static bool check(struct tally *tally, const struct thread *thread,
		  const struct unwind_input *input)
{
	struct unwind_result result;
	bool is_guessed = false;

	unwinder_walk(unwinder, input, MAX_FRAMES, &result);
	for (size_t i = 0; i < result.count; i++)
		is_guessed |= result.frames[i].is_guessed;
	tally->walks++;
	tally->guessed += is_guessed;
	tally->complete += result.end == UNWIND_COMPLETE;
	if (!is_true(thread, &result)) {
		tally->wrong++;
		complain(tally, "WRONG", &result);
	} else if (result.end == UNWIND_NO_RULE) {
		complain(tally, "incomplete", &result);
	}
	return result.end == UNWIND_COMPLETE && !is_guessed;
}

static void compare_with_libunwind(pid_t tid, const struct thread *thread)
{
	const size_t count = MIN(thread->callers.count + 1, (size_t)MAX_FRAMES);
	uint64_t chain[MAX_FRAMES];

	for (size_t i = 0; i < count; i++)
		chain[i] = true_pc(thread, i);
	oracle_compare(tid, space, chain, count);
}

static void reload(void)
{
	struct error *err = address_space_reload(space);

	if (err)
		exit(error_report("stepper", err));
}

static void follow_calls(struct thread *thread, uint64_t pc, uint64_t sp)
{
	const uint64_t top = peek(sp);

	if (thread->is_signalled) {
		vector_push(&thread->callers, (struct caller){ thread->pc, thread->sp });
		vector_push(&thread->callers, (struct caller){ top, sp + 8 });
	} else if (sp == thread->sp - 8 && top - thread->pc - 1 < MAX_INSTRUCTION_SIZE &&
		   pc != top) {
		vector_push(&thread->callers, (struct caller){ top, sp + 8 });
	} else if (thread->callers.count && vector_last(&thread->callers).pc == pc &&
		   vector_last(&thread->callers).sp == sp) {
		thread->callers.count--;
	}
	thread->is_signalled = false;
	thread->pc = pc;
	thread->sp = sp;
}

static void examine(pid_t tid, struct thread *thread, bool is_first)
{
	static uint8_t stack[COPY_SIZE];
	struct unwind_input input = { .space = space, .stack = stack };
	const bool made_syscall = thread->pc && (uint16_t)peek(thread->pc) == SYSCALL_OPCODE;
	const uint64_t after_syscall = thread->pc + 2;
	struct user_regs_struct user;

	if (ptrace(PTRACE_GETREGS, tid, NULL, &user))
		return;
	if (made_syscall)
		reload();
	follow_calls(thread, user.rip, user.rsp);
	registers_from_ptrace(&user, &input.registers);
	input.stack_size = read_memory(NULL, user.rsp, stack, sizeof(stack));
	if (check(&copied, thread, &input) && !is_whole &&
	    !map_insert(&seen_pcs, user.rip)->value++)
		compare_with_libunwind(tid, thread);
	input.stack_size = MIN(input.stack_size, cut.walks % 509);
	check(&cut, thread, &input);
	input.stack_size = 0;
	input.read_memory = read_memory;
	check(&live, thread, &input);
	if (made_syscall && !is_first && user.rip == after_syscall) {
		const uint64_t words[] = { user.rdi, user.rsi, user.rdx, user.r10,
					   user.r8,  user.r9,  user.rsp, user.rip };

		registers_from_syscall(words, &input.registers);
		check(&blocked, thread, &input);
	}
}

static struct thread *thread_of(pid_t tid)
{
	struct map_entry *entry = map_insert(&threads, (uint64_t)tid);

	if (!entry->pointer)
		entry->pointer = NEW(struct thread);
	return entry->pointer;
}

/* The calls made before stepping begins never return. libunwind confirms them later. */
static void run_to_breakpoint(pid_t pid)
{
	struct unwind_input input = { .space = space, .read_memory = read_memory };
	struct user_regs_struct user;
	struct unwind_result result;
	size_t count;

	ptrace(PTRACE_CONT, pid, NULL, NULL);
	waitpid(pid, NULL, 0);
	ptrace(PTRACE_GETREGS, pid, NULL, &user);
	registers_from_ptrace(&user, &input.registers);
	reload();
	unwinder_walk(unwinder, &input, MAX_FRAMES, &result);
	const struct mapping *mappings = address_space_mappings(space, &count);

	for (const struct unwound_frame *frame = result.frames + result.count - 1;
	     frame > result.frames; frame--) {
		size_t i = 0;

		while (mappings[i].object != frame->object)
			i++;
		vector_push(&thread_of(pid)->callers,
			    (struct caller){ .pc = frame->offset + mappings[i].bias });
	}
}

static int step_to_end(pid_t pid)
{
	int status = 0;

	examine(pid, thread_of(pid), true);
	ptrace(PTRACE_SINGLESTEP, pid, NULL, NULL);
	for (pid_t tid; (tid = waitpid(-1, &status, __WALL)) > 0;) {
		struct thread *thread = thread_of(tid);
		long signal = WSTOPSIG(status);

		if (!WIFSTOPPED(status) && tid == pid)
			break;
		if (!WIFSTOPPED(status))
			continue;
		/* The targets handle these two. */
		if (signal != SIGUSR1 && signal != SIGILL)
			signal = 0;
		if (!(status >> 16))
			examine(tid, thread, !thread->pc);
		thread->is_signalled = signal;
		ptrace(PTRACE_SINGLESTEP, tid, NULL, signal);
	}
	return status;
}

static bool report(void)
{
	const struct tally *tallies[] = { &live, &copied, &cut, &blocked };
	bool is_right = true;

	for (size_t i = 0; i < ARRAY_SIZE(tallies); i++) {
		printf("%s %zu walks %zu complete %zu guessed %zu wrong\n", tallies[i]->name,
		       tallies[i]->walks, tallies[i]->complete, tallies[i]->guessed,
		       tallies[i]->wrong);
		is_right &= !tallies[i]->wrong;
	}
	return oracle_report() && is_right;
}

int main(int argc, char **argv)
{
	is_whole = argc > 1 && text_equal(argv[1], "--whole");
	char **command = argv + 1 + is_whole;
	const pid_t pid = *command ? fork() : -1;
	int status;

	if (!pid) {
		if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			_exit(77);
		execvpe(*command, command, (char *[]){ NULL });
		_exit(127);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0)
		return 2;
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	AUTO_FREE char *path = xasprintf("/proc/%d/mem", pid);

	memory = open(path, O_RDONLY);
	space = address_space_create(object_cache_create(), pid);
	unwinder = unwinder_create();
	ptrace(PTRACE_SETOPTIONS, pid, NULL, PTRACE_O_EXITKILL | PTRACE_O_TRACECLONE);
	if (!is_whole)
		run_to_breakpoint(pid);
	reload();
	status = step_to_end(pid);
	if (status)
		fprintf(stderr, "the program ended with wait status %#x\n", status);
	return !report() || status;
}
