#include "config.h"

#include "collector/cli/daemon_ctl.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "collector/base/text.h"
#include "collector/cli/commands.h"
#include "collector/control/channel.h"
#include "collector/daemon/database.h"

enum {
	ANSWER_TIMEOUT_MS = 60000 /* a flush copies programs */
};

bool daemon_ctl_is_meant(const char *name, const char *command)
{
	return database_exists(name) || errno == EACCES || text_equal(command, "flush") ||
	       text_equal(command, "epoch") || text_equal(command, "quit");
}

/* Readable once the peer of @socket has exited; or -1. */
static int watch_peer(int socket)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size)
		       ? -1
		       : (int)syscall(SYS_pidfd_open, peer.pid, 0);
}

static struct error *ask(int fd, const char *command)
{
	AUTO_DEINIT(packet_deinit) struct packet answer = { 0 };
	AUTO(error_destroy) struct error *err = channel_send(fd, PACKET_COMMAND, 0, 1, &command);

	if (!err)
		err = channel_receive(fd, ANSWER_TIMEOUT_MS, &answer);
	if (err && err->errnum == ETIMEDOUT)
		return error_new("the daemon does not answer; if it is stopped or busy, it runs "
				 "the command when it goes on");
	if (err && err->errnum == EPIPE)
		return error_new("the daemon ended before it could answer");
	if (err || answer.type != PACKET_REPLY)
		return TAKE(err) ?: error_new("the daemon is of another release");
	fputs(answer.strings.items[REPLY_OUTPUT], stdout);
	return *answer.strings.items[REPLY_ERROR]
		       ? error_new("%s", answer.strings.items[REPLY_ERROR])
		       : NULL;
}

struct error *daemon_ctl(const char *database, size_t count, const char *const *words)
{
	AUTO_CLOSE int fd = -1;
	struct error *err =
		count == 1 ? database_connect(database, &fd)
			   : error_new("a daemon takes one word: flush, epoch, status or quit");

	if (err)
		return err;

	AUTO_CLOSE int exit_fd = text_equal(words[0], "quit") ? watch_peer(fd) : -1;
	if (!(err = ask(fd, words[0])) && exit_fd >= 0)
		poll(&(struct pollfd){ .fd = exit_fd, .events = POLLIN }, 1, ANSWER_TIMEOUT_MS);
	return err;
}

int dcpictl_main(int argc, char **argv)
{
	static const char usage[] =
		"Usage: dcpictl [-db DIR] flush|epoch|status|quit\n"
		"Is `dwell ctl DIR ...`, for the daemon of a database. The default is $DCPIDB.\n";
	const bool is_named =
		argc > 2 && (text_equal(argv[1], "-db") || text_equal(argv[1], "--db"));
	const char *database = is_named ? argv[2] : getenv("DCPIDB");
	const int first = is_named ? 3 : 1;

	if (argc == 2 && (text_equal(argv[1], "--help") || text_equal(argv[1], "-h"))) {
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	}
	if (!database || !*database || argc != first + 1) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	return error_report("dcpictl", daemon_ctl(database, 1, (const char **)argv + first));
}
