/*
 * Wraps the calls that work on descriptors. All of them take up to six integers or pointers, so
 * one kind of wrapper passes any on, and a handler for each shape of call reads the arguments.
 */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

#include "collector/format/trace_io.h"
#include "collector/runtime/trace/hooks.h"
#include "collector/runtime/trace/io_names.h"
#include "collector/runtime/trace/table.h"

/* Each function, its handler, and a number that the handler explains. */
// clang-format off
#define FUNCTIONS(X) \
	X(read, on_data, IO_READ) X(__read_chk, on_data, IO_READ) X(readv, on_data, IO_READ) \
	X(pread, on_data, IO_READ) X(pread64, on_data, IO_READ) \
	X(__pread_chk, on_data, IO_READ) X(__pread64_chk, on_data, IO_READ) \
	X(preadv, on_data, IO_READ) X(preadv64, on_data, IO_READ) \
	X(preadv2, on_data, IO_READ) X(preadv64v2, on_data, IO_READ) \
	X(write, on_data, IO_WRITE) X(writev, on_data, IO_WRITE) \
	X(pwrite, on_data, IO_WRITE) X(pwrite64, on_data, IO_WRITE) \
	X(pwritev, on_data, IO_WRITE) X(pwritev64, on_data, IO_WRITE) \
	X(pwritev2, on_data, IO_WRITE) X(pwritev64v2, on_data, IO_WRITE) \
	X(send, on_data, IO_WRITE) X(sendto, on_data, IO_WRITE) X(sendmsg, on_data, IO_WRITE) \
	X(recv, on_receive, 3) X(recvfrom, on_receive, 3) X(recvmsg, on_receive, 2) \
	X(__recv_chk, on_receive, 4) X(__recvfrom_chk, on_receive, 4) \
	X(recvmmsg, on_messages, IO_READ) X(sendmmsg, on_messages, IO_WRITE) \
	X(eventfd_read, on_counter, IO_READ) X(eventfd_write, on_counter, IO_WRITE) \
	X(sendfile, on_transfer, 0) X(sendfile64, on_transfer, 0) X(tee, on_transfer, 1) \
	X(splice, on_transfer, 2) X(copy_file_range, on_transfer, 2) \
	X(open, on_open, 0) X(open64, on_open, 0) X(creat, on_open, 0) X(creat64, on_open, 0) \
	X(__open_2, on_open, 0) X(__open64_2, on_open, 0) \
	X(openat, on_open, 1) X(openat64, on_open, 1) \
	X(__openat_2, on_open, 1) X(__openat64_2, on_open, 1) \
	X(mkstemp, on_open, 0) X(mkstemp64, on_open, 0) X(mkstemps, on_open, 0) \
	X(mkstemps64, on_open, 0) X(mkostemp, on_open, 0) X(mkostemp64, on_open, 0) \
	X(mkostemps, on_open, 0) X(mkostemps64, on_open, 0) \
	X(socket, on_open, NO_PATH) X(shm_open, on_open, NO_PATH) \
	X(memfd_create, on_open, NO_PATH) X(eventfd, on_open, NO_PATH) \
	X(timerfd_create, on_open, NO_PATH) X(signalfd, on_open, NO_PATH) \
	X(inotify_init, on_open, NO_PATH) X(inotify_init1, on_open, NO_PATH) \
	X(pipe, on_pair, 0) X(pipe2, on_pair, 0) X(socketpair, on_pair, 3) \
	X(fopen, on_fopen, 0) X(fopen64, on_fopen, 0) X(freopen, on_fopen, 0) \
	X(freopen64, on_fopen, 0) X(tmpfile, on_fopen, NO_PATH) X(tmpfile64, on_fopen, NO_PATH) \
	X(close, on_close, 0) X(closedir, on_closedir, 0) \
	X(close_range, on_close_range, 1) X(closefrom, on_close_range, 0) \
	X(dup, on_spawning, 0) X(dup2, on_spawning, 0) X(dup3, on_spawning, 0) \
	X(accept, on_spawning, 0) X(accept4, on_spawning, 0) \
	X(fcntl, on_fcntl, 0) X(fcntl64, on_fcntl, 0) \
	X(bind, on_renaming, 0) X(connect, on_renaming, 0) X(listen, on_renaming, 0) \
	X(lseek, on_seek, 0) X(lseek64, on_seek, 0) X(shutdown, on_other, 0) \
	X(fsync, on_other, 0) X(fdatasync, on_other, 0) X(syncfs, on_other, 0) \
	X(sync_file_range, on_other, 0) X(ftruncate, on_other, 0) X(ftruncate64, on_other, 0) \
	X(fallocate, on_other, 0) X(fallocate64, on_other, 0) X(ioctl, on_other, 0) \
	X(flock, on_other, 0) X(lockf, on_other, 0) X(lockf64, on_other, 0) \
	X(posix_fallocate, on_other, RETURNS_ERRNO) X(posix_fallocate64, on_other, RETURNS_ERRNO)

