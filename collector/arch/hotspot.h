/* The frames of HotSpot's code, when it runs with -XX:+PreserveFramePointer. This is x86-64. */
#pragma once

#include "collector/arch/code.h"

enum {
	/* In an interpreted frame, in bytes below the frame pointer. */
	HOTSPOT_METHOD_SLOT = 24,
	HOTSPOT_BYTECODE_SLOT = 64, /* as of the last call */
	HOTSPOT_BYTECODE_REGISTER = 13,
	/* Compiled code keeps sp a multiple of this while it has a frame. */
	HOTSPOT_FRAME_ALIGNMENT = 16,
};

/* All zeroes for code that does not keep a frame pointer. */
struct hotspot_prologue {
	uint32_t grown; /* from this offset on, the return address is `depth` bytes above sp */
	uint32_t depth;
	uint32_t saved; /* from here on, the caller's frame pointer lies just below that */
	uint32_t body;	/* and from here on the frame pointer is the method's own */
};

/* @code is the start of a compiled method. */
struct hotspot_prologue hotspot_read_prologue(struct code code);
