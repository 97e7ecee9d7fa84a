/* SPDX-License-Identifier: MIT */
/* The functions of collectorAPI.h and libfcollector.h. */
#include "config.h"

#pragma GCC visibility push(default)
#include "collector/runtime/api/collectorAPI.h"

void collector_sample_(const char *name, size_t length);
void collector_pause_(void);
void collector_resume_(void);
void collector_terminate_expt_(void);
#pragma GCC visibility pop

#include <string.h>
#include <time.h>

#include "collector/runtime/api/link.h"

enum {
	MAX_FORTRAN_LABEL = 255,
	CLOCK_TYPE_BITS = 3,
};

static uint32_t text_size(const char *text)
{
	return text ? (uint32_t)strnlen(text, API_MAX_TEXT) : 0;
}

static void send_plain(enum api_call call)
{
	if (!dwell_api_is_off())
		dwell_api_send(&(struct api_request){ .call = call }, NULL);
}

static void send_sample(const char *label, uint32_t size)
{
	dwell_api_send(&(struct api_request){ .call = API_SAMPLE, .part_size[API_NAME] = size },
		       (const void *[API_PART_COUNT]){ label });
}

/* The id of a thread's CPU clock is the one public place that holds its tid. */
static void send_for_thread(enum api_call call, pthread_t thread)
{
	clockid_t clock;

	if (!dwell_api_is_off() && thread && pthread_getcpuclockid(thread, &clock) == 0)
		dwell_api_send(
			&(struct api_request){ .call = call, .tid = ~clock >> CLOCK_TYPE_BITS },
			NULL);
}

void collector_sample(const char *name)
{
	if (!dwell_api_is_off())
		send_sample(name, text_size(name));
}

void collector_pause(void)
{
	send_plain(API_PAUSE);
}

void collector_resume(void)
{
	send_plain(API_RESUME);
}

void collector_terminate_expt(void)
{
	send_plain(API_TERMINATE);
}

void collector_thread_pause(pthread_t thread)
{
	send_for_thread(API_THREAD_PAUSE, thread);
}

void collector_thread_resume(pthread_t thread)
{
	send_for_thread(API_THREAD_RESUME, thread);
}

void collector_func_load(const char *name, const char *alias, const char *sourcename, void *vaddr,
			 int size, int lntsize, const Lineno *lntable)
{
	if (dwell_api_is_off() || size <= 0)
		return;

	const int lines = !lntable || lntsize < 0   ? 0
			  : lntsize < API_MAX_LINES ? lntsize
						    : API_MAX_LINES;
	struct api_request request = {
		.call = API_FUNC_LOAD,
		.size = (uint32_t)size,
		.address = (uintptr_t)vaddr,
		.part_size = { text_size(name), text_size(alias), text_size(sourcename),
			       (uint32_t)(lines * sizeof(*lntable)) },
	};
	dwell_api_send(&request, (const void *[]){ name, alias, sourcename, lntable });
}

void collector_func_unload(void *vaddr)
{
	if (!dwell_api_is_off())
		dwell_api_send(&(struct api_request){ .call = API_FUNC_UNLOAD,
						      .address = (uintptr_t)vaddr },
			       NULL);
}

/* Some compilers pass the length in 32 bits. A Fortran string is padded with blanks. */
void collector_sample_(const char *name, size_t length)
{
	uint32_t size = (uint32_t)length < MAX_FORTRAN_LABEL ? (uint32_t)length : MAX_FORTRAN_LABEL;

	if (dwell_api_is_off())
		return;
	while (size && name[size - 1] == ' ')
		size--;
	send_sample(name, size);
}

void collector_pause_(void)
{
	send_plain(API_PAUSE);
}

void collector_resume_(void)
{
	send_plain(API_RESUME);
}

void collector_terminate_expt_(void)
{
	send_plain(API_TERMINATE);
}
