#include "config.h"

#include "collector/arch/hotspot.h"

#include <string.h>

#define TAKES(code, text) takes(code, text, sizeof(text) - 1)

static bool takes(struct code *code, const char *bytes, size_t size)
{
	if (code->at + size > code->size || memcmp(code->bytes + code->at, bytes, size) != 0)
		return false;
	code->at += size;
	return true;
}

static bool takes_number(struct code *code, size_t size, uint32_t *ret)
{
	*ret = 0;
	if (code->at + size > code->size)
		return false;
	memcpy(ret, code->bytes + code->at, size);
	code->at += size;
	return true;
}

/* mov %rsp, %rbp */
static bool takes_copy(struct code *code)
{
	return TAKES(code, "\x48\x8b\xec") || TAKES(code, "\x48\x89\xe5");
}

/* push %rbp; mov %rsp, %rbp */
static bool is_pushing(struct code code, struct hotspot_prologue *ret)
{
	if (!TAKES(&code, "\x55"))
		return false;
	*ret = (struct hotspot_prologue){ .grown = code.at, .depth = 8, .saved = code.at };
	if (!takes_copy(&code))
		return false;
	ret->body = code.at;
	return true;
}

/* sub $SIZE, %rsp; mov %rbp, SIZE-8(%rsp); mov %rsp, %rbp; add $SIZE-8, %rbp */
static bool is_subtracting(struct code code, struct hotspot_prologue *ret)
{
	uint32_t slot;

	if (!(TAKES(&code, "\x48\x81\xec") && takes_number(&code, 4, &ret->depth)) &&
	    !(TAKES(&code, "\x48\x83\xec") && takes_number(&code, 1, &ret->depth)))
		return false;
	ret->grown = code.at;
	if (!(TAKES(&code, "\x48\x89\x6c\x24") && takes_number(&code, 1, &slot)) &&
	    !(TAKES(&code, "\x48\x89\xac\x24") && takes_number(&code, 4, &slot)) &&
	    !(TAKES(&code, "\x48\x89\x2c\x24") && takes_number(&code, 0, &slot)))
		return false;
	ret->saved = code.at;
	if (slot + 8 != ret->depth || !takes_copy(&code))
		return false;
	if (TAKES(&code, "\x48\x83\xc5"))
		code.at += 1;
	else if (TAKES(&code, "\x48\x81\xc5"))
		code.at += 4;
	ret->body = code.at;
	return true;
}

struct hotspot_prologue hotspot_read_prologue(struct code code)
{
	struct hotspot_prologue prologue;

	for (; code.at < code.size; code.at++)
		if (is_pushing(code, &prologue) || is_subtracting(code, &prologue))
			return prologue;
	return (struct hotspot_prologue){ 0 };
}
