#!/bin/bash
# The call graph has the right nodes and arcs, also in a recursion, and names stay text in it.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate a.er <<'END'
user 3000 main,walk,walk,walk
user 1000 main,say"\N&lt;
END
dwell print -callgraph a.er >graph.dot
expect_output grep -E '^.n[0-9]' graph.dot <<'END'
	n1 [label="<Total>\nincl. 4.000 s (100.00%)", fillcolor="0.05 0.00 1"];
	n2 [label="main\nincl. 4.000 s (100.00%)", fillcolor="0.05 0.00 1"];
	n3 [label="walk\nexcl. 3.000 s (75.00%)\nincl. 3.000 s (75.00%)", fillcolor="0.05 0.60 1"];
	n4 [label="say\"\\N&amp;lt;\nexcl. 1.000 s (25.00%)\nincl. 1.000 s (25.00%)", fillcolor="0.05 0.20 1"];
	n1 -> n2 [label="4.000 s (100.00%)", penwidth=6.0];
	n2 -> n3 [label="3.000 s (75.00%)", penwidth=4.8];
	n2 -> n4 [label="1.000 s (25.00%)", penwidth=2.2];
	n3 -> n3 [label="3.000 s (75.00%)", penwidth=4.8];
END

dwell print -metrics e.totalcpu -limit 3 -callgraph a.er >limited.dot
expect_no_text limited.dot '^Current'
expect_no_text limited.dot n4
expect_text limited.dot 'beyond the limit: 1'

require_program dot
dot -Tsvg graph.dot >graph.svg
expect_text graph.svg '>say&quot;\\N&amp;lt;<'
