/* Follows /tmp/perf-PID.map, where a runtime writes "START SIZE name" for each piece of code. */
#pragma once

struct perf_map;
struct process;

/* The process must still run. After that the file can be read even when it has ended. */
struct perf_map *perf_map_create(struct process *process);
void perf_map_destroy(struct perf_map *map);
/* Declare the whole lines that are new. */
void perf_map_read(struct perf_map *map);
