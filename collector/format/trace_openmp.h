/* What the OpenMP tool in the target tells the agent. Every record has the same body. */
#pragma once

#include <stdint.h>

/* Where tasks are nested deeply, no record has a stack. */
enum openmp_record {
	OMP_STARTED,
	OMP_THREAD_BEGIN, /* `detail`: whether it is a worker */
	OMP_THREAD_END,
	OMP_REGION_OPEN,  /* `id`; `detail`: the code that opens it; a stack */
	OMP_REGION_ENTER, /* `id`; `detail`: the thread's number in the team; a stack */
	OMP_REGION_CLOSE, /* the last that this thread opened */
	OMP_TASK_CREATE,  /* `id`; `detail`: the code that creates it; a stack */
	OMP_TASK_SWITCH,  /* to `id`, from the task `detail`; a stack */
	OMP_TASK_END,	  /* `id` */
	OMP_STATE,	  /* `detail`: an enum openmp_state; a stack, unless it is work */
	OMP_RECORD_COUNT,
};

struct openmp_body {
	uint64_t id, detail;
};
