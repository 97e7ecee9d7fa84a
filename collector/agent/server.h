/* A listening socket whose clients each make one request. It never waits for any of them. */
#pragma once

#include <sys/socket.h>

#include "collector/sources/source.h"

struct client {
	int fd;
	struct ucred peer;
};

struct server_ops {
	/* A client that is refused is hung up on, unread. */
	bool (*admits)(void *context, const struct ucred *peer);
	/* Its request has arrived, or it has left. The server closes it afterwards. */
	void (*serve)(void *context, const struct client *client);
};

struct server {
	int listener;		      /* non-blocking; -1 if there is none */
	VECTOR(struct client) silent; /* yet to send their request, oldest first */
};

void server_deinit(struct server *server);
void server_watch(const struct server *server, poll_list *list);
/* Serve whoever is ready. @ops must not deinit the server. */
void server_run(struct server *server, const struct server_ops *ops, void *context);
