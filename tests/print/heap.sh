#!/bin/bash
# Each heap report shows the known blocks of a generated experiment, and says what it cannot know.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"

cat >script <<'END'
thread 1 0
event heap 1000 main,load,malloc HTYPE=malloc HSIZE=100 HVADDR=0x1000 HBLOCK=1
event heap 1000 main,load,malloc HTYPE=malloc HSIZE=5000 HVADDR=0x2000 HBLOCK=2
event heap 1000 main,puts,malloc HTYPE=malloc HSIZE=1024 HVADDR=0x4000 HBLOCK=3 HOWNER=runtime
event heap 2000000 main,drop,free HTYPE=free HSIZE=5000 HVADDR=0x2000 HBLOCK=2
event heap 1000 main,tidy,free HTYPE=doublefree HSIZE=5000 HVADDR=0x2000 HBLOCK=2
event heap 0 main,load,malloc HTYPE=wasallocated HVADDR=0x2000 HBLOCK=2
event heap 0 main,drop,free HTYPE=wasfreed HVADDR=0x2000 HBLOCK=2
thread 2 0
event heap 1000 work,realloc HTYPE=realloc HSIZE=16 HVADDR=0x1100 HBLOCK=4
event heap 500 work,free HTYPE=free HSIZE=16 HVADDR=0x1100 HBLOCK=4
event heap 1000 work,realloc HTYPE=realloc HSIZE=1134 HVADDR=0x1100 HBLOCK=5
event heap 1000 work,mmap HTYPE=mmap HSIZE=12288 HVADDR=0x70000 HBLOCK=6
event heap 1000 work,munmap HTYPE=munmap HSIZE=4096 HVADDR=0x71000 HBLOCK=6
event heap 1000 work,free HTYPE=badfree HSIZE=100 HVADDR=0x1008 HBLOCK=1
event heap 0 main,load,malloc HTYPE=wasallocated HVADDR=0x1000 HBLOCK=1
event heap 1000 work,malloc HTYPE=failed HSIZE=99999999999
event heap 1000 work,malloc HTYPE=failed HSIZE=99999999999
END
generate a.er <script

# report ARGUMENT...: without offsets, objects, blank lines and the lines on quality.
report() {
	dwell print "$@" | sed -E 's/( \+ 0x[0-9A-F]+)?, in demo//; s/ +$//; /^(Data from|Quality|$)/d'
}

expect_output report -leaks a.er <<'END'
Summary Results: Distinct Leaks = 2, Total Instances = 2, Total Bytes Leaked = 1234
Leak #1, Instances = 1, Bytes Leaked = 1134
  realloc
  work
Leak #2, Instances = 1, Bytes Leaked = 100
  malloc
  load
  main
Blocks that the runtime libraries keep, which are no leaks: 1 (1024 bytes); see 'heapruntime'.
Mappings left, which are not counted: 1 (8192 bytes); see 'mmaps'.
Heap errors: 4; see 'heaperrors'.
END

expect_output report -heaperrors a.er <<'END'
Summary Results: Double Frees = 1, Bad Frees = 1, Failed Allocations = 2
Error #1: double free, Address = 0x2000, Bytes = 5000, Time = 0.002004 s, Thread = 1, Instances = 1
  free
  tidy
  main
  Already freed by:
    free
    drop
    main
  Allocated by:
    malloc
    load
    main
Error #2: free of a pointer 8 bytes inside a block, Address = 0x1008, Bytes = 100, Time = 0.002010 s, Thread = 2, Instances = 1
  free
  work
  Allocated by:
    malloc
    load
    main
Error #3: failed allocation, Bytes = 99999999999, Time = 0.002011 s, Thread = 2, Instances = 2
  malloc
  work
END

# A filter picks the error, which keeps its other stacks.
report -filters 'FNAME("tidy") SOME IN STACK' -heaperrors a.er >out
expect_text out 'Double Frees = 1, Bad Frees = 0, Failed Allocations = 0'
expect_text out '^    drop$'

report -limit 2 -allocs -heap -heappeak -heapshort -heapruntime -mmaps a.er >out
expect_text out 'Distinct Allocations = 3, Total Instances = 5, Total Bytes Allocated = 7274$'
expect_text out '^\.\.\. and 1 more beyond the limit$'
expect_text out '^Instances = 5  Bytes Allocated = 7274$'
expect_text out '^Instances = 2  Bytes Leaked = 1234$'
expect_no_text out '^Stack #2'
expect_text out '^Peak of the heap: 6124 bytes in 3 blocks, at 0.000003 s$'
expect_text out '^Holder #1, Instances = 2, Bytes Held = 5100 \(83.28%\)$'
expect_text out '^Short-lived #1, Instances = 1, Bytes = 16, Temporary = 1, All Allocations = 2, .* 500$'
expect_text out '^Runtime Block #1, Instances = 1, Bytes Kept = 1024$'
expect_text out '^Mapping #1, .* Mapped = 12288, Still Mapped = 1, Bytes Still Mapped = 8192$'

