#include "config.h"

#include "gdbext/sessions.h"

void sessions_add(struct sessions *sessions, struct session *session)
{
	size_t kept = 0;

	vector_for_each (old, &sessions->list) {
		if ((*old)->inferior != session->inferior || session_is_open(*old))
			sessions->list.items[kept++] = *old;
		else
			session_destroy(*old);
	}
	sessions->list.count = kept;
	vector_push(&sessions->list, session);
}

void sessions_check(struct sessions *sessions, struct reply *reply)
{
	vector_for_each (session, &sessions->list) {
		session_take_notices(*session, reply);
		session_check(*session, 0, reply);
	}
}

struct session *sessions_find(struct sessions *sessions, pid_t pid, struct reply *reply)
{
	/* Newest first: a descendant may have got an experiment of its own. */
	for (size_t i = sessions->list.count; pid && i--;)
		if (session_records(sessions->list.items[i], pid, reply))
			return sessions->list.items[i];
	return NULL;
}

struct session *sessions_latest(const struct sessions *sessions, int inferior)
{
	for (size_t i = sessions->list.count; i--;)
		if (sessions->list.items[i]->inferior == inferior)
			return sessions->list.items[i];
	return sessions->list.count ? vector_last(&sessions->list) : NULL;
}

bool sessions_any_open(const struct sessions *sessions)
{
	vector_for_each (session, &sessions->list)
		if (session_is_open(*session))
			return true;
	return false;
}
