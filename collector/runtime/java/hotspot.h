/* Where HotSpot keeps a method. JVMTI does not say, but the tables for its own debugger do. */
#pragma once

#include <jvmti.h>

struct method_place {
	const void *method, *bytecodes; /* as an interpreted frame has them; NULL if unknown */
};

void hotspot_init(JavaVM *vm, jvmtiEnv *jvmti);
struct method_place hotspot_place(jmethodID id);
