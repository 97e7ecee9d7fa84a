#include "config.h"

#include "collector/control/signal_names.h"

#include <signal.h>
#include <string.h>

#include "collector/base/text.h"

/* They cannot be caught, report a fault, or are needed to run the program as a job. */
static const int reserved[] = {
	SIGKILL, SIGSTOP, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,  SIGFPE,  SIGSEGV,
	SIGSYS,	 SIGPIPE, SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGXFSZ,
};

static int number_of(const char *text)
{
	const char *name = strncasecmp(text, "SIG", 3) ? text : text + 3;
	uint64_t number = 0;

	if (text_to_unsigned(text, (uint64_t)SIGRTMAX, &number))
		return (int)number;
	if (!strncasecmp(name, "RTMIN", 5) || !strncasecmp(name, "RTMAX", 5)) {
		const bool is_low = !strncasecmp(name, "RTMIN", 5);

		number = 0;
		if (name[5] &&
		    (name[5] != (is_low ? '+' : '-') ||
		     !text_to_unsigned(name + 6, (uint64_t)(SIGRTMAX - SIGRTMIN), &number)))
			return 0;
		return is_low ? SIGRTMIN + (int)number : SIGRTMAX - (int)number;
	}
	for (int known = 1; known < SIGRTMIN; known++)
		if (sigabbrev_np(known) && !strcasecmp(name, sigabbrev_np(known)))
			return known;
	return strcasecmp(name, "IO") ? 0 : SIGIO;
}

struct error *signal_name_parse(const char *text, int *ret)
{
	*ret = number_of(text);
	if (text_equal(text, "off") || text_equal(text, "none"))
		return NULL;
	if (*ret < SIGRTMIN && (!*ret || !sigabbrev_np(*ret)))
		return error_new(
			"invalid signal '%s': use a name such as USR1 or RTMIN+1, or a number",
			text);
	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		if (*ret == reserved[i])
			return error_new("signal SIG%s cannot control recording: try USR1 or USR2",
					 sigabbrev_np(*ret));
	return NULL;
}

void signal_name_append(struct buffer *out, int number)
{
	if (!number)
		buffer_append_string(out, "off");
	else if (number >= SIGRTMIN)
		buffer_printf(out, "SIGRTMIN+%d", number - SIGRTMIN);
	else
		buffer_printf(out, "SIG%s", sigabbrev_np(number));
}
