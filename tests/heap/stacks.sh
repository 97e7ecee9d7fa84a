#!/bin/bash
# A recorded leak is listed by function, line and file, up to main. Calls in one line are one entry,
# also across processes, and a child that exited leaves no doubt about its leaks.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

build heap_family -g
dwell collect -H on -o family.er ./heap_family
dwell print -leaks family.er >leaks
diff -u - <(grep -E '^(Leak|  )' leaks | grep -v '^  malloc') <<'END' || fail "wrong leaks"
Leak #1, Instances = 4, Bytes Leaked = 40
  leak_twice, line 10 in "heap_family.c" (inlined)
  main, line 17 in "heap_family.c"
END
expect_no_text leaks 'still live'

dwell print -printmode csv -leaks family.er >leaks.csv
expect_text leaks.csv '^4,40,"Leak #1",1,"entry","leak_twice",".*/heap_family.c",10,'
expect_text leaks.csv ',1,"inlined","leak_twice",'

# With the clock off, the heap's metrics are the default.
dwell collect -p off -H on -o alone.er ./heap_family
dwell print -functions alone.er >listed
expect_text listed '^Functions sorted by metric: Inclusive Allocations'
dwell export folded alone.er >stacks
expect_text stacks ';main;leak_twice;malloc 4$'
