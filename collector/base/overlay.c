#include "config.h"

#include "collector/base/overlay.h"

static size_t first_ending_after(const overlay *ranges, uint64_t address)
{
	return BISECT(i, 0, ranges->count, ranges->items[i].end <= address);
}

void overlay_paint(overlay *ranges, uint64_t start, uint64_t end, uint64_t value)
{
	const size_t first = first_ending_after(ranges, start);
	struct overlay_range pieces[3];
	size_t after = first, count = 0;

	if (end <= start)
		return;
	while (after < ranges->count && ranges->items[after].start < end)
		after++;
	if (after > first && ranges->items[first].start < start) {
		pieces[count] = ranges->items[first];
		pieces[count++].end = start;
	}
	if (value)
		pieces[count++] = (struct overlay_range){ start, end, value };
	if (after > first && ranges->items[after - 1].end > end) {
		pieces[count] = ranges->items[after - 1];
		pieces[count++].start = end;
	}
	vector_reserve(ranges, ranges->count + count);
	memmove(ranges->items + first + count, ranges->items + after,
		(ranges->count - after) * sizeof(*pieces));
	memcpy(ranges->items + first, pieces, count * sizeof(*pieces));
	ranges->count += count - (after - first);
}

uint64_t overlay_value(const overlay *ranges, uint64_t address)
{
	const size_t index = first_ending_after(ranges, address);

	return index < ranges->count && ranges->items[index].start <= address
		       ? ranges->items[index].value
		       : 0;
}
