#include "config.h"

#include "viewer/analysis/machine_model.h"

enum {
	STRING_BYTES_PER_CYCLE = 32,
	/* A loop is timed over its later passes: six, as chains may take two or three to close. */
	SETTLING_PASSES = 6,
	TIMED_PASSES = 6,
};

enum port {
	PORT_NONE,
	PORT_INTEGER,
	PORT_MULTIPLY,
	PORT_DIVIDE,
	PORT_FLOAT_ADD,
	PORT_FLOAT_MULTIPLY,
	PORT_VECTOR,
	PORT_SERIAL,
	PORT_BRANCH,
	PORT_LOAD,
	PORT_STORE,
	PORT_COUNT,
};

static const struct timing {
	unsigned latency;
	enum port port;
	double interval; /* the cycles for which it keeps the port busy */
} timings[OPERATION_CLASS_COUNT] = {
	[OPERATION_INTEGER] = { 1, PORT_INTEGER, 1.0 / 5 },
	[OPERATION_MULTIPLY] = { 3, PORT_MULTIPLY, 1 },
	[OPERATION_DIVIDE] = { 12, PORT_DIVIDE, 6 },
	[OPERATION_FLOAT_ADD] = { 2, PORT_FLOAT_ADD, 0.5 },
	[OPERATION_FLOAT_MULTIPLY] = { 4, PORT_FLOAT_MULTIPLY, 0.5 },
	[OPERATION_FLOAT_DIVIDE] = { 12, PORT_DIVIDE, 4 },
	[OPERATION_FLOAT_FUNCTION] = { 40, PORT_DIVIDE, 40 },
	[OPERATION_VECTOR] = { 1, PORT_VECTOR, 1.0 / 3 },
	[OPERATION_ATOMIC] = { 8, PORT_SERIAL, 8 },
	[OPERATION_SYSTEM] = { 30, PORT_SERIAL, 30 },
	[OPERATION_BRANCH] = { 0, PORT_BRANCH, 0.5 },
	[OPERATION_JUMP] = { 0, PORT_BRANCH, 0.5 },
	[OPERATION_CALL] = { 0, PORT_BRANCH, 0.5 },
	[OPERATION_RETURN] = { 0, PORT_BRANCH, 0.5 },
	[OPERATION_UNKNOWN] = { 1, PORT_VECTOR, 1.0 / 3 },
};

/* One execution of an instruction. Step 0 stands for all that came before the path. */
struct step {
	uint64_t finish;
	size_t awaited; /* the step whose result came last */
};

unsigned model_latency(const struct machine_op *operation)
{
	return timings[operation->class].latency + (operation->loads ? MODEL_LOAD_LATENCY : 0);
}

static double port_use(const struct machine_op *operation, enum port port)
{
	if (port == PORT_LOAD)
		return operation->loads / 3.0;
	if (port == PORT_STORE)
		return operation->stores / 2.0;
	return timings[operation->class].port == port ? timings[operation->class].interval : 0;
}

static enum port busiest_port(const struct machine_op *const *path, size_t count,
			      double *ret_cycles)
{
	double busy[PORT_COUNT] = { 0 };
	enum port busiest = PORT_NONE;

	for (size_t i = 0; i < count; i++) {
		busy[timings[path[i]->class].port] += timings[path[i]->class].interval;
		busy[PORT_LOAD] += port_use(path[i], PORT_LOAD);
		busy[PORT_STORE] += port_use(path[i], PORT_STORE);
	}
	for (enum port port = PORT_NONE; port < PORT_COUNT; port++)
		busiest = busy[port] > busy[busiest] ? port : busiest;
	*ret_cycles = busy[busiest];
	return busiest;
}

static void await(struct step *step, const struct step *steps, const size_t *writers,
		  register_set inputs, unsigned latency)
{
	for (; inputs; inputs &= inputs - 1) {
		const size_t writer = writers[__builtin_ctzll(inputs)];

		if (writer && steps[writer].finish + latency >= step->finish)
			*step = (struct step){ steps[writer].finish + latency, writer };
	}
}

