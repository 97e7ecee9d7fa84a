#include "config.h"

#include "gdbext/port.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/base/alloc.h"
#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/ring.h"
#include "gdbext/observer.h"

/* A register is added to the first two, and the thread to the others, which are read last. */
#define PORT_PC UINT64_C(0x7fd2000000000000)
#define PORT_STACK UINT64_C(0x7fd3000000000000)
#define PORT_FROM UINT64_C(0x7fd4c1e000000000)
#define PORT_TO UINT64_C(0x7fd4c1e100000000)
#define REGISTER_RANGE (UINT64_C(1) << 48)

enum {
	MAX_MAPS_SIZE = 64 << 20
};

static port_listener *listener;

/* GDB reads through /proc/PID/task/TID/mem. */
static pid_t process_behind(int fd)
{
	char name[32], target[64] = "";

	snprintf(name, sizeof(name), "/proc/self/fd/%d", fd);
	return readlink(name, target, sizeof(target) - 1) > 0
		       ? (pid_t)strtol(target + sizeof("/proc/") - 1, NULL, 10)
		       : 0;
}

/* Our own library may have a namesake of the function that the user means. */
static bool is_in_runtime(pid_t pid, uint64_t pc)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/maps", pid);
	AUTO_DEINIT(buffer_deinit) struct buffer maps = { 0 };

	error_destroy(file_read(path, MAX_MAPS_SIZE, &maps));
	char *rest = buffer_string(&maps);
	for (char *line; (line = strtok_r(rest, "\n", &rest));)
		if (pc >= strtoull(line, &line, 16) && pc < strtoull(line + 1, NULL, 16))
			return text_ends_with(line, "/" RUNTIME_FILE);
	return false;
}

static ssize_t read_or_listen(int fd, void *out, size_t size, off64_t offset)
{
	static uint64_t stack_pointer, pc;
	const uint64_t address = (uint64_t)offset, port = address >> 32 << 32;

	if (size != 1)
		return pread64(fd, out, size, offset);
	if (address - PORT_STACK < REGISTER_RANGE)
		stack_pointer = address - PORT_STACK;
	else if (address - PORT_PC < REGISTER_RANGE)
		pc = address - PORT_PC;
	else if (port != PORT_FROM && port != PORT_TO)
		return pread64(fd, out, size, offset);
	else if (!is_in_runtime(process_behind(fd), pc))
		listener(port == PORT_TO, process_behind(fd), (uint32_t)address, stack_pointer);
	*(uint8_t *)out = 0;
	return 1;
}

struct error *port_open(port_listener *new_listener, struct buffer *script)
{
	listener = new_listener;
	if (!observer_redirect("pread64", (uintptr_t)read_or_listen))
		return error_new("this GDB does not read memory through the C library");
	buffer_printf(script,
		      "_dwell_between_ports %#" PRIx64 " %#" PRIx64 " %#" PRIx64 " %#" PRIx64 "\n",
		      PORT_STACK, PORT_PC, PORT_FROM, PORT_TO);
	return NULL;
}
