/* dwell-signals.so: preloaded for `samplesig` and `pausesig`, it tells the agent of each signal. */
#include "config.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "collector/runtime/api/link.h"

static void on_signal(int number, siginfo_t *info, void *context __attribute__((unused)))
{
	struct api_request request = {
		.call = API_SIGNAL,
		.signal = (uint32_t)number,
		.sender = info->si_pid,
	};

	if (!dwell_api_is_off())
		dwell_api_send(&request, NULL);
}

static __attribute__((constructor)) void install_handlers(void)
{
	const struct sigaction action = { .sa_sigaction = on_signal,
					  .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };
	const int saved_errno = errno;
	char *rest = getenv(API_SIGNALS_VARIABLE);

	while (rest) {
		sigaction((int)strtol(rest, &rest, 10), &action, NULL);
		rest = *rest == ',' ? rest + 1 : NULL;
	}
	errno = saved_errno;
}
