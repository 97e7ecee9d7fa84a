#include "config.h"

#include "collector/sources/ptrace/tracer.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "collector/arch/interrupted.h"
#include "collector/base/clock.h"
#include "collector/sources/family.h"
#include "collector/sources/ptrace/repair.h"
#include "collector/sources/samples.h"
#include "collector/sources/source.h"
#include "collector/sources/states/poller.h"
#include "collector/sources/syscalls/stopped.h"
#include "collector/sources/word_size.h"

/* A parent that was killed in the middle of a fork never reports its child. */
#define LONGEST_HOLD (100 * NS_PER_MS)
/* When we wake on its CPU, a thread is stopped at a fair place, and waits no longer than this. */
#define LONGEST_OWN_PREEMPTION (250 * NS_PER_US)

enum {
	/* One sample of a thread that was noticed late does not speak for more ticks than this. */
	MAX_TICKS_PER_SAMPLE = 50,
	MAX_TICKS_PUT_OFF = 12,
	/* However fast tracees stop again, the rest of the agent gets its turn. */
	MAX_STOPS_AT_ONCE = 256,
};

struct tracee {
	uint64_t interrupted_at; /* 0 unless a stop of ours is to come */
	uint64_t wait_before;	 /* its time on the run queue until then */
	uint64_t held_since;
	struct stop held_in;
	struct restarts restarts;
	uint64_t sampled_run;	 /* its CPU time at the last sample */
	uint64_t run_in_calls;	 /* taken out of that, for a sample at the exit of one */
	struct schedule stopped; /* at the last stop that we asked for */
	bool wants_sample;	 /* at that stop */
	bool is_stepping;	 /* from one system call to the next */
	bool is_disturbed; /* its call began with a stop of ours pending, as if a signal were */
};

static struct tracee *tracee_of(const struct tracer *tracer, pid_t tid)
{
	return map_get(&tracer->tracees, (uint64_t)tid);
}

static struct thread *thread_of(const struct tracer *tracer, pid_t tid)
{
	return map_get(&tracer->collection->threads, (uint64_t)tid);
}

static struct tracee *add_tracee(struct tracer *tracer, pid_t tid)
{
	struct map_entry *entry = map_insert(&tracer->tracees, (uint64_t)tid);

	if (!entry->pointer)
		entry->pointer = NEW(struct tracee);
	return entry->pointer;
}

static void remove_tracee(struct tracer *tracer, pid_t tid)
{
	free(tracee_of(tracer, tid));
	map_remove(&tracer->tracees, (uint64_t)tid);
}

void tracer_deinit(struct tracer *tracer)
{
	map_for_each (entry, &tracer->tracees)
		free(entry->pointer);
	map_deinit(&tracer->tracees);
	vector_deinit(&tracer->interrupted);
	vector_deinit(&tracer->held);
}

/* EPERM also means that the thread is ending, or is ours already through its parent. */
static struct error *seize(struct tracer *tracer, pid_t tid)
{
	const pid_t pid = tracer->collection->target.pid;
	const bool seized = stops_seize(tid);
	const int errnum = errno;
	struct task_stat stat;

	if (seized || procfs_status_value(tid, "TracerPid") == (uint64_t)gettid())
		add_tracee(tracer, tid);
	else if (procfs_stat(pid, tid, &stat) && !strchr("ZX", stat.state))
		return error_from_errno(errnum, "ptrace");
	return NULL;
}

struct error *tracer_attach(struct tracer *tracer)
{
	const pid_t pid = tracer->collection->target.pid;
	struct error *err = NULL;
	pid_list tids = { 0 };
	size_t before;

	/* A seized thread's children are seized for us, so only the others can add to the list. */
	do {
		before = tracer->tracees.count;
		procfs_threads(pid, &tids);
		vector_for_each (tid, &tids)
			if (!err && !tracee_of(tracer, *tid))
				err = seize(tracer, *tid);
	} while (!err && tracer->tracees.count > before);
	vector_deinit(&tids);
	if (!err && !tracer->tracees.count)
		return error_from_errno(ESRCH, "ptrace");
	return err;
}

/* The CPU time since the thread's last sample, by the schedule that was read last. */
static uint64_t take_cpu_time(struct tracee *tracee, struct thread *thread)
{
	const uint64_t before = tracee->sampled_run;

	tracee->sampled_run = thread->watch.schedule.run;
	tracee->stopped = thread->watch.schedule;
	return tracee->sampled_run - MIN(before, tracee->sampled_run);
}

