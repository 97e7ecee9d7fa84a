#include "config.h"

#include "collector/sources/generated/jit_list.h"

#include "collector/base/text.h"
#include "collector/object/elf_file.h"
#include "collector/sources/collection.h"

enum {
	INTERFACE_VERSION = 1,
	ACTION_REGISTER = 1,
	MAX_ENTRIES = 100000,
	MAX_OBJECT_SIZE = 64 << 20,
	END_SIZE = 2048,
};

/* These two are as a 64-bit process has them. */
struct descriptor {
	uint32_t version, action;
	uint64_t relevant_entry, first_entry;
};

struct entry {
	uint64_t next, previous, file, size;
};

struct function_ticket {
	uint64_t address, serial;
};

struct registered {
	VECTOR(struct function_ticket) functions;
	uint64_t entry;	    /* its address */
	uint64_t last_walk; /* that found it */
};

/* Each library with a compiler in it may have a descriptor of its own. */
struct root {
	const struct object *object;
	uint64_t offset;
	uint64_t state; /* at the last whole walk */
	uint64_t announced_state;
	uint64_t walks;
	struct map objects; /* by fingerprint */
	struct map entries; /* their fingerprints, by address */
};

struct jit_list {
	struct process *process;
	struct map searched; /* by object index */
	VECTOR(struct root) roots;
	VECTOR(struct function_ticket) gone;
	bool has_warned;
	/*
	 * While a debugger announces objects, a walk leaves a new one alone for a round: samples
	 * of the code that it replaces may still be unread.
	 */
	bool is_announced, awaits_announcement;
};

struct symbol {
	const char *name;
	uint64_t address, size;
};

typedef VECTOR(struct symbol) symbol_list;

struct jit_list *jit_list_create(struct process *process)
{
	struct jit_list *list = NEW(struct jit_list);

	list->process = process;
	return list;
}

static void registered_destroy(struct registered *object)
{
	vector_deinit(&object->functions);
	free(object);
}

void jit_list_destroy(struct jit_list *list)
{
	vector_for_each (root, &list->roots) {
		map_for_each (entry, &root->objects)
			registered_destroy(entry->pointer);
		map_deinit(&root->objects);
		map_deinit(&root->entries);
	}
	vector_deinit(&list->roots);
	vector_deinit(&list->gone);
	map_deinit(&list->searched);
	free(list);
}

static void warn(struct jit_list *list, const char *why)
{
	if (!list->has_warned)
		collection_message(list->process->collection, SEVERITY_WARNING,
				   "generated code of process %d may lack names: %s",
				   list->process->pid, why);
	list->has_warned = true;
}

/* In a relocatable object, the compiler has set each section's address to where it put it. */
static void read_table(Elf *elf, Elf_Scn *table, size_t names, unsigned type, symbol_list *symbols)
{
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Ehdr file;
	GElf_Shdr home;
	GElf_Sym symbol;

	if (!data || !gelf_getehdr(elf, &file))
		return;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		if (GELF_ST_TYPE(symbol.st_info) != type || symbol.st_shndx == SHN_UNDEF)
			continue;
		if (file.e_type == ET_REL && gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home))
			symbol.st_value += home.sh_addr;

		const char *name = elf_strptr(elf, names, symbol.st_name);
		if (name)
			vector_push(symbols,
				    (struct symbol){ name, symbol.st_value, symbol.st_size });
	}
}

/* The names are @elf's, which may be NULL. */
static symbol_list symbols_of(Elf *elf, unsigned type)
{
	symbol_list symbols = { 0 };
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			read_table(elf, section, header.sh_link, type, &symbols);
	return symbols;
}

static void search(struct jit_list *list, const struct object *object)
{
	if (object->type != OBJECT_ELF || !object->is_native ||
	    map_find(&list->searched, object->index))
		return;
	map_insert(&list->searched, object->index);

	Elf *elf = elf_file_open(object->fd);
	symbol_list symbols = symbols_of(elf, STT_OBJECT);
	vector_for_each (symbol, &symbols) {
		if (text_equal(symbol->name, "__jit_debug_descriptor")) {
			vector_push(&list->roots,
				    (struct root){ .object = object, .offset = symbol->address });
			break;
		}
	}
	vector_deinit(&symbols);
	elf_end(elf);
}

static bool fetch(struct jit_list *list, uint64_t address, void *out, size_t size)
{
	return access_read_memory(list->process, address, out, size) == size;
}

/*
 * An allocator gives a new object the place of the last one, so the contents must tell them apart.
 * Section headers, which hold the code's address, and names lie at the ends. 0 if it has gone.
 */
static uint64_t fingerprint(struct jit_list *list, uint64_t address, struct entry *ret)
{
	struct {
		uint64_t file, size;
		uint8_t head[END_SIZE], tail[END_SIZE];
	} sample = { 0 };

	if (!fetch(list, address, ret, sizeof(*ret)))
		return 0;

	const size_t size = MIN(ret->size, (uint64_t)END_SIZE);
	sample.file = ret->file;
	sample.size = ret->size;
	fetch(list, ret->file, sample.head, size);
	if (ret->size > size)
		fetch(list, ret->file + ret->size - size, sample.tail, size);
	return hash_bytes(&sample, sizeof(sample));
}

static void declare(struct jit_list *list, struct registered *object, char *image, size_t size)
{
	Elf *elf = elf_memory(image, size);
	symbol_list symbols = symbols_of(elf, STT_FUNC);

	if (elf_kind(elf) != ELF_K_ELF)
		warn(list, "it registered an object that is not ELF");
	vector_for_each (symbol, &symbols) {
		const struct declaration declaration = { .origin = DECLARED_IN_OBJECT,
							 .address = symbol->address,
							 .size = symbol->size,
							 .name = symbol->name };

		vector_push(&object->functions,
			    (struct function_ticket){ symbol->address,
						      declared_load(list->process, &declaration) });
	}
	vector_deinit(&symbols);
	elf_end(elf);
}

