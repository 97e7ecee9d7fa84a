#!/bin/bash
# man.sh DWELL SOURCE FOLDER: write the man pages, made of `--help`, GDB's help and this manual.
set -euo pipefail
dwell=$1 source=$2 folder=$3
version=$("$dwell" --version)
date=$(date -u -d "@${SOURCE_DATE_EPOCH:-$(stat -c %Y "$source/README")}" +%F)

# The topics that are the body of a command's page, or have a name of their own.
declare -A page_of=(
	[analyzer]=dwell-view.1 [api]=collectorAPI.3 [archives]=dwell-archive.1
	[collect]=dwell-collect.1 [control]=dwell-ctl.1 [daemon]=dwell-daemon.1 [export]=dwell-export.1
	[format]=dwell-format.5 [gdb]=dwell-gdb.1 [kernel]=dwell-kernel.1 [printing]=dwell-print.1
)
# Where the other commands are explained.
declare -A topic_of=(
	[cp]=utilities [doctor]=attach [import]=export [label]=filters [mv]=utilities [rm]=utilities
	[src]=listings
)
declare -A summary_of=()
renames=()

while IFS=$'\t' read -r topic summary; do
	page=${page_of[$topic]:=dwell-$topic.7}
	summary_of[$page]=$summary
	renames+=(-e "s,\[(doc/)?$topic\.md\]\([^)]*\),**${page%.*}**(${page##*.}),g")
	renames+=(-e "s,\[([^]]*)\]\((doc/)?$topic\.md[^)]*\),\1 [**${page%.*}**(${page##*.})],g")
done < <(sed -nE 's,^\| \[doc/([a-z-]+)\.md\].* \| (.*) \|$,\1\t\2,p' "$source/README")

# write_page NAME.SECTION SUMMARY < MARKDOWN. An escaped bar passes the tables as a broken one.
write_page() {
	mkdir -p "$folder/man${1##*.}"
	{ printf '# NAME\n\n%s \\- %s\n\n' "${1%.*}" "${2//\`/}" && cat; } |
		sed -E "${renames[@]}" -e '/^!\[/d' -e 's/\\\|/¦/g' |
		lowdown -s -Tman --out-no-smarty --nroff-nolinks --parse-no-super --parse-no-autolink \
			--parse-no-deflists --parse-no-metadata -M title="${1%.*}" -M section="${1##*.}" \
			-M date="$date" -M source="$version" -M volume='Dwell manual' |
		sed -E -e 's/¦/\\(ba/g; s/\\fC/\\fB/g; s/ expand allbox;$/ allbox;/; s/^([lrc ]* [lrc])\.$/\1x./' \
			-e '1s/.*/'\''\\" t\n&/' -e '/^\.S[HS]$/ { N; s/\n/ / }' \
			-e 's/^\.TH .*/&\n.ad l\n.nh/; s/^\.EX$/.RS 4\n&/; s/^\.EE$/&\n.RE/; s/^\.TE$/&\n.sp/' \
			-e '/^\.SH NAME$/ { n; N; s/^\.LP\n//; s/ - / \\- / }' \
			>"$folder/man${1##*.}/$1"
}

body() {
	sed -E '1s/.*/# DESCRIPTION/' "$1"
}

usage() {
	printf '# USAGE\n\n'
	"$dwell" help "$@" | sed 's/^/    /'
	echo
}

see_also() {
	printf '\n# SEE ALSO\n\n**dwell**(1)%s\n' "${1:+, $1}"
}

subcommands() {
	printf '# SUBCOMMANDS\n\n'
	awk '/^end$/ { is_help = 0; print "" }
		is_help { print "    " $0 }
		/^document collector / { is_help = 1; sub(/^document /, ""); print "**" $0 "**\n" }' \
		"$source/gdbext/collector.gdb.in" | cat -s
}

rm -rf "$folder"
{ usage && body "$source/README"; } | write_page dwell.1 'a profiler that lives in the debugger'
{ subcommands && see_also '**dwell-gdb**(1)'; } |
	write_page dwell-collector.7 'the collector commands of GDB and dwell ctl'

while read -r command summary; do
	"$dwell" help "$command" >/dev/null 2>&1 || continue # the viewer is not built
	{
		usage "$command"
		for topic in "${!page_of[@]}"; do
			[[ ${page_of[$topic]} != "dwell-$command.1" ]] || body "$source/doc/$topic.md"
		done
		topic=${topic_of[$command]:-}
		see_also "${topic:+[$topic.md]()}"
	} | write_page "dwell-$command.1" "$summary"
done < <("$dwell" --help | grep -E '^  [a-z]+  ')

for topic in "${!page_of[@]}"; do
	page=${page_of[$topic]}
	[[ $page == *.1 ]] && continue
	{ body "$source/doc/$topic.md" && see_also; } | write_page "$page" "${summary_of[$page]}"
done
