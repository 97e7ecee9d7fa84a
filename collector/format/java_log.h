/*
 * What our agent in a JVM says about its code. It appends records to a memfd, which Dwell opens
 * through /proc. Numbers are little-endian, texts end in NUL, and nothing is padded.
 */
#pragma once

#include <stdint.h>

#define JAVA_AGENT_FILE "dwell-java.so"
#define JAVA_LOG_NAME "dwell-java-1"

enum {
	JAVA_MAX_LOG_SIZE = 256 << 20,
	JAVA_PROLOGUE_SIZE = 192,
};

/* The log's first byte. */
enum java_log_state {
	JAVA_LOG_WHOLE,
	JAVA_LOG_CUT, /* nothing more will be said, though the code goes on changing */
};

/* A record is a type of one byte, the size of its body in 32 bits, and the body. */
enum java_record {
	/*
	 * Its signature and source file. Then for each method: its id, its address and that of its
	 * bytecodes (64 bits each; the addresses are 0 if unknown), their size (32), its name and
	 * signature, a count (32), and so many pairs of a bytecode's index and its line (32 each).
	 */
	JAVA_CLASS = 1,
	/*
	 * A compiled method: its id and address (64), its size (32) and its first
	 * JAVA_PROLOGUE_SIZE bytes, if it has so many. Then for each run of instructions: the
	 * offset of its end (32), how many outer calls it shares with the run before and how many
	 * follow (16 each), and for each of those a method's id (64) and a bytecode's index (32).
	 */
	JAVA_CODE = 2,
	JAVA_UNLOAD = 3, /* the method's id and the code's address */
	JAVA_STUB = 4,	 /* the JVM's own code: its address (64), size (32) and name */
};

enum {
	JAVA_RECORD_HEAD_SIZE = 5
};
