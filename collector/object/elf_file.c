#include "config.h"

#include "collector/object/elf_file.h"

#include <string.h>

#include "collector/base/alloc.h"

enum {
	MAX_PROGRAM_HEADERS = 4096,
	MAX_NOTES_SIZE = 1 << 20,
};

Elf *elf_file_open(int fd)
{
	elf_version(EV_CURRENT);
	AUTO(elf_end) Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	return elf && elf_kind(elf) == ELF_K_ELF ? TAKE(elf) : NULL;
}

Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *ret_header)
{
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, ret_header) || ret_header->sh_type == SHT_NOBITS)
			continue;
		const char *found = elf_strptr(elf, names, ret_header->sh_name);

		if (found && !strcmp(found, name))
			return section;
	}
	return NULL;
}

static void find_build_id(Elf *elf, const GElf_Phdr *header, struct object *object)
{
	if (header->p_filesz > MAX_NOTES_SIZE || header->p_offset > object->size)
		return;
	Elf_Data *notes = elf_getdata_rawchunk(elf, (int64_t)header->p_offset, header->p_filesz,
					       header->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
	size_t next = 0, name, value;
	GElf_Nhdr note;

	while (notes && (next = gelf_getnote(notes, next, &note, &name, &value))) {
		const char *bytes = notes->d_buf;

		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) &&
		    note.n_descsz <= BUILD_ID_MAX_SIZE) {
			memcpy(object->build_id, bytes + value, note.n_descsz);
			object->build_id_size = note.n_descsz;
		}
	}
}

static void add_segment(const GElf_Phdr *header, struct object *object)
{
	object->end = MAX(object->end, header->p_vaddr + header->p_memsz);
	if (header->p_offset >= object->size || !header->p_filesz)
		return;
	object->segments[object->segment_count++] = (struct segment){
		.offset = header->p_vaddr,
		.file_offset = header->p_offset,
		.file_size = MIN(header->p_filesz, object->size - header->p_offset),
		.is_executable = header->p_flags & PF_X,
	};
}

bool elf_file_describe(struct object *object)
{
	AUTO(elf_end) Elf *elf = elf_file_open(object->fd);
	GElf_Ehdr file;
	size_t count;

	if (!elf || !gelf_getehdr(elf, &file) || elf_getphdrnum(elf, &count) || !count ||
	    count > MAX_PROGRAM_HEADERS)
		return false;
	object->is_native = file.e_ident[EI_CLASS] == ELFCLASS64 && file.e_machine == EM_X86_64;
	object->is_fixed = file.e_type == ET_EXEC;
	object->entry = file.e_entry;
	object->segments = xcalloc(count, sizeof(*object->segments));
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr header;

		if (!gelf_getphdr(elf, (int)i, &header))
			break;
		if (header.p_type == PT_LOAD) {
			add_segment(&header, object);
		} else if (header.p_type == PT_NOTE && !object->build_id_size) {
			find_build_id(elf, &header, object);
		} else if (header.p_type == PT_GNU_EH_FRAME) {
			object->eh_frame_header = header.p_vaddr;
			object->eh_frame_header_size = header.p_filesz;
		}
	}
	return object->segment_count;
}

const struct segment *object_segment(const struct object *object, uint64_t offset)
{
	for (size_t i = 0; i < object->segment_count; i++)
		if (offset - object->segments[i].offset < object->segments[i].file_size)
			return &object->segments[i];
	return NULL;
}

size_t object_read(const struct object *object, uint64_t offset, void *out, size_t size)
{
	const struct segment *segment = object_segment(object, offset);

	if (!segment)
		return 0;
	const uint64_t skip = offset - segment->offset;
	const ssize_t got = pread(object->fd, out, MIN(size, segment->file_size - skip),
				  (off_t)(segment->file_offset + skip));

	return got < 0 ? 0 : (size_t)got;
}
