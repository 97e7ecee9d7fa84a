/* The native methods of CollectorAPI.java. The JVM looks for them in its agents. */
#pragma once

#include <jvmti.h>

#define API_METHOD(name) Java_com_sun_forte_st_collector_CollectorAPI_##name

void api_init(jvmtiEnv *jvmti);
void JNICALL api_on_thread(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);

JNIEXPORT jboolean JNICALL API_METHOD(isLinked)(JNIEnv *jni, jclass class);
JNIEXPORT void JNICALL API_METHOD(sendSample)(JNIEnv *jni, jclass class, jbyteArray label);
JNIEXPORT void JNICALL API_METHOD(sendPaused)(JNIEnv *jni, jclass class, jboolean is_paused);
JNIEXPORT void JNICALL API_METHOD(sendThreadPaused)(JNIEnv *jni, jclass class, jthread thread,
						    jboolean is_paused);
JNIEXPORT void JNICALL API_METHOD(sendTerminate)(JNIEnv *jni, jclass class);
