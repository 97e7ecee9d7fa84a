#include "config.h"

#include "collector/control/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include "collector/base/clock.h"

void packet_deinit(struct packet *packet)
{
	vector_deinit(&packet->strings);
	free(TAKE(packet->storage));
}

/* A peer that leaves with unread packets resets the connection. */
static struct error *channel_error(int errnum, const char *what)
{
	return error_from_errno(errnum == ECONNRESET ? EPIPE : errnum, "cannot %s a message", what);
}

struct error *channel_send(int fd, enum packet_type type, enum collector_state state, size_t count,
			   const char *const *strings)
{
	const struct packet_header header = { PROTOCOL_VERSION, (uint16_t)type, state };
	AUTO_DEINIT(buffer_deinit) struct buffer packet = { 0 };

	buffer_append(&packet, &header, sizeof(header));
	for (size_t i = 0; i < count; i++)
		buffer_append(&packet, strings[i], strlen(strings[i]) + 1);
	if (packet.size > PACKET_MAX_SIZE)
		return channel_error(EMSGSIZE, "send");
	if (send(fd, packet.data, packet.size, MSG_DONTWAIT | MSG_NOSIGNAL) < 0)
		return channel_error(errno, "send");
	return NULL;
}

/* The size of the next packet, which is cut to PACKET_MAX_SIZE in @data; or a negative errno. */
static ssize_t receive_within(int fd, int timeout_ms, char *data)
{
	const uint64_t deadline = clock_now() + (uint64_t)MAX(timeout_ms, 0) * NS_PER_MS;
	bool was_reset = false;

	for (;;) {
		const ssize_t size = recv(fd, data, PACKET_MAX_SIZE, MSG_DONTWAIT | MSG_TRUNC);

		if (size >= 0)
			return size ? size : -EPIPE;
		/* A reset is reported once, ahead of what the peer sent before it left. */
		if (errno == ECONNRESET && !was_reset) {
			was_reset = true;
			continue;
		}
		if (errno != EAGAIN && errno != EINTR)
			return -errno;

		const uint64_t now = clock_now();
		if (now >= deadline)
			return -ETIMEDOUT;
		const struct timespec left = timespec_from_ns(deadline - now);
		ppoll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, &left, NULL);
	}
}

static struct error *decode(struct packet *packet, size_t size)
{
	struct packet_header header;

	if (size < sizeof(header) || size > PACKET_MAX_SIZE ||
	    (size > sizeof(header) && packet->storage[size - 1]))
		return channel_error(EBADMSG, "receive");
	memcpy(&header, packet->storage, sizeof(header));
	if (header.version != PROTOCOL_VERSION)
		return error_new("the agent and its controller come from different releases");
	for (size_t at = sizeof(header); at < size; at += strlen(packet->storage + at) + 1)
		vector_push(&packet->strings, packet->storage + at);

	const bool from_agent = header.type == PACKET_REPLY || header.type == PACKET_NOTICE;
	if (header.state > COLLECTOR_PAUSED ||
	    (from_agent && packet->strings.count != REPLY_STRING_COUNT))
		return channel_error(EBADMSG, "receive");
	packet->type = header.type;
	packet->state = header.state;
	return NULL;
}

struct error *channel_receive(int fd, int timeout_ms, struct packet *ret)
{
	*ret = (struct packet){ .storage = xmalloc(PACKET_MAX_SIZE) };

	const ssize_t size = receive_within(fd, timeout_ms, ret->storage);
	struct error *err =
		size < 0 ? channel_error((int)-size, "receive") : decode(ret, (size_t)size);
	if (err)
		packet_deinit(ret);
	return err;
}
