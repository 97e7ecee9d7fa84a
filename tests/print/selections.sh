#!/bin/bash
# Selections, index objects and labels, which all share out an event that spans time exactly.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate a.er <<-'END'
	point 0 0 0
	thread 1 0
	user 500 main,load
	point 1000 0 0 warmup
	point 2000 0 0 two words
	thread 2 1
	sleep 2000 main,nap
	user 500 main,solve
	point 3000 0 0
END
cp -r a.er b.er

# total SECONDS ARGUMENT...
total() {
	local got
	got=$(rows -metrics e.total "${@:2}" -limit 1 -functions)
	[[ $got == "$1 <Total>" ]] || fail "${*:2} gives $got, not $1"
}

# refuses MESSAGE ARGUMENT...
refuses() {
	! dwell "${@:2}" >out 2>err || fail "${*:2} is accepted"
	grep -qF -- "$1" err || fail "${*:2} gives: $(cat err)"
}

total 1.250 a.er -filters 'TSTAMP >= 1750000000'
total 0.300 a.er -filters 'TSTAMP % 1000000000 < 100000000'
total 1.000 a.er -filters 'SAMPLE == 2'
total 1.000 a.er -filters 'WarmUp'
total 1.000 a.er -filters 'LABEL("two words")'
total 2.000 a.er -sample_select 1,3
total 1.500 a.er -sample_select 1,3 -thread_select 2
total 0.500 a.er -lwp_select 101
total 2.500 a.er -cpu_select 1-7
total 3.000 a.er -cpu_select 1 -cpu_select all
total 3.000 a.er b.er -sample_select 1:1-2+2:3
total 0.500 a.er b.er -sample_select 1:2 -thread_select 2:1
expect_output rows -sample_select 2:1,3 -sample_list -thread_list -lwp_list a.er b.er <<-'END'
	1 none 3
	2 1,3 3
	1 none 2
	2 1-2 2
	1 none 2
	2 101-102 2
END
refuses 'is not a list' print -sample_select 3-1 a.er
refuses 'numbered from 1 to 1' print -sample_select 2:1 a.er
refuses 'none of the threads 9' print -thread_select 9 a.er

expect_output rows -metrics e.total -threads -cpus -samples -filters 'THRID == 2' -seconds \
	-indxobj_define Late 'Seconds ? TSTAMP / 2000000000 : -1' -late a.er <<-'END'
		3.000 <Total>
		2.500 Process 1, Thread 2 (LWP 102)
		0.500 Process 1, Thread 1 (LWP 101)
		3.000 <Total>
		2.500 CPU 1
		0.500 CPU 0
		3.000 <Total>
		1.000 Experiment 1, Sample 1 (warmup)
		1.000 Experiment 1, Sample 2 (two words)
		1.000 Experiment 1, Sample 3
		2.500 <Total>
		1.000 Second of execution 1
		1.000 Second of execution 2
		0.500 Second of execution 0
		2.500 <Total>
		1.000 Late 0
		1.000 Late 1
		0.500 <Unknown>
	END
refuses 'already has a meaning' print -indxobj_define Threads 1 a.er
refuses 'is a command' print -indxobj_define functions 1 a.er
refuses 'did you mean Threads' print -indxobj Thraeds a.er

dwell label -o a.er -n steady -t start=.25 -t stop=0:01.5 -t start=2.9 -C first
total 1.350 a.er -filters steady
dwell label -o a.er -n STEADY -t start=1 -t stop=0:0:2.95 -C second 2>warning
grep -q 'start=1 is ignored' warning || fail 'no warning of a marker out of order'
total 1.300 a.er b.er -filters steady
dwell print -describe a.er >report
grep -q '^steady .*0.250 s to 1.500 s, 2.900 s to 2.950 s (first; second)' report ||
	fail 'describe lacks the label'
cp a.er/labels before
refuses 'already has a meaning' label -o a.er -n thrid -t start=0
refuses 'is not a name' label -o a.er -n 'a b' -t start=0
refuses 'give start or stop' label -o a.er -n late -t start=0 -t stop=1:75
cmp before a.er/labels || fail 'a refused label was written'
echo 'steady start soon' >>a.er/labels
refuses 'a.er/labels:7:' print -filters steady a.er

# A descendant has its founder's labels.
dwell label -o b.er -n early -t start=0 -t stop=0.1
generate b.er/_f1.er <<<'user 3000 child'
total 0.200 b.er -filters early
total 2.000 b.er -filters warmup
