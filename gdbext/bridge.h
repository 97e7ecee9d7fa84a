/*
 * How GDB's main thread calls the plugin's thread, with no file on disk. collector.gdb writes a
 * request to one descriptor, blocks while writing to a pipe that is too small (the bell), and
 * then sources the answer from another descriptor.
 */
#pragma once

#include "collector/base/buffer.h"
#include "collector/base/error.h"

/* collector.gdb names these as /proc/self/fd/N. */
enum {
	BRIDGE_REQUEST_FD = 240,
	BRIDGE_BELL_FD = 241, /* readable while GDB waits for an answer */
	BRIDGE_ANSWER_FD = 242,
	BRIDGE_ARGUMENTS_FD = 243,
};

MUST_CHECK struct error *bridge_open(void);
MUST_CHECK struct error *bridge_take_request(struct buffer *request);
/* Let GDB go on, to run the commands in @script. */
void bridge_answer(const struct buffer *script);
