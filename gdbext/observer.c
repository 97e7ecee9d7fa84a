#include "config.h"

#include "gdbext/observer.h"

#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "collector/base/clock.h"
#include "collector/base/map.h"
#include "collector/base/text.h"

static const struct observer_ops *ops;
/* By tid. */
static struct map stopped_at; /* when GDB heard of it, for those that are stopped */
static struct map is_in_call; /* for those that stop at calls */

static pid_t observe_waitpid(pid_t pid, int *status, int options)
{
	const pid_t tid = waitpid(pid, status, options);

	if (tid <= 0 || !status)
		return tid;
	if (!WIFSTOPPED(*status)) {
		map_remove(&is_in_call, (uint64_t)tid);
		map_remove(&stopped_at, (uint64_t)tid);
	} else if (WSTOPSIG(*status) == (SIGTRAP | 0x80) || map_find(&is_in_call, (uint64_t)tid)) {
		map_insert(&stopped_at, (uint64_t)tid)->value = clock_now();
	}
	return tid;
}

static void before_resuming(enum __ptrace_request request, pid_t tid)
{
	const struct map_entry *stop = map_find(&stopped_at, (uint64_t)tid);
	struct call_report report = { .seen_at = stop ? stop->value : 0, .tid = tid };
	const int saved_errno = errno;

	map_remove(&stopped_at, (uint64_t)tid);
	if (!report.seen_at)
		return;

	struct map_entry *in_call = map_insert(&is_in_call, (uint64_t)tid);
	report.is_elsewhere = !call_stop_read(tid, &report.stop);
	if (!report.is_elsewhere)
		in_call->value = report.stop.is_entry;
	if (!report.is_elsewhere || in_call->value)
		ops->at_call(&report);
	/* GDB takes its catchpoints away from a parent that waits in vfork. */
	if (request == PTRACE_CONT && !in_call->value) {
		map_remove(&is_in_call, (uint64_t)tid);
		ops->escaped();
	}
	errno = saved_errno;
}

static long observe_ptrace(enum __ptrace_request request, pid_t tid, void *address, void *data)
{
	if (request == PTRACE_SYSCALL || request == PTRACE_CONT || request == PTRACE_SINGLESTEP)
		before_resuming(request, tid);
	return ptrace(request, tid, address, data);
}

struct program {
	uintptr_t base, read_only_start, read_only_end;
	const ElfW(Dyn) * dynamic;
};

/* GDB itself comes first. */
static int find_program(struct dl_phdr_info *info, size_t size UNUSED, void *context)
{
	struct program *program = context;
	const uintptr_t page_mask = ~((uintptr_t)getpagesize() - 1);

	program->base = info->dlpi_addr;
	for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
	     part++) {
		const uintptr_t start = program->base + part->p_vaddr;

		if (part->p_type == PT_DYNAMIC)
			program->dynamic = (const ElfW(Dyn) *)start;
		if (part->p_type == PT_GNU_RELRO) {
			program->read_only_start = start & page_mask;
			program->read_only_end = (start + part->p_memsz) & page_mask;
		}
	}
	return 1;
}

/* The loader has made the addresses here absolute. */
static uintptr_t dynamic_value(const struct program *program, ElfW(Sxword) tag)
{
	for (const ElfW(Dyn) *entry = program->dynamic; entry && entry->d_tag; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

static uintptr_t find_slot_in(const struct program *program, ElfW(Sxword) table_tag,
			      ElfW(Sxword) size_tag, const char *name)
{
	const ElfW(Rela) *table = (const void *)dynamic_value(program, table_tag);
	const ElfW(Sym) *symbols = (const void *)dynamic_value(program, DT_SYMTAB);
	const char *names = (const char *)dynamic_value(program, DT_STRTAB);
	const size_t count = dynamic_value(program, size_tag) / sizeof(*table);

	for (size_t i = 0; table && symbols && names && i < count; i++)
		if (text_equal(names + symbols[ELF64_R_SYM(table[i].r_info)].st_name, name))
			return program->base + table[i].r_offset;
	return 0;
}

static bool redirect(const struct program *program, const char *name, uintptr_t function)
{
	uintptr_t slot = find_slot_in(program, DT_JMPREL, DT_PLTRELSZ, name);

	if (!slot && !(slot = find_slot_in(program, DT_RELA, DT_RELASZ, name)))
		return false;

	const size_t page_size = (size_t)getpagesize();
	void *page = (void *)(slot & ~(page_size - 1));
	const bool is_read_only = slot >= program->read_only_start && slot < program->read_only_end;
	if (is_read_only && mprotect(page, page_size, PROT_READ | PROT_WRITE))
		return false;
	*(uintptr_t *)slot = function;
	return !is_read_only || !mprotect(page, page_size, PROT_READ);
}

bool observer_redirect(const char *name, uintptr_t function)
{
	struct program program = { 0 };

	dl_iterate_phdr(find_program, &program);
	return redirect(&program, name, function);
}

struct error *observer_install(const struct observer_ops *new_ops)
{
	ops = new_ops;
	if (observer_redirect("waitpid", (uintptr_t)observe_waitpid) &&
	    observer_redirect("ptrace", (uintptr_t)observe_ptrace))
		return NULL;
	return error_new("this GDB does not call ptrace and waitpid through the C library");
}
