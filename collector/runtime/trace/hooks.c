#include "config.h"

#include "collector/runtime/trace/hooks.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collector/runtime/kernel.h"
#include "collector/runtime/trace/copies.h"
#include "collector/runtime/trace/symbols.h"
#include "collector/runtime/trace/trace.h"
#include "collector/runtime/trace/unloads.h"

#define PAGE_MASK (~(uintptr_t)4095)

/* No journal is kept: objects come and go meanwhile, and removing is the same search backwards. */
struct rewrite {
	const struct trace_hook *hooks;
	size_t count;
	bool installs;
	bool has_failed;
};

struct swap {
	void **slot;
	const void *from;
	void *to;
	bool is_done;
};

/* Has the kernel add 0. An object that the loader is still relocating must not get sealed by us. */
static bool is_writable(void *address)
{
	return KERNEL(futex, address, FUTEX_WAKE_OP_PRIVATE, 0, 0, address,
		      FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

bool trace_swap_word(const struct loaded *object, void **slot, const void *from, void *to)
{
	const uintptr_t page = (uintptr_t)slot & PAGE_MASK;
	const int access =
		PROT_READ | (symbols_segment_flags(object->info, slot) & PF_X ? PROT_EXEC : 0);

	if (*slot != from)
		return false;

	const bool is_sealed = !is_writable(slot);
	if (is_sealed && KERNEL(mprotect, page, 1, access | PROT_WRITE))
		return false;

	const bool is_done = __sync_bool_compare_and_swap(slot, (void *)from, to);
	if (is_sealed)
		KERNEL(mprotect, page, 1, access);
	return is_done;
}

static bool swap_if_inside(const struct loaded *object, void *context)
{
	struct swap *swap = context;

	if (!symbols_segment_flags(object->info, swap->slot))
		return false;
	swap->is_done = trace_swap_word(object, swap->slot, swap->from, swap->to);
	return true;
}

bool trace_swap_pointer(void **slot, const void *from, void *to)
{
	struct swap swap = { slot, from, to, false };

	symbols_for_each_object(swap_if_inside, &swap);
	return swap.is_done;
}

static bool resolve_in(const struct loaded *object, void *context)
{
	struct trace_hook *hook = context;
	const ElfW(Sym) *symbol = symbols_definition(object, hook->name, hook->version);

	if (!symbol)
		return false;
	hook->real = symbols_address(object, symbol);
	hook->file = object->info->dlpi_name;
	return true;
}

void *trace_find_symbol(const char *name, const char *version)
{
	struct trace_hook wanted = { .name = name, .version = version };

	symbols_for_each_object(resolve_in, &wanted);
	return wanted.real;
}

void trace_hooks_resolve(struct trace_hook *hooks, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct trace_hook found = { .name = hooks[i].name, .version = hooks[i].version };

		symbols_for_each_object(resolve_in, &found);
		if (symbols_is_ours(found.real))
			continue; /* it is installed */
		hooks[i].real = found.real;
		hooks[i].file = found.file;
	}
}

/* @base is what the word counts from. */
static void rewrite_word(const struct loaded *object, struct rewrite *rewrite,
			 const struct trace_hook *hook, void **word, uintptr_t base)
{
	const uintptr_t from = (uintptr_t)(rewrite->installs ? hook->real : hook->wrapper) - base;
	const uintptr_t to = (uintptr_t)(rewrite->installs ? hook->wrapper : hook->real) - base;

	if (hook->real && *word == (void *)from &&
	    !trace_swap_word(object, word, (void *)from, (void *)to))
		rewrite->has_failed = true;
}

/* From here on the loader itself hands out the wrapper, for every version with the same code. */
static bool rewrite_definitions(const struct loaded *object, void *context)
{
	struct rewrite *rewrite = context;

	for (size_t i = 0; i < rewrite->count; i++) {
		const struct namesakes found = symbols_named(object, rewrite->hooks[i].name);

		for (size_t j = 0; j < found.count; j++)
			if (found.items[j]->st_shndx != SHN_UNDEF)
				rewrite_word(object, rewrite, &rewrite->hooks[i],
					     (void **)&found.items[j]->st_value,
					     object->info->dlpi_addr);
	}
	return false;
}

/* A slot's value tells its version, and its name which of several aliases it is. */
static void rewrite_slot(const struct loaded *object, struct rewrite *rewrite,
			 const ElfW(Rela) * relocation)
{
	const unsigned type = ELF64_R_TYPE(relocation->r_info);
	const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(relocation->r_info)];
	void **slot = (void **)(object->info->dlpi_addr + relocation->r_offset);

	if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64) ||
	    (uintptr_t)slot % sizeof(*slot))
		return;
	for (size_t i = 0; i < rewrite->count; i++) {
		const struct trace_hook *hook = &rewrite->hooks[i];

		if ((*slot == hook->real || *slot == hook->wrapper) && hook->real &&
		    !strcmp(object->names + symbol->st_name, hook->name))
			rewrite_word(object, rewrite, hook, slot, 0);
	}
}