/* The same up to now. It is exact unless the thread is on a CPU. */
static uint64_t read_cpu_time(struct tracee *tracee, struct thread *thread)
{
	watch_read_schedule(thread);
	return take_cpu_time(tracee, thread);
}

static void report_cpu_time(struct tracer *tracer, struct thread *thread)
{
	struct tracee *tracee = tracee_of(tracer, thread->tid);
	const uint64_t amount = tracee ? read_cpu_time(tracee, thread) : 0;

	if (tracer->is_engine && thread->process->ledger.is_counting)
		ledger_observe(thread, amount);
}

void tracer_restart_clocks(struct tracer *tracer)
{
	map_for_each (entry, &tracer->tracees)
		if (thread_of(tracer, (pid_t)entry->key))
			read_cpu_time(entry->pointer, thread_of(tracer, (pid_t)entry->key));
}

void tracer_report_clocks(struct tracer *tracer)
{
	map_for_each (entry, &tracer->collection->threads)
		report_cpu_time(tracer, entry->pointer);
}

static bool interrupt(struct tracer *tracer, struct tracee *tracee, const struct thread *thread)
{
	if (ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL))
		return false;
	tracee->interrupted_at = clock_now();
	tracee->wait_before = thread->watch.schedule.wait;
	vector_push(&tracer->interrupted, thread->tid);
	return true;
}

void tracer_switch_calls(struct tracer *tracer)
{
	map_for_each (entry, &tracer->tracees) {
		struct tracee *tracee = entry->pointer;
		struct thread *thread = thread_of(tracer, (pid_t)entry->key);

		/* A launcher stops at its exec anyway, and nobody would serve it before. */
		if (thread ? thread->process->awaits_exec : !tracer->stops_at_calls)
			continue;
		if (!thread)
			ptrace(PTRACE_INTERRUPT, (pid_t)entry->key, NULL, NULL);
		else if (tracee->is_stepping != tracer->stops_at_calls && !tracee->interrupted_at &&
			 !tracee->held_since && !thread->is_job_stopped &&
			 !procfs_is_ending(thread->process->pid, thread->tid))
			interrupt(tracer, tracee, thread);
	}
}

/* One that stood at a system call when the tick was due used no CPU time there. */
static bool was_at_call(const struct tracer *tracer, const struct thread *thread)
{
	const uint64_t resumed_at = thread->call.resumed_at;
	struct stop stop;

	return tracee_of(tracer, thread->tid)->is_stepping &&
	       (thread->call.phase == CALL_RUNNING ||
		(resumed_at > tracer->turn_ends_at &&
		 clock_now() < resumed_at + LONGEST_OWN_PREEMPTION) ||
		stops_peek(thread->tid, &stop));
}

void tracer_interrupt(struct tracer *tracer, const pid_list *running)
{
	vector_for_each (tid, running) {
		struct tracee *tracee = tracee_of(tracer, *tid);
		struct thread *thread = thread_of(tracer, *tid);
		const uint64_t now = clock_now();

		if (!tracee || !thread || tracee->interrupted_at || tracee->held_since ||
		    (thread->watch.schedule.slices == tracee->stopped.slices &&
		     thread->watch.schedule.run == tracee->stopped.run) ||
		    !samples_wanted(thread, now) || was_at_call(tracer, thread))
			continue;
		tracee->wants_sample = interrupt(tracer, tracee, thread);
	}
}

/*
 * A thread that was waiting for a CPU stops where it lost the last one, and the scheduler favours
 * some places for that, such as the end of a system call. Its time is better left for a stop that
 * finds it running, as long as one comes soon.
 */
static bool stands_where_preempted(struct tracee *tracee, struct thread *thread)
{
	const uint64_t interval = thread->process->collection->settings.interval;

	watch_read_schedule(thread);
	tracee->stopped = thread->watch.schedule;
	/* A young thread may not live to see another. */
	return tracee->sampled_run > MAX_TICKS_PUT_OFF * interval &&
	       tracee->stopped.wait - tracee->wait_before > LONGEST_OWN_PREEMPTION &&
	       tracee->stopped.run - tracee->sampled_run < MAX_TICKS_PUT_OFF * interval;
}

