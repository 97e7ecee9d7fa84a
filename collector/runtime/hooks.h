/*
 * The functions of libc that the runtime stands in front of. Preloaded, it does so by defining
 * them. Injected, it rewrites the slots through which the loaded objects call them.
 */
#pragma once

/* Those with a variable list of arguments end in another of these, so need no real one. */
#define HOOKED_FUNCTIONS(X) \
	X(_exit) \
	X(dlclose) \
	X(execl) \
	X(execle) \
	X(execlp) \
	X(execv) \
	X(execve) \
	X(execvp) \
	X(execvpe) \
	X(fexecve) \
	X(fork) \
	X(popen) \
	X(posix_spawn) \
	X(posix_spawnp) \
	X(pthread_create) \
	X(pthread_sigmask) \
	X(sigaction) \
	X(sigaltstack) \
	X(signal) \
	X(sigprocmask) \
	X(system)

#define HOOK_NUMBER(name) HOOK_##name,
enum hook {
	HOOKED_FUNCTIONS(HOOK_NUMBER) HOOK_COUNT
};

/* The function that would have been called without us. */
#define REAL(name) ((__typeof__(&(name)))hooks_real(HOOK_##name))
void *hooks_real(enum hook hook);

/* Look every one up now, so that no hook has to in a handler or a child of vfork. */
void hooks_resolve(void);
/* A hook that calls @real calls @wrapper from now on, which a kind of tracing has put before it. */
void hooks_divert(const void *real, void *wrapper);
/* For an injected runtime. It does nothing for a function that another library wraps. */
void hooks_redirect_loaded_objects(void);