static bool is_allocator(const char *name)
{
	return !strcmp(name, "malloc") || !strcmp(name, "calloc") || !strcmp(name, "realloc") ||
	       !strcmp(name, "free");
}

/* The loader looks its allocator up once, and keeps it in variables without a relocation. */
static void rewrite_loader(const struct loaded *loader, struct rewrite *rewrite)
{
	for (size_t i = 0; i < rewrite->count; i++) {
		const struct trace_hook *hook = &rewrite->hooks[i];

		if (!is_allocator(hook->name))
			continue;
		for (void **slot = loader->relro_start; slot < loader->relro_end; slot++)
			rewrite_word(loader, rewrite, hook, slot, 0);
		rewrite_word(loader, rewrite, hook, &unloads_next_free, 0);
	}
}

static bool rewrite_references(const struct loaded *object, void *context)
{
	for (size_t table = 0; table < 2; table++)
		for (size_t i = 0; i < object->relocations[table].count; i++)
			rewrite_slot(object, context, &object->relocations[table].items[i]);
	if (symbols_is_loader(object))
		rewrite_loader(object, context);
	return false;
}

static void *replaced(const struct rewrite *rewrite, const struct trace_hook *hook)
{
	return rewrite->installs ? hook->real : hook->wrapper;
}

/* Of several names for one function the first is taken, which is the common one. */
static void rewrite_copy(void **word, void *value, void *context)
{
	const struct rewrite *rewrite = context;

	for (size_t i = 0; i < rewrite->count; i++) {
		const struct trace_hook *hook = &rewrite->hooks[i];

		if (!hook->real || value != replaced(rewrite, hook))
			continue;
		if (is_writable(word))
			__sync_bool_compare_and_swap(
				word, value, rewrite->installs ? hook->wrapper : hook->real);
		return;
	}
}

/* An object that defines such a function keeps its pointers: they lead to the layer below it. */
static bool rewrite_copies(const struct loaded *object, void *context)
{
	const struct rewrite *rewrite = context;
	uintptr_t low = UINTPTR_MAX, high = 0;

	for (size_t i = 0; i < rewrite->count; i++) {
		const struct trace_hook *hook = &rewrite->hooks[i];
		const uintptr_t address = (uintptr_t)replaced(rewrite, hook);

		if (!hook->real)
			continue;
		if (rewrite->installs && symbols_definition(object, hook->name, hook->version))
			return false;
		low = address < low ? address : low;
		high = address > high ? address : high;
	}
	if (high && !symbols_is_loader(object))
		copies_for_each(object, low, high, rewrite_copy, context);
	return false;
}

bool trace_is_before_libc(void)
{
	return !environ && !program_invocation_name[0];
}

static void rewrite_all(struct rewrite *rewrite)
{
	symbols_for_each_object(rewrite_definitions, rewrite);
	symbols_for_each_object(rewrite_references, rewrite);
	if (!trace_is_before_libc())
		symbols_for_each_object(rewrite_copies, rewrite);
}

/* Clang puts the sanitizer's stand-ins for libc into the program, which calls them directly. */
static bool are_in_sanitizer(const struct trace_hook *hooks, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (hooks[i].real && !*hooks[i].file)
			return trace_find_symbol("__sanitizer_set_report_path", NULL);
	return false;
}

void trace_hooks_install(struct trace_hook *hooks, size_t count)
{
	struct rewrite rewrite = { hooks, count, true, false };

	trace_hooks_resolve(hooks, count);
	rewrite_all(&rewrite);
	if (are_in_sanitizer(hooks, count))
		trace_warn("a sanitizer is linked into it, so its own calls go untraced; "
			   "link it with -shared-libsan");
	if (rewrite.has_failed)
		trace_warn(
			"its tables of functions cannot all be written, so some calls go untraced");
}

void trace_hooks_remove(const struct trace_hook *hooks, size_t count)
{
	rewrite_all(&(struct rewrite){ hooks, count, false, false });
}
