#include "config.h"

#include "collector/unwind/tables.h"

#include "collector/base/text.h"
#include "collector/object/companion.h"
#include "collector/object/elf_file.h"

enum {
	MAX_TABLE_SIZE = 1 << 29,
	MAX_FDE_SIZE = 1 << 20,
};

static struct cfi_section read_loaded(const struct object *object, uint64_t offset, uint64_t size)
{
	const struct segment *segment = object_segment(object, offset);

	if (!segment || !size)
		return (struct cfi_section){ 0 };
	size = MIN(size, segment->file_size - (offset - segment->offset));
	size = MIN(size, (uint64_t)MAX_TABLE_SIZE);
	uint8_t *data = xmalloc(size);

	return (struct cfi_section){ data, object_read(object, offset, data, size), offset, false };
}

static void table_deinit(struct table *table)
{
	free((void *)table->section.data);
	free(table->index_storage);
	*table = (struct table){ 0 };
}

static int compare_entries(const void *a, const void *b)
{
	return COMPARE(((const struct cfi_index_entry *)a)->start,
		       ((const struct cfi_index_entry *)b)->start);
}

static void build_index(struct table *table, const struct object *object)
{
	VECTOR(struct cfi_index_entry) entries = { 0 };
	const uint64_t base = object->segments[0].offset;
	size_t position = 0;
	struct cfi_fde fde;

	while (cfi_next_fde(&table->section, &position, &fde))
		if (fde.start - base <= INT32_MAX)
			vector_push(&entries, (struct cfi_index_entry){ (int32_t)(fde.start - base),
									(int32_t)fde.position });
	vector_sort(&entries, compare_entries);
	free(table->index_storage);
	table->index_storage = entries.items;
	table->index =
		(struct cfi_index){ entries.items, entries.count, base, table->section.address };
}

/* The header does not give the size of .eh_frame, but it knows the last entry. */
static uint64_t eh_frame_size(const struct object *object, const struct cfi_index *index,
			      uint64_t start)
{
	int32_t last = INT32_MIN;
	uint32_t length = 0;

	for (size_t i = 0; i < index->count; i++)
		last = MAX(last, index->entries[i].fde);
	const uint64_t offset = index->fde_base + (uint64_t)last;

	if (!index->count || !object_read(object, offset, &length, sizeof(length)))
		return MAX_TABLE_SIZE;
	return offset - start + sizeof(length) + MIN(length, (uint32_t)MAX_FDE_SIZE);
}

/* lld sorts as if unsigned, which misplaces code that lies below the header. */
static bool is_sorted(const struct cfi_index *index)
{
	for (size_t i = 1; i < index->count; i++)
		if (index->entries[i].start < index->entries[i - 1].start)
			return false;
	return true;
}

void tables_init(struct tables *tables, const struct object *object)
{
	const struct cfi_section header =
		read_loaded(object, object->eh_frame_header, object->eh_frame_header_size);
	struct table *table = &tables->eh_frame;
	uint64_t start;

	*tables = (struct tables){ .object = object };
	table->index_storage = (void *)header.data;
	if (!cfi_parse_header(&header, &start, &table->index))
		return;
	table->section = read_loaded(object, start, eh_frame_size(object, &table->index, start));
	if (!table->index.count || !is_sorted(&table->index))
		build_index(table, object);
	if (!object_is_intact(object))
		table_deinit(table);
}

void tables_deinit(struct tables *tables)
{
	table_deinit(&tables->eh_frame);
	table_deinit(&tables->debug_frame);
	vector_deinit(&tables->plts);
}

static void read_debug_frame(struct tables *tables, Elf_Scn *section, const GElf_Shdr *header)
{
	GElf_Chdr compressed;

	if (header->sh_size > MAX_TABLE_SIZE || tables->debug_frame.section.data)
		return;
	if (header->sh_flags & SHF_COMPRESSED &&
	    (!gelf_getchdr(section, &compressed) || compressed.ch_size > MAX_TABLE_SIZE ||
	     elf_compress(section, 0, 0) < 0))
		return;
	const Elf_Data *data = elf_getdata(section, NULL);

	if (!data || !data->d_buf || !data->d_size)
		return;
	tables->debug_frame.section = (struct cfi_section){
		.data = memcpy(xmalloc(data->d_size), data->d_buf, data->d_size),
		.size = data->d_size,
		.is_debug_frame = true,
	};
	build_index(&tables->debug_frame, tables->object);
}

