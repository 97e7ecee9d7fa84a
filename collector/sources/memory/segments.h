/* Every mapping of a process, data as well as code, by the name that reports give it. */
#pragma once

#include "collector/format/kind_memory.h"
#include "collector/sources/process.h"

struct map_segment {
	uint64_t start, end;
	uint64_t name;	 /* see struct segment_names */
	unsigned access; /* enum segment_access */
};

/* In the order of addresses, without overlaps. */
typedef VECTOR(struct map_segment) segment_list;

/* A name's number is its hash, so that it holds across processes and across switching on and off.
 */
struct segment_names {
	struct map texts;
};

/* The number for what the kernel calls @path. */
uint64_t segment_names_add(struct segment_names *names, const char *path);
/* Put the text of @name into @process's experiment, unless @stored says that it is there. */
void segment_names_store(const struct segment_names *names, uint64_t name, struct map *stored,
			 struct process *process, const struct kind_spec *kind, size_t field);
void segment_names_deinit(struct segment_names *names);

/* Parse a line of /proc/PID/maps, without its newline. Returns its path, or NULL for other lines.
 */
const char *segment_parse(const char *line, struct map_segment *ret);
/* Replace @list by what /proc shows. It stays as it is if that is nothing. */
void segments_read(segment_list *list, pid_t pid, pid_t tid, struct segment_names *names);
/* Add @segment over whatever it overlaps. */
void segments_add(segment_list *list, struct map_segment segment);
const struct map_segment *segments_find(const segment_list *list, uint64_t address);
