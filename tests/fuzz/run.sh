#!/bin/bash
# run.sh SECONDS TARGET...: fuzz each for that long. What it finds, and its corpus for the next
# run, stay in the build folder under tests/fuzz/found. SEED fixes its random choices.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

programs=$DWELL_BUILD/tests/fuzz
released=$DWELL_SOURCE/tests/released

bytes() {
	local byte escaped
	for byte; do
		printf -v escaped '\\x%02x' "$byte"
		printf %b "$escaped"
	done
}

seed_cfi() {
	local section
	build unwind_chain -c
	${CC:-cc} -shared -fPIC -O2 -g -o library "$DWELL_SOURCE/doc/examples/primes.c"
	for section in .eh_frame .eh_frame_hdr; do
		objcopy --dump-section "$section=seeds/$section" library
	done
	objcopy --dump-section .eh_frame=seeds/chain unwind_chain
}

seed_commands() {
	cp -r "$released/1/traced.er" sample.er
	cat "$released"/*/*.script | split -l 3 - seeds/
	dwell print -help | sed -nE 's/^  -([a-z_-]+).*/"\1 "/p' >dictionary
	dwell print -describe sample.er | grep -oE '\b[A-Z_]{3,}\b' | sed 's/.*/"&"/' >>dictionary
}

seed_control() {
	local words count=0
	while read -ra words; do
		{ bytes 1 0 1 0 0 0 0 0 && printf '%s\0' "${words[@]}"; } >seeds/$((count++))
	done < <(sed 's/^collector //' "$released"/*/*.gdb)
	cat seeds/* | tr '\0' '\n' | grep -aE '^[a-z]+$' | sort -u | sed 's/.*/"&\\x00"/' >dictionary
}

seed_experiment() {
	local experiment report count=0
	for experiment in "$released"/*/*.er; do
		"$programs/unpack" "$experiment/data" >chunks
		for ((report = count % 7; report < 240; report += 7)); do
			{ bytes $report $((report + count)) && cat chunks; } >"seeds/$count.$report"
		done
		count=$((count + 1))
	done
}

seed_importers() {
	cp "$released"/*/*.{folded,callgrind} "$DWELL_SOURCE"/tests/races/*.txt seeds
}

# A class with one method, that method compiled with an inlined call, a stub, and an unloading.
seed_java() {
	local one=(1 0 0 0) id=(1 0 0 0 0 0 0 0) address=(0 16 0 0 0 0 0 0)
	{
		bytes 1 68 0 0 0 && printf '%s\0' 'Lp/C;' C.java
		bytes "${id[@]}" "${id[@]}" "${id[@]}" 9 0 0 0 && printf '%s\0' f '([ILp/C;JZ)V'
		bytes "${one[@]}" "${one[@]}" "${one[@]}"
		bytes 2 44 0 0 0 "${id[@]}" "${address[@]}" 4 0 0 0 0x55 0x48 0x8b 0xec
		bytes 4 0 0 0 0 0 1 0 "${id[@]}" "${one[@]}"
		bytes 4 24 0 0 0 0 32 0 0 0 0 0 0 64 0 0 0 && printf '%s\0' Interpreter
		bytes 3 16 0 0 0 "${id[@]}" "${address[@]}"
	} >seeds/log
}

# One record of each kind and type, with a body of small numbers.
seed_ring() {
	local kind type words word
	for kind in {0..8} 15; do
		for type in 0 1 2 3 4 5 6 7; do
			for words in 1 2 3 4 5 6 8; do
				bytes 1 0 0 0 0 0 0 0 $words 0 $type "$kind" 0 0 0 0
				for ((word = 1; word <= words; word++)); do
					bytes $((word * 16)) 0 0 0 0 0 0 0
				done
			done >"seeds/$kind.$type"
		done
	done
}

for target in "${@:2}"; do
	found=$programs/found/$target
	mkdir -p "$found/corpus" "$scratch/$target/seeds"
	cd "$scratch/$target"
	printf '%s\n' '"\x00"' >dictionary
	"seed_$target"
	"$programs/$target" -seed="${SEED:-0}" -max_total_time="$1" -timeout=60 -malloc_limit_mb=1024 -close_fd_mask=3 \
		-dict=dictionary -artifact_prefix="$found/" "$found/corpus" seeds 2>log ||
		fail "$target:"$'\n'"$(grep -v '^#[0-9]\|^"' log | tail -n 60)"
	echo "$target: $(tail -n 1 log)"
done
