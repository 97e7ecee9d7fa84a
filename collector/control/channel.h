/* Sends and receives the packets of format/protocol.h. Never raises SIGPIPE, never waits long. */
#pragma once

#include <stddef.h>

#include "collector/base/error.h"
#include "collector/base/vector.h"
#include "collector/control/control.h"
#include "collector/format/protocol.h"

struct packet {
	enum packet_type type;
	enum collector_state state;
	VECTOR(const char *) strings; /* point into `storage` */
	char *storage;
};

void packet_deinit(struct packet *packet);

/* Fails, without waiting, if the peer has gone (EPIPE) or has stopped reading (EAGAIN). */
MUST_CHECK struct error *channel_send(int fd, enum packet_type type, enum collector_state state,
				      size_t count, const char *const *strings);

/*
 * Wait up to @timeout_ms. The error's errnum is ETIMEDOUT, or EPIPE if the peer has gone.
 * A reply or a notice always has REPLY_STRING_COUNT strings.
 */
MUST_CHECK struct error *channel_receive(int fd, int timeout_ms, struct packet *ret);
