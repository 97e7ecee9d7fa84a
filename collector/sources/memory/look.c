#include "config.h"

#include "collector/sources/memory/look.h"

#include <fcntl.h>
#include <signal.h>

#include "collector/base/clock.h"
#include "collector/base/file.h"
#include "collector/base/text.h"

/* Of CPU time. Pages that are not reached by then stay unknown. */
#define LONGEST_SCAN (500 * NS_PER_MS)

enum {
	LARGEST_SMAPS = 1 << 30,
};

bool look_files_open(struct look_files *files, pid_t pid, pid_t tid)
{
	AUTO_FREE char *clear_refs = xasprintf("/proc/%d/task/%d/clear_refs", pid, tid);

	files->clear_refs = open(clear_refs, O_WRONLY | O_CLOEXEC);
	files->pagemap = procfs_open(pid, tid, "pagemap");
	files->smaps = procfs_open(pid, tid, "smaps");
	return files->smaps >= 0;
}

void look_files_close(struct look_files *files)
{
	close_and_reset(&files->smaps);
	close_and_reset(&files->pagemap);
	close_and_reset(&files->clear_refs);
}

static void take_amount(struct segment_pages *pages, char *line)
{
	const char *key = strsep(&line, ":");
	const uint64_t bytes = line ? strtoull(line, NULL, 10) << 10 : 0;

	if (!bytes)
		return;
	if (text_equal(key, "Rss") || text_ends_with(key, "_Hugetlb"))
		pages->resident += bytes;
	if (text_equal(key, "Shared_Dirty") || text_equal(key, "Private_Dirty"))
		pages->dirty += bytes;
	if (text_starts_with(key, "Shared_"))
		pages->shared += bytes;
	if (text_equal(key, "Referenced"))
		pages->referenced = bytes;
	if (text_equal(key, "Swap"))
		pages->swapped = bytes;
}

static void read_segments(struct look *look)
{
	AUTO_DEINIT(buffer_deinit) struct buffer smaps = { 0 };

	lseek(look->files.smaps, 0, SEEK_SET);
	AUTO(error_destroy)
	struct error *err = file_read_fd(look->files.smaps, "smaps", LARGEST_SMAPS, &smaps);
	for (char *rest = err ? NULL : buffer_string(&smaps); rest;) {
		struct segment_pages pages = { 0 };
		char *line = strsep(&rest, "\n");
		const char *path = segment_parse(line, &pages.segment);

		/* The file is read in pieces, and a segment that grows meanwhile comes again. */
		while (path && look->segments.count &&
		       vector_last(&look->segments).segment.end > pages.segment.start)
			free(look->segments.items[--look->segments.count].path);
		if (path) {
			pages.path = xstrdup(path);
			vector_push(&look->segments, pages);
		} else if (look->segments.count) {
			take_amount(&vector_last(&look->segments), line);
		}
	}
}

static void forget_segments(struct look *look)
{
	vector_for_each (pages, &look->segments) {
		free(pages->path);
		vector_deinit(&pages->runs);
	}
	vector_deinit(&look->segments);
}

/* If the program went while we read, the files just ended early. */
static bool is_still_there(const struct look *look)
{
	uint64_t entry;

	return look->files.pagemap < 0 ? pread(look->files.smaps, &entry, 1, 0) > 0
				       : pread(look->files.pagemap, &entry, sizeof(entry), 0) > 0;
}

void look_take(struct look *look)
{
	const uint64_t before = clock_read(CLOCK_THREAD_CPUTIME_ID);

	look->time = clock_now();
	read_segments(look);

	struct page_scanner scanner = {
		.pagemap = look->files.pagemap,
		.wants_modified = look->flags & SEGMENT_RUNS_TELL_MODIFIED,
		.deadline = clock_read(CLOCK_THREAD_CPUTIME_ID) + LONGEST_SCAN,
	};
	/* Large reservations last, so that one of them cannot use up the time of all the rest. */
	for (int is_large = 0; is_large < 2; is_large++)
		vector_for_each (pages, &look->segments)
			if ((pages->segment.end - pages->segment.start > UINT32_MAX) == is_large)
				page_runs_scan(&scanner, pages);
	if (!is_still_there(look))
		forget_segments(look);
	/* The second also flushes the TLB, without which a page in use may not be marked again. */
	look->has_cleared = look->clears && look->segments.count &&
			    write_all(look->files.clear_refs, "1", 1) &&
			    write_all(look->files.clear_refs, "4", 1);
	look->cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - before;
}

static void *take_in_thread(void *look)
{
	look_take(look);
	return NULL;
}

bool look_begin(struct look *look)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	const int failure = pthread_create(&look->thread, NULL, take_in_thread, look);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return !failure;
}

bool look_is_done(struct look *look, bool waits)
{
	return !(waits ? pthread_join(look->thread, NULL) : pthread_tryjoin_np(look->thread, NULL));
}

void look_destroy(struct look *look)
{
	if (look)
		forget_segments(look);
	free(look);
}

static bool is_file_of_bits(const char *file)
{
	return text_starts_with(file, "/proc/") &&
	       (text_ends_with(file, "/clear_refs") || text_ends_with(file, "/pagemap"));
}

bool look_finds_bits_in_use(pid_t pid)
{
	int found;

	return !procfs_find_descriptor(pid, is_file_of_bits, &found) || found >= 0;
}
