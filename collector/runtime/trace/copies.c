#include "config.h"

#include "collector/runtime/trace/copies.h"

#include <sys/uio.h>

#include "collector/runtime/kernel.h"

enum {
	PAGE = 4096,
	BATCH_WORDS = 4096,
	/* Of a segment. A thread of the program waits meanwhile. */
	MAX_SEARCHED = 32 << 20,
};

struct search {
	uintptr_t low, high;
	void (*visit)(void **word, void *value, void *context);
	void *context;
};

/* The kernel does the reading, since the program may protect any page at any moment. */
static void search_range(const struct search *search, uintptr_t start, uintptr_t end)
{
	static void *batch[BATCH_WORDS];
	const pid_t self = kernel_tid();

	while (start < end) {
		const size_t size = end - start < sizeof(batch) ? end - start : sizeof(batch);
		const struct iovec to = { batch, size }, from = { (void *)start, size };
		const long got = KERNEL(process_vm_readv, self, &to, 1, &from, 1, 0);

		for (long i = 0; i < got / (long)sizeof(*batch); i++)
			if ((uintptr_t)batch[i] - search->low <= search->high - search->low)
				search->visit((void **)start + i, batch[i], search->context);
		start = got > 0 ? start + (size_t)got : (start | (PAGE - 1)) + 1;
	}
}

void copies_for_each(const struct loaded *object, uintptr_t low, uintptr_t high,
		     void (*visit)(void **word, void *value, void *context), void *context)
{
	const struct dl_phdr_info *info = object->info;

	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &info->dlpi_phdr[i];
		const uintptr_t start = info->dlpi_addr + header->p_vaddr;
		const size_t size = header->p_memsz < MAX_SEARCHED ? header->p_memsz : MAX_SEARCHED;

		if (header->p_type == PT_LOAD && header->p_flags & PF_W)
			search_range(&(struct search){ low, high, visit, context },
				     start & -sizeof(void *), start + size);
	}
}
