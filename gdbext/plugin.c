/*
 * GDB loads C code only as a JIT reader. This one starts a thread that answers collector.gdb, and
 * stays in memory when it is unloaded, as it is when the user needs GDB's one reader slot.
 */
#include "config.h"

#include <gdb/jit-reader.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>

#include "gdbext/between.h"
#include "gdbext/bridge.h"
#include "gdbext/deadlocks.h"
#include "gdbext/host.h"
#include "gdbext/inspect.h"
#include "gdbext/script.h"
#include "gdbext/systrace.h"

enum {
	WATCH_INTERVAL_MS = 2,
	LISTEN_INTERVAL_MS = 200,
};

static struct host host;
static pthread_mutex_t host_lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t gdb_pid; /* 0 until the thread runs */

static void answer_request(struct buffer *script)
{
	AUTO_DEINIT(buffer_deinit) struct buffer text = { 0 };
	AUTO_DEINIT(request_deinit) struct request request = { 0 };
	AUTO(error_destroy) struct error *err = bridge_take_request(&text);

	if (!err)
		err = request_parse(buffer_string(&text), &request);
	if (err)
		script_fail(script, err->message);
	else if (!systrace_answer(&request, script) && !inspect_answer(&host, &request, script))
		host_answer(&host, &request, script);
}

static void *serve(void *unused UNUSED)
{
	for (bool listens = false;;) {
		AUTO_DEINIT(buffer_deinit) struct buffer script = { 0 };
		struct pollfd bell_and_wrapper[] = { { BRIDGE_BELL_FD, POLLIN, 0 },
						     { host.launcher.listener, POLLIN, 0 } };

		const int ready = poll(bell_and_wrapper, ARRAY_SIZE(bell_and_wrapper),
				       host.launcher.watching ? WATCH_INTERVAL_MS
				       : listens	      ? LISTEN_INTERVAL_MS
							      : -1);
		pthread_mutex_lock(&host_lock);
		if (host.launcher.watching)
			host_look_for_run(&host);
		if (bell_and_wrapper[1].revents)
			host_accept_run(&host);
		if (bell_and_wrapper[0].revents)
			answer_request(&script);
		if (!ready && listens)
			host_listen(&host);
		listens = deadlocks_are_watched(&host);
		pthread_mutex_unlock(&host_lock);
		if (bell_and_wrapper[0].revents)
			bridge_answer(&script);
	}
	return NULL;
}

/* No hook sees every way out of GDB. The lock stays taken, so that no new run is recorded. */
static __attribute__((destructor)) void finish(void)
{
	if (getpid() != gdb_pid)
		return;
	pthread_mutex_lock(&host_lock);
	host_finish(&host);
}

static struct error *start(void)
{
	struct error *err = bridge_open();
	sigset_t all, previous;
	pthread_t thread;

	if (err)
		return err;
	host_init(&host);
	systrace_init(&host, &host_lock);
	between_init(&host, &host_lock);
	/* GDB expects its main thread to get every signal. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	const int errnum = pthread_create(&thread, NULL, serve, NULL);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	if (errnum)
		return error_from_errno(errnum, "cannot start a thread");
	pthread_setname_np(thread, "dwell");
	pthread_detach(thread);
	gdb_pid = getpid();
	return NULL;
}

/*
 * The code cannot run before this returns. GDB's copy does not tell which process and list entry
 * it is from, so the agent takes its own. Failing makes GDB read the object as usual.
 */
static enum gdb_status announce_object(struct gdb_reader_funcs *self UNUSED,
				       struct gdb_symbol_callbacks *callbacks UNUSED,
				       void *memory UNUSED, long size UNUSED)
{
	pthread_mutex_lock(&host_lock);
	vector_for_each (session, &host.sessions.list)
		session_code_registered(*session, &host.unsaid);
	pthread_mutex_unlock(&host_lock);
	return GDB_FAIL;
}

static enum gdb_status decline_frame(struct gdb_reader_funcs *self UNUSED,
				     struct gdb_unwind_callbacks *callbacks UNUSED)
{
	return GDB_FAIL;
}

static void stay_loaded(struct gdb_reader_funcs *self UNUSED)
{
}

#pragma GCC visibility push(default)

GDB_DECLARE_GPL_COMPATIBLE_READER

__attribute__((visibility("default"))) struct gdb_reader_funcs *gdb_init_reader(void)
{
	static struct gdb_reader_funcs reader = {
		.read = announce_object,
		.unwind = decline_frame,
		.destroy = stay_loaded,
	};

	/* A wrong version is the only way to make the load fail. */
	if (gdb_pid || error_report("dwell", start()) == EXIT_SUCCESS)
		reader.reader_version = GDB_READER_INTERFACE_VERSION;
	return &reader;
}

#pragma GCC visibility pop
