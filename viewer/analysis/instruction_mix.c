#include "config.h"

#include "viewer/analysis/instruction_mix.h"

#include <gelf.h>

#include "collector/base/text.h"
#include "collector/format/kind_count.h"
#include "viewer/analysis/scan.h"
#include "viewer/symbols/image.h"

struct visit {
	void (*add)(struct visit *visit, const struct executed *instruction, uint64_t stack,
		    uint64_t count);
	void *result;
	const struct experiment *experiment;
	struct module *const *modules;
	struct map indexes;	  /* one more than the entry's, by mnemonic or by module */
	VECTOR(struct map) lines; /* by entry, then by line: a bit for each byte that ran */
};

static void take_batch(void *context, const struct event_batch *batch)
{
	struct visit *visit = context;

	for (size_t row = 0; batch->kind == visit->experiment->model->kind && row < batch->rows;
	     row++) {
		const uint64_t count = batch->fields[COUNT_FIELD_INSTRUCTIONS][row];

		if (count)
			visit->add(visit, ideal_instruction(visit->experiment, batch->stacks[row]),
				   batch->stacks[row], count);
	}
}

static struct error *visit_all(const struct session *session, struct visit *visit,
			       bool *ret_has_counts)
{
	struct error *err = NULL;

	for (size_t i = 0; !err && i < session->experiments.count; i++) {
		visit->experiment = session->experiments.items[i];
		visit->modules = session->modules.items[i];
		if (!ideal_is_attached(visit->experiment))
			continue;
		*ret_has_counts = true;
		err = scan_events(session, i, EVENTS_SUMMED, take_batch, visit);
	}
	map_deinit(&visit->indexes);
	return err;
}

static struct mix_entry *entry_of(struct visit *visit, const struct executed *instruction)
{
	struct instruction_mix *mix = visit->result;
	uint64_t key = hash_bytes(instruction->mnemonic, strlen(instruction->mnemonic));

	for (;; key = hash_next(key)) {
		struct map_entry *index = map_insert(&visit->indexes, key);

		if (!index->value) {
			vector_push(&mix->mnemonics,
				    (struct mix_entry){ .class = instruction->class });
			memcpy(vector_last(&mix->mnemonics).mnemonic, instruction->mnemonic,
			       MNEMONIC_SIZE);
			index->value = mix->mnemonics.count;
		}
		struct mix_entry *entry = &mix->mnemonics.items[index->value - 1];
		if (entry->class == instruction->class &&
		    text_equal(entry->mnemonic, instruction->mnemonic))
			return entry;
	}
}

static void add_to_mix(struct visit *visit, const struct executed *instruction,
		       uint64_t stack UNUSED, uint64_t count)
{
	struct instruction_mix *mix = visit->result;
	struct mix_entry *const entries[] = {
		&mix->total,
		&mix->classes[instruction->class],
		instruction->loads ? &mix->loads : NULL,
		instruction->stores ? &mix->stores : NULL,
		*instruction->mnemonic ? entry_of(visit, instruction) : NULL,
	};

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		if (!entries[i])
			continue;
		entries[i]->count += count;
		entries[i]->cycles += (double)count * instruction->cycles;
	}
}

static int compare_entries(const void *left, const void *right)
{
	const struct mix_entry *a = left, *b = right;

	return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->mnemonic, b->mnemonic) ?: COMPARE(a->class, b->class);
}

struct error *instruction_mix_read(const struct session *session, struct instruction_mix *mix)
{
	struct visit visit = { add_to_mix, .result = mix };
	struct error *err = visit_all(session, &visit, &mix->has_counts);

	for (enum operation_class class = 0; class < OPERATION_CLASS_COUNT; class ++)
		mix->classes[class].class = class;
	qsort(mix->classes, OPERATION_CLASS_COUNT, sizeof(*mix->classes), compare_entries);
	vector_sort(&mix->mnemonics, compare_entries);
	return err;
}

void instruction_mix_deinit(struct instruction_mix *mix)
{
	vector_deinit(&mix->mnemonics);
}

static void add_to_set(struct visit *visit, const struct executed *instruction, uint64_t stack,
		       uint64_t count)
{
	struct working_set *set = visit->result;

	if (!instruction->size) {
		set->unread += count;
		return;
	}
	const struct frame *frame =
		&visit->experiment->frames.items[visit->experiment->stacks.items[stack].frame];
	struct map_entry *index =
		map_insert(&visit->indexes, (uintptr_t)visit->modules[frame->object]);
	if (!index->value) {
		vector_push(&set->objects,
			    (struct object_text){ .module = visit->modules[frame->object] });
		vector_push(&visit->lines, (struct map){ 0 });
		index->value = set->objects.count;
	}
	for (uint64_t at = frame->offset; at < frame->offset + instruction->size; at++)
		map_insert(&visit->lines.items[index->value - 1], at / TEXT_LINE_SIZE)->value |=
			UINT64_C(1) << at % TEXT_LINE_SIZE;
}

static uint64_t pages_for(uint64_t bytes)
{
	return (bytes + TEXT_PAGE_SIZE - 1) / TEXT_PAGE_SIZE;
}

static uint64_t text_pages_of(Elf *elf)
{
	uint64_t pages = 0;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			pages += pages_for(segment.p_vaddr % TEXT_PAGE_SIZE + segment.p_memsz);
	return pages;
}

static void measure(struct object_text *text, const struct map *lines, struct symbols *symbols)
{
	AUTO_DEINIT(map_deinit) struct map pages = { 0 };

	map_for_each (line, lines) {
		map_insert(&pages, line->key * TEXT_LINE_SIZE / TEXT_PAGE_SIZE);
		text->bytes += __builtin_popcountll(line->value);
	}
	text->lines = lines->count;
	text->pages = pages.count;
	text->packed_pages = pages_for(text->bytes);
	text->text_pages = text_pages_of(image_elf(symbols_image(symbols, text->module)));
}

static int compare_objects(const void *left, const void *right)
{
	const struct object_text *a = left, *b = right;

	return a->pages != b->pages
		       ? COMPARE(b->pages, a->pages)
		       : strcmp(symbols_object(a->module)->path, symbols_object(b->module)->path);
}

struct error *working_set_read(const struct session *session, struct working_set *set)
{
	struct visit visit = { add_to_set, .result = set };
	struct error *err = visit_all(session, &visit, &set->has_counts);

	for (size_t i = 0; i < visit.lines.count; i++) {
		struct object_text *text = &set->objects.items[i];

		measure(text, &visit.lines.items[i], session->symbols);
		map_deinit(&visit.lines.items[i]);
		set->total.text_pages += text->text_pages;
		set->total.pages += text->pages;
		set->total.lines += text->lines;
		set->total.bytes += text->bytes;
		set->total.packed_pages += text->packed_pages;
	}
	vector_deinit(&visit.lines);
	vector_sort(&set->objects, compare_objects);
	return err;
}

void working_set_deinit(struct working_set *set)
{
	vector_deinit(&set->objects);
}
