// Part of the rival host: it counts the threads that anything starts, and stands in for OpenGL.
#include <dlfcn.h>

extern "C" {

int threads_started = 0;
int vertices = 0;

int pthread_create(void* thread, const void* attributes, void* (*work)(void*), void* argument) {
  __atomic_add_fetch(&threads_started, 1, __ATOMIC_RELAXED);
  const auto start = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return start(thread, attributes, work, argument);
}

void glVertex2d(double x, double y) { vertices += x > 0 && y > 0 ? 1 : 0; }  // NOLINT(readability-identifier-naming)
}
