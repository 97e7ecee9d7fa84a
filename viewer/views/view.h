/* A view makes the rows and columns of one report. Front ends only draw them. */
#pragma once

#include "viewer/views/model.h"

struct view_request {
	size_t limit;		   /* of entries; 0 for none */
	size_t experiment;	   /* from 1; 0 for all */
	const function_id *centre; /* callers-callees: the one panel to make, or NULL for all */
	size_t centre_length;	   /* a stack fragment: how many functions there are at `centre` */
	size_t entry; /* of a report that numbers its entries: the one to show, or 0 for all */
};

typedef struct error *view_comparer(struct model *model, const struct view_request *request,
				    struct table *table);

struct view_ops {
	bool needs_profile;
	bool needs_locations; /* and the profile with them */
	void (*fill)(struct model *model, const struct view_request *request, struct table *table);
	view_comparer *compare; /* if set, takes the place of `fill` when comparing */
	/* If set, takes the place of `fill`: for a view that reads events, which can fail. */
	struct error *(*read)(struct model *model, const struct view_request *request,
			      struct table *table);
};

extern const struct view_ops fpe_view;
extern const struct view_ops functions_view, callers_view, calltree_view;
extern const struct view_ops fragment_view, lines_view, pcs_view, objects_view, object_list_view;
extern const struct view_ops function_summary_view, line_summary_view, pc_summary_view;
extern const struct view_ops datasize_view, duration_view;
extern const struct view_ops header_view, metrics_view, sample_list_view, sample_detail_view;
extern const struct view_ops overview_view, metric_fields_view, statistics_view,
	experiment_list_view;

/* Replace the contents of @table. It must not outlive @model. */
MUST_CHECK struct error *view_build(const struct view_ops *view, struct model *model,
				    const struct view_request *request, struct table *table);

/* How many of @count entries the limit lets through. The table counts the rest. */
size_t view_limit(const struct view_request *request, size_t count, struct table *table);
/* Whether the experiment with the 0-based @index was asked for. */
bool view_wants_experiment(const struct view_request *request, size_t index);
