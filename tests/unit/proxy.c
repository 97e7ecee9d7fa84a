/* The plugin reads for an agent what only a tracer may, and nothing of any other process. */
#include "config.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "collector/cli/gdb_proxy.h"
#include "collector/format/protocol.h"
#include "gdbext/proxy.h"
#include "tests/unit/unit.h"

static volatile int secret;

static pid_t start_stopped_child(bool traced)
{
	const pid_t pid = fork();
	int status;

	assert_true(pid >= 0);
	if (pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		secret = 42;
		if (!traced || ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
			raise(SIGSTOP);
		_exit(0);
	}
	assert_int_equal(waitpid(pid, &status, WUNTRACED), pid);
	if (!WIFSTOPPED(status))
		skip(); /* this machine denies ptrace */
	return pid;
}

static void end_child(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

TEST(serves_only_tracees)
{
	const pid_t ours = start_stopped_child(true), other = start_stopped_child(false);
	AUTO_CLOSE int socket = -1;
	char text[256] = "";
	int value = 0;

	assert_ok(proxy_start(&socket));
	const struct access_proxy *proxy = gdb_proxy_on(socket);
	AUTO_CLOSE int memory = proxy->open_memory(ours);
	assert_int_equal(pread(memory, &value, sizeof(value), (off_t)&secret), sizeof(value));
	assert_int_equal(value, 42);

	while (proxy->read_syscall(ours, ours, text, sizeof(text) - 1) < 0)
		assert_int_equal(errno, ETIMEDOUT);
	assert_non_null(strstr(text, " 0x"));

	assert_int_equal(proxy->open_memory(other), -1);
	assert_int_equal(errno, EPERM);
	assert_int_equal(proxy->read_syscall(other, other, text, sizeof(text)), -1);
	assert_int_equal(proxy->read_syscall(ours, other, text, sizeof(text)), -1);
	end_child(ours);
	end_child(other);
}

TEST(outlasts_a_slow_or_dead_plugin)
{
	const struct proxy_answer late = { 4, "late" }, fresh = { 5, "fresh" };
	struct proxy_request request;
	char text[16] = "";
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends), 0);
	const struct access_proxy *proxy = gdb_proxy_on(ends[0]);
	for (int i = 0; i < 1000; i++) {
		assert_int_equal(proxy->read_syscall(1, 1, text, sizeof(text)), -1);
		assert_int_equal(errno, ETIMEDOUT);
	}
	assert_int_equal(read(ends[1], &request, sizeof(request)), sizeof(request));
	assert_int_equal(read(ends[1], &request, sizeof(request)), -1);

	assert_int_equal(write(ends[1], &late, sizeof(late)), sizeof(late));
	assert_int_equal(write(ends[1], &fresh, sizeof(fresh)), sizeof(fresh));
	assert_int_equal(proxy->read_syscall(1, 1, text, sizeof(text)), 5);
	assert_string_equal(text, "fresh");

	close(ends[1]);
	assert_int_equal(proxy->open_memory(1), -1);
	close(ends[0]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(serves_only_tracees),
		cmocka_unit_test(outlasts_a_slow_or_dead_plugin),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
