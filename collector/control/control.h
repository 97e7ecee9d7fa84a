/*
 * The `collector` command language and its state machine. GDB, `dwell collect` and every other
 * controller translate into these subcommands; the host supplies what actually records.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "collector/base/buffer.h"
#include "collector/base/error.h"
#include "collector/control/settings.h"
#include "collector/format/records.h"

enum collector_state {
	COLLECTOR_NO_PROCESS,
	COLLECTOR_IDLE, /* a live process, and no open experiment */
	COLLECTOR_RECORDING,
	COLLECTOR_PAUSED,
};

static inline bool collector_state_is_open(enum collector_state state)
{
	return state == COLLECTOR_RECORDING || state == COLLECTOR_PAUSED;
}

/* Whole lines, already safe on a terminal. Whoever prints a warning marks it as one. */
struct reply {
	struct buffer output, warnings;
};

void reply_deinit(struct reply *reply);
/* Add one line. Control characters in it are escaped. */
PRINTF_LIKE(2, 3) void reply_say(struct reply *reply, const char *format, ...);
PRINTF_LIKE(2, 3) void reply_warn(struct reply *reply, const char *format, ...);

/* The state machine calls these only in a state where they make sense. */
struct control_ops {
	enum collector_state (*state)(void *host);
	struct error *(*open)(void *host, const struct settings *settings, struct reply *reply);
	struct error *(*close)(void *host, struct reply *reply);
	/* These two take their own sample points. */
	struct error *(*pause)(void *host);
	struct error *(*resume)(void *host);
	struct error *(*pause_thread)(void *host, pid_t tid, bool paused);
	/* @label may be NULL. */
	struct error *(*sample)(void *host, const char *label);
	/* The settings of an open experiment are to change. On an error they stay as they were. */
	struct error *(*reconfigure)(void *host, const struct settings *settings,
				     struct reply *reply);
	void (*status)(void *host, struct reply *reply);
};

struct control {
	const struct control_ops *ops;
	void *host;
	struct settings settings;
	bool record_next_run; /* `enable` is in force */
};

void control_init(struct control *control, const struct control_ops *ops, void *host);
void control_deinit(struct control *control);

/* Run one subcommand; @words start after `collector`. If it fails, nothing has changed. */
MUST_CHECK struct error *control_execute(struct control *control, int count,
					 const char *const *words, struct reply *reply);

/* `report [N]` is the one subcommand that a controller runs itself. @words follow `report`. */
MUST_CHECK struct error *control_parse_report(size_t count, const char *const *words,
					      uint64_t *ret_functions);
