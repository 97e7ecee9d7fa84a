/*
 * bpf_spin MS [COMMAND]: loads a BPF program called `spinner`, has the kernel run it for so much
 * CPU time, and keeps it loaded while COMMAND runs.
 */
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
	LENGTH = 1000
};

static int load(void)
{
	static struct bpf_insn code[LENGTH];
	static union bpf_attr attr;

	code[0] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1 };
	for (int i = 1; i < LENGTH - 1; i++)
		code[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MUL | BPF_K, .imm = 1000003 };
	code[LENGTH - 1] = (struct bpf_insn){ .code = BPF_JMP | BPF_EXIT };
	attr.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = LENGTH;
	attr.license = (uintptr_t) "GPL";
	strcpy(attr.prog_name, "spinner");
	return (int)syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
}

int main(int argc, char **argv)
{
	static char packet[64];
	static union bpf_attr attr;
	const int fd = load();
	const clock_t end = clock() + atol(argv[1]) * (CLOCKS_PER_SEC / 1000);

	attr.test.prog_fd = (uint32_t)fd;
	attr.test.data_in = (uintptr_t)packet;
	attr.test.data_size_in = sizeof(packet);
	attr.test.repeat = 10000;
	while (clock() < end) {
		if (fd < 0 || syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof(attr))) {
			perror("bpf");
			return EXIT_FAILURE;
		}
	}
	return argc > 2 && system(argv[2]);
}
