/*
 * Runs floating-point instructions of every form on awkward operands. It prints a checksum of each
 * one's results, registers and flags, and how many exceptions it raised, by its own flags.
 */
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
	LANES = 8,
	FLUSH_TO_ZERO = 0x8040,
};

static const double values[] = { 0, -1, 3, DBL_MAX, DBL_MIN, 0.5, 1e-30, INFINITY, NAN };
static const struct {
	const char *name;
	int flag;
} exceptions[] = { { "invalid", FE_INVALID },
		   { "divbyzero", FE_DIVBYZERO },
		   { "overflow", FE_OVERFLOW },
		   { "underflow", FE_UNDERFLOW } };
static unsigned long counts[4];

static _Alignas(64) double left[LANES], result[LANES];
__attribute__((used)) static _Alignas(64) double right[LANES];
__attribute__((used)) static __thread double threads_right;
static uint64_t integers[6];

/* The operands are in xmm0, in xmm9 and in memory at each kind of address. */
#define FORM(name, load, store, text) \
	static void name(void) \
	{ \
		register uint64_t r14 __asm__("r14") = 14, r12 __asm__("r12") = (uint64_t)right; \
		uint64_t rax = 1, rsi = 0, rdi = 3, rbx = 4, flags; \
		__asm__ volatile("lea -256(%%rsp), %%rsp; push right(%%rip);" load "stc;" text \
				 "; pushf; pop %[flags]; lea 264(%%rsp), %%rsp;" store \
				 : "+a"(rax), "+S"(rsi), "+D"(rdi), "+b"(rbx), \
				   "+r"(r14), [flags] "=&d"(flags) \
				 : [left] "c"(left), [result] "r"(result), "r"(r12) \
				 : "xmm0", "xmm9", "cc", "memory"); \
		memcpy(integers, (uint64_t[]){ rax, rsi, rdi, rbx, r14, flags & 1 }, \
		       sizeof(integers)); \
		if (strstr(text, "comis")) \
			integers[5] = flags & 0x8d5; \
	}
#define SSE(name, text) \
	FORM(name, "movapd (%[left]), %%xmm0; movapd (%%r12), %%xmm9;", \
	     "movapd %%xmm0, (%[result]); movapd %%xmm9, 16(%[result])", text)
#define WIDE(name, width, text) \
	FORM(name, "vmovapd (%[left]), %%" width "mm0; vmovapd (%%r12), %%" width "mm9;", \
	     "vmovapd %%" width "mm0, (%[result]); vzeroupper", text)
#define AVX(name, text) WIDE(name, "y", text)
#define AVX512(name, text) WIDE(name, "z", text)

