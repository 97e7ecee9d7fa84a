#include "config.h"

#include "collector/unwind/cfi_row.h"

/* DW_CFA_*. The first three carry an operand in their low six bits. */
enum {
	CFA_ADVANCE = 0x40,
	CFA_OFFSET = 0x80,
	CFA_RESTORE = 0xc0,
	CFA_NOP = 0x00,
	CFA_ADVANCE_1 = 0x02,
	CFA_ADVANCE_2,
	CFA_ADVANCE_4,
	CFA_OFFSET_EXTENDED,
	CFA_RESTORE_EXTENDED,
	CFA_UNDEFINED,
	CFA_SAME_VALUE,
	CFA_REGISTER,
	CFA_REMEMBER_STATE,
	CFA_RESTORE_STATE,
	CFA_DEFINE,
	CFA_DEFINE_REGISTER,
	CFA_DEFINE_OFFSET,
	CFA_DEFINE_EXPRESSION,
	CFA_EXPRESSION,
	CFA_OFFSET_SIGNED,
	CFA_DEFINE_SIGNED,
	CFA_DEFINE_OFFSET_SIGNED,
	CFA_VALUE_OFFSET,
	CFA_VALUE_OFFSET_SIGNED,
	CFA_VALUE_EXPRESSION,
	CFA_GNU_ARGUMENTS_SIZE = 0x2e,
	CFA_GNU_NEGATIVE_OFFSET,
};

enum {
	MAX_REMEMBERED_ROWS = 8 /* compilers nest one deep */
};

struct machine {
	const struct cfi_fde *fde;
	struct dwarf_reader code;
	uint64_t location;
	struct cfi_row row, initial, remembered[MAX_REMEMBERED_ROWS];
	unsigned depth;
};

static int32_t narrow(struct machine *machine, uint64_t value)
{
	if ((int64_t)value != (int32_t)value)
		machine->code.failed = true;
	return (int32_t)value;
}

static uint64_t read_factored(struct machine *machine, bool is_signed)
{
	return dwarf_leb(&machine->code, is_signed) * machine->fde->data_alignment;
}

/* An expression is kept as its distance from the FDE's instructions. */
static uint64_t read_expression(struct machine *machine)
{
	const ptrdiff_t distance = machine->code.next - machine->fde->instructions.next;

	dwarf_slice(&machine->code, dwarf_uleb(&machine->code));
	return (uint64_t)distance;
}

struct dwarf_reader cfi_row_expression(const struct cfi_fde *fde, struct place place)
{
	const uint8_t *start = fde->instructions.next + place.value;
	const bool is_own = start >= fde->instructions.next && start < fde->instructions.end;
	struct dwarf_reader reader = is_own ? fde->instructions : fde->initial_instructions;

	reader.next = start;
	return dwarf_slice(&reader, dwarf_uleb(&reader));
}

static struct place make_place(struct machine *machine, enum place_kind kind, uint64_t value)
{
	return (struct place){ .kind = kind, .value = narrow(machine, value) };
}

static struct place read_place(struct machine *machine, uint8_t opcode, uint64_t number)
{
	switch (opcode) {
	case CFA_OFFSET_EXTENDED:
	case CFA_OFFSET_SIGNED:
		return make_place(machine, PLACE_AT_CFA,
				  read_factored(machine, opcode == CFA_OFFSET_SIGNED));
	case CFA_GNU_NEGATIVE_OFFSET:
		return make_place(machine, PLACE_AT_CFA, -read_factored(machine, false));
	case CFA_VALUE_OFFSET:
	case CFA_VALUE_OFFSET_SIGNED:
		return make_place(machine, PLACE_IS_CFA,
				  read_factored(machine, opcode == CFA_VALUE_OFFSET_SIGNED));
	case CFA_REGISTER:
		return make_place(machine, PLACE_IN_REGISTER, dwarf_uleb(&machine->code));
	case CFA_EXPRESSION:
		return make_place(machine, PLACE_AT_EXPRESSION, read_expression(machine));
	case CFA_VALUE_EXPRESSION:
		return make_place(machine, PLACE_IS_EXPRESSION, read_expression(machine));
	case CFA_UNDEFINED:
		return make_place(machine, PLACE_UNDEFINED, 0);
	case CFA_RESTORE_EXTENDED:
		return machine->initial.registers[number < REGISTER_COUNT ? number : 0];
	default:
		machine->code.failed |= opcode != CFA_SAME_VALUE;
		return make_place(machine, PLACE_SAME, 0);
	}
}

