/* The setting `kernel`, in a collection. */
#pragma once

#include "collector/sources/collection.h"
#include "collector/sources/kernel/frames.h"

/* If the setting is on, read the kernel's symbols, or say why its frames cannot be had. */
MUST_CHECK struct error *kernel_prepare(struct collection *collection);
/* The stack with @chain above @user. @process must be recorded. */
stack_id kernel_push(struct process *process, stack_id user, struct kernel_chain chain);