/* NULL if the object changed while it was read. */
static struct registered *take_object(struct jit_list *list, uint64_t address, struct entry entry,
				      uint64_t key)
{
	const size_t size = entry.size <= MAX_OBJECT_SIZE ? entry.size : 0;
	AUTO_FREE char *image = xmalloc(size + 1);
	const bool is_read = size && fetch(list, entry.file, image, size);

	if (fingerprint(list, address, &entry) != key)
		return NULL;

	struct registered *object = NEW(struct registered);
	object->entry = address;
	if (is_read)
		declare(list, object, image, size);
	else if (entry.size > MAX_OBJECT_SIZE)
		warn(list, "it registered an object of more than 64 MiB");
	return object;
}

/* GDB copies an object at once, so a compiler gets away with freeing one that is still listed. */
static uint64_t identify(struct jit_list *list, struct root *root, uint64_t address,
			 struct entry *ret)
{
	const uint64_t key = fingerprint(list, address, ret);
	const struct map_entry *known = map_find(&root->entries, address);
	char magic[SELFMAG];

	if (!key || !known || known->value == key ||
	    (fetch(list, ret->file, magic, SELFMAG) && !memcmp(magic, ELFMAG, SELFMAG)))
		return key;
	return known->value;
}

/* The process does not stand still for this. Returns whether the list held together. */
static bool walk(struct jit_list *list, struct root *root, uint64_t address)
{
	struct entry entry;

	root->walks++;
	for (uint64_t count = 0; address; address = entry.next) {
		const uint64_t key = identify(list, root, address, &entry);
		struct registered *object = map_get(&root->objects, key);

		if (++count > MAX_ENTRIES) {
			warn(list, "it registered more than 100,000 objects");
			break;
		}
		if (key && !object && list->is_announced) {
			list->awaits_announcement = true;
			return false;
		}
		if (!key || (!object && !(object = take_object(list, address, entry, key))))
			return false;
		if (object->last_walk == root->walks)
			break;
		object->last_walk = root->walks;
		map_insert(&root->objects, key)->pointer = object;
	}
	return true;
}

static void sweep(struct jit_list *list, struct root *root)
{
	struct map kept = { 0 };

	map_clear(&root->entries);
	map_for_each (entry, &root->objects) {
		struct registered *object = entry->pointer;

		if (object->last_walk == root->walks) {
			map_insert(&kept, entry->key)->pointer = object;
			map_insert(&root->entries, object->entry)->value = entry->key;
			continue;
		}
		vector_for_each (function, &object->functions)
			vector_push(&list->gone, *function);
		registered_destroy(object);
	}
	map_deinit(&root->objects);
	root->objects = kept;
}

/* A number that changes with every registration, or 0 if there is no descriptor to read. */
static uint64_t state_of(struct jit_list *list, uint64_t address, struct descriptor *ret)
{
	if (!fetch(list, address, ret, sizeof(*ret)) || ret->version != INTERFACE_VERSION)
		return 0;
	return hash_bytes(ret, sizeof(*ret)) ^
	       fingerprint(list, ret->relevant_entry, &(struct entry){ 0 });
}

static void follow(struct jit_list *list, struct root *root, uint64_t address)
{
	struct descriptor descriptor;
	const uint64_t state = state_of(list, address, &descriptor);

	if (access_memory(list->process) < 0 && (errno == EACCES || errno == EPERM))
		warn(list, "its memory may not be read");
	if (!state || state == root->state || !walk(list, root, descriptor.first_entry) ||
	    state_of(list, address, &descriptor) != state)
		return;
	root->state = state;
	sweep(list, root);
}

/* Without a walk, whose cost would grow with every object. */
static void take_relevant(struct jit_list *list, struct root *root, uint64_t address)
{
	struct descriptor descriptor;
	struct entry entry;
	const uint64_t state = state_of(list, address, &descriptor);

	if (!state || descriptor.action != ACTION_REGISTER)
		return;

	const uint64_t key = fingerprint(list, descriptor.relevant_entry, &entry);
	struct registered *twin = map_get(&root->objects, key);
	if (!key || (twin && state == root->announced_state))
		return;

	struct registered *object = take_object(list, descriptor.relevant_entry, entry, key);
	if (!object)
		return;
	if (twin)
		registered_destroy(twin);
	map_insert(&root->objects, key)->pointer = object;
	map_insert(&root->entries, object->entry)->value = key;
	root->announced_state = state;
	root->state = 0;
}

static void visit_roots(struct jit_list *list,
			void (*visit)(struct jit_list *list, struct root *root, uint64_t address))
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(list->process->space, &count);

	for (size_t i = 0; i < count; i++) {
		search(list, mappings[i].object);
		vector_for_each (root, &list->roots)
			if (root->object == mappings[i].object)
				visit(list, root, mappings[i].bias + root->offset);
	}
}

void jit_list_read(struct jit_list *list)
{
	visit_roots(list, follow);
}

void jit_list_take_announced(struct jit_list *list)
{
	/* Not every engine hears of new mappings, and there may be older objects. */
	if (!list->roots.count) {
		error_destroy(address_space_reload(list->process->space));
		jit_list_read(list);
	}
	visit_roots(list, take_relevant);
	list->is_announced = true;
	list->awaits_announcement = false;
}

void jit_list_withdraw(struct jit_list *list)
{
	list->is_announced &= !list->awaits_announcement;
	vector_for_each (function, &list->gone)
		declared_withdraw(list->process, function->address, function->serial);
	list->gone.count = 0;
}