/* What stdio calls through its tables of functions, in their order there. */
#define STREAM_FUNCTIONS(X) \
	X(_IO_file_read, on_stream, IO_READ) X(_IO_file_write, on_stream, IO_WRITE) \
	X(_IO_file_seek, on_stream, IO_OTHER) X(_IO_file_close, on_stream, IO_CLOSE) \
	X(_IO_proc_close, on_stream, IO_CLOSE)
// clang-format on

enum {
	NO_PATH = -1,
	RETURNS_ERRNO = 1,
	STREAM_SLOTS = 4,
};

struct call {
	struct trace_caller caller;
	long arguments[6];
};

typedef long any_function(long, long, long, long, long, long);

static inline long pass_on(const struct call *call)
{
	const long *a = call->arguments;

	return ((any_function *)call->caller.function)(a[0], a[1], a[2], a[3], a[4], a[5]);
}

/* A start of 0 says that the call is not recorded. Descriptors are followed even so. */
static inline struct io_call begin_unnamed(long descriptor)
{
	return (struct io_call){ trace_is_recording(TRACED_IO) ? trace_now() : 0,
				 .descriptor = (int)descriptor };
}

static inline struct io_call begin(long descriptor)
{
	if (!trace_is_recording(TRACED_IO))
		return (struct io_call){ 0 };
	const uint64_t file = io_name_of_descriptor((int)descriptor);
	return (struct io_call){ trace_now(), file, .descriptor = (int)descriptor };
}

/* Children of vfork open, duplicate and close: that is none of this process's doing. */
static inline void tell(const struct call *call, enum io_type type, const struct io_call *record)
{
	if (record->start && (type <= IO_WRITE || io_names_are_ours()))
		trace_emit(TRACED_IO, type, &call->caller, record, sizeof(*record));
}

static inline long end(const struct call *call, enum io_type type, struct io_call *record,
		       long result)
{
	if (result == -1)
		record->error = errno;
	else if (type <= IO_WRITE)
		record->bytes = (uint64_t)result;
	tell(call, type, record);
	return result;
}

static long on_data(const struct call *call, int type)
{
	struct io_call record = begin(call->arguments[0]);

	return end(call, type, &record, pass_on(call));
}

static long on_seek(const struct call *call, int unused __attribute__((unused)))
{
	return on_data(call, IO_OTHER);
}

/* What is only peeked at will be read again. */
static long on_receive(const struct call *call, int flags)
{
	return on_data(call, call->arguments[flags] & MSG_PEEK ? IO_OTHER : IO_READ);
}

static long on_messages(const struct call *call, int type)
{
	const struct mmsghdr *messages = (const void *)call->arguments[1];
	struct io_call record = begin(call->arguments[0]);
	const int count = (int)pass_on(call);
	long bytes = count < 0 ? -1 : 0;

	for (int i = 0; i < count; i++)
		bytes += messages[i].msg_len;
	end(call, call->arguments[3] & MSG_PEEK ? IO_OTHER : type, &record, bytes);
	return count;
}

static long on_counter(const struct call *call, int type)
{
	struct io_call record = begin(call->arguments[0]);
	const int result = (int)pass_on(call);

	end(call, type, &record, result ?: (long)sizeof(uint64_t));
	return result;
}

