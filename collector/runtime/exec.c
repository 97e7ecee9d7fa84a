/*
 * Takes the runtime into the programs that this one starts, whatever environment they are given.
 * These may run in a child of vfork, so their memory comes from the stack.
 */
#include "config.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/runtime/foreign.h"
#include "collector/runtime/hooks.h"
#include "collector/runtime/kernel.h"
#include "collector/runtime/life.h"
#include "collector/runtime/session.h"

#define PRELOAD "LD_PRELOAD="
#define KEY RING_VARIABLE "="

enum {
	KEY_DIGITS = 16,
	KEY_ENTRY_SIZE = sizeof(KEY) + KEY_DIGITS,
	/* Beyond this the child is not followed, rather than the stack overrun. */
	MAX_SCRATCH = 32 << 10,
};

static bool has_prefix(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static const char *value_of(char *const *environment, const char *prefix)
{
	for (; environment && *environment; environment++)
		if (has_prefix(*environment, prefix))
			return *environment + strlen(prefix);
	return "";
}

static char *put_key(char *out, uint64_t key)
{
	out = stpcpy(out, KEY);
	for (int shift = 4 * (KEY_DIGITS - 1); shift >= 0; shift -= 4)
		*out++ = "0123456789abcdef"[key >> shift & 15];
	*out = '\0';
	return out;
}

static size_t count_of(char *const *list)
{
	size_t count = 0;

	while (list && list[count])
		count++;
	return count;
}

/* A key other than the one that we started with is that of a `dwell collect` below us. */
static bool lacks_runtime(char *const *environment, uint64_t key)
{
	const uint64_t present = strtoull(value_of(environment, KEY), NULL, 16);

	return !present || (present != key && present == life_inherited_key()) ||
	       !strstr(value_of(environment, PRELOAD), RUNTIME_FILE);
}

/* The bytes that extend_environment needs; 0 if @environment is to stay as it is. */
static size_t scratch_size(char *const *environment)
{
	const uint64_t key = session_key();

	/* The loader complains of a file that it cannot read, as after chroot or setuid. */
	if (!key || !lacks_runtime(environment, key) || strpbrk(life_runtime_path(), " :") ||
	    KERNEL(access, life_runtime_path(), R_OK))
		return 0;

	const size_t size = (count_of(environment) + 3) * sizeof(char *) + KEY_ENTRY_SIZE +
			    sizeof(PRELOAD ":") + strlen(value_of(environment, PRELOAD)) +
			    strlen(life_runtime_path());
	return size <= MAX_SCRATCH ? size : 0;
}

static char *const *extend_environment(char *const *environment, void *scratch)
{
	const size_t count = count_of(environment);
	const char *preloaded = value_of(environment, PRELOAD);
	char **list = scratch, **next = list, *text = (char *)(list + count + 3);

	for (size_t i = 0; i < count; i++)
		if (!has_prefix(environment[i], PRELOAD) && !has_prefix(environment[i], KEY))
			*next++ = environment[i];
	*next++ = text;
	text = put_key(text, session_key()) + 1;
	*next++ = text;
	text = stpcpy(stpcpy(text, PRELOAD), preloaded);
	if (!strstr(preloaded, RUNTIME_FILE))
		stpcpy(stpcpy(text, *preloaded ? ":" : ""), life_runtime_path());
	*next = NULL;
	return list;
}

/* The bytes that reduce_environment needs; 0 if @environment is to stay as it is. */
static size_t reduced_size(char *const *environment)
{
	const char *preloaded = value_of(environment, PRELOAD);
	const size_t size =
		(count_of(environment) + 1) * sizeof(char *) + sizeof(PRELOAD) + strlen(preloaded);

	return strstr(preloaded, RUNTIME_FILE) && size <= MAX_SCRATCH ? size : 0;
}

static char *const *reduce_environment(char *const *environment, void *scratch)
{
	const size_t count = count_of(environment);
	char **list = scratch, **next = list, *entry = (char *)(list + count + 1);
	char *const value = stpcpy(entry, PRELOAD), *end = value;

	for (const char *word = value_of(environment, PRELOAD); *word; word += *word != '\0') {
		const size_t length = strcspn(word, " :");

		if (length && !memmem(word, length, RUNTIME_FILE, strlen(RUNTIME_FILE)))
			end = mempcpy(stpcpy(end, end == value ? "" : ":"), word, length);
		word += length;
	}
	*end = '\0';
	for (size_t i = 0; i < count; i++)
		if (!has_prefix(environment[i], PRELOAD))
			*next++ = environment[i];
	if (*value)
		*next++ = entry;
	*next = NULL;
	return list;
}

/* With the runtime, or without it for a program that would mind. */
#define ADAPTED(environment, verdict) \
	({ \
		const bool minds_ = foreign_minds_preload(verdict); \
		const size_t size_ = (minds_ ? reduced_size : scratch_size)(environment); \
		void *scratch_ = alloca(size_ + 1); \
		size_ ? (minds_ ? reduce_environment : extend_environment)(environment, scratch_) \
		      : (environment); \
	})

static void report_exec(const char *file, enum loadable verdict)
{
	life_report_leaving();
	foreign_report(0, file, verdict);
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[])
{
	const enum loadable verdict = foreign_inspect(path, false);

	report_exec(path, verdict);
	return REAL(execve)(path, argv, ADAPTED(envp, verdict));
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[])
{
	const enum loadable verdict = foreign_inspect(file, true);

	report_exec(file, verdict);
	return REAL(execvpe)(file, argv, ADAPTED(envp, verdict));
}

EXPORTED int fexecve(int fd, char *const argv[], char *const envp[])
{
	const enum loadable verdict = loadable_inspect(fd);

	report_exec(verdict != LOADABLE && *argv ? *argv : "a descendant", verdict);
	return REAL(fexecve)(fd, argv, ADAPTED(envp, verdict));
}

EXPORTED int execv(const char *path, char *const argv[])
{
	if (!scratch_size(environ) && foreign_inspect(path, false) == LOADABLE) {
		life_report_leaving();
		return REAL(execv)(path, argv);
	}
	return execve(path, argv, environ);
}

EXPORTED int execvp(const char *file, char *const argv[])
{
	if (!scratch_size(environ) && foreign_inspect(file, true) == LOADABLE) {
		life_report_leaving();
		return REAL(execvp)(file, argv);
	}
	return execvpe(file, argv, environ);
}

enum list_form {
	LIST_PLAIN,
	LIST_SEARCHES_PATH,
	LIST_ENDS_IN_ENVIRONMENT,
};

static int execute_list(enum list_form form, const char *path, const char *first, va_list rest)
{
	size_t count = 1;
	va_list counted;

	va_copy(counted, rest);
	for (const char *word = first; word; word = va_arg(counted, const char *))
		count++;
	va_end(counted);

	char **argv = alloca(count * sizeof(*argv));
	argv[0] = (char *)first;
	for (size_t i = 1; i < count; i++)
		argv[i] = va_arg(rest, char *);
	if (form == LIST_ENDS_IN_ENVIRONMENT)
		return execve(path, argv, va_arg(rest, char *const *));
	return form == LIST_SEARCHES_PATH ? execvp(path, argv) : execv(path, argv);
}

#define DEFINE_LIST_EXEC(name, program, form) \
	EXPORTED int name(const char *(program), const char *arg, ...) \
	{ \
		va_list rest; \
		va_start(rest, arg); \
		const int result = execute_list(form, program, arg, rest); \
		va_end(rest); \
		return result; \
	}

DEFINE_LIST_EXEC(execl, path, LIST_PLAIN)
DEFINE_LIST_EXEC(execlp, file, LIST_SEARCHES_PATH)
DEFINE_LIST_EXEC(execle, path, LIST_ENDS_IN_ENVIRONMENT)

static int spawn(bool searches, pid_t *ret_pid, const char *path,
		 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
		 char *const argv[], char *const envp[])
{
	struct news news = {
		.type = RING_SPAWNED,
		.time = kernel_clock(CLOCK_MONOTONIC),
		.parent = kernel_tid(),
	};
	const enum loadable verdict = foreign_inspect(path, searches);
	__typeof__(&posix_spawn) real = searches ? REAL(posix_spawnp) : REAL(posix_spawn);
	const int result = real(&news.pid, path, actions, attributes, argv, ADAPTED(envp, verdict));

	if (result)
		return result;
	news.tid = news.pid;
	session_report(&news);
	foreign_report(news.pid, path, verdict);
	if (ret_pid)
		*ret_pid = news.pid;
	return 0;
}

EXPORTED int posix_spawn(pid_t *pid, const char *path,
			 const posix_spawn_file_actions_t *file_actions,
			 const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	return spawn(false, pid, path, file_actions, attrp, argv, envp);
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file,
			  const posix_spawn_file_actions_t *file_actions,
			  const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
	return spawn(true, pid, file, file_actions, attrp, argv, envp);
}

static char *put_quoted(char *out, const char *text)
{
	*out++ = '\'';
	for (; *text; text++)
		out = *text == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, text, 1);
	return stpcpy(out, "' ");
}

/* The bytes that extend_command needs; 0 if @command is to stay as it is. */
static size_t command_size(const char *command)
{
	const size_t scratch = command ? scratch_size(environ) : 0;
	const size_t size =
		scratch ? 4 * strlen(command) + 4 * strlen(life_runtime_path()) + 256 : 0;

	return size <= MAX_SCRATCH ? size : 0;
}

/* system and popen take the process's own environment, which is not ours to change. */
static const char *extend_command(const char *command, char *scratch)
{
	char *out = put_key(stpcpy(scratch, "export "), session_key());

	out = put_quoted(stpcpy(out, " " PRELOAD "\"${LD_PRELOAD:+$LD_PRELOAD:}\""),
			 life_runtime_path());
	stpcpy(put_quoted(stpcpy(out, "; exec /bin/sh -c "), command), "sh");
	return scratch;
}

EXPORTED int system(const char *command)
{
	const size_t size = command_size(command);
	char *scratch = alloca(size + 1);

	return REAL(system)(size ? extend_command(command, scratch) : command);
}

EXPORTED FILE *popen(const char *command, const char *modes)
{
	const size_t size = command_size(command);
	char *scratch = alloca(size + 1);

	return REAL(popen)(size ? extend_command(command, scratch) : command, modes);
}