report -heapstat a.er | tr -s ' ' >out
for line in 'Heap size bytes: 6124' 'Smallest allocation bytes: 16' 'Largest leaked bytes: 1134' \
	'Total allocations: 5' 'Total leaked: 2' '1 ms < n <= 10 ms: 1' 'Total freed: 2'; do
	expect_text out "^ $line$"
done

expect_output rows -heapsize a.er <<'END'
0. 6124 6124 3 6124 0 ##############################
0.001 6124 6124 0 0 0 ##############################
0.002 6124 2258 2 1150 2 ##############################
END
expect_output rows -heapmap end -heapmap 0.0000015 a.er <<'END'
0x000000001000 1390 2 1234 1234 ######### work + 0x0000003F, in demo
0x000000004000 1024 1 1024 0 ########## puts + 0x0000003F, in demo
0x000000001000 100 1 100 100 ########## load + 0x0000003F, in demo
END
expect_error "'noon' is no moment" dwell print -heapmap noon a.er

expect_output report -whoalloc 0x2008 -whoalloc 0x1064 a.er <<'END'
0x2008 is 8 bytes inside a freed block, Address = 0x2000, Bytes = 5000
  Allocated by, Time = 0.000002 s, Thread = 1:
    malloc
    load
    main
  Freed by, Time = 0.002003 s, Thread = 1:
    free
    drop
    main
0x1064 is in no block that was allocated while tracing
END
report -whoalloc 0x1100 -whoalloc 0x71000 -whoalloc 0x72000 a.er >out
expect_text out '^0x1100 is at the start of a live block, .* Bytes = 1134$'
expect_text out '^0x71000 is 4096 bytes inside a mapping that no longer has it'
expect_text out '^0x72000 is 8192 bytes inside a live mapping'
expect_error "'0x' is no address" dwell print -whoalloc 0x a.er

expect_output rows -filters 'HSIZE > 1000' -datasize a.er <<'END'
3 100.00 7158 100.00 heapallocbytes <Total> for Bytes Allocated
1 33.33 1024 14.31 heapallocbytes 256 B < n <= 1 KiB
1 33.33 1134 15.84 heapallocbytes 1 KiB < n <= 4 KiB
1 33.33 5000 69.85 heapallocbytes 4 KiB < n <= 16 KiB
1 100.00 12288 100.00 heapmapbytes <Total> for Bytes Mapped
1 100.00 12288 100.00 heapmapbytes 4 KiB < n <= 16 KiB
END

# A bucket has its upper bound. A filter on time never cuts a call in two.
generate calls.er <<'END'
event syscall 1000000 main SYSCALL=read EVT_TIME=1000000
event syscall 5000000 main SYSCALL=read EVT_TIME=4000000
END
expect_output rows -filters 'TSTAMP < 4000000 || TSTAMP > 5000000' -duration calls.er <<'END'
2 100.00 0.005 100.00 syscalltime <Total> for System Call Time
1 50.00 0.001 20.00 syscalltime 100 us < n <= 1 ms
1 50.00 0.004 80.00 syscalltime 1 ms < n <= 10 ms
END

dwell print -leaks a.er a.er >out
expect_text out 'Total Instances = 4, Total Bytes Leaked = 2468$'

sed 's/HSIZE=1134/HSIZE=1135/' script | generate b.er
expect_output rows -metrics i+heapleakbytes -compare delta -limit 1 -functions a.er b.er <<<'1234 +1 * <Total>'
dwell print -overview a.er >out
expect_text out '^  Peak: +6124 bytes$'

# Only entries have values.
expect_output dwell print -printmode csv -limit 1 -leaks a.er <<'END'
"instances","bytes","name","entry","role","function","file","line","object"
1,1134,"Leak #1",1,"entry","realloc",,,"demo"
,,"realloc, in demo",1,"frame","realloc",,,"demo"
,,"work + 0x0000003F, in demo",1,"frame","work",,,"demo"
END
dwell print -printmode json -leaks a.er >out
expect_text out '"notes":\["Blocks that the runtime'

printf '%s\n' flush crash | cat script - | generate cut.er
dwell print -leaks -functions cut.er >out
expect_text out '^The leaks are only blocks that were still live: recording ended before the program did'
expect_text out '^Data from .*leaks are only blocks still live'

echo 'event heap 1000 main HTYPE=gap HBLOCK=6' | cat script - | generate gap.er
dwell print -leaks -heapunknown -whoalloc 0x1000 -functions gap.er >out
expect_text out 'Distinct Leaks = 0,'
expect_text out '^The heap events have 1 gap '
expect_text out '^Possible Leak #1, Instances = 1, Bytes = 1134$'
expect_text out 'at the start of a block of unknown fate'
expect_text out '^Data from .* 2 heap blocks of unknown fate'
