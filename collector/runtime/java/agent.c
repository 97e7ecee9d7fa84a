/*
 * The JVMTI agent. It only describes code, as it comes and goes: stacks are sampled and walked from
 * outside, like any others, so no thread is ever asked to stop at a safepoint.
 */
#include "config.h"

#include <jvmti.h>
#include <jvmticmlr.h>
#include <stdio.h>

#include "collector/runtime/java/api.h"
#include "collector/runtime/java/hotspot.h"
#include "collector/runtime/java/log.h"

#define IGNORED __attribute__((unused))

static void release(jvmtiEnv *jvmti, void *memory)
{
	if (memory)
		(*jvmti)->Deallocate(jvmti, memory);
}

static void describe_lines(jvmtiEnv *jvmti, jmethodID method, struct entry *entry)
{
	jvmtiLineNumberEntry *lines = NULL;
	jint count;

	if ((*jvmti)->GetLineNumberTable(jvmti, method, &count, &lines))
		count = 0;
	entry_add_32(entry, (uint32_t)count);
	for (jint i = 0; i < count; i++) {
		entry_add_32(entry, (uint32_t)lines[i].start_location);
		entry_add_32(entry, (uint32_t)lines[i].line_number);
	}
	release(jvmti, lines);
}

static void describe_method(jvmtiEnv *jvmti, jmethodID method, struct entry *entry)
{
	char *name, *signature;
	jlocation first, last;

	if ((*jvmti)->GetMethodName(jvmti, method, &name, &signature, NULL))
		return;
	if ((*jvmti)->GetMethodLocation(jvmti, method, &first, &last))
		last = -1;

	const struct method_place place = hotspot_place(method);
	entry_add_address(entry, method);
	entry_add_address(entry, place.method);
	entry_add_address(entry, place.bytecodes);
	entry_add_32(entry, (uint32_t)(last + 1));
	entry_add_text(entry, name);
	entry_add_text(entry, signature);
	describe_lines(jvmti, method, entry);
	release(jvmti, name);
	release(jvmti, signature);
}

static void JNICALL on_class(jvmtiEnv *jvmti, JNIEnv *jni IGNORED, jthread thread IGNORED,
			     jclass class)
{
	char *signature = NULL, *source = NULL;
	struct entry entry = { 0 };
	jmethodID *methods;
	jint count;

	if (log_is_cut() || (*jvmti)->GetClassMethods(jvmti, class, &count, &methods))
		return;
	(*jvmti)->GetClassSignature(jvmti, class, &signature, NULL);
	(*jvmti)->GetSourceFileName(jvmti, class, &source);
	entry_add_text(&entry, signature);
	entry_add_text(&entry, source);
	for (jint i = 0; i < count; i++)
		describe_method(jvmti, methods[i], &entry);
	log_append(JAVA_CLASS, &entry);
	release(jvmti, signature);
	release(jvmti, source);
	release(jvmti, methods);
}

/* The first classes are prepared before there are events for them. */
static void describe_classes(jvmtiEnv *jvmti, JNIEnv *jni)
{
	jclass *classes;
	jint count;

	if ((*jvmti)->GetLoadedClasses(jvmti, &count, &classes))
		return;
	for (jint i = 0; i < count; i++) {
		on_class(jvmti, jni, NULL, classes[i]);
		(*jni)->DeleteLocalRef(jni, classes[i]);
	}
	release(jvmti, classes);
}

