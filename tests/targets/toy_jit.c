/*
 * A compiler of one loop, which it runs at one address under several names.
 * Usage: toy_jit SCENARIO. It prints the CPU time of each phase.
 */
#include <elf.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct jit_code_entry {
	struct jit_code_entry *next, *previous;
	const void *file;
	uint64_t size;
};

struct {
	uint32_t version, action;
	struct jit_code_entry *relevant, *first;
	/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
} __jit_debug_descriptor = { .version = 1 };

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((noinline, used)) static void __jit_debug_register_code(void)
{
	__asm__ volatile("" ::: "memory");
}

/* push %rbp; mov %rsp,%rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret */
static const uint8_t loop[] = { 0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3 };
static uint8_t *code;
static char path[64];

static long long cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long turns = 400000000;
static useconds_t rest = 50000;

__attribute__((noinline, noclone)) static void run(const char *phase, size_t slot)
{
	const long long start = cpu_time();

	memcpy(code + 64 * slot, loop, sizeof(loop));
	((void (*)(long))(code + 64 * slot))(turns);
	printf("%s %lld\n", phase, cpu_time() - start);
	if (rest)
		usleep(rest);
}

static void publish(size_t slot, const char *text)
{
	const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0644);

	dprintf(fd, "%lx %zx %s", (unsigned long)(code + 64 * slot), sizeof(loop), text);
	close(fd);
}

static void use_map(void)
{
	publish(0, "first one\n");
	run("first", 0);
	publish(0, "second\n");
	run("second", 0);
	run("late", 1);
	publish(1, "late\n");
	publish(3, "late\n");
	run("again", 3);
	run("half", 2);
	publish(2, "half");
}

static void announce(uint32_t action, struct jit_code_entry *entry)
{
	__jit_debug_descriptor.first = action == 1 ? entry : NULL;
	__jit_debug_descriptor.relevant = entry;
	__jit_debug_descriptor.action = action;
	__jit_debug_register_code();
}

/* Every object has the same place and size, as it might from malloc. */
static void run_registered(const char *name, int is_freed_early)
{
	static struct image {
		Elf64_Ehdr header;
		Elf64_Shdr sections[4];
		Elf64_Sym symbols[2];
		char names[32];
	} image = {
		.header = { .e_ident = { 0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
			    .e_type = ET_REL,
			    .e_machine = EM_X86_64,
			    .e_version = EV_CURRENT,
			    .e_shoff = offsetof(struct image, sections),
			    .e_ehsize = sizeof(Elf64_Ehdr),
			    .e_shentsize = sizeof(Elf64_Shdr),
			    .e_shnum = 4,
			    .e_shstrndx = 3 },
		.sections[1] = { .sh_name = 1,
				 .sh_type = SHT_NOBITS,
				 .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
				 .sh_size = sizeof(loop) },
		.sections[2] = { .sh_type = SHT_SYMTAB,
				 .sh_offset = offsetof(struct image, symbols),
				 .sh_size = 2 * sizeof(Elf64_Sym),
				 .sh_link = 3,
				 .sh_info = 1,
				 .sh_entsize = sizeof(Elf64_Sym) },
		.sections[3] = { .sh_type = SHT_STRTAB,
				 .sh_offset = offsetof(struct image, names),
				 .sh_size = 32 },
		.symbols[1] = { .st_name = 7,
				.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
				.st_shndx = 1,
				.st_size = sizeof(loop) },
		.names = "\0.text",
	};
	static struct jit_code_entry entry = { .file = &image, .size = sizeof(image) };

	image.sections[1].sh_addr = (uintptr_t)code;
	snprintf(image.names + 7, sizeof(image.names) - 7, "%s", name);
	announce(1, &entry);
	if (is_freed_early) {
		usleep(300000);
		image.header.e_ident[EI_MAG0] = 0;
	}
	run(name, 0);
	announce(2, &entry);
}

static void use_interface(void)
{
	static struct jit_code_entry circle = { &circle, NULL, "no object", 9 };

	run_registered("first", 0);
	run_registered("second", 0);
	run_registered("freed", 1);
	announce(1, &circle);
	usleep(100000);
	run("unregistered", 0);
}

/* Code that lives for a millisecond or two takes turns with code that hardly runs. */
static void use_interface_briefly(void)
{
	rest = 0;
	for (int i = 0; i < 100; i++) {
		turns = 4000000;
		run_registered("brief", 0);
		turns = 1;
		run_registered("idle", 0);
	}
}

/* A map that must not be believed. */
static int spoil_map(const char *how)
{
	if (!strcmp(how, "fifo"))
		return mkfifo(path, 0644);
	if (!strcmp(how, "garbage")) {
		publish(0, "\nzz 10 wrong\nffffffffffffffff 10 wrong\n");
		return truncate(path, 200000);
	}
	publish(0, "wrong\n");
	if (!strcmp(how, "foreign"))
		return chown(path, 12345, 12345);
	return utimensat(AT_FDCWD, path, (struct timespec[2]){ { 1, 0 }, { time(NULL) - 60, 0 } },
			 0);
}

int main(int argc, char **argv)
{
	code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0);
	if (argc != 2 || code == MAP_FAILED)
		return 2;
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	unlink(path);
	printf("pid %d\n", getpid());
	if (!strcmp(argv[1], "map"))
		use_map();
	else if (!strcmp(argv[1], "interface"))
		use_interface();
	else if (!strcmp(argv[1], "brief"))
		use_interface_briefly();
	else if (!spoil_map(argv[1]))
		run("spoilt", 0);
	return 0;
}
