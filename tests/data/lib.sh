# shellcheck shell=bash

require_decoder() {
	grep -q '^#define HAVE_ZYDIS' "$DWELL_BUILD/config.h" || skip "Zydis is not installed"
}

# value_of EXPERIMENT REPORT REGEX [ARGUMENT...]: the first column, summed over the rows that match.
value_of() {
	dwell print "${@:4}" -printmode csv "-$2" "$1" 2>/dev/null | tr -d '"' | pattern=$3 awk -F, '
		$0 ~ ENVIRON["pattern"] { sum += $1 } END { printf "%.9f\n", sum }'
}

# A precise counter's events in a variable, heap blocks that share an address, and a stack.
generate_misses() {
	local table
	build data_space -Wl,--build-id=0x0123456789abcdef
	table=$((0x10000000 + 0x$(nm data_space | awk '$3 == "hot_table" { print $1 }')))
	"$DWELL_BUILD/tests/print/generate" "$1" <<-END
		elf $PWD/data_space 0123456789abcdef -
		thread 1 0
		event region 0 main REGTYPE=1 SEGSTART=0x10000000 SEGSIZE=0x2000000 REGOBJECT=2 REGBIAS=0x10000000
		event region 0 main REGTYPE=2 SEGSTART=0x70000000 SEGSIZE=0x1000
		event counter_dcm 10 main,bump HWCOUNT=400 VADDR=$((table + 120 * 8 + 20)) PADDR=0x5014
		event counter_dcm 10 main,scan HWCOUNT=50 VADDR=$((table + 120 * 8 + 8)) PADDR=0x5008
		event counter_dcm 10 main,scan HWCOUNT=1 VADDR=$((table + 120 * 8 + 3)) PADDR=0x5003
		event heap 10 main,first,xmalloc,malloc HTYPE=malloc HSIZE=100 HVADDR=0x4000 HBLOCK=1
		event counter_dcm 10 main,scan HWCOUNT=200 VADDR=0x4063 PADDR=0x9063
		event counter_dcm 10 main,scan HWCOUNT=4 VADDR=0x4064 PADDR=0x9064
		event heap 10 main,free HTYPE=free HSIZE=100 HVADDR=0x4000 HBLOCK=1
		event counter_dcm 10 main,scan HWCOUNT=5 VADDR=0x4000 PADDR=0x9000
		event heap 10 main,second,malloc HTYPE=malloc HSIZE=16 HVADDR=0x4000 HBLOCK=2
		thread 2 0
		event counter_dcm 10 work HWCOUNT=300 VADDR=0x4008 PADDR=0x9008
		event counter_dcm 10 work HWCOUNT=30 VADDR=0x70000010
		event counter_dcm 10 work HWCOUNT=10
	END
}
