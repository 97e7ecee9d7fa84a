#include "config.h"

#include "collector/runtime/trace/io_names.h"

#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <string.h>

#include "collector/format/trace_io.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/trace/trace.h"

#define SOCKET_LINK "socket:["

enum {
	REMEMBERED = 1 << 17, /* higher descriptors are looked up at every call */
	SHORT_PATH = 256, /* a small stack, such as a signal handler's, has room for this much */
	BEING_NAMED = 1,  /* names are even */
};

static _Atomic uint64_t names[REMEMBERED];
static _Atomic unsigned names_end;
static pid_t owner;

/* FNV-1a, cut to what a double holds exactly, for those who read exported events. */
static uint64_t hash(const void *data, size_t size)
{
	uint64_t sum = UINT64_C(0xcbf29ce484222325);

	for (size_t i = 0; i < size; i++)
		sum = (sum ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
	return ((sum ^ sum << 29) >> 12 ?: 1) << 1;
}

/* These return 0 if the agent could not be told. */
static uint64_t tell(enum io_record_type type, uint64_t *record, size_t size)
{
	*record = hash(record + 1, size - sizeof(*record));
	return trace_emit(TRACED_IO, type, NULL, record, size) ? *record : 0;
}

static uint64_t tell_socket(int descriptor, const char *inode)
{
	struct io_socket socket = { 0 };
	socklen_t size = sizeof(socket.local), peer_size = size, type_size = sizeof(int);
	int type = 0;

	KERNEL(getsockopt, descriptor, SOL_SOCKET, SO_TYPE, &type, &type_size);
	KERNEL(getsockname, descriptor, &socket.local, &size);
	socket.type = type;
	const int family = socket.local.ss_family;
	/* Unlike getpeername, this knows where a connection that is still being made goes. */
	if (family == AF_INET || family == AF_INET6)
		KERNEL(getsockopt, descriptor, SOL_SOCKET, SO_PEERNAME, &socket.peer, &size);
	else
		KERNEL(getpeername, descriptor, &socket.peer, &peer_size);
	if ((family != AF_INET && family != AF_INET6) ||
	    !((struct sockaddr_in *)&socket.local)->sin_port)
		for (; *inode >= '0' && *inode <= '9'; inode++)
			socket.inode = socket.inode * 10 + (uint64_t)(*inode - '0');
	return tell(IO_RECORD_SOCKET, &socket.file, sizeof(socket));
}

static size_t append(char *text, size_t length, size_t room, const char *more)
{
	while (*more && length < room)
		text[length++] = *more++;
	return length;
}

static size_t append_number(char *text, size_t length, size_t room, unsigned number)
{
	char digits[16] = { 0 }, *first = digits + sizeof(digits) - 1;

	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	return append(text, length, room, first);
}

/* The length of its name, or a negative errno. */
static long read_name(int descriptor, char *text, size_t room)
{
	char link[48] = { 0 };
	const size_t length =
		append(link, 0, sizeof(link),
		       descriptor == AT_FDCWD ? "/proc/thread-self/cwd" : "/proc/thread-self/fd/");

	if (descriptor != AT_FDCWD)
		append_number(link, length, sizeof(link), (unsigned)descriptor);
	return KERNEL(readlinkat, AT_FDCWD, link, text, room);
}

static size_t describe_descriptor(int descriptor, char *text, size_t room)
{
	const long length = descriptor < 0 ? 0 : read_name(descriptor, text, room);

	if (length > 0)
		return (size_t)length;
	if (KERNEL(fcntl, descriptor, F_GETFD) < 0)
		return append(text, 0, room, "<Not open>");
	return append(text,
		      append_number(text, append(text, 0, room, "<Descriptor "), room,
				    (unsigned)descriptor),
		      room, ">");
}

static size_t describe_path(int folder, const char *path, char *text, size_t room)
{
	const long found = *path == '/' ? 0 : read_name(folder, text, room);
	size_t length = found > 0 ? (size_t)found : 0;

	if (length > 1)
		length = append(text, length, room, "/");
	return append(text, length, room, path);
}

/* With a @path, @descriptor is its folder. False if that takes more than @room bytes. */
static bool tell_within(int descriptor, const char *path, uint64_t *record, size_t room,
			uint64_t *ret)
{
	char *text = ((struct io_path *)record)->text;
	const size_t length = path ? describe_path(descriptor, path, text, room)
				   : describe_descriptor(descriptor, text, room);

	if (length == room && room < PATH_MAX)
		return false;
	text[length] = '\0';
	if (!path && !strncmp(text, SOCKET_LINK, strlen(SOCKET_LINK)))
		*ret = tell_socket(descriptor, text + strlen(SOCKET_LINK));
	else
		*ret = tell(IO_RECORD_PATH, record, sizeof(struct io_path) + length + 1);
	return true;
}

#define RECORD_WORDS(room) (2 + (room) / sizeof(uint64_t))

static __attribute__((noinline)) uint64_t tell_long(int descriptor, const char *path)
{
	uint64_t record[RECORD_WORDS(PATH_MAX)] = { 0 }, name = 0;

	tell_within(descriptor, path, record, PATH_MAX, &name);
	return name;
}

uint64_t io_name_of_path(int folder, const char *path)
{
	uint64_t record[RECORD_WORDS(SHORT_PATH)] = { 0 }, name;

	return tell_within(folder, path, record, SHORT_PATH, &name) ? name
								    : tell_long(folder, path);
}

/* If another thread closes it meanwhile, the mark is gone and the answer is not kept. */
static uint64_t look_up(unsigned descriptor)
{
	uint64_t mark = (uint64_t)kernel_tid() << 1 | BEING_NAMED;

	for (unsigned end = names_end; end <= descriptor;)
		atomic_compare_exchange_weak(&names_end, &end, descriptor + 1);
	names[descriptor] = mark;
	const uint64_t name = io_name_of_path((int)descriptor, NULL);
	const bool is_open = KERNEL(fcntl, descriptor, F_GETFD) >= 0;
	atomic_compare_exchange_strong(&names[descriptor], &mark, is_open ? name : 0);
	return name;
}

uint64_t io_name_of_descriptor(int descriptor)
{
	if ((unsigned)descriptor >= REMEMBERED)
		return io_name_of_path(descriptor, NULL);
	const uint64_t name = atomic_load_explicit(&names[descriptor], memory_order_acquire);
	if (name && !(name & BEING_NAMED))
		return name;
	return io_names_are_ours() ? look_up((unsigned)descriptor)
				   : io_name_of_path(descriptor, NULL);
}

void io_names_forget(int descriptor)
{
	io_names_forget_range((unsigned)descriptor, (unsigned)descriptor);
}

void io_names_forget_range(unsigned first, unsigned last)
{
	for (unsigned descriptor = first; descriptor <= last && descriptor < names_end;
	     descriptor++)
		if (names[descriptor])
			names[descriptor] = 0;
}

void io_names_reset(void)
{
	owner = kernel_pid();
	io_names_forget_range(0, UINT_MAX);
}

bool io_names_are_ours(void)
{
	return owner == kernel_pid();
}
