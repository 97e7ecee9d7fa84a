#include "config.h"

#include "collector/agent/server.h"

enum {
	MAX_SILENT_CLIENTS = 256,
	/* However many call, the event sources get their turn. */
	MAX_ACCEPTS_PER_ROUND = 16,
};

void server_deinit(struct server *server)
{
	close_and_reset(&server->listener);
	vector_for_each (client, &server->silent)
		close(client->fd);
	vector_deinit(&server->silent);
}

void server_watch(const struct server *server, poll_list *list)
{
	if (server->listener >= 0)
		vector_push(list, (struct pollfd){ .fd = server->listener, .events = POLLIN });
	vector_for_each (client, &server->silent)
		vector_push(list, (struct pollfd){ .fd = client->fd, .events = POLLIN });
}

static bool try_to_serve(const struct client *client, const struct server_ops *ops, void *context)
{
	if (poll(&(struct pollfd){ .fd = client->fd, .events = POLLIN }, 1, 0) <= 0)
		return false;
	ops->serve(context, client);
	close(client->fd);
	return true;
}

static void keep_waiting(struct server *server, struct client client)
{
	struct client *clients = server->silent.items;

	if (server->silent.count == MAX_SILENT_CLIENTS) {
		close(clients[0].fd);
		memmove(clients, clients + 1, --server->silent.count * sizeof(*clients));
	}
	vector_push(&server->silent, client);
}

void server_run(struct server *server, const struct server_ops *ops, void *context)
{
	size_t kept = 0;

	vector_for_each (client, &server->silent)
		if (!try_to_serve(client, ops, context))
			server->silent.items[kept++] = *client;
	server->silent.count = kept;

	for (int i = 0; i < MAX_ACCEPTS_PER_ROUND && server->listener >= 0; i++) {
		struct client client = {
			.fd = accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC),
		};
		socklen_t size = sizeof(client.peer);

		if (client.fd < 0)
			return;
		if (getsockopt(client.fd, SOL_SOCKET, SO_PEERCRED, &client.peer, &size) ||
		    !ops->admits(context, &client.peer))
			close(client.fd);
		else if (!try_to_serve(&client, ops, context))
			keep_waiting(server, client);
	}
}