static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread IGNORED)
{
	describe_classes(jvmti, jni);
	(*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

/* Their calls are listed from the innermost. */
static jint shared_calls(const PCStackInfo *a, const PCStackInfo *b)
{
	jint i = a->numstackframes, j = b->numstackframes;

	while (i && j && a->methods[i - 1] == b->methods[j - 1] && a->bcis[i - 1] == b->bcis[j - 1])
		i--, j--;
	return a->numstackframes - i;
}

static void describe_runs(const jvmtiCompiledMethodLoadInlineRecord *record, const char *code,
			  struct entry *entry)
{
	for (jint i = 0; i < record->numpcs; i++) {
		const PCStackInfo *run = &record->pcinfo[i];
		const jint shared = i ? shared_calls(run, run - 1) : 0;

		entry_add_32(entry, (uint32_t)((const char *)run->pc - code));
		entry_add_16(entry, (uint16_t)shared);
		entry_add_16(entry, (uint16_t)(run->numstackframes - shared));
		for (jint call = run->numstackframes - shared; call-- > 0;) {
			entry_add_address(entry, run->methods[call]);
			entry_add_32(entry, (uint32_t)run->bcis[call]);
		}
	}
}

static void JNICALL on_code(jvmtiEnv *jvmti IGNORED, jmethodID method, jint size, const void *code,
			    jint map_length IGNORED, const jvmtiAddrLocationMap *map IGNORED,
			    const void *details)
{
	struct entry entry = { 0 };

	entry_add_address(&entry, method);
	entry_add_address(&entry, code);
	entry_add_32(&entry, (uint32_t)size);
	entry_add_bytes(&entry, code,
			size < JAVA_PROLOGUE_SIZE ? (size_t)size : JAVA_PROLOGUE_SIZE);
	for (const jvmtiCompiledMethodLoadRecordHeader *part = details; part; part = part->next)
		if (part->kind == JVMTI_CMLR_INLINE_INFO)
			describe_runs((const void *)part, code, &entry);
	log_append(JAVA_CODE, &entry);
}

static void JNICALL on_unload(jvmtiEnv *jvmti IGNORED, jmethodID method, const void *code)
{
	struct entry entry = { 0 };

	entry_add_address(&entry, method);
	entry_add_address(&entry, code);
	log_append(JAVA_UNLOAD, &entry);
}

static void JNICALL on_stub(jvmtiEnv *jvmti IGNORED, const char *name, const void *code, jint size)
{
	struct entry entry = { 0 };

	entry_add_address(&entry, code);
	entry_add_32(&entry, (uint32_t)size);
	entry_add_text(&entry, name);
	log_append(JAVA_STUB, &entry);
}

static jvmtiError listen(jvmtiEnv *jvmti)
{
	static const jvmtiCapabilities capabilities = {
		.can_get_source_file_name = 1,
		.can_get_line_numbers = 1,
		.can_generate_compiled_method_load_events = 1,
		.can_generate_early_vmstart = 1,
	};
	static const jvmtiEventCallbacks callbacks = {
		.VMInit = on_init,
		.ThreadStart = api_on_thread,
		.ClassPrepare = on_class,
		.CompiledMethodLoad = on_code,
		.CompiledMethodUnload = on_unload,
		.DynamicCodeGenerated = on_stub,
	};
	static const jvmtiEvent events[] = {
		JVMTI_EVENT_VM_INIT,
		JVMTI_EVENT_THREAD_START,
		JVMTI_EVENT_CLASS_PREPARE,
		JVMTI_EVENT_COMPILED_METHOD_LOAD,
		JVMTI_EVENT_COMPILED_METHOD_UNLOAD,
		JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
	};
	jvmtiError error =
		(*jvmti)->AddCapabilities(jvmti, &capabilities)
			?: (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof(callbacks));

	for (size_t i = 0; !error && i < sizeof(events) / sizeof(*events); i++)
		error = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL);
	return error;
}

/* Any other result would end the JVM. Dwell warns of one that has no log. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options IGNORED, void *reserved IGNORED)
{
	jvmtiEnv *jvmti;

	if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_9) || !log_create())
		return JNI_OK;
	hotspot_init(vm, jvmti);
	api_init(jvmti);

	const jvmtiError error = listen(jvmti);
	if (error)
		fprintf(stderr, "dwell: Java methods will have no names: JVMTI error %d\n", error);
	return JNI_OK;
}
