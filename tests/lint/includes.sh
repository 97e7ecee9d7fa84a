#!/bin/bash
# Includes point the way that doc/architecture.md draws them.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"

recording='collector/(base|format|arch|object|unwind|control|writer|race)'
viewing='collector/(base|format|object)|viewer/(reader|symbols)'
declare -A may_include=(
	[collector/base]=''
	[collector/format]=''
	[collector/arch]=''
	[collector/object]='collector/base'
	[collector/unwind]='collector/(base|arch|object)'
	[collector/control]='collector/(base|format)'
	[collector/writer]='collector/(base|format|object)'
	[collector/race]='collector/(base|format|writer)'
	[collector/sources]=$recording
	[collector/runtime]='collector/(format|arch|unwind)'
	[collector/agent]="$recording|collector/sources"
	[collector/count]="$recording|collector/agent"
	[collector/daemon]="$recording|collector/(sources|agent)"
	[collector/cli]="$recording|collector/(sources|agent|count|daemon)"
	[gdbext]='collector/(arch|base|format|control)'
	[viewer/reader]='collector/(base|format|object)'
	[viewer/symbols]=$viewing
	[viewer/analysis]=$viewing
	[viewer/archive]=$viewing
	[viewer/listing]="$viewing|viewer/analysis"
	[viewer/views]="$viewing|viewer/(analysis|listing)"
	[viewer/print]="$viewing|viewer/(analysis|listing|views)"
	[viewer/tui]="$viewing|viewer/(analysis|listing|views)"
	[viewer/export]="$viewing|viewer/(analysis|views)"
	[viewer/cli]="$viewing|viewer/(analysis|listing|views|print|tui|export|archive)"
)

cd "$DWELL_SOURCE"
checked=0
while IFS=: read -r file header; do
	[[ $file =~ ^(gdbext|(collector|viewer)/[a-z]+) ]]
	folder=${BASH_REMATCH[1]}
	[[ -v may_include[$folder] ]] || fail "$file is in a folder that has no rule"
	[[ $header =~ ^(config\.h$|($folder|${may_include[$folder]:-$folder})/) ]] ||
		fail "$file may not include $header"
	checked=$((checked + 1))
done < <(grep -rE --include='*.[ch]' '^#include "' collector gdbext viewer |
	sed -E 's/#include "([^"]*)".*/\1/')
((checked > 0)) || fail 'found no includes'

if readelf -d "$DWELL_BUILD/dwell" | grep -E 'curses|tinfo|libdw'; then
	fail 'recording links a library of the viewer'
fi
