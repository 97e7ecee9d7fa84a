#include "config.h"

#include "viewer/symbols/source_list.h"

#include <dwarf.h>
#include <gelf.h>

#include "collector/base/cursor.h"
#include "collector/base/file.h"
#include "collector/base/text.h"

/* By file number; they point into the line table. */
typedef VECTOR(const uint8_t *) checksum_list;

char *source_path_tidy(const char *path)
{
	AUTO_FREE char *copy = xstrdup(path);
	VECTOR(const char *) parts = { 0 };
	struct buffer tidy = { 0 };

	for (char *rest = copy; rest;) {
		const char *part = strsep(&rest, "/");

		if (text_equal(part, "..") && parts.count && !text_equal(vector_last(&parts), ".."))
			parts.count--;
		else if (*part && !text_equal(part, "."))
			vector_push(&parts, part);
	}
	vector_for_each (part, &parts)
		buffer_printf(&tidy, "%s%s", tidy.size || *path == '/' ? "/" : "", *part);
	vector_deinit(&parts);
	return buffer_take_string(&tidy);
}

/* libdw has decompressed the section in place. */
static struct cursor line_section(Dwarf *dwarf)
{
	Elf *elf = dwarf_getelf(dwarf);
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf, names, header.sh_name)
					   : NULL;
		const Elf_Data *data = name && text_ends_with(name, "debug_line")
					       ? elf_getdata(section, NULL)
					       : NULL;

		if (data && data->d_buf)
			return cursor_over(data->d_buf, data->d_size);
	}
	return cursor_over(NULL, 0);
}

/* Returns the start of a value that could be a checksum. */
static const uint8_t *skip_value(struct cursor *table, uint64_t form, size_t offset_size)
{
	switch (form) {
	case DW_FORM_data16:
		return cursor_bytes(table, MD5_SIZE);
	case DW_FORM_string:
		cursor_string(table);
		break;
	case DW_FORM_line_strp:
	case DW_FORM_strp:
		cursor_bytes(table, offset_size);
		break;
	case DW_FORM_udata:
		cursor_varint(table);
		break;
	case DW_FORM_data1:
		cursor_u8(table);
		break;
	case DW_FORM_data2:
		cursor_u16(table);
		break;
	default:
		table->failed = true;
	}
	return NULL;
}

/* The table of folders or of files: a description of its columns, and then its rows. */
static void read_entries(struct cursor *table, size_t offset_size, checksum_list *checksums)
{
	const unsigned column_count = cursor_u8(table);
	const struct cursor description = *table;

	for (unsigned i = 0; i < 2 * column_count; i++)
		cursor_varint(table);
	for (uint64_t rows = cursor_varint(table); rows && column_count && !table->failed; rows--) {
		struct cursor columns = description;

		for (unsigned i = 0; i < column_count; i++) {
			const uint64_t content = cursor_varint(&columns);
			const uint8_t *value =
				skip_value(table, cursor_varint(&columns), offset_size);

			if (content == DW_LNCT_MD5 && value && checksums)
				vector_push(checksums, value);
		}
	}
}

/* libdw skips the checksums, so the header of the line table is read here (DWARF 5, 6.2.4). */
static void read_checksums(Dwarf_Die *unit, checksum_list *checksums)
{
	struct cursor table = line_section(dwarf_cu_getdwarf(unit->cu));
	Dwarf_Attribute attribute;
	Dwarf_Word offset;

	if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset))
		return;
	cursor_bytes(&table, offset);
	const bool is_wide = cursor_u32(&table) == UINT32_MAX;
	const size_t offset_size = is_wide ? sizeof(uint64_t) : sizeof(uint32_t);
	if (is_wide)
		cursor_u64(&table);
	if (cursor_u16(&table) != 5)
		return;
	/* Two sizes, the header's length, and five parameters of the line program. */
	cursor_bytes(&table, 2 + offset_size + 5);
	cursor_bytes(&table, (size_t)cursor_u8(&table) - 1);
	read_entries(&table, offset_size, NULL);
	read_entries(&table, offset_size, checksums);
	if (table.failed)
		checksums->count = 0;
}

static void mark_files_with_code(Dwarf_Die *unit, bool *has_code, size_t file_count)
{
	Dwarf_Lines *lines;
	Dwarf_Files *files;
	size_t count, file;

	if (dwarf_getsrclines(unit, &lines, &count))
		return;
	for (size_t i = 0; i < count; i++)
		if (!dwarf_line_file(dwarf_onesrcline(lines, i), &files, &file) &&
		    file < file_count)
			has_code[file] = true;
}

void source_list_add_unit(source_list *list, Dwarf_Die *unit, bool code_only)
{
	checksum_list checksums = { 0 };
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	size_t count;

	if (dwarf_getsrcfiles(unit, &files, &count))
		return;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	AUTO_FREE bool *has_code = xcalloc(count + 1, sizeof(*has_code));

	if (code_only)
		mark_files_with_code(unit, has_code, count);
	read_checksums(unit, &checksums);
	for (size_t i = 0; i < count; i++) {
		const char *name = dwarf_filesrc(files, i, NULL, NULL);

		/* "???" is libdw's file 0 before DWARF 5, and "<built-in>" is the compiler's. */
		if (!name || text_equal(name, "???") || *path_base(name) == '<' ||
		    (code_only && !has_code[i]))
			continue;
		const bool is_joined =
			folder && text_starts_with(name, folder) && name[strlen(folder)] == '/';
		struct listed_source source = { .path = path_join(is_joined ? NULL : folder, name),
						.has_md5 = i < checksums.count };

		if (source.has_md5)
			memcpy(source.md5, checksums.items[i], MD5_SIZE);
		vector_push(list, source);
	}
	vector_deinit(&checksums);
}

static bool has_checksums(Dwarf_Die *unit)
{
	checksum_list checksums = { 0 };

	read_checksums(unit, &checksums);
	free(checksums.items);
	return checksums.count;
}

bool source_list_find_md5(Dwarf *dwarf, const char *path, uint8_t ret[MD5_SIZE])
{
	AUTO_FREE char *wanted = source_path_tidy(path);
	Dwarf_Die unit;

	for (Dwarf_CU *cu = NULL; !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL);) {
		AUTO_DEINIT(source_list_deinit) source_list list = { 0 };

		if (unit.cu && has_checksums(&unit))
			source_list_add_unit(&list, &unit, false);
		vector_for_each (source, &list) {
			AUTO_FREE char *tidy = source_path_tidy(source->path);

			if (source->has_md5 && text_equal(tidy, wanted)) {
				memcpy(ret, source->md5, MD5_SIZE);
				return true;
			}
		}
	}
	return false;
}

void source_list_deinit(source_list *list)
{
	vector_for_each (source, list)
		free(source->path);
	vector_deinit(list);
}
