/* The lines of /proc/PID/maps. */
#pragma once

#include "collector/base/buffer.h"
#include "collector/base/vector.h"
#include "collector/object/address_space.h"

struct maps_line {
	struct mapping_report report;
	bool is_executable;
	bool is_guard; /* no access at all */
};

struct proc_maps {
	VECTOR(struct maps_line) lines; /* by address */
	struct buffer text;
	pid_t reader; /* a thread whose /proc folder shows the memory */
};

/* @ret starts as all zeroes. A process that has ended is an error. */
MUST_CHECK struct error *proc_maps_read(pid_t pid, struct proc_maps *ret);
/* Fill in `lines` from `text`. */
void proc_maps_parse(struct proc_maps *maps);
void proc_maps_deinit(struct proc_maps *maps);
