#!/bin/bash
# Functions, lines and inlined frames against llvm-symbolizer, and the time to a first report.
# NAMES_FILES adds ELF files with DWARF to compare on.
# shellcheck source=tests/bench/lib.sh
. "$DWELL_SOURCE/tests/bench/lib.sh"
# shellcheck source=tests/print/lib.sh
. "$DWELL_SOURCE/tests/print/lib.sh"
for program in g++ llvm-symbolizer nm perf readelf; do
	require_program "$program"
done
require_perf_events
make -s -C "$DWELL_BUILD" tests/names/locate tests/print/generate >/dev/null
ADDRESSES=10000

# Evenly spread over the bytes of all functions. Weak symbols in the first page are thread-local data.
choose_addresses() {
	nm -nS -t d --defined-only "$1" | awk -v wanted=$ADDRESSES '
		NF == 4 && $3 ~ /^[tTwW]$/ && $1 >= 4096 && $1 != last { last = $1; start[++n] = $1; all += size[n] = $2 }
		END {
			for (i = 1; i <= n; before += size[i++])
				for (; (at = int(made * all / wanted)) < before + size[i]; made++)
					printf "0x%x\n", start[i] + at - before
		}'
}

# Both tools' answers, one address to a line, become a count for each kind of outcome.
classify() {
	nm --defined-only "$1" | awk -F '\t' '
		# Clones, and the variants of a constructor or destructor, are one source function.
		function plain(name) {
			sub(/[.@].*/, "", name); gsub(/C[1-5]E/, "CE", name); gsub(/C[1-5]I/, "CI", name)
			gsub(/D[0-5]E/, "DE", name)
			return name
		}
		function place(text) {
			sub(/ \(discriminator.*/, "", text); sub(/.*\//, "", text)
			return text ~ /:0$/ ? "" : text
		}
		function start(name) { sub(/[.@].*/, "", name); return at[name] }
		function are_aliases(a, b) { return plain(a) == plain(b) || (start(a) && start(a) == start(b)) }
		function same_name(ours, theirs) {
			if (is_rejoined(theirs, ours) || (ours ~ /\./ && at[ours] && at[ours] == at[theirs]))
				return 1
			# Without a linkage name Dwell adds the scopes.
			return substr(ours, length(ours) - length(theirs) - 1) == "::" theirs
		}
		# The inner name may be from the source, and the outer one mangled.
		function is_rejoined(inner, outer) {
			return are_aliases(inner, outer) || index(outer, length(inner) inner)
		}
		function outcome(ours, theirs,    a, b, n, m, i, j, kind) {
			n = split(ours, a); m = split(theirs, b); kind = "agree"
			for (i = j = 1; i < n && j < m; i += 2) {
				if (!same_name(a[i], b[j])) return "another function"
				if (place(a[i + 1]) != place(b[j + 1])) return "another line"
				for (j += 2; m - j > n - i - 2 && is_rejoined(b[j - 2], b[j]); j += 2)
					kind = "agree, but for a split function calling itself"
			}
			return i > n && j > m ? kind : "another depth"
		}
		NR == FNR { split($0, word, " "); at[word[3]] = word[1]; next }
		{
			getline theirs <"theirs"; getline address <"addresses"
			count[kind = outcome($0, theirs)]++
			if (kind !~ /^agree/) print address, kind "\n  " $0 "\n  " theirs >"disagreements"
		}
		END { for (kind in count) print count[kind] "\t" kind }' - ours | sort -rn
}

one_to_a_line() {
	awk -v RS= '{ gsub(/\n/, "\t"); print }'
}

compare() {
	local file=$1 count kind
	rm -rf names.er disagreements
	choose_addresses "$file" >addresses
	printf 'elf %s %s -\nuser 1 0x1\n' "$file" "$(readelf -n "$file" | awk '/Build ID/ { print $3 }')" |
		generate names.er
	"$DWELL_BUILD/tests/names/locate" names.er <addresses | one_to_a_line >ours
	llvm-symbolizer --no-demangle --output-style=GNU --addresses -e "$file" <addresses |
		sed 's/^0x[0-9a-f]*$//' | one_to_a_line >theirs
	classify "$file" >outcomes
	row "${file##*/}" '' "$(awk '/\tagree/ { n += $1 } { all += $1 } END { printf "%.2f%%", 100 * n / all }' outcomes)" 99.9%
	while IFS=$'\t' read -r count kind; do
		[[ $kind == agree ]] || row "  $kind" '' "$count"
	done <outcomes
	[[ ! -f disagreements ]] || head -n 12 disagreements >&2
}

heading "Agreement on $ADDRESSES addresses" ' '
for compiler in g++ clang++; do
	command -v "$compiler" >/dev/null || continue
	"$compiler" -O2 -g -shared -fPIC -Wl,--build-id -o "compile-$compiler.so" compile.cc
	compare "$PWD/compile-$compiler.so"
done
for file in "$(realpath "$(g++ -print-file-name=libasan.so)")" ${NAMES_FILES:-}; do
	[[ $(readelf -S "$file") != *.debug_info* ]] || compare "$file"
done

"${PERF_RECORD[@]}" g++ -O2 -c compile.cc -o compile.o
dwell collect -o compile.er g++ -O2 -c compile.cc -o compile.o >collect.log 2>&1
report() {
	case $1 in
	perf) timed perf perf report --no-inline --stdio -i perf.data ;;
	dwell) timed dwell dwell print -functions compile.er ;;
	esac
}
in_rotation report perf dwell
heading 'First report on the g++ compile' 'perf --no-inline'
row Seconds "$(calc %.3f "$(median perf "$WALL")")" "$(calc %.3f "$(median dwell "$WALL")")"
row 'Times sooner, inlines included' '' "$(ratio_with_spread perf dwell "$WALL")" x5
