#include "config.h"

#include "viewer/symbols/split_file.h"

#include <dwarf.h>
#include <string.h>

#include "collector/base/alloc.h"

enum {
	MAX_PACKAGE_UNITS = 1 << 20,
	MAX_COLUMNS = 16,
	STANDARD_INDEX = 5,
	GNU_INDEX = 2, /* of DWARF 4 */
};

static const struct {
	const char *name;
	uint32_t column; /* its kind in the index of a package; 0 if all units share it */
} kinds[SPLIT_SECTION_COUNT] = {
	[SPLIT_INFO] = { ".debug_info.dwo", DW_SECT_INFO },
	[SPLIT_ABBREVIATIONS] = { ".debug_abbrev.dwo", DW_SECT_ABBREV },
	[SPLIT_STRING_OFFSETS] = { ".debug_str_offsets.dwo", DW_SECT_STR_OFFSETS },
	[SPLIT_RANGE_LISTS] = { ".debug_rnglists.dwo", DW_SECT_RNGLISTS },
	[SPLIT_STRINGS] = { ".debug_str.dwo", 0 },
};

/* DWARF 5, 7.3.5.3. */
static bool read_index(struct split_file *file)
{
	if (!dwarf_sections_unpack(file->source.elf, ".debug_cu_index", &file->index))
		return false;
	if (!file->index.size)
		return true;
	struct cursor index = cursor_over(file->index.data, file->index.size);
	file->version = cursor_u32(&index);
	file->column_count = cursor_u32(&index);
	file->row_count = cursor_u32(&index);
	const size_t slots = cursor_u32(&index);
	struct cursor ids = cursor_slice(&index, slots * sizeof(uint64_t));
	struct cursor rows = cursor_slice(&index, slots * sizeof(uint32_t));

	if ((file->version != STANDARD_INDEX && file->version != GNU_INDEX) ||
	    file->row_count > MIN(slots, MAX_PACKAGE_UNITS) || file->column_count > MAX_COLUMNS)
		return false;
	file->table = cursor_slice(&index, sizeof(uint32_t) * file->column_count *
						   (1 + 2 * file->row_count));
	while (!index.failed && cursor_left(&rows)) {
		const uint64_t id = cursor_u64(&ids);
		const uint32_t row = cursor_u32(&rows);

		if (row && row <= file->row_count && id != MAP_NO_KEY)
			map_insert(&file->rows, id)->value = row;
	}
	return !index.failed;
}

static bool read_sections(struct split_file *file)
{
	const size_t heads = (size_t)MAX(file->row_count, 1) * ELF_HEAD_SIZE;

	buffer_reserve(&file->memory, heads);
	file->memory.size = heads;
	for (size_t i = 0; i < SPLIT_SECTION_COUNT; i++) {
		const size_t start = file->memory.size;

		if (!dwarf_sections_unpack(file->source.elf, kinds[i].name, &file->memory))
			return false;
		file->sections[i] =
			(struct section_place){ kinds[i].name, start, file->memory.size - start };
		/* Ends a last string or value that is cut short. */
		buffer_append(&file->memory, &(uint64_t){ 0 }, sizeof(uint64_t));
	}
	return true;
}

struct error *split_file_init(struct split_file *file, const char *path)
{
	*file = (struct split_file){ 0 };
	struct error *err = elf_file_init(&file->source, path, 0);

	if (!err && !(read_index(file) && read_sections(file)))
		err = error_new("%s is damaged", path);
	if (err)
		split_file_deinit(file);
	return err;
}

void split_file_deinit(struct split_file *file)
{
	elf_file_deinit(&file->source);
	buffer_deinit(&file->memory);
	buffer_deinit(&file->index);
	map_deinit(&file->rows);
	*file = (struct split_file){ 0 };
}

static uint32_t cell(const struct split_file *file, size_t row, size_t column)
{
	struct cursor table = file->table;

	cursor_bytes(&table, sizeof(uint32_t) * (row * file->column_count + column));
	return cursor_u32(&table);
}

/* What the unit in @row of a package has of a section. Nothing, if the index is wrong. */
static struct section_place share_of(const struct split_file *file, size_t row,
				     enum split_section section)
{
	const struct section_place whole = file->sections[section];

	if (!file->version || !kinds[section].column)
		return whole;
	for (size_t column = 0; column < file->column_count; column++) {
		const uint64_t offset = cell(file, row, column);
		const uint64_t size = cell(file, row + file->row_count, column);

		if (cell(file, 0, column) == kinds[section].column && offset + size <= whole.size)
			return (struct section_place){ whole.name, whole.offset + offset, size };
	}
	return (struct section_place){ whole.name, whole.offset, 0 };
}

static bool find_tree(struct split_unit *unit, uint64_t wanted)
{
	uint64_t id;
	uint8_t type;

	for (Dwarf_CU *cu = NULL;
	     !dwarf_get_units(unit->dwarf, cu, &cu, NULL, &type, &unit->tree, NULL);)
		if (type == DW_UT_split_compile &&
		    !dwarf_cu_info(cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) && id == wanted)
			return true;
	return false;
}

/* Each unit is shown to libdw as a .dwo file of its own, though they share their strings. */
bool split_unit_init(struct split_unit *unit, struct split_file *file, uint64_t id)
{
	const struct map_entry *entry = map_find(&file->rows, id);
	struct section_place places[SPLIT_SECTION_COUNT];

	*unit = (struct split_unit){ 0 };
	if (!file->source.elf || (file->version && !entry))
		return false;
	const size_t row = entry ? entry->value : 1;
	const size_t start = (row - 1) * ELF_HEAD_SIZE;
	uint8_t *head = file->memory.data + start;

	for (size_t i = 0; i < SPLIT_SECTION_COUNT; i++) {
		places[i] = share_of(file, row, i);
		places[i].offset -= start;
	}
	dwarf_sections_write_head(head, places, SPLIT_SECTION_COUNT);
	unit->range_lists = cursor_over(head + places[SPLIT_RANGE_LISTS].offset,
					places[SPLIT_RANGE_LISTS].size);
	unit->elf = elf_memory((char *)head, file->memory.size - start);
	unit->dwarf = unit->elf ? dwarf_begin_elf(unit->elf, DWARF_C_READ, NULL) : NULL;
	if (unit->dwarf && find_tree(unit, id))
		return true;
	split_unit_deinit(unit);
	return false;
}

void split_unit_deinit(struct split_unit *unit)
{
	dwarf_end(TAKE(unit->dwarf));
	elf_end(TAKE(unit->elf));
}
