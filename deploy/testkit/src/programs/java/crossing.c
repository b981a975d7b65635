#include <jni.h>

JNIEXPORT jlong JNICALL Java_Crossing_across(JNIEnv *jni, jclass holder, jlong state, jboolean looks) {
  jmethodID spin = (*jni)->GetStaticMethodID(jni, holder, "spin", "(JZ)J");
  return (*jni)->CallStaticLongMethod(jni, holder, spin, state, looks) + 1;
}
