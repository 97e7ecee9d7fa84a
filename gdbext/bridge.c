#include "config.h"

#include "gdbext/bridge.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "collector/base/file.h"

enum {
	MAX_REQUEST_SIZE = 64 << 20,
	/* More than any subcommand takes, yet few: GDB reads a script one byte per system call. */
	MAX_ARGUMENTS = 6,
};

/* One byte more than the pipe holds. */
static size_t bell_size;

static int file_holding(const struct buffer *contents)
{
	AUTO_CLOSE int fd = memfd_create("dwell", MFD_CLOEXEC);

	return fd >= 0 && write_all(fd, contents->data, contents->size) ? take_fd(&fd) : -1;
}

/* Move @fd to @number, which must be free. */
static struct error *claim(int fd, int number)
{
	AUTO_CLOSE int original = fd;
	AUTO_CLOSE int copy = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, number);

	if (copy != number)
		return error_from_errno(copy < 0 ? errno : EBUSY, "cannot use descriptor %d",
					number);
	take_fd(&copy);
	return NULL;
}

/* A sourced file sees the arguments of the command that sources it, so one serves them all. */
static void write_argument_script(struct buffer *script)
{
	AUTO_DEINIT(buffer_deinit) struct buffer arguments = { 0 };

	buffer_append_string(script, "set environment _DWELL_ARGUMENTS=:\n");
	for (int i = 0; i < MAX_ARGUMENTS; i++) {
		buffer_printf(&arguments, " $arg%d", i);
		buffer_printf(script, "if $argc > %d\nset environment _DWELL_ARGUMENTS=:%s\n", i,
			      buffer_string(&arguments));
	}
	for (int i = 0; i < MAX_ARGUMENTS; i++)
		buffer_append_string(script, "end\n");
}

/* The value ends in a NUL, which counts. */
static void write_first_answer(struct buffer *script)
{
	buffer_append_string(script, "set $_dwell_bell = \"");
	for (size_t i = 1; i < bell_size; i++)
		buffer_append_byte(script, '.');
	buffer_append_string(script, "\"\n");
}

struct error *bridge_open(void)
{
	AUTO_DEINIT(buffer_deinit) struct buffer answer = { 0 }, arguments = { 0 };
	int bell[2];

	/* The write end stays open, or the pipe would poll as hung up between requests. */
	if (pipe2(bell, O_CLOEXEC))
		return error_from_errno(errno, "cannot create a pipe");
	const int capacity = fcntl(bell[0], F_SETPIPE_SZ, 1);
	if (capacity < 0)
		return error_from_errno(errno, "cannot resize a pipe");
	bell_size = (size_t)capacity + 1;
	write_first_answer(&answer);
	write_argument_script(&arguments);

	struct error *err = claim(bell[0], BRIDGE_BELL_FD);
	if (!err)
		err = claim(memfd_create("dwell", MFD_CLOEXEC), BRIDGE_REQUEST_FD);
	if (!err)
		err = claim(file_holding(&answer), BRIDGE_ANSWER_FD);
	return err ? err : claim(file_holding(&arguments), BRIDGE_ARGUMENTS_FD);
}

struct error *bridge_take_request(struct buffer *request)
{
	struct error *err =
		file_read_fd(BRIDGE_REQUEST_FD, "GDB's request", MAX_REQUEST_SIZE, request);

	if ((lseek(BRIDGE_REQUEST_FD, 0, SEEK_SET) || ftruncate(BRIDGE_REQUEST_FD, 0)) && !err)
		return error_from_errno(errno, "cannot clear GDB's request");
	return err;
}

void bridge_answer(const struct buffer *script)
{
	/* A new file each time: GDB may still be reading an answer that led to this request. */
	AUTO_CLOSE int answer = file_holding(script);
	char sink[4096];

	if (answer < 0 || dup3(answer, BRIDGE_ANSWER_FD, O_CLOEXEC) < 0)
		dup3(BRIDGE_REQUEST_FD, BRIDGE_ANSWER_FD, O_CLOEXEC); /* empty, not stale */
	for (size_t left = bell_size; left;) {
		const ssize_t size = read(BRIDGE_BELL_FD, sink, MIN(left, sizeof(sink)));

		if (size > 0)
			left -= (size_t)size;
		else if (size == 0 || errno != EINTR)
			return;
	}
}
