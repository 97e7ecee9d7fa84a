/*
 * What an agent and its controllers say to each other. One SOCK_SEQPACKET packet is one message:
 * a header, then strings that each end in NUL. Both ends come from one release.
 *
 * A debugger starts `dwell agent PID [--at-exec]` in its own working directory, with its end of a
 * socket pair as descriptor AGENT_CHANNEL_FD. It sends the settings as commands, then `enable`.
 * With --at-exec, PID is a wrapper that waits for the reply and then executes the program, and
 * recording starts at that exec. The agent exits once its experiment has closed, and closes the
 * experiment when the channel does.
 */
#pragma once

#include <stdint.h>

enum {
	PROTOCOL_VERSION = 1,
	PACKET_MAX_SIZE = 64 << 10,
	AGENT_CHANNEL_FD = 3,
};

enum packet_type {
	/* To the agent. Each is answered by one PACKET_REPLY, once the data is on disk. */
	PACKET_COMMAND = 1, /* the words of a `collector` subcommand */
	PACKET_STOPPED = 2, /* the debugger stopped the target, or saw it end or let it go */

	/* From the agent. The strings are enum reply_string. */
	PACKET_REPLY = 3,
	PACKET_NOTICE = 4, /* unasked: the experiment closed, or something went wrong */
};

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

/* The one byte with which GDB's plugin answers the wrapper that holds a new run back. */
enum launch_answer {
	LAUNCH_PROCEED = 'y',
	LAUNCH_REFUSED = 'n',
};
