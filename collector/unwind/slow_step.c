#include "config.h"

#include "collector/unwind/slow_step.h"

#include <libunwind.h>
#include <string.h>

#include "collector/base/alloc.h"
#include "collector/base/cleanup.h"
#include "collector/unwind/cfi_row.h"

/* Exported for remote unwinders, but declared in no installed header. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t pc, unw_dyn_info_t *table,
			unw_proc_info_t *ret, int need_unwind_info, void *argument);

/* libunwind finds an FDE through a table in the target. Ours has one entry, at no real address. */
#define TABLE_ADDRESS UINT64_C(0x8000000000000000)
/* What an unknown register reads as: libunwind copies registers that it does not need. */
#define UNKNOWN_VALUE UINT64_C(0x8badbadbadbadbad)

struct slow_stepper {
	unw_addr_space_t space;
};

struct request {
	const struct cfi_section *section;
	const struct cfi_fde *fde;
	uint64_t bias;
	const struct frame *frame;
	struct stack_memory *memory;
	bool is_searching, has_found, lacked_memory;
};

static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *ret,
			  int need_unwind_info, void *argument)
{
	struct request *request = argument;
	unw_dyn_info_t table = {
		.start_ip = request->fde->start + request->bias,
		.end_ip = request->fde->end + request->bias,
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.u.rti = { .segbase = request->section->address + request->bias,
			   .table_data = TABLE_ADDRESS,
			   .table_len = 1 },
	};

	request->is_searching = true;
	const int status = search_unwind_table(space, pc, &table, ret, need_unwind_info, argument);

	request->is_searching = false;
	request->has_found = status >= 0;
	/* After UNW_ENOINFO, libunwind would guess. */
	return status < 0 ? -UNW_EINVAL : 0;
}

static void release_procedure(unw_addr_space_t space UNUSED, unw_proc_info_t *procedure UNUSED,
			      void *argument UNUSED)
{
}

static int find_dynamic_list(unw_addr_space_t space UNUSED, unw_word_t *ret UNUSED,
			     void *argument UNUSED)
{
	return -UNW_ENOINFO;
}

/* libunwind reads aligned words, which may stick out at either end of the section. */
static bool read_section(const struct request *request, uint64_t address, unw_word_t *ret)
{
	const uint64_t position = address - request->bias - request->section->address;
	bool is_inside = false;

	*ret = 0;
	for (unsigned i = 0; i < sizeof(*ret); i++) {
		if (position + i < request->section->size) {
			*ret |= (unw_word_t)request->section->data[position + i] << 8 * i;
			is_inside = true;
		}
	}
	return is_inside;
}

static int access_memory(unw_addr_space_t space UNUSED, unw_word_t address, unw_word_t *value,
			 int is_write, void *argument)
{
	struct request *request = argument;

	if (is_write)
		return -UNW_EINVAL;
	if (address == TABLE_ADDRESS) {
		const struct cfi_index_entry entry = {
			(int32_t)(request->fde->start - request->section->address),
			(int32_t)request->fde->position,
		};

		memcpy(value, &entry, sizeof(entry));
		return 0;
	}
	/* The search also reads the address of the personality routine, which may as well be 0. */
	if (read_section(request, address, value) || request->is_searching ||
	    stack_memory_word(request->memory, address, value))
		return 0;
	request->lacked_memory = address >> 63 == 0;
	return -UNW_EINVAL;
}

static int access_register(unw_addr_space_t space UNUSED, unw_regnum_t number, unw_word_t *value,
			   int is_write, void *argument)
{
	const struct request *request = argument;

	if (is_write || number < 0 || number >= REGISTER_COUNT)
		return -UNW_EBADREG;
	if (frame_get(request->frame, request->memory, (unsigned)number, value) != STEP_DONE)
		*value = UNKNOWN_VALUE;
	/* libunwind takes the first pc for an interrupted one. */
	if (number == REGISTER_PC)
		*value -= request->frame->is_return;
	return 0;
}

static int access_float(unw_addr_space_t space UNUSED, unw_regnum_t number UNUSED,
			unw_fpreg_t *value UNUSED, int is_write UNUSED, void *argument UNUSED)
{
	return -UNW_EBADREG;
}

struct slow_stepper *slow_stepper_create(void)
{
	unw_accessors_t accessors = {
		.find_proc_info = find_procedure,
		.put_unwind_info = release_procedure,
		.get_dyn_info_list_addr = find_dynamic_list,
		.access_mem = access_memory,
		.access_reg = access_register,
		.access_fpreg = access_float,
	};
	struct slow_stepper *stepper = NEW(struct slow_stepper);

	stepper->space = unw_create_addr_space(&accessors, 0);
	/* Its cache goes by address, and we serve many processes. */
	if (stepper->space)
		unw_set_caching_policy(stepper->space, UNW_CACHE_NONE);
	return stepper;
}

void slow_stepper_destroy(struct slow_stepper *stepper)
{
	if (stepper && stepper->space)
		unw_destroy_addr_space(stepper->space);
	free(stepper);
}

/* libunwind 1.6 gives the caller's value of the holding register instead of the callee's. */
static void copy_moved_registers(const struct request *request, struct frame *caller)
{
	const struct frame *frame = request->frame;
	struct cfi_row row;

	if (!cfi_row_at(request->fde, frame_pc(frame) - frame->is_return - request->bias, &row))
		return;
	for (unsigned i = 0; i < REGISTER_COUNT; i++) {
		const struct place place = row.registers[i];
		uint64_t value;

		if (place.kind != PLACE_IN_REGISTER)
			continue;
		caller->registers.known &= ~(UINT64_C(1) << i);
		if (frame_get(frame, request->memory, (unsigned)place.value, &value) == STEP_DONE)
			frame_set(caller, i, value);
	}
}

enum step slow_step(struct slow_stepper *stepper, const struct cfi_section *section,
		    const struct cfi_fde *fde, uint64_t bias, struct frame *frame,
		    struct stack_memory *memory)
{
	struct request request = {
		.section = section, .fde = fde, .bias = bias, .frame = frame, .memory = memory
	};
	struct frame caller = { .is_return = !fde->is_signal_frame };
	unw_cursor_t cursor;

	if (!stepper->space || section->is_debug_frame ||
	    unw_init_remote(&cursor, stepper->space, &request) < 0 || unw_step(&cursor) < 0 ||
	    !request.has_found)
		return request.lacked_memory ? STEP_UNREADABLE : STEP_FAILED;
	for (unsigned i = 0; i < REGISTER_COUNT; i++) {
		const bool survives = fde->is_signal_frame || PRESERVED_MASK >> i & 1 ||
				      i == REGISTER_SP || i == REGISTER_PC;
		unw_word_t value;

		if (survives && !unw_get_reg(&cursor, (int)i, &value) && value != UNKNOWN_VALUE)
			frame_set(&caller, i, value);
	}
	copy_moved_registers(&request, &caller);
	if (!registers_has(&caller.registers, REGISTER_PC) ||
	    !registers_has(&caller.registers, REGISTER_SP))
		return STEP_FAILED;
	*frame = caller;
	return STEP_DONE;
}
