/* The reports of I/O tracing. */
#pragma once

#include "viewer/views/view.h"

extern const struct view_ops io_files_view, io_descriptors_view, io_stacks_view, io_statistics_view;
