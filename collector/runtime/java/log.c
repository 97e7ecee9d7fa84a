#include "config.h"

#include "collector/runtime/java/log.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int log_fd = -1;
static size_t log_size = 1;
static bool is_cut;

void entry_add_bytes(struct entry *entry, const void *bytes, size_t size)
{
	if (entry->size + size > entry->capacity) {
		const size_t capacity = 2 * (entry->size + size);
		uint8_t *larger = realloc(entry->bytes, capacity);

		if (!larger) {
			entry->has_failed = true;
			return;
		}
		entry->bytes = larger;
		entry->capacity = capacity;
	}
	if (size)
		memcpy(entry->bytes + entry->size, bytes, size);
	entry->size += size;
}

void entry_add_16(struct entry *entry, uint16_t number)
{
	entry_add_bytes(entry, &number, sizeof(number));
}

void entry_add_32(struct entry *entry, uint32_t number)
{
	entry_add_bytes(entry, &number, sizeof(number));
}

void entry_add_address(struct entry *entry, const void *address)
{
	entry_add_bytes(entry, &(uint64_t){ (uintptr_t)address }, sizeof(uint64_t));
}

void entry_add_text(struct entry *entry, const char *text)
{
	entry_add_bytes(entry, text ? text : "", text ? strlen(text) + 1 : 1);
}

/* The system call is made directly, so that tracing of I/O does not take it for the program's. */
static bool write_at(size_t position, const void *bytes, size_t size)
{
	return syscall(SYS_pwrite64, log_fd, bytes, size, position) == (long)size;
}

bool log_create(void)
{
	if (log_fd >= 0)
		return false;
	log_fd = memfd_create(JAVA_LOG_NAME, MFD_CLOEXEC);
	return log_fd >= 0 && write_at(0, &(uint8_t){ JAVA_LOG_WHOLE }, 1);
}

bool log_is_cut(void)
{
	return __atomic_load_n(&is_cut, __ATOMIC_RELAXED);
}

static bool write_record(enum java_record type, const struct entry *entry)
{
	uint8_t head[JAVA_RECORD_HEAD_SIZE] = { type };

	memcpy(head + 1, &(uint32_t){ (uint32_t)entry->size }, sizeof(uint32_t));
	if (entry->has_failed || log_size + sizeof(head) + entry->size > JAVA_MAX_LOG_SIZE ||
	    !write_at(log_size, head, sizeof(head)) ||
	    !write_at(log_size + sizeof(head), entry->bytes, entry->size))
		return false;
	log_size += sizeof(head) + entry->size;
	return true;
}

void log_append(enum java_record type, struct entry *entry)
{
	pthread_mutex_lock(&lock);
	if (!is_cut && !write_record(type, entry)) {
		__atomic_store_n(&is_cut, true, __ATOMIC_RELAXED);
		write_at(0, &(uint8_t){ JAVA_LOG_CUT }, 1);
	}
	pthread_mutex_unlock(&lock);
	free(entry->bytes);
}
