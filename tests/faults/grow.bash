# record_growth NAME OPTIONS ARGUMENT...: a sample point at each turn of `pages grow`.
# The guest's shell runs this too.
# shellcheck shell=bash
record_growth() {
	name=$1 options=$2
	shift 2
	rm -f done? go?
	# shellcheck disable=SC2086 # several words
	dwell collect -p off -S off --addrspace on $options -o "$name.er" pages grow "$@" 2>"$name.err" &
	for turn in 1 2 3; do
		until [ -e "done$turn" ]; do
			kill -0 $! || return
			sleep 0.02
		done
		dwell ctl "$name.er" sample record
		touch "go$turn"
	done
	wait $!
}
