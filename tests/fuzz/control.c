/* The control protocol and the `collector` language. Each line of the input is one packet. */
#include "config.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "collector/control/channel.h"
#include "tests/fuzz/fuzz.h"

static enum collector_state state;

static enum collector_state host_state(void *host UNUSED)
{
	return state;
}

static struct error *become(enum collector_state next)
{
	state = next;
	return NULL;
}

static struct error *host_open(void *host UNUSED, const struct settings *settings UNUSED,
			       struct reply *reply UNUSED)
{
	return become(COLLECTOR_RECORDING);
}

static struct error *host_close(void *host UNUSED, struct reply *reply UNUSED)
{
	return become(COLLECTOR_IDLE);
}

static struct error *host_pause(void *host UNUSED)
{
	return become(COLLECTOR_PAUSED);
}

static struct error *host_resume(void *host UNUSED)
{
	return become(COLLECTOR_RECORDING);
}

static struct error *host_pause_thread(void *host UNUSED, pid_t tid UNUSED, bool paused UNUSED)
{
	return become(state);
}

static struct error *host_sample(void *host UNUSED, const char *label UNUSED)
{
	return become(state);
}

static struct error *host_reconfigure(void *host UNUSED, const struct settings *settings UNUSED,
				      struct reply *reply UNUSED)
{
	return become(state);
}

static void host_status(void *host UNUSED, struct reply *reply)
{
	reply_say(reply, "open");
}

static void deliver(const int ends[2], const uint8_t *data, size_t size, struct control *control)
{
	AUTO_DEINIT(packet_deinit) struct packet packet = { 0 };
	AUTO_DEINIT(reply_deinit) struct reply reply = { 0 };

	if (!size || send(ends[0], data, size, MSG_DONTWAIT) < 0)
		return;
	struct error *err = channel_receive(ends[1], 0, &packet);
	error_destroy(err
			      ?: control_execute(control, packet.strings.count,
						 packet.strings.items, &reply));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct control_ops ops = {
		.state = host_state,
		.open = host_open,
		.close = host_close,
		.pause = host_pause,
		.resume = host_resume,
		.pause_thread = host_pause_thread,
		.sample = host_sample,
		.reconfigure = host_reconfigure,
		.status = host_status,
	};
	struct control control;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends))
		abort();
	state = COLLECTOR_IDLE;
	control_init(&control, &ops, NULL);
	for (size_t start = 0, end; start < size; start = end + 1) {
		const uint8_t *newline = memchr(data + start, '\n', size - start);

		end = newline ? (size_t)(newline - data) : size;
		deliver(ends, data + start, end - start, &control);
	}
	control_deinit(&control);
	close(ends[0]);
	close(ends[1]);
	return 0;
}