static void take_sample(struct tracer *tracer, struct thread *thread,
			const struct user_regs_struct *registers, uint64_t amount)
{
	struct collection *collection = tracer->collection;
	const struct cpu_sample sample = {
		.time = clock_now(),
		.duration = MIN(amount, MAX_TICKS_PER_SAMPLE * collection->settings.interval),
		.cpu = NO_CPU,
		.state = stopped_call_of(registers).number < 0 ? STATE_USER : STATE_SYSTEM,
	};
	struct unwind_input input = { .read_memory = access_read_memory,
				      .context = thread->process };

	if (!registers_are_native(registers)) {
		if (thread->process->executable)
			word_size_warn(thread->process, thread->process->executable);
		return;
	}
	if (!amount || !samples_wanted(thread, sample.time))
		return;
	registers_from_ptrace(registers, &input.registers);
	samples_add(thread, sample, &input);
	ledger_observe(thread, amount - sample.duration);
}

/* What of the time since our request the thread spent neither running nor waiting to. */
static void note_delay(const struct tracee *tracee, struct thread *thread)
{
	/* When a stop that we did not ask for began is not known. */
	const uint64_t passed = tracee->interrupted_at ? clock_now() - tracee->interrupted_at : 0;
	const uint64_t waited = thread->watch.schedule.wait - tracee->wait_before;

	watch_delayed(thread, passed - MIN(passed, waited));
}

static void on_interruption(struct tracer *tracer, struct thread *thread, const struct stop *stop)
{
	struct tracee *tracee = tracee_of(tracer, stop->tid);
	struct user_regs_struct registers;

	if (ptrace(PTRACE_GETREGS, stop->tid, NULL, &registers))
		return;
	if (tracer->stops_at_calls && !tracee->is_stepping)
		stopped_in_call(thread, &registers);
	repair_call(thread, &tracee->restarts, stop, &registers);
	if (tracee->wants_sample && stop->kind == STOP_TRAP &&
	    !(tracee->is_stepping && stopped_call_of(&registers).number >= 0) &&
	    !stands_where_preempted(tracee, thread))
		take_sample(tracer, thread, &registers,
			    take_cpu_time(tracee_of(tracer, thread->tid), thread));
}

/* Stops come in any order: a child's first may be here before its parent's news of it. */
static void hold(struct tracer *tracer, const struct stop *stop)
{
	struct tracee *tracee = add_tracee(tracer, stop->tid);

	tracee->held_since = clock_now();
	tracee->held_in = *stop;
	vector_push(&tracer->held, stop->tid);
	stops_consume(stop);
}

static bool is_wanted(const struct thread *thread)
{
	const struct collection *collection = thread->process->collection;
	const char *follow = collection->settings.follow;

	return thread->process->pid == collection->target.pid || thread->process->writer ||
	       !follow || follow[0] == '=';
}

static void let_go(struct tracer *tracer, struct thread *thread, const struct stop *stop)
{
	stops_detach(stop);
	remove_tracee(tracer, stop->tid);
	if (thread && tracer->is_engine)
		family_exited(thread, clock_now());
}

static void resume(struct tracer *tracer, struct tracee *tracee, const struct stop *stop)
{
	tracee->interrupted_at = tracee->held_since = 0;
	tracee->wants_sample = false;
	/* A disturbed call has to be seen to its end. */
	tracee->is_stepping = tracer->stops_at_calls || tracee->is_disturbed;
	stops_resume(stop, tracee->is_stepping);
}

static void go_on(struct tracer *tracer, const struct stop *stop)
{
	struct tracee *tracee = tracee_of(tracer, stop->tid);
	struct thread *thread = thread_of(tracer, stop->tid);

	if (thread && stop->kind != STOP_JOB)
		note_delay(tracee, thread);
	if (thread && stop->kind == STOP_SPAWN)
		watch_released(thread);
	if (thread)
		thread->is_job_stopped = stop->kind == STOP_JOB;
	if (thread && !is_wanted(thread))
		let_go(tracer, thread, stop);
	else
		resume(tracer, tracee, stop);
}

/* Any stop cancels the one that we asked for, so a thread that keeps spawning would get no sample.
 */
static void sample_if_overdue(struct tracer *tracer, struct thread *thread)
{
	const uint64_t overdue = MAX_TICKS_PUT_OFF * tracer->collection->settings.interval;
	struct user_regs_struct registers;

	if (tracer->is_engine && !tracer->stops_at_calls && watch_read_schedule(thread) &&
	    thread->watch.schedule.run - tracee_of(tracer, thread->tid)->sampled_run >= overdue &&
	    !ptrace(PTRACE_GETREGS, thread->tid, NULL, &registers))
		take_sample(tracer, thread, &registers,
			    take_cpu_time(tracee_of(tracer, thread->tid), thread));
}

