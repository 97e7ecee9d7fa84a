#!/bin/bash
# The report `syscalls` and the filter's names for calls, on known numbers.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

generate a.er <<-'END'
	event syscall 5000000 main,load SYSCALL=read SYSRESULT=9 EVT_TIME=4000000
	event syscall 5000000 main,load SYSCALL=read SYSRESULT=9 EVT_TIME=2000000
	event syscall 5000000 main,poll SYSCALL=read SYSSTATUS=error SYSERRNO=EAGAIN EVT_TIME=3000000
	event syscall 5000000 main,save SYSCALL=write SYSRESULT=1 EVT_TIME=1000000
	event syscall 5000000 main SYSCALL=400 SYSSTATUS=unfinished
END
expect_output rows -syscalls a.er <<-'END'
	0.010 100.00 5 2000000 4000000 1 EAGAIN 1 +-<Total>
	0.009 90.00 3 3000000 4000000 1 EAGAIN 1 +-read
	0.006 60.00 2 3000000 4000000 0 | +-load
	0.003 30.00 1 3000000 3000000 1 EAGAIN 1 | +-poll
	0.001 10.00 1 1000000 1000000 0 +-write
	0.001 10.00 1 1000000 1000000 0 | +-save
	0. 0. 1 0 0 0 +-syscall_400
	0. 0. 1 0 0 0 +-main
END
expect_output rows -filters 'SYSCALL IN (read, write) && SYSERRNO != EAGAIN' -limit 1 -syscalls a.er <<-'END'
	0.007 100.00 3 2333333 4000000 0 +-<Total>
	0.006 85.71 2 3000000 4000000 0 +-read
	0.006 85.71 2 3000000 4000000 0 +-load
END
cp -r a.er twin.er
rows -limit 1 -syscalls a.er twin.er >both
expect_text both '^0.018 90.00 6 3000000 4000000 2 EAGAIN 2 \+-read$'
dwell print -printmode json -syscalls a.er >report.json
expect_text report.json '"main_error": *"EAGAIN"'
expect_between 'failed calls' "$(inclusive a.er poll syscallerrors)" 1 1

generate_example b.er
dwell print -syscalls b.er >none
expect_text none 'no system call tracing data'
expect_error 'SYSCALL needs system call tracing data' dwell print -filters 'SYSCALL == 1' -functions b.er
