/* The records that say what was run, and with which settings. */
#pragma once

#include "collector/sources/process.h"

/* Read the executable and the arguments from /proc, if they are missing and can be had. */
void describe_learn_command(struct process *process);
/* The attributes of a run record that tell of the machine. */
void describe_machine(struct record *record);
void describe_run(struct process *process);
/* Write one setting, unless it has that value already. */
void describe_setting(struct process *process, const char *name, const char *value);
void describe_rank(struct process *process, uint64_t rank, uint64_t size);
/* Write the settings that changed since the last call. */
void describe_settings(struct process *process);
