/* Load objects: each file that a recorded process runs code from, opened once. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
	BUILD_ID_MAX_SIZE = 64
};

enum object_type {
	OBJECT_ELF,	   /* also the vDSO; offsets are the file's own virtual addresses */
	OBJECT_UNREADABLE, /* the file that ran is out of reach; offsets are file offsets */
	OBJECT_ANONYMOUS,  /* code without a file; offsets are run-time addresses */
};

struct object {
	uint32_t index; /* 0, 1, 2... within its cache */
	enum object_type type;
	char *path; /* as the process saw it, without " (deleted)" */
	uint8_t build_id[BUILD_ID_MAX_SIZE];
	size_t build_id_size;
	/* The rest describes an OBJECT_ELF. */
	int fd; /* the very file that ran; a memfd for the vDSO */
	uint64_t size, mtime;
};

/* Owns the objects, which live as long as it does. All processes of a collection share one. */
struct object_cache;

struct object_cache *object_cache_create(void);
void object_cache_destroy(struct object_cache *cache);
