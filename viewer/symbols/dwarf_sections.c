#include "config.h"

#include "viewer/symbols/dwarf_sections.h"

#include <endian.h>
#include <gelf.h>
#include <libdeflate.h>
#include <string.h>
#include <zstd.h>

#include "collector/base/text.h"

#define MAX_SECTION_SIZE (UINT64_C(16) << 30)

enum {
	UNCOMPRESSED = 0,
	COMPRESSED_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
	STEP = 1 << 16,
	GROWTH = 8, /* more than DWARF usually shrinks by */
};

static const char *const wanted[] = {
	".debug_info",	   ".debug_abbrev",	 ".debug_str",	".debug_line",
	".debug_line_str", ".debug_str_offsets", ".debug_addr", ".debug_ranges",
	".debug_rnglists", ".debug_types",
};

struct section {
	struct cursor bytes;
	uint32_t compression;
	uint64_t size; /* as stated */
};

static struct section describe(Elf *elf, Elf_Scn *scn, const GElf_Shdr *header, bool is_gnu_style)
{
	struct section section = { 0 };
	GElf_Chdr stated;
	const bool is_packed = header->sh_flags & SHF_COMPRESSED && gelf_getchdr(scn, &stated);
	const Elf_Data *data = elf_getdata(scn, NULL);

	if (!data || !data->d_buf)
		return section;
	section.bytes = cursor_over(data->d_buf, data->d_size);
	section.size = data->d_size;
	if (is_packed) {
		cursor_bytes(&section.bytes, gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT));
		section.compression = stated.ch_type;
		section.size = stated.ch_size;
	} else if (is_gnu_style) {
		cursor_bytes(&section.bytes, strlen("ZLIB"));
		section.compression = ELFCOMPRESS_ZLIB;
		section.size = be64toh(cursor_u64(&section.bytes));
	}
	return section;
}

/* The last of that name: in a .dwo file, sections with type units come before the main one. */
static struct section find_section(Elf *elf, const char *wanted_name)
{
	struct section found = { 0 };
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));) {
		if (!gelf_getshdr(scn, &header) || header.sh_type == SHT_NOBITS)
			continue;
		const char *name = elf_strptr(elf, names, header.sh_name);
		const bool is_gnu_style = name && text_starts_with(name, ".z");
		if (name && *name && text_equal(name + 1 + is_gnu_style, wanted_name + 1))
			found = describe(elf, scn, &header, is_gnu_style);
	}
	return found;
}

struct cursor dwarf_sections_bytes(Elf *elf, const char *name)
{
	return find_section(elf, name).bytes;
}

struct shared_link dwarf_sections_link(Elf *elf)
{
	struct cursor gnu = find_section(elf, ".gnu_debugaltlink").bytes;
	struct cursor standard = find_section(elf, ".debug_sup").bytes;
	struct shared_link link = { 0 };

	if (gnu.next) {
		link.path = cursor_string(&gnu);
		link.id = gnu;
	} else if (standard.next) {
		cursor_u16(&standard); /* version */
		link.is_target = cursor_u8(&standard);
		link.path = cursor_string(&standard);
		link.id = cursor_slice(&standard, cursor_varint(&standard));
	}
	return link;
}

/*
 * Both decoders take memory as data arrives, never on the word of the stated size. libdeflate is
 * over twice as fast as zlib, but must start again if it runs out of room.
 */
static bool unpack_zlib(struct section *section, struct buffer *out)
{
	struct libdeflate_decompressor *decoder = libdeflate_alloc_decompressor();
	enum libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
	const size_t packed = cursor_left(&section->bytes);
	size_t made = 0;

	for (size_t room = packed; decoder && result == LIBDEFLATE_INSUFFICIENT_SPACE;) {
		room = MIN(room * GROWTH + 1, section->size);
		result = libdeflate_zlib_decompress(decoder, section->bytes.next, packed,
						    buffer_reserve(out, room), room, &made);
		if (room == section->size)
			break;
	}
	libdeflate_free_decompressor(decoder);
	out->size += result == LIBDEFLATE_SUCCESS ? made : 0;
	return result == LIBDEFLATE_SUCCESS;
}

