#!/bin/bash
# Work and waits go to their regions and tasks, and workers' stacks continue into the opener's.
# shellcheck source=tests/openmp/lib.sh
. "$DWELL_SOURCE/tests/openmp/lib.sh"
programs=(team)
if clang -O2 -g -fopenmp -o team_clang "$DWELL_SOURCE/tests/openmp/team.c" 2>/dev/null; then
	programs+=(team_clang)
fi

for program in "${programs[@]}"; do
	run=$program-uneven.er
	dwell collect --openmp libomp -o "$run" "./$program" uneven >truth 2>log
	expect_no_warning log
	expect_near "$program: work" "$(milliseconds "$run" ';main;uneven;(heavy|light)' ompwork)" \
		"$(said truth worked)" 15
	expect_near "$program: wait" "$(milliseconds "$run" ';main;uneven;<OMP-.*barrier>$' ompwait)" \
		"$(said truth waited)" 15
	expect_near "$program: the worker's CPU time" "$(milliseconds "$run" ';main;uneven;heavy' totalcpu)" 250 20
	expect_between 'the three metrics' \
		"$(total "$run" ompwork) + $(total "$run" ompwait) + $(total "$run" ompovhd)" 1 "$(total "$run" total)"
	expect_near 'the main thread' "$(inclusive "$run" uneven masterthread)" "$(inclusive "$run" uneven wall)" 5
	dwell export folded --viewmode machine "$run" >stacks
	expect_text stacks 'start_thread;.*;heavy'
	expect_no_text stacks '<OMP-|main;.*heavy'
	dwell export folded --viewmode expert "$run" >stacks
	expect_text stacks ';main;uneven;(GOMP_parallel|__kmpc_fork_call);.*heavy'

	run=$program-shapes.er
	dwell collect --openmp libomp -o "$run" "./$program" shapes >/dev/null 2>log
	expect_near 'nested regions' "$(milliseconds "$run" ';main;outer;inner;nested_work' totalcpu)" 80 30
	expect_near tasks "$(milliseconds "$run" ';main;tasks;spawn;task_work' totalcpu)" 80 30
	expect_measured 'a critical section' \
		"$(milliseconds "$run" ';main;contend;<OMP-critical_section_wait>$' ompwait)" 20 2000
	expect_measured 'bodies apart from their functions' \
		"$(milliseconds "$run" 'main;.*(_omp_fn|omp_outlined|omp_task_entry)' total)" 0 10
	dwell print -metrics e.ompwork:e.ompwait -OMP_preg -OMP_task "$run" >report
	for function in outer inner tasks contend; do
		expect_text report " $function: parallel region, line [0-9]+ in \"team.c\""
	done
	expect_near 'what the outer region does itself' "$(milliseconds "$run" ';main;outer;light' totalcpu)" 40 40
	expect_text report " spawn: task, line [0-9]+ in \"team.c\""
	dwell export folded --filter 'OMPTASK > 0' "$run" >stacks
	expect_text stacks task_work
	expect_no_text stacks 'nested_work|serial_work'

	dwell collect --openmp libomp -o "$program-deep.er" "./$program" recurse 20 >truth 2>log
	expect_text truth '^fibonacci 6765$'
	expect_no_warning log
done

# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"
open_view OMP_preg team-shapes.er
see ' contend: '
