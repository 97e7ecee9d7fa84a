/*
 * What an agent and its controllers say to each other. One SOCK_SEQPACKET packet is one message:
 * a header, then strings that each end in NUL. Both ends come from one release.
 *
 * A debugger starts `dwell agent PID [EXECS]` in its own working directory, with its ends of two
 * socket pairs as AGENT_CHANNEL_FD and AGENT_PROXY_FD. It sends the settings as commands, then
 * `enable`. If EXECS is not 0, PID is a launcher that waits for the reply, and recording starts at
 * its exec of that number. The agent closes the experiment when the channel closes or the debugger
 * holds no process of the family, and exits with a notice once the experiment has closed.
 */
#pragma once

#include <stdint.h>

enum {
	PROTOCOL_VERSION = 1,
	PACKET_MAX_SIZE = 64 << 10,
	AGENT_CHANNEL_FD = 3,
	AGENT_PROXY_FD = 4,
};

enum packet_type {
	/* To the agent. Each is answered by one PACKET_REPLY, once the data is on disk. */
	PACKET_COMMAND = 1, /* the words of a `collector` subcommand */
	PACKET_STOPPED = 2, /* the debugger stopped the target */

	/* From the agent. The strings are enum reply_string. */
	PACKET_REPLY = 3,
	PACKET_NOTICE = 4, /* unasked: the experiment closed, or something went wrong */

	/* From `dwell ctl`. With a pid, the reply has an error unless that process is recorded. */
	PACKET_IDENTIFY = 16,

	/* Between a debugger and its agent only. */
	PACKET_CHECK = 16, /* a process ended or was let go; or the pid of one about to be let go */
	PACKET_ASK_RECORDS = 17,     /* a pid; the answer repeats it if that process is recorded */
	PACKET_ASK_ENVIRONMENT = 18, /* the answer has NAME=VALUE for the launcher to set */
	PACKET_ANSWER = 19,	     /* in place of a reply */
	/* A struct call_report, a letter from `a` for each four bits; or "" if calls are missed. */
	PACKET_SYSTEM_CALL = 30,
	/* The answer has the time in the experiment and the CPU time sampled so far, in decimal. */
	PACKET_ASK_PROGRESS = 24,
	PACKET_SETTING = 20, /* ahead of a reply or notice: a subcommand that took effect */
	/* A pid. The answer is enum call_string, or empty if none is needed; a reply is a failure.
	 */
	PACKET_ASK_CALL = 21,
	PACKET_CALLED = 22, /* its result in decimal, or -1; a failure ends what needed the call */
	PACKET_PARTING_CALL =
		32, /* ahead of a reply: enum call_string, for one that may be left out */
	PACKET_REGISTERED =
		23, /* a thread has registered generated code, and waits for the reply */
};

/* A function that the debugger is to call in the target, in the syntax of GDB and C. */
enum call_string {
	CALL_PROCESS,
	CALL_FUNCTION,	/* empty if the call has to wait */
	CALL_LOCKING,	/* "on" if the other threads can stay stopped, or "off" */
	CALL_STACKS,	/* the stack pointers of the threads that may call it, and a 0 */
	CALL_PLACE,	/* why it has to wait, as in "inside the dynamic loader" */
	CALL_ADDRESSES, /* with a blank after each: where to ask again */
	CALL_STRING_COUNT,
};

/* A warning that has these words cannot wait for the debugger's next prompt. */
#define DEADLOCK_NOTICE "deadlock in process"

enum reply_string {
	REPLY_OUTPUT,	  /* whole lines, safe on a terminal */
	REPLY_WARNINGS,	  /* the same, for standard error */
	REPLY_ERROR,	  /* why the command failed; empty if it did not */
	REPLY_EXPERIMENT, /* absolute path of the open or just closed experiment, or empty */
	REPLY_STRING_COUNT,
};

struct packet_header {
	uint16_t version;
	uint16_t type;
	uint32_t state; /* from the agent: enum collector_state, after the command */
};

/*
 * The first byte with which GDB's plugin answers the wrapper that holds a new run back.
 * LAUNCH_PROCEED is followed by NAME=VALUE strings, up to an empty one.
 */
enum launch_answer {
	LAUNCH_PROCEED = 'y',
	LAUNCH_TRACED = 't', /* the same, unless the runtime cannot be loaded into the program */
	LAUNCH_HEAP_TRACED = 'h', /* as that, and unless it has an allocator built in */
	LAUNCH_REFUSED = 'n',
};

/* On AGENT_PROXY_FD the agent asks, one request at a time, for what only the tracer may read. */
enum proxy_operation {
	PROXY_OPEN_MEMORY = 1, /* the answer carries a descriptor */
	PROXY_READ_SYSCALL = 2,
};

struct proxy_request {
	uint32_t operation;
	int32_t pid, tid;
};

struct proxy_answer {
	int32_t result; /* the length of the text, or a negative errno */
	char text[252];
};
