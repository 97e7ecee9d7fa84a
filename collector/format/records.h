/*
 * The records and frames of an experiment; doc/format.md gives their meaning. Every number here
 * is stored in users' files: add new ones, and never change or reuse one.
 */
#pragma once

/* An attribute opens with the varint `tag << 1 | wire`. */
enum attribute_wire {
	WIRE_NUMBER = 0,
	WIRE_BYTES = 1,
};

enum record_type {
	RECORD_RUN = 1,
	RECORD_SETTING = 2,
	RECORD_KIND = 3,
	RECORD_FIELD = 4,
	RECORD_METRIC = 5,
	RECORD_OBJECT = 6,
	RECORD_SYMBOL = 7,
	RECORD_THREAD = 8,
	RECORD_POINT = 9,
	RECORD_MESSAGE = 10,
	RECORD_QUALITY = 11,
	RECORD_END = 12,
	RECORD_VALUE_TEXT = 20,
};

enum run_attribute {
	RUN_VERSION = 1,
	RUN_PID = 2,
	RUN_PARENT_PID = 3,
	RUN_UID = 4,
	RUN_EXECUTABLE = 5,
	RUN_ARGUMENTS = 6, /* each ends in NUL */
	RUN_DIRECTORY = 7,
	RUN_HOST = 8,
	RUN_SYSTEM = 9,
	RUN_MACHINE = 10,
	RUN_CPUS = 11,
	RUN_EPOCH = 12,	     /* CLOCK_REALTIME at time 0 */
	RUN_MONOTONIC = 13,  /* CLOCK_MONOTONIC at time 0 */
	RUN_START_TIME = 14, /* 0 but in a descendant */
	RUN_STARTED_BY = 15, /* "collect", "attach", "gdb" */
	RUN_LINEAGE = 16,
	RUN_CPU_RATE = 17, /* in Hz */
};

enum setting_attribute {
	SETTING_TIME = 1,
	SETTING_NAME = 2,
	SETTING_VALUE = 3,
};

/* With a topic after it, names a setting whose text every report must show. */
#define CAVEAT_SETTING "caveat "

enum kind_attribute {
	KIND_ID = 1,
	KIND_NAME = 2,
	KIND_TITLE = 3,
};

enum field_attribute {
	FIELD_KIND = 1,
	FIELD_INDEX = 2,
	FIELD_NAME = 3,
	FIELD_TITLE = 4,
	FIELD_UNIT = 5,
	FIELD_FLAGS = 6,
	FIELD_VALUE_NAMES = 7, /* of the values 0, 1, 2...; each ends in NUL */
};

enum value_text_attribute {
	VALUE_TEXT_KIND = 1,
	VALUE_TEXT_FIELD = 2,
	VALUE_TEXT_VALUE = 3,
	VALUE_TEXT_TEXT = 4,
};

enum field_flag {
	FIELD_DELTA = 1,   /* stored as differences */
	FIELD_SUMMED = 2,  /* has a column in totals */
	FIELD_CLASS = 4,   /* splits totals, and selects events for a metric; below 64 */
	FIELD_DERIVED = 8, /* has no column anywhere: the reader works it out. These come last */
	FIELD_COUNTS = 16, /* summed: how many events the row stands for. Such rows have no time */
};

/* A pid or tid from here on stands for all processes or threads of one name. */
#define FIRST_NAME_ID (UINT64_C(1) << 48)

enum unit {
	UNIT_NUMBER = 0,
	UNIT_NANOSECONDS = 1,
	UNIT_BYTES = 2,
	UNIT_ADDRESS = 3,
};

enum metric_attribute {
	METRIC_KIND = 1,
	METRIC_NAME = 2,
	METRIC_TITLE = 3,
	METRIC_FIELD = 4,   /* absent: the metric counts events */
	METRIC_CLASSES = 5, /* a bit for each class that counts; absent: all */
	METRIC_FLAGS = 6,
};

enum metric_flag {
	METRIC_SHOW_EXCLUSIVE = 1,
	METRIC_SHOW_INCLUSIVE = 2,
	METRIC_SHOW_PERCENT = 4,
};

