#include "config.h"

#include "gdbext/deadlocks.h"

#include "collector/base/alloc.h"
#include "collector/format/protocol.h"
#include "gdbext/proxy.h"
#include "gdbext/report.h"

static bool is_watching(const struct session *session)
{
	return session_is_open(session) && session->settings.traces[TRACE_HANGS];
}

/* The command makes the agent look, and put what it has found on disk. */
static struct error *show_experiment(struct session *session, const char *limit,
				     struct reply *reply)
{
	session_flush(session, reply);
	return report_run_viewer((const char *[]){ "print", "-limit", limit, "-ddetail", "all",
						   session->experiment, NULL },
				 reply);
}

static struct error *look_once(pid_t pid, struct reply *reply)
{
	AUTO_FREE char *number = xasprintf("%d", pid);
	AUTO_CLOSE int proxy = -1;
	struct error *err =
		proxy_start(&proxy)
			?: report_run_helper((const char *[]){ "gdb-deadlocks", number, NULL },
					     proxy, reply);
	const char *text = buffer_string(&reply->output), *footer = strstr(text, "\nData from ");

	/* It names an experiment that is gone. */
	if (footer)
		reply->output.size = (size_t)(footer - text);
	return err;
}

struct error *deadlocks_explain(struct host *host)
{
	const struct request *request = host->request;
	struct session *last = sessions_latest(&host->sessions, host->inferior);

	if (request->words.list.count > 1)
		return error_new("usage: collector deadlocks");
	if (request->inferior == INFERIOR_CORE || request->inferior == INFERIOR_REMOTE)
		return error_new("deadlocks can be found only in a live process on this machine");
	if (is_watching(host->current) && host->current->state == COLLECTOR_RECORDING)
		return show_experiment(host->current, "0", &host->unsaid);
	if (request->inferior != INFERIOR_NONE)
		return look_once(request->pid, &host->unsaid);
	return last ? show_experiment(last, "0", &host->unsaid)
		    : error_new("there is no process to look at: use run or attach");
}

bool deadlocks_are_watched(const struct host *host)
{
	vector_for_each (session, &host->sessions.list)
		if (is_watching(*session))
			return true;
	return false;
}

bool deadlocks_listen(struct host *host)
{
	struct reply *unsaid = &host->unsaid;
	bool has_news = false;

	vector_for_each (session, &host->sessions.list) {
		const size_t known = unsaid->warnings.size;

		if (!is_watching(*session))
			continue;
		session_take_notices(*session, unsaid);
		if (!strstr(buffer_string(&unsaid->warnings) + known, DEADLOCK_NOTICE))
			continue;
		has_news = true;
		error_destroy(show_experiment(*session, "5", unsaid));
	}
	return has_news;
}
