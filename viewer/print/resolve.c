#include "config.h"

#include "viewer/print/resolve.h"

#include <inttypes.h>

#include "collector/base/text.h"
#include "viewer/listing/stem.h"
#include "viewer/print/nearest.h"
#include "viewer/views/compared.h"

static bool is_called(const struct model *model, function_id id, const char *name)
{
	const struct function *function = symbols_function(model->session->symbols, id);

	return text_equal(model->labels[id], name) || text_equal(function->name, name) ||
	       (function->symbol && text_equal(function->symbol, name));
}

/* An order that no filter, metric or recording changes, since scripts keep the numbers. */
static int compare_candidates(const void *left, const void *right, void *symbols)
{
	const struct function *a = symbols_function(symbols, *(const function_id *)left);
	const struct function *b = symbols_function(symbols, *(const function_id *)right);
	const int by_object = strcmp(a->object_path ?: "", b->object_path ?: "");

	return by_object ?: COMPARE(a->address, b->address) ?: strcmp(a->name, b->name);
}

static function_list find_candidates(const struct model *model, const char *name)
{
	struct symbols *symbols = model->session->symbols;
	function_list found = { 0 };

	for (function_id id = 0; model->labels[id]; id++)
		if (is_called(model, id, name))
			vector_push(&found, id);
	const bool is_exact = found.count;
	for (function_id id = 0; !is_exact && model->labels[id]; id++)
		if (name_has_stem(symbols_function(symbols, id)->name, name))
			vector_push(&found, id);
	if (found.count > 1)
		qsort_r(found.items, found.count, sizeof(*found.items), compare_candidates,
			symbols);
	return found;
}

static struct error *unknown(const struct model *model, const char *name)
{
	struct nearest nearest = { .wanted = name };

	for (char **label = model->labels; *label; label++)
		nearest_offer(&nearest, *label);
	if (nearest.name)
		return error_new("no function '%s' was recorded; did you mean '%s'?", name,
				 nearest.name);
	return error_new("no function '%s' was recorded", name);
}

static struct error *choose(const struct model *model, const function_list *found, const char *name,
			    const char *choice, function_id *ret)
{
	AUTO_DEINIT(buffer_deinit) struct buffer list = { 0 };

	for (size_t i = 0; i < found->count; i++) {
		const function_id id = found->items[i];
		const struct function *function = symbols_function(model->session->symbols, id);
		const bool is_address = choice && text_starts_with(choice, "0x");

		*ret = id;
		if (found->count == 1 ||
		    (choice && strtoull(choice, NULL, is_address ? 16 : 10) ==
				       (is_address ? function->address : i + 1)))
			return NULL;
		buffer_printf(&list, "%s %zu for %s", i ? ";" : "", i + 1, model->labels[id]);
		if (function->object_path && !function->is_inlined)
			buffer_printf(&list, " at %s:0x%" PRIx64, basename(function->object_path),
				      function->address);
	}
	return error_new("'%s' names %zu functions, so put a number after it:%s", name,
			 found->count, buffer_string(&list));
}

/* Only if that leaves one, since the numbers of the candidates must not change. */
static void keep_latest(const struct session *session, function_list *found)
{
	size_t latest = 0, count = 0;
	function_id kept = TOTAL_FUNCTION;

	vector_for_each (id, found) {
		const size_t side = comparison_last_side(
			session, symbols_function(session->symbols, *id)->module);

		if (side < latest)
			continue;
		count = side > latest ? 1 : count + 1;
		latest = side;
		kept = *id;
	}
	if (count == 1) {
		found->count = 0;
		vector_push(found, kept);
	}
}

static struct error *resolve(struct model *model, const char *name, const char *choice,
			     bool prefers_latest, function_id *ret)
{
	struct error *err = model_load_profile(model);

	if (err)
		return err;
	function_list found = find_candidates(model, name);
	if (prefers_latest)
		keep_latest(model->session, &found);
	err = found.count ? choose(model, &found, name, choice, ret) : unknown(model, name);
	if (!found.count)
		err->errnum = ENOENT;
	vector_deinit(&found);
	return err;
}

struct error *resolve_function(struct model *model, const char *name, const char *choice,
			       function_id *ret)
{
	return resolve(model, name, choice, false, ret);
}

struct error *resolve_latest_function(struct model *model, const char *name, const char *choice,
				      function_id *ret)
{
	return resolve(model, name, choice, !choice && compare_is_active(model), ret);
}
