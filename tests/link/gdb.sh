#!/bin/bash
# Under GDB, tracing comes on before run and at any stop, with perf and with the signal engine.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/link/lib.sh
. "$DWELL_SOURCE/tests/link/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"

# session NAME LOT... <SCRIPT
session() {
	local experiment=$1.$engine.er
	{
		printf 'set breakpoint pending on\ncollector engine %s\n' "$engine"
		printf 'collector archive off\ncollector store experiment %s\n' "$experiment"
		cat
	} | debug ./linked
	expect_text out 'exited normally'
	expect_no_text out 'Error|SIGURG|warning: collector'
	expect_lots "$experiment" "${@:2}"
}

for engine in $(engines | grep -v ptrace); do
	session before one=100 three=300 two=200 <<'END'
collector heaptrace on
collector enable
run
END

	session switched one=100 three=300 <<'END'
break one
break two
break three
run
collector enable
collector heaptrace on
continue
collector heaptrace off
continue
collector heaptrace on
continue
END

	session first_instruction one=100 three=300 two=200 <<'END'
starti
collector enable
collector heaptrace on
continue
END
	expect_text out 'first safe moment'
done

engine=auto
session at_malloc three=300 two=199 <<'END'
tbreak two
run
break malloc
continue
collector heaptrace on
collector enable
delete
continue
END

session in_commands three=300 two=200 <<'END'
collector enable
tbreak write
commands
collector heaptrace on
continue
end
run
END

session in_malloc three=300 two=199 <<'END'
tbreak two
run
tbreak malloc
continue
stepi 3
collector heaptrace on
collector enable
tbreak three
continue
info breakpoints
continue
END
expect_text out 'stopped inside the memory allocator'
expect_text out 'No breakpoints'

session loaded one=99 three=300 two=200 <<'END'
collector iotrace on
collector enable
tbreak one
run
tbreak malloc
continue
stepi 3
collector heaptrace on
continue
END
expect_no_text out 'safe moment'

# Our own breakpoint must not turn `finish` into `continue`.
session finished three=300 two=199 <<'END'
tbreak two
run
tbreak malloc
continue
stepi 3
collector enable
collector heaptrace on
finish
backtrace 1
continue
END
expect_text out '^#0 .*allocate '

session disabled one=100 <<'END'
break one
break two
run
collector heaptrace on
collector enable
continue
collector disable
x/a &'malloc@got.plt'
info proc mappings
continue
END
expect_no_text out 'SYSV|<traced_'

debug ./linked <<'END'
break one
run
collector store experiment held.er
collector enable
shell dwell ctl held.er heaptrace on || echo refused
continue
END
expect_text out 'GDB holds it'
expect_text out '^refused'

build linked -static
expect_error 'statically linked' dwell gdb -batch -ex 'collector heaptrace on' -ex 'collector enable' -ex run ./linked
expect_no_text error.out '^lot'
