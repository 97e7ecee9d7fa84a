#include "config.h"

#include "viewer/views/studies.h"

#include <inttypes.h>
#include <math.h>

#include "viewer/symbols/instructions.h"
#include "viewer/views/site_list.h"

bool studies_are_compared(const struct model *model)
{
	return model->compare != COMPARE_OFF && pairing_side_count(model->session) > 1;
}

struct error *studies_open(struct model *model, bool by_side, study_list *ret)
{
	pairing_list pairings = { 0 };
	struct error *err =
		pairings_find(model->session, by_side, &pairings) ?: model_load_profile(model);

	vector_extend(ret, pairings.count);
	for (size_t i = 0; !err && i < pairings.count; i++)
		err = study_init(&ret->items[i], model->session, &pairings.items[i],
				 model->clock_rate);
	vector_deinit(&pairings);
	return err;
}

void studies_deinit(study_list *studies)
{
	vector_for_each (study, studies)
		study_deinit(study);
	vector_deinit(studies);
}

static const char *rate_note(const struct join *join, struct table *table)
{
	static const char *const sources[] = {
		[RATE_RECORDED] = "measured as recording began",
		[RATE_ASSUMED] = "assumed, as none was recorded",
		[RATE_GIVEN] = "given by 'clockrate'",
	};

	return join->rate_source == RATE_COUNTER
		       ? "Cycles are from the cycle counter."
		       : table_text(table, "Cycles are CPU time at %.2f GHz, %s.", join->rate / 1e9,
				    sources[join->rate_source]);
}

void studies_add_notes(const study_list *studies, bool has_blame, struct table *table)
{
	const struct join *first = &studies->items[0].join;

	vector_for_each (study, studies)
		vector_for_each (warning, &study->join.warnings)
			vector_push(&table->notes, table_text(table, "Warning: %s", *warning));
	vector_for_each (study, studies) {
		const char *note = rate_note(&study->join, table);

		vector_push(&table->notes,
			    studies->count > 1
				    ? table_text(table, "%s: %s", study->join.pairing.name, note)
				    : note);
	}
	if (has_blame && (first->has_cache_misses || first->has_branch_misses))
		vector_push(&table->notes,
			    table_text(table,
				       "Causes are likely, not measured: %s misses are simulated.",
				       !first->has_cache_misses	   ? "branch"
				       : !first->has_branch_misses ? "cache"
								   : "cache and branch"));
	if (has_blame && !(first->has_cache_misses && first->has_branch_misses))
		vector_push(&table->notes, "Misses marked ? are inferred from the code: count with "
					   "--simulate all for evidence.");
}

const char *study_label(const struct model *model, function_id function)
{
	return model_label(model, function)
		       ?: symbols_function(model->session->symbols, function)->name;
}

static struct module *module_of(const struct timed_function *function)
{
	return symbols_function(function->join->session->symbols, function->id)->module;
}

const char *timed_text(const struct timed_function *function, uint32_t index, struct table *table)
{
	const struct machine_op *operation = &function->graph.instructions.items[index].operation;
	struct cursor code = symbols_code(function->join->session->symbols, module_of(function),
					  operation->address);
	AUTO_DEINIT(instructions_deinit) instruction_list list = { 0 };
	AUTO(error_destroy)
	struct error *err = instructions_decode(&list, cursor_slice(&code, operation->size),
						operation->address);

	return table_text(table, "%s", err || !list.count ? "?" : list.items[0].text);
}

struct source_line timed_line(const struct timed_function *function, uint32_t index,
			      bool is_outermost)
{
	struct symbols *symbols = function->join->session->symbols;
	const struct location_chain chain =
		symbols_locate(symbols, module_of(function),
			       &(struct frame){ .offset = timed_address(function, index) });
	const struct source_line source =
		symbols_location(symbols, chain.first + (is_outermost ? 0 : chain.count - 1))
			->source;

	return source.line ? source : (struct source_line){ 0 };
}

const struct row_frame *timed_frame(const struct timed_function *function, uint32_t index,
				    struct table *table)
{
	const uint64_t start =
		symbols_function(function->join->session->symbols, function->id)->address;

	return site_frame(timed_line(function, index, false),
			  timed_address(function, index) - start, table);
}

const char *timed_cause(const struct timed_instruction *instruction, struct table *table)
{
	const bool is_miss =
		instruction->cause == STALL_DCACHE || instruction->cause == STALL_BRANCH;

	return table_text(table, "%s%s", cause_name(instruction->cause),
			  is_miss && !instruction->is_simulated ? "?" : "");
}

const char *timed_cpi_text(const struct timed_sum *sum, const struct join *join,
			   struct table *table)
{
	const double cpi = timed_sum_cpi(sum, join);

	return isnan(cpi) ? "?" : table_text(table, "%.2f", cpi);
}

void stall_column(struct table *table, const char *key, const char *heading, const char *unit)
{
	vector_push(&table->columns,
		    (struct column){ .key = key, .heading = heading, .unit = unit });
}

struct cell cell_of_cycles(double cycles)
{
	return cell_of_unit(UNIT_NUMBER, (uint64_t)MIN(MAX(cycles, 0.0) + 0.5, 9e18));
}

struct cell cell_of_share(double part, double whole)
{
	return (struct cell){ CELL_PERCENT, .real = whole > 0 ? 100 * part / whole : 0 };
}

struct cell cell_of_each(double cycles, uint64_t count)
{
	return count ? (struct cell){ CELL_REAL, .real = cycles / (double)count }
		     : (struct cell){ .type = CELL_BLANK };
}

struct cell cell_of_cpi(const struct timed_sum *sum, const struct join *join)
{
	const double cpi = timed_sum_cpi(sum, join);

	return (struct cell){ isnan(cpi) ? CELL_BLANK : CELL_REAL, .real = cpi };
}

struct cell cell_of_address(uint64_t address, struct table *table)
{
	return cell_of_text(table_text(table, "0x%" PRIx64, address));
}
