/* The parallel regions and tasks of OpenMP programs, numbered by their places in the source. */
#pragma once

#include "viewer/analysis/session.h"

enum construct_type {
	CONSTRUCT_REGION,
	CONSTRUCT_TASK,
	CONSTRUCT_TYPE_COUNT,
};

struct constructs;

bool experiment_has_openmp(const struct experiment *experiment);
bool session_has_openmp(const struct session *session);

/* The innermost one around @stack, from 1. 0 is the implicit one; -1 without OpenMP data. */
int64_t construct_of(const struct session *session, enum construct_type type, size_t experiment,
		     uint32_t stack);
/* For a @number of 0 or more that construct_of has returned. Lasts as long as the session. */
const char *construct_name(const struct session *session, enum construct_type type, int64_t number);
void constructs_destroy(struct constructs *constructs);

/* Whether a compiler has made @function of the body of such a construct. */
bool construct_is_body(const struct function *function);
