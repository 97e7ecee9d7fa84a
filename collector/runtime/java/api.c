#include "config.h"

#include "collector/runtime/java/api.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "collector/runtime/api/link.h"

#define IGNORED __attribute__((unused))

static jvmtiEnv *tool;

void api_init(jvmtiEnv *jvmti)
{
	tool = jvmti;
}

void JNICALL api_on_thread(jvmtiEnv *jvmti, JNIEnv *jni IGNORED, jthread thread)
{
	(*jvmti)->SetThreadLocalStorage(jvmti, thread, (const void *)syscall(SYS_gettid));
}

static void send_request(struct api_request request, const void *label)
{
	if (!dwell_api_is_off())
		dwell_api_send(&request, (const void *[API_PART_COUNT]){ label });
}

jboolean JNICALL API_METHOD(isLinked)(JNIEnv *jni IGNORED, jclass class IGNORED)
{
	return tool != NULL;
}

void JNICALL API_METHOD(sendSample)(JNIEnv *jni, jclass class IGNORED, jbyteArray label)
{
	jbyte text[API_MAX_TEXT];
	const jsize whole = (*jni)->GetArrayLength(jni, label);
	const jsize size = whole < API_MAX_TEXT ? whole : API_MAX_TEXT;

	(*jni)->GetByteArrayRegion(jni, label, 0, size, text);
	send_request(
		(struct api_request){ .call = API_SAMPLE, .part_size[API_NAME] = (uint32_t)size },
		text);
}

void JNICALL API_METHOD(sendPaused)(JNIEnv *jni IGNORED, jclass class IGNORED, jboolean is_paused)
{
	send_request((struct api_request){ .call = is_paused ? API_PAUSE : API_RESUME }, NULL);
}

void JNICALL API_METHOD(sendThreadPaused)(JNIEnv *jni IGNORED, jclass class IGNORED, jthread thread,
					  jboolean is_paused)
{
	void *tid = NULL;

	if (!(*tool)->GetThreadLocalStorage(tool, thread, &tid) && tid)
		send_request((struct api_request){ .call = is_paused ? API_THREAD_PAUSE
								     : API_THREAD_RESUME,
						   .tid = (pid_t)(intptr_t)tid },
			     NULL);
}

void JNICALL API_METHOD(sendTerminate)(JNIEnv *jni IGNORED, jclass class IGNORED)
{
	send_request((struct api_request){ .call = API_TERMINATE }, NULL);
}
