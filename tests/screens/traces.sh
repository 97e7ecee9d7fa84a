#!/bin/bash
# The pages of tracing show the known numbers of a generated experiment, and lead to each other.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/screens/lib.sh
. "$DWELL_SOURCE/tests/screens/lib.sh"

generate a.er <<'END'
thread 1 0
event heap 1000 main,load,grab HTYPE=malloc HSIZE=100 HVADDR=0x1000 HBLOCK=1
event heap 1000 main,load,grab HTYPE=malloc HSIZE=100 HVADDR=0x1100 HBLOCK=2
event heap 100000000 main,parse,burst HTYPE=malloc HSIZE=65536 HVADDR=0x4000 HBLOCK=3
event heap 100000000 main,drop HTYPE=free HSIZE=65536 HVADDR=0x4000 HBLOCK=3
event heap 1000 main,tidy HTYPE=doublefree HSIZE=65536 HVADDR=0x4000 HBLOCK=3
event heap 0 main,parse,burst HTYPE=wasallocated HVADDR=0x4000 HBLOCK=3
event heap 0 main,drop HTYPE=wasfreed HVADDR=0x4000 HBLOCK=3
event heap 100000000 main,cache HTYPE=malloc HSIZE=2048 HVADDR=0x2000 HBLOCK=4
event sync 30000000 main,enter EVT_TIME=30000000 SFIRST=1 SOBJ=0xa000
event holder 0 main,leave SOBJ=0xa000 SCAUSED=30000000
event sync 10000000 main,knock EVT_TIME=10000000 SFIRST=1 SOBJ=0xb000
event io 5000 main,fetch IOTYPE=read EVT_TIME=5000 IONBYTE=4096 IOFD=3
event syscall 3000 main,fetch SYSCALL=read EVT_TIME=3000
event syscall 1000 main,store SYSCALL=write EVT_TIME=1000
event fpe 1000 main,mean FPETYPE=1
END

open_view leaks:locks:ioactivity:syscalls:fpe a.er
for size in '80 24' '200 50'; do
	# shellcheck disable=SC2086 # two numbers
	resize $size
	keys 1
	see 'Instances = 3, Bytes Leaked = 2248'
	see '^> +2.00 KiB +1 .* cache'
	see 'Leak #1, Instances 1, Bytes Leaked 2048'
	see 'Heap errors: 1'
	keys s
	see '^> +2 +200 B .* grab'
	keys P
	see '^> +64.0 KiB +99.7 +1 .* burst'
	keys V
	see 'double free tidy'
	see 'Already freed by drop'

	keys H
	see 'the peak is 65736, at 0.100002 s'
	see 'Highest 64.2 KiB, at the end 64.2 KiB; 1 allocated \(64.0 KiB\), 0 freed'
	keys Space Home f
	see 'Only +0.0+ s to 0.10'
	keys K
	see 'Instances = 2, Bytes Leaked = 200'
	keys u M
	see 'The heap at its peak: 65736 bytes in 3 blocks'
	see 'The largest, 64.0 KiB, is from burst'
	keys r Space Home
	see 'The heap at the end: 2248 bytes in 3 blocks'
	see '0x1000, 356 B: 200 bytes in 2 blocks, 200 leaked'

	keys 2
	see '^> +30.0 ms +75.0 +1 +mutex .* 0xa000'
	keys Enter
	see '30.0 ms +1 .* Held by .* leave'
	keys BSpace Down f
	see '10.0 ms +100.0 +1 +mutex .* 0xb000'
	unsee 0xa000
	keys u 3
	see '^> +5.00 .*s +4.00 KiB +1 '
	keys 4 /write Enter f
	see '1.00 .*s +100.0 +1 .* write'
	unsee ' read'
	keys u 5
	see '^> +1 .* Division by zero mean'
done

# A search unfolds, and the frame is the selection.
keys 1 /load Enter c
see '^>.* load$'
keys q
see 'status 0'