#define FORMS(X) \
	X(SSE, "sse2", divide, "divsd %%xmm9, %%xmm0") \
	X(SSE, "sse2", packed, "mulpd %%xmm0, %%xmm9") \
	X(SSE, "sse2", relative, "mulsd right(%%rip), %%xmm0") \
	X(SSE, "sse2", relative_with_rex_b, \
	  ".byte 0xf2, 0x41, 0x0f, 0x5e, 5; .long right - . - 4") \
	X(SSE, "sse2", relative_with_immediate, "cmpltpd right(%%rip), %%xmm9") \
	X(SSE, "sse2", on_stack, "divsd (%%rsp), %%xmm0") \
	X(SSE, "sse2", on_stack_indexed, "cvttsd2si (%%rsp, %%rsi, 8), %%rdi") \
	X(SSE, "sse2", based_on_r12, "divpd (%%r12), %%xmm0") \
	X(SSE, "sse2", without_base, "subsd 0(, %%r12, 1), %%xmm0") \
	X(SSE, "sse2", far_displacement, "%{disp32%} mulsd -8(%%r12, %%rdi, 8), %%xmm0") \
	X(SSE, "sse2", thread_local, "divsd %%fs:threads_right@tpoff, %%xmm0") \
	X(SSE, "sse2", compare, "comisd %%xmm9, %%xmm0") \
	X(SSE, "sse2", to_rsi, "cvttsd2si right(%%rip), %%rsi") \
	X(SSE, "sse2", to_r14d, "cvtsd2si right(%%rip), %%r14d") \
	X(SSE, "sse2", to_mmx, "cvtpd2pi %%xmm9, %%mm1; movq %%mm1, %%rax; emms") \
	X(SSE, "sse2", narrow, "cvtsd2ss %%xmm9, %%xmm0") \
	X(SSE, "sse2", root, "sqrtpd %%xmm9, %%xmm0") \
	X(SSE, "sse4.1", dot, "dppd $0x11, right(%%rip), %%xmm0") \
	X(AVX, "avx", wide, "vdivpd right(%%rip), %%ymm0, %%ymm0") \
	X(AVX, "avx", three_byte_prefix, "vmulpd (%%r12), %%ymm9, %%ymm0") \
	X(AVX, "avx", clears_upper_half, "vdivsd %%xmm9, %%xmm0, %%xmm0") \
	X(AVX, "avx", wide_compare, "vcmpltpd (%%r12), %%ymm0, %%ymm0") \
	X(AVX, "fma", fused, "vfmadd231pd right(%%rip), %%ymm0, %%ymm0") \
	X(AVX, "fma", to_memory, "vcvtps2ph $0, %%xmm9, (%%rsp); mov (%%rsp), %%rax") \
	X(AVX512, "avx512f", widest, "vdivpd right(%%rip), %%zmm0, %%zmm0") \
	X(AVX512, "avx512f", broadcast, "vmulpd (%%rsp)%{1to8%}, %%zmm0, %%zmm0") \
	X(AVX512, "avx512f", under_mask, \
	  "kmovw %%edi, %%k1; vcmpltpd %%zmm9, %%zmm0, %%k2%{%%k1%}; kmovw %%k2, %%eax")

#define DEFINE(family, feature, name, text) family(name, text)
FORMS(DEFINE)

static uint64_t mix(uint64_t sum, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		sum = (sum ^ ((const uint8_t *)data)[i]) * 0x100000001b3;
	return sum;
}

/* With flags set beforehand, they tell nothing of what was raised. That is known from without. */
static uint64_t run_once(void (*form)(void), uint64_t sum)
{
	static const int presets[] = { 0, FE_UNDERFLOW | FE_INEXACT };
	int raised = 0;

	for (size_t i = 0; i < 2; i++) {
		fenv_t environment;

		fegetenv(&environment);
		environment.__mxcsr = (environment.__mxcsr & ~0x3fU) | (unsigned)presets[i];
		fesetenv(&environment);
		errno = 77;
		form();
		fegetenv(&environment);
		raised = i ? raised : fetestexcept(FE_ALL_EXCEPT);
		sum = (sum ^ environment.__mxcsr) * 31 + (unsigned)errno;
		sum = mix(mix(sum, result, sizeof(result)), integers, sizeof(integers));
		for (size_t j = 0; j < 4; j++)
			counts[j] += !!(raised & exceptions[j].flag);
	}
	return sum;
}

static void run(const char *name, void (*form)(void))
{
	const size_t count = sizeof(values) / sizeof(*values);
	uint64_t sum = 1;

	for (size_t i = 0; i < count * count; i++) {
		for (size_t lane = 0; lane < LANES; lane++) {
			left[lane] = values[(i + lane) % count];
			right[lane] = values[(i / count + 2 * lane) % count];
		}
		threads_right = right[0];
		sum = run_once(form, sum);
	}
	printf("%s %016llx\n", name, (unsigned long long)sum);
}

#define RUN(family, feature, name, text) \
	if (__builtin_cpu_supports(feature)) \
		run(#name, name);

int main(void)
{
	fenv_t environment;

	FORMS(RUN)
	fesetround(FE_DOWNWARD);
	run("rounded", packed);
	fegetenv(&environment);
	environment.__mxcsr |= FLUSH_TO_ZERO;
	fesetenv(&environment);
	run("flushed", packed);
	for (size_t i = 0; i < 4; i++)
		printf("%s %lu\n", exceptions[i].name, counts[i]);
	return 0;
}
