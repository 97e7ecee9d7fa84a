/* What each process and the machine used in all. */
#include "config.h"

#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"

static bool is_offered(const struct page_ops *ops UNUSED, const struct model *model)
{
	vector_for_each (experiment, &model->session->experiments)
		if ((*experiment)->points.count)
			return true;
	return false;
}

const struct page_ops statistics_page = {
	.name = "statistics",
	.title = "Statistics",
	.summary = "what the processes and the machine used in all, whatever the filter",
	.has_no_tab = true,
	.size = sizeof(struct list_page),
	.details = &statistics_view,
	.is_offered = is_offered,
	.fill = list_page_fill,
	.draw = list_page_draw,
	.handle = list_page_handle,
	.search = list_page_search,
	.table = list_page_table,
	.deinit = list_page_deinit,
};
