#include "config.h"

#include "viewer/tui/kept_function.h"

#include "collector/base/text.h"

static const char *name_of(const struct model *model, function_id id)
{
	return symbols_function(model->session->symbols, id)->name;
}

struct kept_function function_keep(const struct model *model, function_id id)
{
	return (struct kept_function){ id, xstrdup(name_of(model, id)) };
}

function_id kept_function_find(struct kept_function *kept, const struct model *model)
{
	if (model_label(model, kept->id) && text_equal(name_of(model, kept->id), kept->name))
		return kept->id;
	for (kept->id = TOTAL_FUNCTION; model->labels[kept->id]; kept->id++)
		if (text_equal(name_of(model, kept->id), kept->name))
			return kept->id;
	return kept->id = TOTAL_FUNCTION;
}

function_id function_or_hottest(struct model *model, function_id wanted)
{
	const struct measure *sort = model_sort_measure(model);
	uint64_t most = 0;

	if (!sort || wanted != TOTAL_FUNCTION)
		return wanted;
	const struct function_value *values = model_values(model, sort->metric);
	for (function_id id = TOTAL_FUNCTION + 1; model->labels[id]; id++) {
		if (values[id].exclusive > most) {
			most = values[id].exclusive;
			wanted = id;
		}
	}
	return wanted;
}
