#include "config.h"

#include "collector/sources/memory/segments.h"

#include "collector/base/text.h"
#include "collector/sources/shared_memory.h"

enum {
	NAME_BITS = 48,
	WORDS_BEFORE_PATH = 4, /* after the addresses: protection, offset, device and inode */
};

uint64_t segment_names_add(struct segment_names *names, const char *path)
{
	const bool is_anonymous = !*path || text_equal(path, "//anon");
	const char *text = text_starts_with(path, SHARED_MEMORY_PATH) ? "[dwell buffers]"
			   : is_anonymous			      ? "[anon]"
								      : path;
	const uint64_t name = hash_bytes(text, strlen(text)) >> (64 - NAME_BITS) | 1;
	struct map_entry *entry = map_insert(&names->texts, name);

	if (!entry->pointer)
		entry->pointer = xstrdup(text);
	return name;
}

void segment_names_store(const struct segment_names *names, uint64_t name, struct map *stored,
			 struct process *process, const struct kind_spec *kind, size_t field)
{
	if (map_find(stored, name))
		return;
	map_insert(stored, name);
	writer_add_value_text(process->writer, kind, field, name, map_get(&names->texts, name));
}

void segment_names_deinit(struct segment_names *names)
{
	map_for_each (entry, &names->texts)
		free(entry->pointer);
	map_deinit(&names->texts);
}

const char *segment_parse(const char *line, struct map_segment *ret)
{
	char *next;

	*ret = (struct map_segment){ .start = strtoull(line, &next, 16) };
	if (next == line || *next != '-')
		return NULL;
	ret->end = strtoull(next + 1, &next, 16);
	if (strnlen(next, sizeof(" rwxp")) < strlen(" rwxp"))
		return NULL;
	ret->access =
		(next[1] == 'r' ? SEGMENT_READABLE : 0) | (next[2] == 'w' ? SEGMENT_WRITABLE : 0) |
		(next[3] == 'x' ? SEGMENT_EXECUTABLE : 0) | (next[4] == 's' ? SEGMENT_SHARED : 0);
	for (int word = 0; word < WORDS_BEFORE_PATH; word++) {
		next += strspn(next, " ");
		next += strcspn(next, " ");
	}
	return next + strspn(next, " ");
}

void segments_read(segment_list *list, pid_t pid, pid_t tid, struct segment_names *names)
{
	AUTO_DEINIT(buffer_deinit) struct buffer maps = { 0 };

	if (!procfs_read(pid, tid, "maps", &maps) || !maps.size)
		return;
	list->count = 0;
	for (char *rest = buffer_string(&maps); rest;) {
		struct map_segment segment;
		const char *path = segment_parse(strsep(&rest, "\n"), &segment);

		if (!path)
			continue;
		segment.name = segment_names_add(names, path);
		segments_add(list, segment);
	}
}

static size_t first_ending_after(const segment_list *list, uint64_t address)
{
	size_t low = 0;

	for (size_t left = list->count; left;) {
		const size_t half = left / 2;
		const bool is_before = list->items[low + half].end <= address;

		low += is_before ? half + 1 : 0;
		left = is_before ? left - half - 1 : half;
	}
	return low;
}

void segments_add(segment_list *list, struct map_segment segment)
{
	const size_t first = first_ending_after(list, segment.start);
	struct map_segment pieces[3];
	size_t after = first, count = 0;

	while (after < list->count && list->items[after].start < segment.end)
		after++;
	if (after > first && list->items[first].start < segment.start) {
		pieces[count] = list->items[first];
		pieces[count++].end = segment.start;
	}
	pieces[count++] = segment;
	if (after > first && list->items[after - 1].end > segment.end) {
		pieces[count] = list->items[after - 1];
		pieces[count++].start = segment.end;
	}
	vector_reserve(list, list->count + count);
	memmove(list->items + first + count, list->items + after,
		(list->count - after) * sizeof(segment));
	memcpy(list->items + first, pieces, count * sizeof(segment));
	list->count += count - (after - first);
}

const struct map_segment *segments_find(const segment_list *list, uint64_t address)
{
	const size_t index = first_ending_after(list, address);

	return index < list->count && list->items[index].start <= address ? &list->items[index]
									  : NULL;
}