/* A stop at a call speaks for the CPU time in calls, and says nothing of the time between them. */
static void sample_call(struct tracer *tracer, struct thread *thread, const struct call_stop *call,
			uint64_t ran)
{
	struct tracee *tracee = tracee_of(tracer, thread->tid);

	ran = MIN(ran, thread->watch.schedule.run - tracee->sampled_run);
	tracee->sampled_run += ran;
	tracee->run_in_calls += ran;
	if (tracee->run_in_calls < tracer->collection->settings.interval)
		return;
	take_sample(tracer, thread, &call->registers, tracee->run_in_calls);
	tracee->run_in_calls = 0;
}

/*
 * This stop takes the place of one that we asked for, but the kernel still has that marked as a
 * signal, which may cut the call short. A further stop after the exit then repairs it.
 */
static void on_call(struct tracer *tracer, struct thread *thread, const struct stop *stop,
		    uint64_t seen_at)
{
	struct tracee *tracee = tracee_of(tracer, stop->tid);
	const bool was_disturbed = tracee->is_disturbed || tracee->interrupted_at;
	const uint64_t run_before = thread->call.schedule.run;
	struct call_stop call;

	if (!call_stop_read(stop->tid, &call))
		return;
	stopped_at_call(thread, &call, seen_at);
	repair_note_call(thread, &tracee->restarts, &call);
	poller_wake(thread);
	if (tracer->is_engine && !call.is_entry && run_before)
		sample_call(tracer, thread, &call, thread->call.schedule.run - run_before);

	const bool repairs =
		was_disturbed &&
		(call.is_entry ? !tracer->stops_at_calls : repair_may_be_needed(&call.registers)) &&
		interrupt(tracer, tracee, thread);
	tracee->is_disturbed = was_disturbed && call.is_entry;
	watch_held(thread, thread->call.stack, stopped_resuming(thread));
	resume(tracer, tracee, stop);
	tracee->interrupted_at = repairs ? clock_now() : 0;
}

static void on_spawn(struct tracer *tracer, struct thread *parent, pid_t tid)
{
	sample_if_overdue(tracer, parent);

	const pid_t pid = parent->process->pid;
	const bool is_thread = syscall(SYS_tgkill, pid, tid, 0) == 0;

	/* It has been reaped already. */
	if (!tid || (!is_thread && kill(tid, 0) && errno == ESRCH))
		return;

	const struct tracee *child = add_tracee(tracer, tid);
	family_spawned(parent, is_thread ? pid : tid, tid, clock_now());
	if (child->held_since) {
		const struct stop first = child->held_in;

		go_on(tracer, &first);
	}
}

static void on_exec(struct tracer *tracer, const struct stop *stop)
{
	struct collection *collection = tracer->collection;
	struct process *process = map_get(&collection->processes, (uint64_t)stop->tid);
	struct thread *thread = thread_of(tracer, stop->tid);
	struct task_stat stat = { 0 };

	if (stop->other != stop->tid)
		remove_tracee(tracer, stop->other);
	else if (thread)
		report_cpu_time(tracer, thread);
	add_tracee(tracer, stop->tid);
	procfs_stat(stop->tid, 0, &stat);
	if (process && !tracer->is_engine && !collection->traits.sees_switches) {
		thread = family_announce_exec(process);
	} else if (process && tracer->is_engine) {
		thread = family_executed(process, stat.name, clock_now());
		family_loaded(thread->process);
		read_cpu_time(tracee_of(tracer, stop->tid), thread);
	}
	if (!repair_privileges(stop->tid)) {
		go_on(tracer, stop);
		return;
	}
	collection_message(collection, SEVERITY_WARNING,
			   "process %d runs %s, which needs privileges, and is not recorded",
			   stop->tid, stat.name);
	let_go(tracer, thread, stop);
}

static void on_exit_of(struct tracer *tracer, const struct stop *stop)
{
	struct thread *thread = thread_of(tracer, stop->tid);

	if (thread && !tracer->is_engine)
		calls_end(thread, clock_now());
	if (thread && tracer->is_engine) {
		report_cpu_time(tracer, thread);
		family_exited(thread, clock_now());
	}
	remove_tracee(tracer, stop->tid);
	if (stop->tid == tracer->collection->target.pid)
		tracer->target_ended = true;
	else
		stops_consume(stop);
}

