#!/bin/bash
# Debugging, and what the program inherits, are the same with and without recording.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/gdb/lib.sh
. "$DWELL_SOURCE/tests/gdb/lib.sh"
require_perf_events

cat >session.gdb <<'END'
define hook-stop
  if $_thread
    echo my hook\n
  end
end
print 41
shell exit 3
ENABLE
print $_shell_exitcode
print $$
run inspect 'a b'
set exec-wrapper env WRAPPED='a b'
run inspect
set args
break first
commands
  echo my commands\n
end
run
finish
next
step
watch progress
continue
print $bpnum
delete
continue
print $_exitcode
END

transcript() {
	sed "s/ENABLE/$1/" session.gdb >commands.txt
	"${@:2}" -batch -x commands.txt ./debuggee 2>&1 </dev/null | sed -E 's/process [0-9]+/PID/'
}
transcript '' env "$DWELL_GDB" >expected
transcript 'collector enable' env dwell gdb >got
expect_text expected '^has variable WRAPPED=a b$'
expect_text expected '^New value = 2$'
expect_text expected '^my commands$'
expect_phases test.3.er before_main first second third
grep -vE '^warning: collector|Later runs|\.er\b|dwell view' got | diff -u expected -

# GDB's one slot for a JIT reader can be had. Any reader will do to show that.
debug -q <<END
jit-reader-load $DWELL_BUILD/dwell-gdb.so
collector version
END