static void place_register(struct machine *machine, uint8_t opcode, uint64_t number)
{
	const struct place place = read_place(machine, opcode, number);

	/* The vector registers do not matter here. */
	if (number < REGISTER_COUNT)
		machine->row.registers[number] = place;
}

static void define_cfa(struct machine *machine, uint8_t opcode)
{
	struct cfi_row *row = &machine->row;

	if (opcode == CFA_DEFINE || opcode == CFA_DEFINE_SIGNED || opcode == CFA_DEFINE_REGISTER)
		row->cfa = make_place(machine, PLACE_IN_REGISTER, dwarf_uleb(&machine->code));
	if (opcode == CFA_DEFINE || opcode == CFA_DEFINE_OFFSET)
		row->cfa_offset = narrow(machine, dwarf_uleb(&machine->code));
	if (opcode == CFA_DEFINE_SIGNED || opcode == CFA_DEFINE_OFFSET_SIGNED)
		row->cfa_offset = narrow(machine, read_factored(machine, true));
	if (opcode == CFA_DEFINE_EXPRESSION)
		row->cfa = make_place(machine, PLACE_IS_EXPRESSION, read_expression(machine));
}

static void advance(struct machine *machine, uint64_t delta)
{
	struct cfi_row *row = &machine->row;
	const bool follows_sp = row->cfa.kind == PLACE_IN_REGISTER && row->cfa.value == REGISTER_SP;

	for (unsigned i = 0; i < PRESERVED_COUNT; i++) {
		struct place *place = &row->registers[preserved_registers[i]];

		place->was_above_sp |= !follows_sp || (int64_t)place->value + row->cfa_offset >= 0;
	}
	machine->location += delta * machine->fde->code_alignment;
}

static void execute_extended(struct machine *machine, uint8_t opcode)
{
	switch (opcode) {
	case CFA_NOP:
		break;
	case CFA_ADVANCE_1:
	case CFA_ADVANCE_2:
	case CFA_ADVANCE_4:
		advance(machine, dwarf_unsigned(&machine->code, 1U << (opcode - CFA_ADVANCE_1)));
		break;
	case CFA_REMEMBER_STATE:
		if (machine->depth == MAX_REMEMBERED_ROWS)
			machine->code.failed = true;
		else
			machine->remembered[machine->depth++] = machine->row;
		break;
	case CFA_RESTORE_STATE:
		if (machine->depth)
			machine->row = machine->remembered[--machine->depth];
		else
			machine->code.failed = true;
		break;
	case CFA_DEFINE ... CFA_DEFINE_EXPRESSION:
	case CFA_DEFINE_SIGNED:
	case CFA_DEFINE_OFFSET_SIGNED:
		define_cfa(machine, opcode);
		break;
	case CFA_GNU_ARGUMENTS_SIZE:
		dwarf_uleb(&machine->code);
		break;
	default:
		place_register(machine, opcode, dwarf_uleb(&machine->code));
	}
}

static bool run(struct machine *machine, struct dwarf_reader code, uint64_t pc)
{
	machine->code = code;
	while (dwarf_more(&machine->code) && machine->location <= pc) {
		const uint8_t opcode = dwarf_byte(&machine->code), operand = opcode & 0x3f;

		if (opcode >= CFA_RESTORE)
			place_register(machine, CFA_RESTORE_EXTENDED, operand);
		else if (opcode >= CFA_OFFSET)
			place_register(machine, CFA_OFFSET_EXTENDED, operand);
		else if (opcode >= CFA_ADVANCE)
			advance(machine, operand);
		else
			execute_extended(machine, opcode);
	}
	return !machine->code.failed;
}

bool cfi_row_at(const struct cfi_fde *fde, uint64_t pc, struct cfi_row *ret)
{
	struct machine machine = { .fde = fde, .location = fde->start };

	if (fde->return_register != REGISTER_PC || !run(&machine, fde->initial_instructions, pc))
		return false;
	machine.initial = machine.row;
	if (!run(&machine, fde->instructions, pc))
		return false;
	*ret = machine.row;
	return true;
}
