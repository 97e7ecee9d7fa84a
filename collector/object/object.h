/* Load objects: each file that a recorded process runs code from, opened once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
	BUILD_ID_MAX_SIZE = 64
};

enum object_type {
	OBJECT_ELF,	   /* also the vDSO; offsets are the file's own virtual addresses */
	OBJECT_UNREADABLE, /* the file that ran is out of reach; offsets are file offsets */
	OBJECT_ANONYMOUS,  /* code without a file; offsets are run-time addresses */
};

/* A PT_LOAD header. */
struct segment {
	uint64_t offset; /* in the object, so a virtual address */
	uint64_t file_offset, file_size;
	bool is_executable;
};

struct object {
	uint32_t index; /* 0, 1, 2... within its cache */
	enum object_type type;
	char *path; /* as the process saw it, without " (deleted)" */
	uint8_t build_id[BUILD_ID_MAX_SIZE];
	size_t build_id_size;
	/* The rest describes an OBJECT_ELF. */
	int fd;		      /* the very file that ran; a memfd for the vDSO */
	uint64_t size, mtime; /* mtime is in nanoseconds */
	bool is_native;	      /* of our own architecture and word size */
	bool is_fixed;	      /* not position-independent */
	bool is_rebuilt;      /* from a process's memory: the loaded segments, and no sections */
	pid_t first_user;     /* the process in whose root `path` was seen, or 0 */
	uint64_t entry;
	uint64_t end; /* of its last segment in memory */
	uint64_t eh_frame_header, eh_frame_header_size;
	struct segment *segments;
	size_t segment_count;
};

/* Owns the objects, which live as long as it does. All processes of a collection share one. */
struct object_cache;

struct object_cache *object_cache_create(void);
void object_cache_destroy(struct object_cache *cache);

/* False once the file has been rewritten in place: `fd` then no longer holds what ran. */
bool object_is_intact(const struct object *object);
/* The segment whose bytes in the file include @offset, or NULL. */
const struct segment *object_segment(const struct object *object, uint64_t offset);
/* Read from @offset, at most to the end of its segment, and return the number of bytes. */
size_t object_read(const struct object *object, uint64_t offset, void *out, size_t size);
