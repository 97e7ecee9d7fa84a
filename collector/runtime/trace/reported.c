#include "config.h"

#include "collector/runtime/trace/reported.h"

#include <fcntl.h>

#include "collector/runtime/kernel.h"

/* After a look at /proc that did not help. */
#define PAUSE (10 * MILLISECOND)

enum {
	PAGE_BITS = 12,
	MAX_PAGES = (1 << 19) - 1,
};

/* One word, so that threads share the list without a lock. */
union range {
	uint64_t bits;
	struct {
		uint64_t first_page : 35;
		uint64_t pages : 19;
		uint64_t unloads : 10; /* it is void after the next */
	};
};

static union range range_of(const struct lane *lane, uint64_t start, uint64_t end)
{
	const uint64_t pages = (end - start) >> PAGE_BITS;

	return (union range){ .first_page = start >> PAGE_BITS,
			      .pages = pages < MAX_PAGES ? pages : MAX_PAGES,
			      .unloads = lane->unloads };
}

static bool is_reported(const struct lane *lane, uint64_t address)
{
	const union range wanted = range_of(lane, address, address);
	const size_t count = membership->range_count;

	for (size_t i = 0; i < count && i < MAX_REPORTED_RANGES; i++) {
		const union range range = { membership->ranges[i] };

		if ((uint64_t)wanted.first_page - (uint64_t)range.first_page < range.pages &&
		    range.unloads == wanted.unloads)
			return true;
	}
	return false;
}

/* Also skips the character that ends the number. */
static uint64_t parse_hex(const char **text)
{
	uint64_t value = 0;

	for (char digit; (digit = *(*text)++) >= '0';)
		value = value << 4 | (uint64_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
	return value;
}

static void report_line(struct lane *lane, const char *line, size_t size)
{
	const char *next = line;
	const uint64_t start = parse_hex(&next), end = parse_hex(&next);

	if (next + 2 >= line + size || next[2] != 'x' ||
	    (is_reported(lane, start) && is_reported(lane, end - 1)) ||
	    !lane_write_shared(lane, TRACE_MAPPING, 0, line, size))
		return;

	const size_t index = membership->range_count++;
	if (index < MAX_REPORTED_RANGES)
		membership->ranges[index] = range_of(lane, start, end).bits;
}

static void report_lines(struct lane *lane, long fd)
{
	char *text = lane->text;
	size_t size = 0;
	long got;

	while ((got = KERNEL(read, fd, text + size, sizeof(lane->text) - size)) > 0) {
		size_t line = 0;

		size += (size_t)got;
		for (size_t at = 0; at < size; at++) {
			if (text[at] != '\n')
				continue;
			text[at] = '\0';
			report_line(lane, text + line, at + 1 - line);
			line = at + 1;
		}
		size -= line;
		copy_bytes(text, text + line, size);
	}
}

void reported_cover(struct lane *lane, uint64_t address)
{
	if (is_reported(lane, address) || trace_monotonic() < lane->next_look)
		return;

	const long fd = KERNEL(open, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
	if (fd >= 0) {
		report_lines(lane, fd);
		KERNEL(close, fd);
	}
	if (!is_reported(lane, address) && lane->unloads == area_unloads)
		lane->next_look = trace_monotonic() + PAUSE;
}
