/*
 * stepper PROGRAM...: single-steps it from its first SIGSTOP to its second, as if a tick came at
 * every instruction, and checks each answer against what really ran and the registers that it
 * really had.
 */
#include "config.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "collector/base/cleanup.h"
#include "collector/sources/data/backtrack.h"
#include "collector/sources/data/marks.h"
#include "collector/sources/data/replay.h"

enum {
	HISTORY = LOOK_PAST + 2
};

static pid_t child;

static size_t read_child(void *context UNUSED, uint64_t address, void *out, size_t size)
{
	const struct iovec local = { out, size }, remote = { (void *)address, size };
	const ssize_t got = process_vm_readv(child, &local, 1, &remote, 1, 0);

	return got < 0 ? 0 : (size_t)got;
}

static bool stops_with(int signal)
{
	int status;

	return waitpid(child, &status, 0) == child && WIFSTOPPED(status) &&
	       WSTOPSIG(status) == signal;
}

/* @history has the registers now, and before each of the last instructions. */
static bool is_true(const struct data_access *access, const struct registers *history)
{
	for (size_t i = 0; i < HISTORY; i++) {
		const struct registers *then = &history[i];
		struct step_instruction step;
		uint8_t code[16];
		uint64_t address;

		if (then->value[REGISTER_PC] != access->pc ||
		    !step_decode(code, read_child(NULL, access->pc, code, sizeof(code)), access->pc,
				 &step) ||
		    (!i && !step.is_repeated))
			continue;
		if (i && step.sp_change < 0 && step.mode == ACCESS_WRITES)
			return access->address == history[i - 1].value[REGISTER_SP];
		return replay_address(&step.memory, then, 0, &address) &&
		       address == access->address &&
		       (!access->base || then->value[access->base - 1] + access->offset == address);
	}
	return false;
}

static void follow(struct backtracker *backtracker, const struct address_space *space)
{
	struct registers history[HISTORY] = { 0 };
	uint64_t counts[ACCESS_STATUS_COUNT] = { 0 }, wrong = 0;
	struct user_regs_struct user;
	struct data_access access;

	for (uint64_t steps = 0; !ptrace(PTRACE_SINGLESTEP, child, 0, 0) && stops_with(SIGTRAP) &&
				 !ptrace(PTRACE_GETREGS, child, 0, &user);
	     steps++) {
		/* A string instruction stops after each round. Once over, its first address counts.
		 */
		if (user.rip == history->value[REGISTER_PC])
			continue;
		memmove(history + 1, history, sizeof(history) - sizeof(*history));
		registers_from_ptrace(&user, history);

		const struct unwind_input input = { space, history[0], .read_memory = read_child };
		if (steps < HISTORY || !backtracker_find(backtracker, &input, &access))
			continue;
		counts[access.status]++;
		if (access.status != ACCESS_EXACT || is_true(&access, history) || wrong++ > 10)
			continue;
		const struct mapping *mapping = address_space_find(space, access.pc);
		printf("mistake at 0x%" PRIx64 " in %s\n", (uint64_t)user.rip - mapping->bias,
		       mapping->object->path);
	}
	for (size_t i = 0; i < ACCESS_STATUS_COUNT; i++)
		printf("%s %" PRIu64 "\n", access_kind.fields[ACCESS_FIELD_STATUS].value_names[i],
		       counts[i]);
	printf("wrong %" PRIu64 "\n", wrong);
}

int main(int argc, char **argv)
{
	if (argc < 2 || !step_can_decode())
		return 77;
	if (!(child = fork())) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		execv(argv[1], argv + 1);
		_exit(EXIT_FAILURE);
	}
	if (!stops_with(SIGTRAP) || ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_EXITKILL) ||
	    ptrace(PTRACE_CONT, child, 0, 0) || !stops_with(SIGSTOP))
		return EXIT_FAILURE;

	struct object_cache *objects = object_cache_create();
	struct address_space *space = address_space_create(objects, child);
	struct unwinder *unwinder = unwinder_create();
	struct backtracker *backtracker = backtracker_create(unwinder);
	struct error *err = address_space_reload(space);
	if (!err)
		follow(backtracker, space);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	backtracker_destroy(backtracker);
	unwinder_destroy(unwinder);
	address_space_destroy(space);
	object_cache_destroy(objects);
	return err ? error_report("stepper", err) : EXIT_SUCCESS;
}
