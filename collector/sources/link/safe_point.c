#include "config.h"

#include "collector/sources/link/safe_point.h"

#include <elf.h>
#include <sys/syscall.h>

#include "collector/base/file.h"
#include "collector/base/text.h"
#include "collector/format/ring.h"
#include "collector/sources/collection.h"

enum {
	MAX_FRAMES = 4096,
	/* dlopen takes about 12 KiB, and the saved registers up to as much. */
	STACK_NEEDED = 40 << 10,
};

static const char *const allocator[] = {
	"malloc",
	"free",
	"calloc",
	"realloc",
	"memalign",
	"aligned_alloc",
	"valloc",
	"pvalloc",
	"posix_memalign",
	"malloc_trim",
	"mallinfo",
	"mallinfo2",
	"mallopt",
	"malloc_usable_size",
	"malloc_stats",
	"malloc_info",
	NULL,
};

/* They hold locks that loading the runtime takes, or leave nothing to profile. */
static const char *const lock_holders[] = {
	"fork",
	"__register_atfork",
	"dl_iterate_phdr",
	"__cxa_atexit",
	"__cxa_finalize",
	"exit",
	"dlopen",
	"dlmopen",
	"dlclose",
	"dlsym",
	"dlvsym",
	"dladdr",
	"dlerror",
	"setuid",
	"setgid",
	"seteuid",
	"setegid",
	"setreuid",
	"setregid",
	"setresuid",
	"setresgid",
	"setgroups",
	NULL,
};

/*
 * dlopen locks glibc's list of stacks, to give every thread the runtime's thread-local variables.
 * So do these, and the nameless code around them that starts threads and frees their stacks.
 */
static const char *const stack_keepers[] = { "pthread_create", "__pthread_get_minstack", NULL };

static const char in_allocator[] = "inside the memory allocator";

void safety_init(struct safety *safety, struct process *process)
{
	*safety = (struct safety){
		.process = process,
		.exports.space = process->space,
	};
	safety_read_maps(safety);
	safety->loader = procfs_auxiliary(safety->maps.reader, AT_BASE);
}

void safety_read_maps(struct safety *safety)
{
	safety->maps.lines.count = 0;
	error_destroy(proc_maps_read(safety->process->pid, &safety->maps));
}

void safety_deinit(struct safety *safety)
{
	exports_deinit(&safety->exports);
	proc_maps_deinit(&safety->maps);
}

static bool is_loader(const struct safety *safety, const struct object *object)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(safety->process->space, &count);

	for (size_t i = 0; i < count && safety->loader; i++)
		if (mappings[i].object == object && mappings[i].bias == safety->loader)
			return true;
	return text_starts_with(path_base(object->path), "ld-linux");
}

static const char *judge_frame(struct safety *safety, const struct unwound_frame *frame)
{
	const uint64_t offset = frame->offset - frame->is_return;
	const char *file = path_base(frame->object->path);

	if (is_loader(safety, frame->object))
		return "inside the dynamic loader";
	if (text_equal(file, RUNTIME_FILE) && !frame->is_return)
		return "inside Dwell's runtime";
	/* On a function's first instruction it holds nothing yet. */
	if (!frame->is_return && frame->offset == frame->function)
		return NULL;
	if ((text_starts_with(file, "lib") && strstr(file, "malloc")) ||
	    exports_is_near(&safety->exports, frame->object, offset, allocator))
		return in_allocator;
	if (exports_is_near(&safety->exports, frame->object, offset, lock_holders))
		return "inside fork, exit, setuid or the dynamic loader";
	return NULL;
}

static bool is_waiting(long system_call)
{
	return system_call >= 0 && system_call != SYS_mmap && system_call != SYS_munmap &&
	       system_call != SYS_mprotect && system_call != SYS_madvise &&
	       system_call != SYS_rt_sigprocmask;
}

/* Only glibc's innermost frames count, since that code is also at the root of every thread. */
static bool keeps_stacks(struct safety *safety, const struct unwind_result *stack)
{
	for (size_t i = 0; i < stack->count; i++) {
		const struct unwound_frame *frame = &stack->frames[i];

		if (frame->object != stack->frames[0].object)
			break;
		if ((i || frame->offset != frame->function) &&
		    exports_is_near(&safety->exports, frame->object,
				    frame->offset - frame->is_return, stack_keepers))
			return true;
	}
	return false;
}

static uint64_t address_of(const struct safety *safety, const struct unwound_frame *frame)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(safety->process->space, &count);

	for (const struct mapping *mapping = mappings; mapping < mappings + count; mapping++) {
		const uint64_t address = mapping->bias + frame->offset;

		if (mapping->object == frame->object && address >= mapping->start &&
		    address < mapping->end)
			return address;
	}
	return 0;
}

static bool is_in_runtime(const struct unwound_frame *frame)
{
	return text_equal(path_base(frame->object->path), RUNTIME_FILE);
}

static struct danger judge_stack(struct safety *safety, const struct unwind_result *stack)
{
	struct danger danger = { .is_only_for_dlopen = true };
	size_t outside = 0;

	for (size_t i = 0; i < stack->count && stack->frames[i].object; i++) {
		const char *place = judge_frame(safety, &stack->frames[i]);

		if (place || (outside == i && is_in_runtime(&stack->frames[i])))
			outside = i + 1;
		if (place && place != in_allocator)
			danger.is_only_for_dlopen = false;
		if (!danger.place)
			danger.place = place;
	}
	if (!danger.place)
		return (struct danger){ 0 };
	if (outside < stack->count && !stack->frames[outside].is_guessed)
		danger.way_out = address_of(safety, &stack->frames[outside]);
	return danger;
}

struct danger safety_find_lock(struct safety *safety, const struct registers *registers,
			       long system_call)
{
	struct process *process = safety->process;
	const struct unwind_input input = {
		.space = process->space,
		.registers = *registers,
		.read_memory = access_read_memory,
		.context = process,
	};
	struct unwind_result result;

	unwinder_walk(process->collection->unwinder, &input, MAX_FRAMES, &result);
	if (!result.frames[0].object)
		return (struct danger){ .place = "in code that has only just been mapped" };

	const struct danger danger = judge_stack(safety, &result);
	if (!danger.place && !is_waiting(system_call) && keeps_stacks(safety, &result))
		return (struct danger){ .place = "starting or ending a thread",
					.is_only_for_dlopen = true };
	return danger;
}

const char *safety_check_stack(const struct safety *safety, uint64_t sp)
{
	static const char *const cramped = "on a small stack";

	vector_for_each (line, &safety->maps.lines) {
		const struct mapping_report *stack = &line->report;

		if (sp < stack->start || sp >= stack->end)
			continue;
		if (text_equal(stack->path, "[stack]"))
			return NULL;
		/* Without a guard page right below, it may be a small block among other data. */
		const bool is_guarded = line > safety->maps.lines.items &&
					line[-1].report.end == stack->start && line[-1].is_guard;
		return is_guarded && sp - stack->start >= STACK_NEEDED ? NULL : cramped;
	}
	return "on a stack that has only just been mapped";
}