/* @sink is the argument that is written to. What is read is the first of the others. */
static long on_transfer(const struct call *call, int sink)
{
	struct io_call records[] = { begin(call->arguments[!sink]), begin(call->arguments[sink]) };
	const long result = pass_on(call);

	records[0].error = result < 0 ? errno : 0;
	records[0].bytes = records[1].bytes = result < 0 ? 0 : (uint64_t)result;
	if (records[0].start && records[1].start)
		trace_emit(TRACED_IO, IO_RECORD_TRANSFER, &call->caller, records, sizeof(records));
	return result;
}

/* Looking a name up is no part of the call's time. */
static void name_afterwards(struct io_call *record, int folder, const char *path)
{
	const uint64_t ended = trace_now();

	if (!record->start)
		return;
	record->file =
		path ? io_name_of_path(folder, path) : io_name_of_descriptor(record->descriptor);
	record->start += trace_now() - ended;
}

/* @path is the argument that is one, after its folder's. */
static void end_open(const struct call *call, int path, struct io_call *record, int descriptor)
{
	/* With these errors the kernel may not have read the path, so it may be no text at all. */
	const bool has_path =
		descriptor < 0 && path != NO_PATH && errno != EFAULT && errno != EINVAL;

	io_names_forget(descriptor);
	record->descriptor = descriptor;
	name_afterwards(record, path > 0 ? (int)call->arguments[0] : AT_FDCWD,
			has_path ? (const char *)call->arguments[path] : NULL);
	end(call, IO_OPEN, record, descriptor);
}

static long on_open(const struct call *call, int path)
{
	struct io_call record = begin_unnamed(-1);
	const int descriptor = (int)pass_on(call);

	end_open(call, path, &record, descriptor);
	return descriptor;
}

static long on_fopen(const struct call *call, int path)
{
	struct io_call record = begin_unnamed(-1);
	const FILE *stream = (const FILE *)pass_on(call);

	end_open(call, path, &record, stream ? stream->_fileno : -1);
	return (long)stream;
}

static long on_pair(const struct call *call, int array)
{
	const int *pair = (const int *)call->arguments[array];
	struct io_call record = begin_unnamed(-1);
	const int result = (int)pass_on(call);

	if (!result)
		io_names_forget(pair[1]);
	end_open(call, NO_PATH, &record, result ?: pair[0]);
	return result;
}

static long close_descriptor(const struct call *call, int descriptor)
{
	struct io_call record = begin(descriptor);
	const int result = (int)pass_on(call);

	io_names_forget(descriptor);
	return end(call, IO_CLOSE, &record, result);
}

static long on_close(const struct call *call, int descriptor)
{
	return close_descriptor(call, (int)call->arguments[descriptor]);
}

/* A DIR starts with its descriptor. */
static long on_closedir(const struct call *call, int folder)
{
	const int *descriptor = (const int *)call->arguments[folder];

	return descriptor ? close_descriptor(call, *descriptor) : pass_on(call);
}

static long on_close_range(const struct call *call, int has_last)
{
	const long result = pass_on(call);

	io_names_forget_range((unsigned)call->arguments[0],
			      has_last ? (unsigned)call->arguments[1] : UINT_MAX);
	return result;
}

static long on_other(const struct call *call, int returns_errno)
{
	struct io_call record = begin(call->arguments[0]);
	const int result = (int)pass_on(call);

	record.error = returns_errno ? result : 0;
	return end(call, IO_OTHER, &record, result);
}

/* It returns another descriptor. */
static long on_spawning(const struct call *call, int unused __attribute__((unused)))
{
	const long descriptor = on_other(call, false);

	io_names_forget((int)descriptor);
	return descriptor;
}

static long on_fcntl(const struct call *call, int unused)
{
	const int command = (int)call->arguments[1];

	return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? on_spawning(call, unused)
								: on_other(call, false);
}

/* It gives a socket an address. */
static long on_renaming(const struct call *call, int descriptor)
{
	struct io_call record = begin_unnamed(call->arguments[descriptor]);
	const int result = (int)pass_on(call);

	io_names_forget(record.descriptor);
	name_afterwards(&record, 0, NULL);
	return end(call, IO_OTHER, &record, result);
}

