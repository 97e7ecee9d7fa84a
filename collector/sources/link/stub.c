#include "config.h"

#include "collector/sources/link/stub.h"

#include "collector/format/ring.h"
#include "collector/sources/access.h"

/* Follows the code. */
struct stub_data {
	uint64_t errno_location, dlopen, dlsym, dlerror;
	uint64_t key;
	uint64_t entry; /* of a runtime that is loaded already, or 0 */
	char symbol[24];
	char path[];
};

_Static_assert(sizeof(RUNTIME_ATTACH_SYMBOL) <= 24, "the name fits");

__asm__(".pushsection .rodata\n"
	".balign 8\n"
	"stub_function:\n"
	"	push %rbx\n"
	"	push %rbp\n"
	"	push %rax\n"
	"	call *stub_end(%rip)\n"
	"	mov %rax, %rbx\n"
	"	mov (%rax), %ebp\n"
	"	mov stub_end+40(%rip), %rax\n"
	"	test %rax, %rax\n"
	"	jnz 3f\n"
	"	lea stub_end+72(%rip), %rdi\n"
	"	mov $0x1002, %esi\n" /* RTLD_NOW | RTLD_NODELETE */
	"	call *stub_end+8(%rip)\n"
	"	test %rax, %rax\n"
	"	jz 1f\n"
	"	mov %rax, %rdi\n"
	"	lea stub_end+48(%rip), %rsi\n"
	"	call *stub_end+16(%rip)\n"
	"	test %rax, %rax\n"
	"	jz 1f\n"
	"3:	mov stub_end+32(%rip), %rdi\n"
	"	call *%rax\n"
	"	jmp 2f\n"
	"1:	call *stub_end+24(%rip)\n"
	"2:	mov %ebp, (%rbx)\n"
	"	pop %rbp\n"
	"	pop %rbp\n"
	"	pop %rbx\n"
	"	ret\n"
	"stub_detour:\n"
	"	cld\n"
	"	fninit\n"
	"	call stub_function\n"
	"	mov %rax, %rdi\n"
	"	mov $15, %eax\n" /* rt_sigreturn */
	"	syscall\n"
	"stub_detour_end:\n"
	"	ud2\n"
	".balign 8\n"
	"stub_end:\n"
	".popsection\n");

extern const uint8_t stub_function[] __attribute__((visibility("hidden"))),
	stub_detour[] __attribute__((visibility("hidden"))),
	stub_detour_end[] __attribute__((visibility("hidden"))),
	stub_end[] __attribute__((visibility("hidden")));

static size_t offset_of_label(const uint8_t *label)
{
	return (uintptr_t)label - (uintptr_t)stub_function;
}

/* Between the end of the segment and the end of its last page. */
static uint64_t spare_bytes(const struct mapping *mapping)
{
	const struct object *object = mapping->object;

	for (size_t i = 0; i < object->segment_count && object->path[0] == '/'; i++) {
		const struct segment *segment = &object->segments[i];
		const uint64_t end = mapping->bias + segment->offset + segment->file_size;

		if (segment->is_executable && end > mapping->start && end <= mapping->end &&
		    mapping->end - end < (uint64_t)getpagesize())
			return mapping->end - end;
	}
	return 0;
}

/* In an object that is never unloaded: the program, which comes first, or glibc. */
static uint64_t find_room(const struct address_space *space, uint64_t in_libc, size_t size)
{
	size_t count;
	const struct mapping *mappings = address_space_mappings(space, &count);

	for (size_t i = count; i-- > 0;) {
		const struct mapping *mapping = &mappings[i];
		const bool stays = i == 0 ||
				   (in_libc >= mapping->start && in_libc < mapping->end) ||
				   strstr(mapping->object->path, "/ld-linux");

		if (stays && spare_bytes(mapping) >= size + 16)
			return (mapping->end - size) & ~UINT64_C(15);
	}
	return 0;
}

struct error *stub_plant(struct process *process, struct exports *exports, const char *runtime,
			 uint64_t key, struct stub *ret)
{
	AUTO_DEINIT(buffer_deinit) struct buffer bytes = { 0 };
	const struct stub_data data = {
		.errno_location = exports_find_in_libc(exports, "__errno_location"),
		.dlopen = exports_find_in_libc(exports, "dlopen"),
		.dlsym = exports_find_in_libc(exports, "dlsym"),
		.dlerror = exports_find_in_libc(exports, "dlerror"),
		.key = key,
		.entry = exports_find_in_runtime(exports, RUNTIME_ATTACH_SYMBOL),
		.symbol = RUNTIME_ATTACH_SYMBOL,
	};

	if (!data.errno_location || !data.dlopen || !data.dlsym || !data.dlerror)
		return error_new(
			"it has not loaded glibc yet, or its glibc has since been replaced");
	buffer_append(&bytes, stub_function, offset_of_label(stub_end));
	buffer_append(&bytes, &data, sizeof(data));
	buffer_append(&bytes, runtime, strlen(runtime) + 1);

	const uint64_t start = find_room(process->space, data.dlopen, bytes.size);
	if (!start)
		return error_new("its code has no room for %zu more bytes", bytes.size);
	if (pwrite(access_memory(process), bytes.data, bytes.size, (off_t)start) !=
	    (ssize_t)bytes.size)
		return error_from_errno(errno, "cannot write to its memory");

	const struct mapping *host = address_space_find(process->space, start);
	process->stub_object = host->object;
	process->stub_offset = start - host->bias;
	process->stub_size = bytes.size;
	*ret = (struct stub){
		.function = start,
		.detour = start + offset_of_label(stub_detour),
		.detour_end = start + offset_of_label(stub_detour_end),
	};
	return NULL;
}