static void read_section(struct tables *tables, Elf_Scn *section, const GElf_Shdr *header,
			 const char *name)
{
	const struct extent extent = { header->sh_addr, header->sh_addr + header->sh_size };

	if (text_equal(name, ".eh_frame") && !tables->eh_frame.section.data) {
		tables->eh_frame.section =
			read_loaded(tables->object, extent.start, header->sh_size);
		build_index(&tables->eh_frame, tables->object);
	} else if (text_equal(name, ".debug_frame")) {
		read_debug_frame(tables, section, header);
	} else if (text_starts_with(name, ".plt") || text_equal(name, ".iplt")) {
		vector_push(&tables->plts, extent);
	} else if (text_equal(name, ".init")) {
		tables->init = extent;
	} else if (text_equal(name, ".fini")) {
		tables->fini = extent;
	}
}

static void read_sections(struct tables *tables)
{
	if (tables->has_read_sections)
		return;
	tables->has_read_sections = true;
	AUTO(elf_end) Elf *elf = elf_file_open(tables->object->fd);
	size_t names;

	if (!elf || !object_is_intact(tables->object) || elf_getshdrstrndx(elf, &names))
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header))
			continue;
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (name)
			read_section(tables, section, &header, name);
	}
}

static void read_companion(struct tables *tables)
{
	if (tables->has_sought_companion || tables->debug_frame.section.data)
		return;
	tables->has_sought_companion = true;
	AUTO_CLOSE int fd = companion_open(tables->object, ".debug_frame");
	AUTO(elf_end) Elf *elf = fd < 0 ? NULL : elf_file_open(fd);
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section(elf, ".debug_frame", &header);

	if (section)
		read_debug_frame(tables, section, &header);
}

static bool table_find(const struct table *table, uint64_t offset, struct cfi_fde *ret)
{
	const size_t rank = cfi_index_rank(&table->index, offset);

	return rank && cfi_index_fde(&table->index, rank - 1, &table->section, ret) &&
	       offset >= ret->start && offset < ret->end;
}

const struct cfi_section *tables_find(struct tables *tables, uint64_t offset, struct cfi_fde *ret)
{
	if (table_find(&tables->eh_frame, offset, ret))
		return &tables->eh_frame.section;
	read_sections(tables);
	/* Without a header, .eh_frame may have come to light only now. */
	if (table_find(&tables->eh_frame, offset, ret))
		return &tables->eh_frame.section;
	read_companion(tables);
	return table_find(&tables->debug_frame, offset, ret) ? &tables->debug_frame.section : NULL;
}

static void narrow_gap(const struct table *table, uint64_t offset, struct extent *gap)
{
	const size_t rank = cfi_index_rank(&table->index, offset);
	struct cfi_fde fde;

	if (rank && cfi_index_fde(&table->index, rank - 1, &table->section, &fde) &&
	    fde.end <= offset)
		gap->start = MAX(gap->start, fde.end);
	if (cfi_index_fde(&table->index, rank, &table->section, &fde) && fde.start > offset)
		gap->end = MIN(gap->end, fde.start);
}

static void exclude(struct extent other, uint64_t offset, struct extent *gap)
{
	if (other.end <= offset)
		gap->start = MAX(gap->start, other.end);
	else if (other.start > offset)
		gap->end = MIN(gap->end, other.start);
}

struct extent tables_gap(const struct tables *tables, uint64_t offset)
{
	const struct segment *segment = object_segment(tables->object, offset);

	if (!segment)
		return (struct extent){ offset, offset };
	struct extent gap = { segment->offset, segment->offset + segment->file_size };

	narrow_gap(&tables->eh_frame, offset, &gap);
	narrow_gap(&tables->debug_frame, offset, &gap);
	exclude(tables->init, offset, &gap);
	exclude(tables->fini, offset, &gap);
	vector_for_each (plt, &tables->plts)
		exclude(*plt, offset, &gap);
	return gap;
}

bool tables_is_plt(struct tables *tables, uint64_t offset)
{
	read_sections(tables);
	vector_for_each (plt, &tables->plts)
		if (extent_has(*plt, offset))
			return true;
	return false;
}
