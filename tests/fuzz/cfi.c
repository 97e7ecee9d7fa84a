/* The reduction of CFI to rules. The input is an .eh_frame, a .debug_frame or an .eh_frame_hdr. */
#include "config.h"

#include "collector/unwind/rule.h"
#include "tests/fuzz/fuzz.h"

static void reduce(const struct cfi_fde *fde)
{
	const uint64_t size = fde->end - fde->start;

	for (uint64_t step = 0; step < 4; step++)
		if (rule_from_fde(fde, fde->start + size / 4 * step).kind > RULE_COMPLEX)
			abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct cfi_section section = { .data = data, .size = size, .address = 0x100000 };
	struct cfi_index index;
	struct cfi_fde fde;
	uint64_t eh_frame;

	if (cfi_parse_header(&section, &eh_frame, &index)) {
		const size_t rank = cfi_index_rank(&index, section.address);

		if (rank && cfi_index_fde(&index, rank - 1, &section, &fde))
			reduce(&fde);
	}
	for (int is_debug_frame = 0; is_debug_frame < 2; is_debug_frame++) {
		section.is_debug_frame = is_debug_frame;
		for (size_t position = 0; cfi_next_fde(&section, &position, &fde);)
			reduce(&fde);
	}
	return 0;
}
