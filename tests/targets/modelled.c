/*
 * Loops whose cost on the machine model is known, without a C library. Each goes round 12,000
 * times for each word of the command line.
 */
#define FUNCTION(name, body) \
	__asm__(".text; .globl " #name "; .type " #name ", @function\n" #name ":\n" body \
		"\n.size " #name ", . - " #name)
#define LOOP(body) "mov %rbx, %rsi; 1: " body "; dec %rsi; jnz 1b; ret"

void *ring = &ring;
char filled[1 << 20];

__asm__(".text; .balign 4096");
FUNCTION(_start,
	 "imul $12000, (%rsp), %rbx; lea ring(%rip), %rdi; call outer; call issue;"
	 "call divider; call forked; call fill; call far; mov $60, %eax; xor %edi, %edi; syscall");
FUNCTION(outer, "call chase; call chase; ret");
/* 4 cycles: the latency of a load. */
FUNCTION(chase, LOOP("mov (%rdi), %rdi"));
/* 2 cycles: twelve instructions. */
FUNCTION(issue, LOOP(".rept 10; nop; .endr"));
/* 4 cycles: the divisions overlap, but there is one divider. */
FUNCTION(divider, LOOP("movapd %xmm1, %xmm0; divsd %xmm2, %xmm0"));
/* 3 cycles, and 3 more every fourth time: a chain through three blocks. */
FUNCTION(
	forked,
	LOOP("imul %rax, %rax; test $3, %sil; forked_branch: jnz forked_join; imul %rax, %rax; forked_join: nop"));
/* A cycle for 32 bytes. */
FUNCTION(fill, "lea filled(%rip), %rdi; mov %rbx, %rcx; rep stosq; ret");
__asm__(".balign 4096");
FUNCTION(unused, "nop; nop; nop; ret");
__asm__(".balign 4096");
FUNCTION(far, "ret");
