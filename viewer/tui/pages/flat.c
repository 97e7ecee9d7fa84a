/* Flat profiles, and the epochs of a database. */
#include "config.h"

#include "viewer/tui/list_page.h"
#include "viewer/tui/pages.h"
#include "viewer/views/flat.h"

#define FLAT_PAGE(view) \
	.has_no_tab = true, .size = sizeof(struct list_page), .details = (view), \
	.fill = list_page_fill, .draw = list_page_draw, .handle = list_page_handle, \
	.search = list_page_search, .table = list_page_table, .deinit = list_page_deinit

const struct page_ops images_page = {
	.name = "images",
	.title = "Images",
	.summary = "samples by image, with cumulative shares",
	FLAT_PAGE(&images_view),
};

const struct page_ops procedures_page = {
	.name = "procedures",
	.title = "Procedures",
	.summary = "samples by procedure and image, with cumulative shares",
	.tell_focus = list_page_tell_focus,
	FLAT_PAGE(&procedures_view),
};

const struct page_ops epochs_page = {
	.name = "epochs",
	.title = "Epochs",
	.summary = "the epochs of a database that are loaded",
	FLAT_PAGE(&epoch_list_view),
};