/* lld writes a section as many frames. */
static bool unpack_zstd(struct section *section, struct buffer *out)
{
	ZSTD_DStream *stream = ZSTD_createDStream();
	ZSTD_inBuffer in = { section->bytes.next, cursor_left(&section->bytes), 0 };
	const size_t end = out->size + section->size;
	uint8_t piece[STEP];
	size_t pending = 1;

	while (stream && out->size <= end && (pending || in.pos < in.size)) {
		ZSTD_outBuffer made = { piece, STEP, 0 };

		pending = ZSTD_decompressStream(stream, &made, &in);
		if (ZSTD_isError(pending) || (!made.pos && in.pos == in.size))
			break;
		buffer_append(out, piece, made.pos);
	}
	ZSTD_freeDStream(stream);
	return !pending;
}

static bool unpack(struct section *section, struct buffer *out)
{
	const size_t start = out->size;
	bool is_whole = section->compression == UNCOMPRESSED;

	if (section->size > MAX_SECTION_SIZE)
		return false;
	if (is_whole)
		buffer_append(out, section->bytes.next, cursor_left(&section->bytes));
	else if (section->compression == ELFCOMPRESS_ZLIB)
		is_whole = unpack_zlib(section, out);
	else if (section->compression == COMPRESSED_ZSTD)
		is_whole = unpack_zstd(section, out);
	return is_whole && out->size - start == section->size;
}

bool dwarf_sections_unpack(Elf *elf, const char *name, struct buffer *out)
{
	struct section section = find_section(elf, name);

	return unpack(&section, out);
}

void dwarf_sections_write_head(uint8_t *head, const struct section_place *places, size_t count)
{
	enum {
		NAMES = 1,
		FIRST = 2
	};
	struct head {
		Elf64_Ehdr file;
		Elf64_Shdr sections[FIRST + ARRAY_SIZE(wanted)];
		char names[192];
	} made = { .file = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
					  ELFDATA2LSB, EV_CURRENT },
			     .e_type = ET_DYN,
			     .e_version = EV_CURRENT,
			     .e_shoff = sizeof(Elf64_Ehdr),
			     .e_ehsize = sizeof(Elf64_Ehdr),
			     .e_shentsize = sizeof(Elf64_Shdr),
			     .e_shnum = FIRST + count,
			     .e_shstrndx = NAMES },
		   .sections[NAMES] = { .sh_type = SHT_STRTAB,
					.sh_offset = offsetof(struct head, names),
					.sh_size = sizeof(made.names) } };
	size_t name = 1;

	_Static_assert(sizeof(made) == ELF_HEAD_SIZE, "callers leave this much room");
	for (size_t i = 0; i < count; i++) {
		const size_t size = strlen(places[i].name) + 1;

		made.sections[FIRST + i] = (Elf64_Shdr){ .sh_name = name,
							 .sh_type = SHT_PROGBITS,
							 .sh_offset = places[i].offset,
							 .sh_size = places[i].size };
		memcpy(made.names + name, places[i].name, size);
		name += size;
	}
	memcpy(head, &made, sizeof(made));
}

static struct error *make_file(struct section *sections, struct buffer *out)
{
	struct section_place places[ARRAY_SIZE(wanted)];

	buffer_reserve(out, ELF_HEAD_SIZE);
	out->size = ELF_HEAD_SIZE;
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		places[i] = (struct section_place){ wanted[i], out->size, sections[i].size };
		if (!unpack(&sections[i], out))
			return error_new("its compressed section %s is damaged", wanted[i]);
	}
	buffer_append_byte(out, 0); /* ends a last string that is cut short */
	dwarf_sections_write_head(out->data, places, ARRAY_SIZE(places));
	return NULL;
}

struct error *dwarf_sections_init(struct dwarf_sections *sections, Elf *elf)
{
	struct section found[ARRAY_SIZE(wanted)];
	bool is_compressed = false;

	*sections = (struct dwarf_sections){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		found[i] = find_section(elf, wanted[i]);
		is_compressed |= found[i].compression != UNCOMPRESSED;
	}
	/* A shared file may hold only strings, which libdw does not take for DWARF. */
	const bool is_bare = !found[0].size;
	if (is_bare)
		found[0] = (struct section){ .bytes = cursor_over("", 1), .size = 1 };
	if (is_compressed || is_bare) {
		struct error *err = make_file(found, &sections->memory);

		if (err)
			return err;
		elf = sections->unpacked =
			elf_memory((char *)sections->memory.data, sections->memory.size);
	}
	sections->dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
	if (!sections->dwarf)
		return error_new("its DWARF is unreadable: %s", dwarf_errmsg(-1));
	return NULL;
}

void dwarf_sections_deinit(struct dwarf_sections *sections)
{
	dwarf_end(TAKE(sections->dwarf));
	elf_end(TAKE(sections->unpacked));
	buffer_deinit(&sections->memory);
}
