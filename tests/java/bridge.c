/* The native method of demo/Calls.java. */
#include <jni.h>
#include <stdlib.h>

JNIEXPORT void JNICALL Java_demo_Calls_cross(JNIEnv *jni, jclass class);

void *volatile kept;

static __attribute__((noinline)) void native_work(void)
{
	kept = malloc(12345);
	for (volatile long i = 0; i < 50000000; i++)
		continue;
}

void JNICALL Java_demo_Calls_cross(JNIEnv *jni, jclass class)
{
	native_work();
	(*jni)->CallStaticVoidMethod(jni, class,
				     (*jni)->GetStaticMethodID(jni, class, "calledBack", "()V"));
}
