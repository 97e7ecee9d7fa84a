#!/bin/bash
# The fpe report lists each instruction's exceptions in the order of their first occurrence.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate a.er <<-'END'
	event fpe 1000000 main,setup,scale FPETYPE=divbyzero
	event fpe 1000000 main,solve,step FPETYPE=invalid
	event fpe 0 main,solve,step FPETYPE=invalid
	event fpe 1000000 main,solve,scale FPETYPE=divbyzero
	event fpe 0 main,solve,scale FPETYPE=divbyzero
	event fpe 1000000 main,solve,step FPETYPE=underflow
END
generate gap.er <<-'END'
	event fpe 1000000 main FPETYPE=gap
END
generate_example clock.er

dwell print -fpe a.er >out
expect_text out '2 invalid, 3 divbyzero, 0 overflow, 1 underflow$'
expect_no_text out 'may be short'
sed -n '/^Division/,/x87/p' out | sed -E '/^$|x87/d; s/(, First =| \+ 0x|, in ).*//' >entries
diff -u - entries <<-'END'
	Division by zero, Count = 3
	  scale
	  setup
	  main
	  2 of them through:
	    scale
	    solve
	    main
	Invalid operation, Count = 2
	  step
	  solve
	  main
	Underflow, Count = 1
	  step
	  solve
	  main
END

dwell print -filters 'FPETYPE == 0' -fpe a.er >out
expect_text out '2 invalid, 0 divbyzero'
dwell print -limit 1 -fpe a.er a.er >out
expect_text out '4 invalid, 6 divbyzero'
expect_no_text out '^Invalid'
(($(total a.er fpe) == 6 && $(inclusive a.er scale fpedivbyzero) == 3)) || fail "wrong metrics"

dwell print -fpe gap.er >out
expect_text out 'The counts may be short: threads ran untraced 1 time'
dwell print -fpe clock.er >out
expect_text out 'has no floating-point exception data'