static long on_stream(const struct call *call, int type)
{
	const int descriptor = ((const FILE *)call->arguments[0])->_fileno;

	if (type == IO_CLOSE)
		return close_descriptor(call, descriptor);
	struct io_call record = begin(descriptor);
	const long result = pass_on(call);
	if (type != IO_WRITE || result >= call->arguments[2])
		return end(call, type, &record, result);

	/* It writes until all is written, so less means that a write failed. */
	if (result > 0) {
		end(call, type, &record, result);
		record = begin(descriptor);
	}
	end(call, type, &record, -1);
	return result;
}

#define NUMBER(name, ...) IO_HOOK_##name,
enum {
	FUNCTIONS(NUMBER) STREAM_FUNCTIONS(NUMBER) IO_HOOK_COUNT,
	FIRST_STREAM_HOOK = IO_HOOK__IO_file_read,
};

static struct trace_hook hooks[IO_HOOK_COUNT];

#define WRAP(name, handler, detail) \
	static long traced_##name(long a, long b, long c, long d, long e, long f) \
	{ \
		const struct call call = { TRACE_CALLER(hooks[IO_HOOK_##name].real), \
					   { a, b, c, d, e, f } }; \
\
		return handler(&call, detail); \
	}

FUNCTIONS(WRAP)
STREAM_FUNCTIONS(WRAP)

#define ROW(function, ...) { #function, .wrapper = (void *)traced_##function },
static struct trace_hook hooks[IO_HOOK_COUNT] = { FUNCTIONS(ROW) STREAM_FUNCTIONS(ROW) };

struct table_search {
	bool installs;
	size_t found;
};

static bool is_either(const void *pointer, const struct trace_hook *hook)
{
	return pointer == hook->real || pointer == hook->wrapper;
}

static void swap_table(void **slots, bool installs)
{
	for (size_t slot = 0; slot < STREAM_SLOTS; slot++)
		for (const struct trace_hook *hook = hooks + FIRST_STREAM_HOOK;
		     hook < hooks + IO_HOOK_COUNT; hook++)
			if (hook->real)
				trace_swap_pointer(slots + slot,
						   installs ? hook->real : hook->wrapper,
						   installs ? hook->wrapper : hook->real);
}

static bool holds(const struct dl_phdr_info *object, const void *address)
{
	for (const ElfW(Phdr) *part = object->dlpi_phdr;
	     part < object->dlpi_phdr + object->dlpi_phnum; part++)
		if (part->p_type == PT_LOAD &&
		    (uintptr_t)address - object->dlpi_addr - part->p_vaddr < part->p_memsz)
			return true;
	return false;
}

/* Most of the tables have no symbol, but all have the same functions to read and to write. */
static int search_object(struct dl_phdr_info *object, size_t size __attribute__((unused)),
			 void *context)
{
	const struct trace_hook *reader = hooks + FIRST_STREAM_HOOK;
	struct table_search *search = context;

	if (!holds(object, reader->real))
		return 0;
	for (const ElfW(Phdr) *part = object->dlpi_phdr;
	     part < object->dlpi_phdr + object->dlpi_phnum; part++) {
		void **words = (void **)((object->dlpi_addr + part->p_vaddr) & -sizeof(void *));
		const size_t count = part->p_type == PT_LOAD && part->p_flags & PF_W
					     ? part->p_filesz / sizeof(void *)
					     : 0;

		for (size_t i = 0; i + STREAM_SLOTS <= count; i++) {
			if (!is_either(words[i], reader) || !is_either(words[i + 1], reader + 1))
				continue;
			swap_table(words + i, search->installs);
			search->found++;
		}
	}
	return 1;
}

static const char *start(void)
{
	struct table_search search = { .installs = true };

	io_names_reset();
	trace_hooks_resolve(hooks + FIRST_STREAM_HOOK, IO_HOOK_COUNT - FIRST_STREAM_HOOK);
	trace_hooks_install(hooks, FIRST_STREAM_HOOK);
	dl_iterate_phdr(search_object, &search);
	/* Another thread may have read through a hook, and closed where there was none yet. */
	io_names_reset();
	if (!search.found)
		trace_warn(
			"what it reads and writes through stdio cannot be traced with its C library");
	return NULL;
}

static void stop(void)
{
	trace_hooks_remove(hooks, FIRST_STREAM_HOOK);
	dl_iterate_phdr(search_object, &(struct table_search){ .installs = false });
}

const struct traced_kind_ops io_ops = { .start = start, .stop = stop, .forked = io_names_reset };
