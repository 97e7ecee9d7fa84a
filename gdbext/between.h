/* `collector between`: two breakpoints that never stop, and that resume and pause the recording. */
#pragma once

#include <pthread.h>

#include "gdbext/host.h"

/* @lock guards @host. */
void between_init(struct host *host, pthread_mutex_t *lock);
/* False if @request is none of its business. */
bool between_answer(const struct request *request, struct buffer *script, struct error **ret_err);
/* Append the commands that bring back the breakpoints, if the user has removed them. */
void between_adjust(const struct request *request, struct buffer *script);

/* @session, which is recording, goes on with that whatever the threads pass. */
void between_suspend(struct session *session);
/* End that. Returns whether the threads now call for recording, or else @otherwise. */
bool between_restore(bool otherwise);
/* A new experiment starts with no thread between the locations. */
void between_forget(pid_t founder);