/* When each result would be there if only its inputs held it up. */
static struct step *follow_results(const struct machine_op *const *path, size_t count,
				   size_t passes)
{
	struct step *steps = xcalloc(count * passes + 1, sizeof(*steps));
	size_t writers[REGISTER_COUNT] = { 0 };

	for (size_t at = 1; at <= count * passes; at++) {
		const struct machine_op *operation = path[(at - 1) % count];

		steps[at].finish = model_latency(operation);
		await(&steps[at], steps, writers, operation->reads,
		      timings[operation->class].latency);
		await(&steps[at], steps, writers, operation->address_reads,
		      model_latency(operation));
		for (register_set left = operation->writes; left; left &= left - 1)
			writers[__builtin_ctzll(left)] = at;
		/* The callee's own time may hide any chain. */
		if (operation->class == OPERATION_CALL)
			memset(writers, 0, sizeof(writers));
	}
	return steps;
}

/* The cycles that a pass adds to the longest chain. Its members get their latencies as @weights. */
static double longest_chain(const struct machine_op *const *path, size_t count, bool is_loop,
			    double *weights)
{
	const size_t passes = is_loop ? SETTLING_PASSES + TIMED_PASSES : 1;
	const size_t untimed = is_loop ? SETTLING_PASSES * count : 0;
	AUTO_FREE struct step *steps = follow_results(path, count, passes);
	uint64_t longest = 0;
	size_t end = 0;

	for (size_t at = count * (passes - 1) + 1; at <= count * passes; at++) {
		const uint64_t length =
			steps[at].finish - (is_loop ? steps[at - TIMED_PASSES * count].finish : 0);

		if (length > longest) {
			longest = length;
			end = at;
		}
	}
	memset(weights, 0, count * sizeof(*weights));
	/* What only hangs from a loop's chain is in the last pass alone. */
	while (is_loop && end > count * (passes - 1))
		end = steps[end].awaited;
	for (size_t at = end; at > untimed; at = steps[at].awaited)
		weights[(at - 1) % count] +=
			(double)(steps[at].finish - steps[steps[at].awaited].finish);
	if (is_loop)
		return (double)longest / TIMED_PASSES;
	/* As many such chains overlap as fit in the window. */
	return (double)longest * (double)MIN(count, MODEL_WINDOW) / MODEL_WINDOW;
}

/* If the path needs more @cycles than it has so far, those with @weights take all beyond issue. */
static void raise_to(struct model_cost *costs, size_t count, double cycles, const double *weights,
		     enum model_limit limit)
{
	const double slot = 1.0 / MODEL_ISSUE_WIDTH, excess = cycles - slot * (double)count;
	double so_far = 0, whole = 0;

	for (size_t i = 0; i < count; i++) {
		so_far += costs[i].cycles;
		whole += weights[i];
	}
	for (size_t i = 0; whole > 0 && cycles > so_far + 1e-9 && i < count; i++)
		costs[i] = (struct model_cost){ slot + excess * weights[i] / whole,
						weights[i] > 0 ? limit : LIMIT_ISSUE };
}

void model_time_path(const struct machine_op *const *path, size_t count, bool is_loop,
		     struct model_cost *costs)
{
	if (count == 1 && path[0]->class == OPERATION_STRING) {
		costs[0] = (struct model_cost){
			path[0]->stores ? (double)path[0]->memory_size / STRING_BYTES_PER_CYCLE : 1,
			LIMIT_UNIT
		};
		return;
	}
	AUTO_FREE double *weights = xcalloc(count, sizeof(*weights));
	double busy;
	const enum port port = busiest_port(path, count, &busy);

	for (size_t i = 0; i < count; i++) {
		costs[i] = (struct model_cost){ 1.0 / MODEL_ISSUE_WIDTH, LIMIT_ISSUE };
		weights[i] = port_use(path[i], port);
	}
	raise_to(costs, count, busy, weights, LIMIT_UNIT);
	raise_to(costs, count, longest_chain(path, count, false, weights), weights,
		 LIMIT_DEPENDENCY);
	if (is_loop)
		raise_to(costs, count, longest_chain(path, count, true, weights), weights,
			 LIMIT_DEPENDENCY);
}
