/* Machine code as text, in the syntax that GDB and objdump use. */
#pragma once

#include "collector/base/cursor.h"
#include "collector/base/error.h"
#include "collector/base/vector.h"

struct instruction {
	uint64_t address;
	const uint8_t *bytes;
	uint8_t size;
	bool is_call;
	uint64_t target; /* of a direct jump or call, or 0 */
	uint64_t slot;	 /* where an indirect one reads its target, if that is fixed; or 0 */
	char *text;
};

typedef VECTOR(struct instruction) instruction_list;

/* Append all of @code, which is at @address. Unknown bytes become entries too. */
MUST_CHECK struct error *instructions_decode(instruction_list *list, struct cursor code,
					     uint64_t address);
void instructions_deinit(instruction_list *list);
