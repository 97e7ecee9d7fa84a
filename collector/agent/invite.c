#include "config.h"

#include "collector/agent/invite.h"

#include <gelf.h>

#include "collector/base/clock.h"
#include "collector/format/api_link.h"

void inviter_init(struct inviter *inviter, uint32_t key)
{
	/* The lower half must differ from any that an earlier agent wrote. */
	const uint64_t now = clock_now();

	*inviter = (struct inviter){
		.invitation = (uint64_t)key << 32 | (hash_bytes(&now, sizeof(now)) & INT32_MAX),
	};
}

void inviter_deinit(struct inviter *inviter)
{
	map_deinit(&inviter->links);
}

static uint64_t link_in_notes(Elf *elf, const GElf_Phdr *segment)
{
	Elf_Data *data = elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz,
					      segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
	size_t next = 0, name, descriptor;
	uint64_t distance;
	GElf_Nhdr note;

	while (data && (next = gelf_getnote(data, next, &note, &name, &descriptor))) {
		const char *bytes = data->d_buf;

		if (note.n_type != API_NOTE_TYPE || note.n_descsz != sizeof(distance) ||
		    note.n_namesz != sizeof(API_NOTE_NAME) ||
		    memcmp(bytes + name, API_NOTE_NAME, sizeof(API_NOTE_NAME)) != 0)
			continue;
		memcpy(&distance, bytes + descriptor, sizeof(distance));
		return segment->p_vaddr + descriptor + distance;
	}
	return 0;
}

static uint64_t find_link(const struct object *object)
{
	uint64_t link = 0;
	GElf_Phdr segment;

	if (object->type != OBJECT_ELF || !object->is_native || !elf_version(EV_CURRENT))
		return 0;

	Elf *elf = elf_begin(object->fd, ELF_C_READ, NULL);
	for (int i = 0; elf && !link && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			link = link_in_notes(elf, &segment);
	elf_end(elf);
	return link;
}

static uint64_t link_of(struct inviter *inviter, const struct object *object)
{
	const struct map_entry *known = map_find(&inviter->links, object->index);

	return known ? known->value
		     : (map_insert(&inviter->links, object->index)->value = find_link(object));
}

static bool write_word(struct process *process, uint64_t address, uint64_t word)
{
	return pwrite(access_memory(process), &word, sizeof(word), (off_t)address) == sizeof(word);
}

/* A stub looks for us among its ancestors. */
static bool is_orphan(const struct process *process)
{
	const struct collection *collection = process->collection;
	struct task_stat stat = { .parent = process->pid };

	while (stat.parent != collection->target.pid)
		if (!map_get(&collection->processes, (uint64_t)stat.parent) ||
		    !procfs_stat(stat.parent, 0, &stat))
			return true;
	return false;
}

static bool invite_link(struct inviter *inviter, struct process *process, uint64_t address,
			enum invite_scope scope)
{
	struct api_link link;

	if (access_memory(process) < 0)
		return scope == INVITE_STRAYS;
	/* The object may be only half mapped yet, or gone again. */
	if (access_read_memory(process, address, &link, sizeof(link)) != sizeof(link) ||
	    link.magic != API_LINK_MAGIC)
		return true;

	const bool is_ours = link.invitation >> 32 == inviter->invitation >> 32;
	const bool has_missed = link.missed && (is_ours || !link.invitation);
	if (scope == INVITE_STRAYS && !has_missed && link.invitation != link.declined &&
	    (link.invitation ||
	     (inviter->invitation >> 32 == (uint64_t)process->collection->target.pid &&
	      !is_orphan(process))))
		return true;
	return write_word(process, address + offsetof(struct api_link, missed), 0) &&
	       write_word(process, address + offsetof(struct api_link, invitation),
			  ++inviter->invitation) &&
	       (scope == INVITE_ALL || !has_missed);
}

bool invite(struct inviter *inviter, struct process *process, enum invite_scope scope)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(process->space, &count);
	bool is_well = true;

	for (size_t i = 0; process->writer && !process->awaits_exec && i < count; i++) {
		const uint64_t link = link_of(inviter, mappings[i].object);

		if (link)
			is_well &= invite_link(inviter, process, mappings[i].bias + link, scope);
	}
	return is_well;
}
