#!/bin/bash
# Every kind of data at once on real programs, under random commands and kills of the agent. Their
# results must be unchanged, and every experiment must open. SOAK_SECONDS and SEED steer it.
# shellcheck source=tests/lib.sh
. "$DWELL_SOURCE/tests/lib.sh"
# shellcheck source=tests/attach/lib.sh
. "$DWELL_SOURCE/tests/attach/lib.sh"
require_program redis-server
require_program redis-cli
require_program sqlite3
require_attach

SEED=${SEED:-$$} SOAK_SECONDS=${SOAK_SECONDS:-300}
RANDOM=$SEED
echo "SEED=$SEED"

everything=(-H on -s all -i on --fpe on --faults on --addrspace on -r deadlock -p +1m)
commands=(pause resume resume 'sample record mark' status 'report 3' 'print calltree'
	'profile timer 200u' 'profile timer 10m' 'profile off' 'profile on' 'states off' 'states on'
	'stackdepth 2' 'stackdepth 4096' 'synctrace threshold 50' 'tha off' 'tha deadlock' 'kernel on' 'kernel off')
for kind in heaptrace synctrace iotrace fpetrace faulttrace addrspace systrace hwprofile; do
	commands+=("$kind on" "$kind off")
done

# Each job prints its result. `env` stands for no profiler.
job_sqlite() {
	exec "$@" sqlite3 :memory: "$(sed 's/600000/40000/' "$DWELL_SOURCE/tests/bench/query.sql")"
}

job_build() {
	rm -rf objects && mkdir objects
	cat >objects/Makefile <<-'END'
		VPATH = $(DWELL_SOURCE)/collector/base
		CFLAGS = -O2 -I$(DWELL_SOURCE) -I$(DWELL_BUILD)
		all: alloc.o buffer.o cursor.o error.o file.o folded.o map.o text.o; cksum $^
	END
	MAKEFLAGS='' exec "$@" make -s -j4 -C objects --no-print-directory
}

job_redis() {
	rm -f redis.socket
	awk 'BEGIN {
		for (i = 0; i < 40000; i++) {
			print "INCRBYFLOAT sum" i % 50, i / 7; print "RPUSH list" i % 9, i; print "ZADD set", i % 997, "m" i
			if (i % 10000 == 0) print "BGSAVE SCHEDULE"
		}
		print "DEBUG DIGEST"; print "SHUTDOWN NOSAVE" }' >requests
	{ wait_until test -S redis.socket && redis-cli -s redis.socket <requests | grep -E '^[0-9a-f]{40}$'; } &
	rm -f dump.rdb
	exec "$@" redis-server --port 0 --unixsocket redis.socket --save '' --enable-debug-command yes \
		--logfile redis.log
}

# Commands may be refused, as when the program has just ended.
steer() {
	local words
	until has_ended "$agent"; do
		sleep "0.0$((RANDOM % 10))"
		if ((RANDOM % 60 == 0)); then
			echo kill >>steered
			kill -KILL "$agent" 2>/dev/null || true
			return
		fi
		read -ra words <<<"${commands[RANDOM % ${#commands[@]}]}"
		echo "${words[*]}" >>steered
		timeout 120 dwell ctl run.er "${words[@]}" >/dev/null 2>&1 || (($? < 124)) || return
	done
}

explain() {
	fail "$1, in round $rounds of $job on $engine, after: $(xargs -d '\n' <steered)"$'\n'"$(cat agent.log)"
}

# The pipe closes when the program has ended, also if it has outlived its agent.
one_round() {
	local status=0 reader
	rm -rf run.er agent.log results && mkfifo results && : >steered
	timeout 600 cat results >got &
	reader=$!
	"job_$job" dwell collect --engine "$engine" "${everything[@]}" -o run.er >results 2>agent.log &
	agent=$!
	end_with_test $agent
	wait_until is_recording
	steer || explain 'a command hung or crashed'
	wait $agent 2>/dev/null || status=$?
	wait $reader || explain 'the program hung'
	((status == 0)) || grep -qx kill steered || explain "status $status"
	cmp -s "$job.expected" got || explain "the result is $(cat got)"
	dwell print -header all -functions -threads run.er >report 2>&1 || explain "$(tail report)"
	! grep -i damaged report || explain 'the experiment is damaged'
	cat steered >>all_steered
}

jobs=(sqlite build redis)
for job in "${jobs[@]}"; do
	("job_$job" env) | cat >"$job.expected"
	[[ -s $job.expected ]] || fail "$job has no result"
done
SECONDS=0
for ((rounds = 0; SECONDS < SOAK_SECONDS; rounds++)); do
	job=${jobs[rounds % ${#jobs[@]}]} engine=${ENGINES[RANDOM % ${#ENGINES[@]}]}
	one_round
done
echo "$rounds runs with unchanged results, under $(grep -cvx kill all_steered) commands and $(grep -cx kill all_steered) kills"
