/* Turns the runtime's records of I/O into events, and the names of their files into texts. */
#include "config.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <sys/un.h>

#include "collector/format/trace_io.h"
#include "collector/sources/trace/decoder.h"

/* The state is the set of the files that have a text. */
static void *open_names(struct process *process UNUSED)
{
	return NEW(struct map);
}

static void close_names(struct process *process UNUSED, void *state, uint64_t time UNUSED)
{
	map_deinit(state);
	free(state);
}

static bool is_new(const struct trace_record *record, uint64_t file)
{
	return file != MAP_NO_KEY && !record->process->collection->is_full &&
	       !map_insert(record->state, file)->value++;
}

static void store_name(const struct trace_record *record, uint64_t file, const char *text)
{
	writer_add_value_text(record->process->writer, &io_kind, IO_FIELD_FILE, file, text);
}

static bool decode_path(const struct trace_record *record)
{
	const struct io_path *path = record->body;

	if (record->size <= sizeof(*path))
		return false;
	if (is_new(record, path->file)) {
		AUTO_FREE char *text = xstrndup(path->text, record->size - sizeof(*path));

		store_name(record, path->file, text);
	}
	return true;
}

/* Appends nothing for a socket without one. */
static void append_address(struct buffer *name, const char *before,
			   const struct sockaddr_storage *address)
{
	const struct sockaddr_in *four = (const void *)address;
	const struct sockaddr_in6 *six = (const void *)address;
	const char *path = ((const struct sockaddr_un *)address)->sun_path;
	const int longest = sizeof(((const struct sockaddr_un *)address)->sun_path);
	char host[INET6_ADDRSTRLEN];

	if (address->ss_family == AF_INET && four->sin_port)
		buffer_printf(name, "%s%s:%u", before,
			      inet_ntop(AF_INET, &four->sin_addr, host, sizeof(host)),
			      ntohs(four->sin_port));
	if (address->ss_family == AF_INET6 && six->sin6_port)
		buffer_printf(name, "%s[%s]:%u", before,
			      inet_ntop(AF_INET6, &six->sin6_addr, host, sizeof(host)),
			      ntohs(six->sin6_port));
	if (address->ss_family == AF_UNIX && (path[0] || path[1]))
		buffer_printf(name, "%s%s%.*s", before, *path ? "" : "@", longest, path + !*path);
}

static const char *protocol_of(const struct io_socket *socket)
{
	const int family = socket->local.ss_family;

	if (family == AF_INET || family == AF_INET6)
		return socket->type == SOCK_STREAM  ? "tcp"
		       : socket->type == SOCK_DGRAM ? "udp"
						    : "ip";
	return family == AF_UNIX ? "unix" : family == AF_NETLINK ? "netlink" : "socket";
}

static bool decode_socket(const struct trace_record *record)
{
	AUTO_DEINIT(buffer_deinit) struct buffer name = { 0 };
	struct io_socket socket;

	if (record->size < sizeof(socket))
		return false;
	memcpy(&socket, record->body, sizeof(socket));
	if (!is_new(record, socket.file))
		return true;
	buffer_printf(&name, "%s:", protocol_of(&socket));
	if (socket.inode)
		buffer_printf(&name, "[%" PRIu64 "]", socket.inode);
	append_address(&name, "", &socket.local);
	append_address(&name, "->", &socket.peer);
	store_name(record, socket.file, buffer_string(&name));
	return true;
}

/* A call that began before the experiment did is cut there. */
static uint64_t duration_of(const struct trace_record *record, const struct io_call *call)
{
	const uint64_t ticks = record->ticks - MIN(call->start, record->ticks);

	return MIN(trace_ns_from_ticks(record, ticks),
		   collection_time(record->process->collection, record->time));
}

static void store_call(const struct trace_record *record, enum io_type type,
		       const struct io_call *call, uint64_t duration)
{
	struct collection *collection = record->process->collection;
	const uint64_t fields[IO_FIELD_COUNT] = {
		[IO_FIELD_TYPE] = type + (call->error ? IO_FAILED : 0),
		[IO_FIELD_DURATION] = duration,
		[IO_FIELD_BYTES] = call->bytes,
		[IO_FIELD_DESCRIPTOR] = (uint64_t)(int64_t)call->descriptor,
		[IO_FIELD_FILE] = call->file,
		[IO_FIELD_ERROR] = (uint32_t)call->error,
	};

	if (record->is_paused)
		return;
	trace_add_event(record, &io_kind, fields);
	collection->io_count++;
	*(type == IO_READ ? &collection->bytes_read : &collection->bytes_written) += call->bytes;
}

/* The read gets the first half of the time and the write the second, so that it counts once. */
static bool decode_transfer(const struct trace_record *record)
{
	const struct io_call *calls = record->body;
	struct trace_record halfway = *record;

	if (record->size < 2 * sizeof(*calls))
		return false;
	const uint64_t duration = duration_of(record, &calls[1]);
	const uint64_t writing = calls[0].error ? 0 : duration / 2;
	halfway.time -= writing;
	store_call(&halfway, IO_READ, &calls[0], duration - writing);
	if (!calls[0].error)
		store_call(record, IO_WRITE, &calls[1], writing);
	return true;
}

static bool decode(const struct trace_record *record)
{
	if (record->type < IO_FAILED && record->size >= sizeof(struct io_call)) {
		store_call(record, record->type, record->body, duration_of(record, record->body));
		return true;
	}
	switch (record->type) {
	case IO_RECORD_TRANSFER:
		return decode_transfer(record);
	case IO_RECORD_PATH:
		return decode_path(record);
	case IO_RECORD_SOCKET:
		return decode_socket(record);
	default:
		return false;
	}
}

const struct trace_decoder io_decoder = {
	.kinds = (const struct kind_spec *const[]){ &io_kind, NULL },
	.wants_paused = true, /* a name is told once, whichever thread uses it later */
	.open = open_names,
	.decode = decode,
	.close = close_names,
};
