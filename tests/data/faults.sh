#!/bin/bash
# Page faults are placed in variables, allocation sites and members.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/data/lib.sh
. "$DWELL_SOURCE/tests/data/lib.sh"
require_perf_events
build data_space

# With huge pages there are only a few faults, so shares are compared with the faults' own addresses.
as_user dwell collect -p off --faults on -H on -o a.er ./data_space touch,global,chase 0 >said
start=$(said said global)
touched=$(value_of a.er data_objects '<Total>' -filters "VADDR >= $start && VADDR < $start + 7864320")
expect_measured 'faults in the table' "$touched" 1 5000
expect_between 'those of hot_table' "$(value_of a.er data_objects 'hot_table$')" "$touched" "$touched"
expect_between 'those of its member' "$(value_of a.er data_layout ',cold: long')" "$touched - 4" "$touched"
expect_measured 'those of the nodes' "$(value_of a.er data_objects 'heap,8388608,chase, line')" 1 5000
expect_between 'the total' "$(value_of a.er Vpage_4K '<Total>')" "$(total a.er faults)" "$(total a.er faults)"

# A counter with + gives the same.
dwell collect -p off -h +page-faults,1 -H on -o b.er ./data_space touch,global,chase 0 >said
start=$(said said global)
touched=$(value_of b.er data_objects '<Total>' -filters "VADDR >= $start && VADDR < $start + 7864320")
expect_measured 'counted faults in the table' "$touched" 1 5000
expect_between 'those of hot_table' "$(value_of b.er data_objects 'hot_table$')" "$touched" "$touched"
expect_measured 'those of the nodes' "$(value_of b.er data_objects 'heap,8388608,chase, line')" 1 5000