/* The thread of a tracee whose parent's report was missed, or that we seized ourselves. */
static struct thread *find_thread(struct tracer *tracer, pid_t tid)
{
	struct thread *thread = thread_of(tracer, tid);

	return thread ? thread
		      : family_thread(tracer->collection, (pid_t)procfs_status_value(tid, "Tgid"),
				      tid, clock_now());
}

static void serve(struct tracer *tracer, const struct stop *stop, uint64_t seen_at)
{
	struct source *engine = tracer->is_engine ? NULL : tracer->collection->sources.items[0];

	/* It knows of the threads and mappings that came before this stop. */
	if (engine && !tracer->is_lent)
		engine->ops->drain(engine);
	if (stop->kind == STOP_EXIT) {
		on_exit_of(tracer, stop);
		return;
	}
	if (stop->kind == STOP_EXEC) {
		on_exec(tracer, stop);
		return;
	}
	if (!tracee_of(tracer, stop->tid) && stop->kind != STOP_SIGNAL) {
		hold(tracer, stop);
		return;
	}

	struct thread *thread = find_thread(tracer, stop->tid);
	add_tracee(tracer, stop->tid);
	if (thread && stop->kind == STOP_CALL) {
		on_call(tracer, thread, stop, seen_at);
		return;
	}
	const bool is_in_call = thread && tracee_of(tracer, stop->tid)->is_stepping &&
				thread->call.phase == CALL_RUNNING;
	if (is_in_call)
		stopped_elsewhere(thread, seen_at);
	if (thread && stop->kind == STOP_SPAWN)
		on_spawn(tracer, thread, stop->other);
	else if (thread && stop->kind != STOP_JOB)
		on_interruption(tracer, thread, stop);
	else if (stop->tid == tracer->collection->target.pid && stop->kind == STOP_JOB)
		tracer->job_stop = stop->signal;
	if (is_in_call)
		stopped_resuming(thread);
	go_on(tracer, stop);
}

void tracer_serve(struct tracer *tracer, pid_t tid)
{
	struct stop stop;

	if (stops_peek(tid, &stop))
		serve(tracer, &stop, clock_now());
}

static bool keep_if(struct tracer *tracer, pid_list *list,
		    bool (*is_pending)(struct tracer *tracer, pid_t tid))
{
	for (size_t i = 0; i < list->count;) {
		if (is_pending(tracer, list->items[i]))
			i++;
		else
			vector_swap_remove(list, i);
	}
	return list->count;
}

static bool is_still_interrupted(struct tracer *tracer, pid_t tid)
{
	if (tracee_of(tracer, tid) && tracee_of(tracer, tid)->interrupted_at)
		tracer_serve(tracer, tid);
	return tracee_of(tracer, tid) && tracee_of(tracer, tid)->interrupted_at;
}

bool tracer_serve_interrupted(struct tracer *tracer)
{
	return keep_if(tracer, &tracer->interrupted, is_still_interrupted);
}

static bool is_still_held(struct tracer *tracer, pid_t tid)
{
	const struct tracee *tracee = tracee_of(tracer, tid);

	if (!tracee || !tracee->held_since)
		return false;
	if (clock_now() - tracee->held_since < LONGEST_HOLD)
		return true;

	const struct stop first = tracee->held_in;
	find_thread(tracer, tid);
	go_on(tracer, &first);
	return false;
}

/* The kernel reports the same tracees first, so stops at calls are gathered before any is served.
 */
bool tracer_serve_all(struct tracer *tracer)
{
	VECTOR(struct {
		struct stop stop;
		uint64_t seen_at;
	})
	calls = { 0 };
	struct stop stop;
	int others = 0;

	while (others < MAX_STOPS_AT_ONCE && !tracer->target_ended && stops_peek(0, &stop)) {
		if (stop.kind != STOP_CALL || tracer->tracees.count == 1) {
			serve(tracer, &stop, clock_now());
			others += stop.kind == STOP_CALL ? MAX_STOPS_AT_ONCE : 1;
			continue;
		}
		stops_consume(&stop);
		vector_extend(&calls, calls.count + 1);
		vector_last(&calls).stop = stop;
		vector_last(&calls).seen_at = clock_now();
	}
	vector_for_each (call, &calls)
		if (tracee_of(tracer, call->stop.tid))
			serve(tracer, &call->stop, call->seen_at);
	keep_if(tracer, &tracer->held, is_still_held);

	const bool had_stops = others || calls.count;
	vector_deinit(&calls);
	return had_stops;
}
