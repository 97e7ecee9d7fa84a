/* What a JVM with our agent in it has said about its code: see format/java_log.h. */
#pragma once

#include "collector/arch/hotspot.h"
#include "collector/base/error.h"
#include "collector/sources/java/methods.h"

enum java_code_type {
	JAVA_COMPILED,
	JAVA_INTERPRETER,
	JAVA_SUPPORT, /* stubs and adapters */
	JAVA_THAWER, /* what a virtual thread returns to while its callers are frozen on the heap */
};

/* A call in a tree of inlined ones, numbered from 1. */
struct java_call {
	uint64_t method; /* its id */
	uint32_t bytecode, caller;
};

struct java_run {
	uint32_t end, call;
};

/* The `detail` of a declaration, in one block. */
struct java_code {
	enum java_code_type type;
	uint64_t address, method, serial;
	struct hotspot_prologue prologue;
	const struct java_run *runs; /* by their ends */
	size_t run_count;
	struct java_call calls[];
};

struct jvm {
	struct process *process;
	int log;
	size_t position;
	bool is_cut, has_frozen_frames;
	struct java_methods methods;
};

/* If the setting asks for it, have the JVMs that the target starts load our agent. */
MUST_CHECK struct error *jvm_prepare_environment(struct collection *collection);

/* NULL unless @process has that agent. */
struct jvm *jvm_find(struct process *process);
void jvm_destroy(struct jvm *jvm);
/* Take in what is new. */
void jvm_read(struct jvm *jvm);
/* NULL if it is not known. Valid until the next reading. */
const struct java_code *jvm_code_at(struct jvm *jvm, uint64_t address);
