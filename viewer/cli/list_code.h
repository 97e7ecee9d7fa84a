/*
 * `dwell-viewer list-code PATH`, which serves `collect -c static`, as the recorder has no
 * disassembler. It writes a callgrind file in which each instruction of each function ran once.
 */
#pragma once

#include "collector/base/error.h"

MUST_CHECK struct error *list_code_main(const char *program, int argc, char **argv);
