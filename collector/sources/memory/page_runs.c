#include "config.h"

#include "collector/sources/memory/page_runs.h"

#include <sys/ioctl.h>

#include "collector/base/clock.h"

#define ENTRY_SOFT_DIRTY (UINT64_C(1) << 55)
#define ENTRY_EXCLUSIVE (UINT64_C(1) << 56)
#define ENTRY_SWAPPED (UINT64_C(1) << 62)
#define ENTRY_PRESENT (UINT64_C(1) << 63)

/* PAGEMAP_SCAN of Linux 6.7, which older headers lack. It steps over holes of any size. */
struct scan_request {
	uint64_t size, flags, start, end, walk_end, regions, region_count, max_pages;
	uint64_t inverted, all_of, any_of, returned;
};

struct scan_region {
	uint64_t start, end, categories;
};

#define SCAN_IOCTL _IOWR('f', 16, struct scan_request)

enum {
	CATEGORY_PRESENT = 1 << 3,
	CATEGORY_SWAPPED = 1 << 4,
	CATEGORY_ZERO_PAGE = 1 << 5,
	CATEGORY_SOFT_DIRTY = 1 << 7,
};

enum {
	MOST_RUNS = 2048,
	REGIONS_AT_ONCE = 1024,
	ENTRIES_AT_ONCE = 8192,
	/* The kernel holds the target's mmap lock meanwhile. */
	PAGES_AT_ONCE = 1 << 16,
};

static bool is_alike(const struct page_run *a, const struct page_run *b)
{
	return a->start + a->size == b->start &&
	       (a->resident == a->size ? b->resident == b->size : !a->resident && !b->resident) &&
	       (a->modified == a->size ? b->modified == b->size : !a->modified && !b->modified) &&
	       (a->swapped == a->size ? b->swapped == b->size : !a->swapped && !b->swapped);
}

static void append(struct segment_pages *pages, struct page_run run)
{
	struct page_run *last = pages->runs.count ? &vector_last(&pages->runs) : NULL;
	const uint64_t grain = pages->grain;

	if (!last || !(is_alike(last, &run) ||
		       (grain && last->start / grain == (run.start + run.size - 1) / grain))) {
		vector_push(&pages->runs, run);
		return;
	}
	last->size = run.start + run.size - last->start;
	last->resident += run.resident;
	last->modified += run.modified;
	last->swapped += run.swapped;
}

static void coarsen(struct segment_pages *pages)
{
	const size_t count = pages->runs.count;

	pages->grain = 2 * MAX(pages->grain, (uint64_t)getpagesize());
	pages->runs.count = 0;
	for (size_t i = 0; i < count; i++)
		append(pages, pages->runs.items[i]);
}

static void add(struct segment_pages *pages, uint64_t start, uint64_t size, bool is_resident,
		bool is_modified)
{
	append(pages, (struct page_run){ start, size, is_resident ? size : 0,
					 is_modified ? size : 0, is_resident ? 0 : size });
	while (pages->runs.count > MOST_RUNS)
		coarsen(pages);
}

/* These two return how far they got, which is @from after a failure. */
static uint64_t scan_by_ioctl(struct page_scanner *scanner, struct segment_pages *pages,
			      uint64_t from)
{
	struct scan_region regions[REGIONS_AT_ONCE];
	struct scan_request request = {
		.size = sizeof(request),
		.start = from,
		.end = pages->segment.end,
		.regions = (uintptr_t)regions,
		.region_count = ARRAY_SIZE(regions),
		.max_pages = PAGES_AT_ONCE,
		.inverted = CATEGORY_ZERO_PAGE,
		.all_of = CATEGORY_ZERO_PAGE,
		.any_of = CATEGORY_PRESENT | CATEGORY_SWAPPED,
		.returned = CATEGORY_PRESENT | (scanner->wants_modified ? CATEGORY_SOFT_DIRTY : 0),
	};
	const int count = ioctl(scanner->pagemap, SCAN_IOCTL, &request);

	if (count < 0) {
		scanner->lacks_ioctl = errno == ENOTTY || errno == EINVAL;
		return from;
	}
	for (int i = 0; i < count; i++)
		add(pages, regions[i].start, regions[i].end - regions[i].start,
		    regions[i].categories & CATEGORY_PRESENT,
		    regions[i].categories & CATEGORY_SOFT_DIRTY);
	/* Some kernels give a `walk_end` before the last region that they told of. */
	return count ? MAX(request.walk_end, regions[count - 1].end) : request.walk_end;
}

static uint64_t scan_by_reading(const struct page_scanner *scanner, struct segment_pages *pages,
				uint64_t from, uint64_t *found)
{
	const uint64_t page = (uint64_t)getpagesize();
	uint64_t entries[ENTRIES_AT_ONCE];
	const size_t wanted = MIN((pages->segment.end - from) / page, ARRAY_SIZE(entries));
	const ssize_t size = pread(scanner->pagemap, entries, wanted * sizeof(*entries),
				   (off_t)(from / page * sizeof(*entries)));
	const size_t count = size > 0 ? (size_t)size / sizeof(*entries) : 0;

	for (size_t i = 0; i < count; i++) {
		/* Where nothing is shared, what is not exclusive is the kernel's page of zeroes. */
		const bool is_resident = entries[i] & ENTRY_PRESENT &&
					 (pages->shared || entries[i] & ENTRY_EXCLUSIVE);

		if (!is_resident && !(entries[i] & ENTRY_SWAPPED))
			continue;
		add(pages, from + i * page, page, is_resident,
		    scanner->wants_modified && entries[i] & ENTRY_SOFT_DIRTY);
		*found += page;
	}
	return from + count * page;
}

static uint64_t resident_in_runs(const struct segment_pages *pages)
{
	uint64_t sum = 0;

	vector_for_each (run, &pages->runs)
		sum += run->resident;
	return sum;
}

void page_runs_scan(struct page_scanner *scanner, struct segment_pages *pages)
{
	const uint64_t start = pages->segment.start, end = pages->segment.end;
	const uint64_t there = pages->resident + pages->swapped;
	uint64_t next = start, found = 0;

	if (pages->resident == end - start && !scanner->wants_modified) {
		add(pages, start, end - start, true, false);
		next = end;
	}
	while (there && next < end && clock_read(CLOCK_THREAD_CPUTIME_ID) < scanner->deadline) {
		uint64_t reached =
			scanner->lacks_ioctl ? next : scan_by_ioctl(scanner, pages, next);

		if (scanner->lacks_ioctl)
			reached = scan_by_reading(scanner, pages, next, &found);
		if (reached <= next)
			break;
		next = found >= there && !pages->shared ? end : reached;
	}
	pages->scanned = (there ? next : end) - start;
	/* It was unmapped or emptied since smaps was read, and the two would not fit together. */
	if (next >= end && resident_in_runs(pages) < pages->resident / 2)
		pages->scanned = pages->runs.count = 0;
}

bool page_runs_can_tell_modified(void)
{
	AUTO_CLOSE int fd = procfs_open(getpid(), 0, "pagemap");
	uint64_t entry = 0;
	const uintptr_t page = (uintptr_t)&entry / (uintptr_t)getpagesize();

	return pread(fd, &entry, sizeof(entry), (off_t)(page * sizeof(entry))) == sizeof(entry) &&
	       entry & ENTRY_SOFT_DIRTY;
}