enum object_attribute {
	OBJECT_ID = 1,
	OBJECT_TYPE = 2,
	OBJECT_PATH = 3,
	OBJECT_BUILD_ID = 4,
	OBJECT_SIZE = 5,
	OBJECT_MTIME = 6,
	OBJECT_ARCHIVE = 7,
};

enum stored_object_type {
	STORED_ELF = 1,	       /* offsets are the file's own virtual addresses */
	STORED_UNREADABLE = 2, /* offsets are file offsets */
	STORED_GENERATED = 3,  /* no file; symbol records name the code */
	STORED_KERNEL = 4, /* the same, in the kernel; offsets count from the start of its code */
};

/* Modules and BPF programs have their own names in brackets. */
#define KERNEL_OBJECT_PATH "[kernel]"

enum symbol_attribute {
	SYMBOL_OBJECT = 1,
	SYMBOL_OFFSET = 2,
	SYMBOL_SIZE = 3,
	SYMBOL_NAME = 4,
	SYMBOL_ALIAS = 5,
	SYMBOL_SOURCE = 6,
	SYMBOL_LINES = 7, /* pairs of 32-bit numbers: an offset in the function, and its line */
};

enum thread_attribute {
	THREAD_ID = 1,
	THREAD_TID = 2,
	THREAD_PID = 3,
	THREAD_NAME = 4,
	THREAD_START_TIME = 5,
	THREAD_END_TIME = 6,
};

enum point_attribute {
	POINT_NUMBER = 1,
	POINT_TIME = 2,
	POINT_CAUSE = 3,
	POINT_LABEL = 4,
	POINT_FIRST_USAGE = 16, /* plus an enum usage_item */
};

enum point_cause {
	CAUSE_START = 1,
	CAUSE_PERIODIC = 2,
	CAUSE_MANUAL = 3,
	CAUSE_PAUSE = 4,
	CAUSE_RESUME = 5,
	CAUSE_DEBUGGER_STOP = 6,
	CAUSE_SIGNAL = 7,
	CAUSE_END = 8,
};

enum usage_item {
	USAGE_USER_TIME = 0,
	USAGE_SYSTEM_TIME = 1,
	USAGE_RSS = 2,
	USAGE_PEAK_RSS = 3,
	USAGE_ADDRESS_SPACE = 4,
	USAGE_THREADS = 5,
	USAGE_MINOR_FAULTS = 6,
	USAGE_MAJOR_FAULTS = 7,
	USAGE_VOLUNTARY_SWITCHES = 8,
	USAGE_FORCED_SWITCHES = 9,
	USAGE_READ_CALLS = 10,
	USAGE_WRITE_CALLS = 11,
	USAGE_BYTES_READ = 12,
	USAGE_BYTES_WRITTEN = 13,
	USAGE_DISK_BYTES_READ = 14,
	USAGE_DISK_BYTES_WRITTEN = 15,
	USAGE_MACHINE_USER_TIME = 16,
	USAGE_MACHINE_SYSTEM_TIME = 17,
	USAGE_MACHINE_IDLE_TIME = 18,
	USAGE_MACHINE_IOWAIT_TIME = 19,
	USAGE_MACHINE_STOLEN_TIME = 20,
	USAGE_MACHINE_MEMORY = 21,
	USAGE_MACHINE_SWAP = 22,
	USAGE_MACHINE_LOAD = 23,
	USAGE_MACHINE_RUNNABLE = 24,
	USAGE_MACHINE_SWITCHES = 25,
	USAGE_MACHINE_INTERRUPTS = 26,
	USAGE_MACHINE_FORKS = 27,
	USAGE_MACHINE_PAGED_IN = 28,
	USAGE_MACHINE_PAGED_OUT = 29,
	USAGE_MACHINE_SWAPPED_IN = 30,
	USAGE_MACHINE_SWAPPED_OUT = 31,
	USAGE_ITEM_COUNT, /* sets of items are 32 bits wide */
	USAGE_FIRST_OF_MACHINE = USAGE_MACHINE_USER_TIME,
};

