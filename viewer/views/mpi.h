/* The reports of MPI tracing. */
#pragma once

#include "viewer/views/view.h"

/* Functions with their main ranks, and ranks with their main functions; by time, or by bytes. */
extern const struct view_ops mpi_functions_view, mpi_function_bytes_view;
extern const struct view_ops mpi_ranks_view, mpi_rank_bytes_view;
/* A row for each sender, and after its name a column for each receiver; or for blocks of them. */
extern const struct view_ops mpi_matrix_view, mpi_message_matrix_view;
extern const struct view_ops mpi_pairs_view;

/* Ranks that are missing, and clocks that needed correcting. */
void mpi_add_notes(const struct session *session, struct table *table);