enum message_attribute {
	MESSAGE_TIME = 1,
	MESSAGE_SEVERITY = 2,
	MESSAGE_TEXT = 3,
};

enum severity {
	SEVERITY_NOTE = 0,
	SEVERITY_WARNING = 1,
	SEVERITY_ERROR = 2,
};

/* A quality record's tags are these, and count from the start of the experiment. */
enum quality_item {
	QUALITY_TIME = 1,
	QUALITY_SAMPLES = 2,
	QUALITY_LOST = 3,
	QUALITY_TRUNCATED = 4,
	QUALITY_GUESSED = 5,
	QUALITY_DROPPED = 6,
	QUALITY_KERNEL_CPU = 7,
	QUALITY_SAMPLED_CPU = 8,
	QUALITY_INFERRED_CPU = 9,
	QUALITY_UNATTRIBUTED_CPU = 10,
	/* Under `during`: the events that were left out, and their CPU time. */
	QUALITY_OUTSIDE = 11,
	QUALITY_OUTSIDE_CPU = 12,
	QUALITY_UNJUDGED = 13, /* their stacks do not show whether they were beneath the function */
	QUALITY_UNJUDGED_CPU = 14,
	QUALITY_ITEM_END,
};

/* Readers may test for this reason. The others are only for people. */
#define END_REASON_EXITED "the process exited"

enum end_attribute {
	END_TIME = 1,
	END_REASON = 2,
	END_EXIT_CODE = 3,
	END_SIGNAL = 4,
};

enum frame_flag {
	FRAME_RETURN = 1,   /* a return address: the call is at offset - 1 */
	FRAME_GUESSED = 2,  /* found without unwind tables */
	FRAME_MANAGED = 4,  /* a Java method, which is no frame of the machine's */
	FRAME_HOST = 8,	    /* runs the managed frames just inside it */
	FRAME_SUPPORT = 16, /* a stub that a JVM has generated for its own use */
};

/* Object 0 has no record. Its offsets are the artificial functions. */
enum {
	ARTIFICIAL_OBJECT = 0
};

enum artificial_function {
	ARTIFICIAL_UNKNOWN = 0,
	ARTIFICIAL_TRUNCATED = 1,
	ARTIFICIAL_UNATTRIBUTED = 2,
	ARTIFICIAL_KERNEL = 3,
	ARTIFICIAL_COLLECTOR = 4,
	ARTIFICIAL_OPENMP_OVERHEAD = 5,
	ARTIFICIAL_OPENMP_REDUCTION = 6,
	ARTIFICIAL_OPENMP_IDLE = 7,
	ARTIFICIAL_OPENMP_BARRIER = 8,
	ARTIFICIAL_OPENMP_IMPLICIT_BARRIER = 9,
	ARTIFICIAL_OPENMP_EXPLICIT_BARRIER = 10,
	ARTIFICIAL_OPENMP_TASKWAIT = 11,
	ARTIFICIAL_OPENMP_LOCK_WAIT = 12,
	ARTIFICIAL_OPENMP_CRITICAL_WAIT = 13,
	ARTIFICIAL_OPENMP_ORDERED_WAIT = 14,
	ARTIFICIAL_OPENMP_ATOMIC_WAIT = 15,
	ARTIFICIAL_JVM_SYSTEM = 16,
	ARTIFICIAL_NO_JAVA_STACK = 17,
	ARTIFICIAL_COUNT,
};

/* An offset of `type << LINK_SHIFT | stack` there is no function, but names an earlier stack. */
enum link_type {
	LINK_CALLERS = 1, /* the user sees that one in place of the frames outside this */
	LINK_REGION = 2,  /* that one opened the parallel region */
	LINK_TASK = 3,	  /* that one created the task */
	LINK_TYPE_END,
};

enum {
	LINK_SHIFT = 32
};

enum {
	EMPTY_STACK = 0, /* the root of the stack tree, shown as <Total> */
	NO_THREAD = 0,	 /* an event of the process as a whole */
	NO_CPU = 0,	 /* the CPU column holds the CPU's number plus one */
};
