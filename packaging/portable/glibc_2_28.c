// What the headers of a newer glibc, and the static libraries that were compiled with them, refer
// to and glibc 2.28 lacks. assay's own sources call nothing that is newer.
// This is compiled as C11, where glibc's headers leave the plain names below as they are.
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

// glibc 2.32. At zero, std::shared_ptr always counts atomically.
char __libc_single_threaded = 0;

// glibc 2.30, for std::condition_variable, which asks its own clock whether the time is up.
int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const struct timespec* deadline) {
  const long second = 1000000000;
  struct timespec now;
  struct timespec until;
  clock_gettime(clock, &now);
  clock_gettime(CLOCK_REALTIME, &until);
  // With a second borrowed, it cannot be negative.
  const long nanoseconds = second + until.tv_nsec + deadline->tv_nsec - now.tv_nsec;
  until.tv_sec += deadline->tv_sec - now.tv_sec - 1 + nanoseconds / second;
  until.tv_nsec = nanoseconds % second;
  return pthread_cond_timedwait(condition, mutex, &until);
}

// glibc 2.36, for std::random_device.
uint32_t arc4random(void) {
  uint32_t bits = 0;
  if (getentropy(&bits, sizeof bits) != 0) abort();
  return bits;
}

// glibc 2.38 renames these. The new ones differ only in taking the prefix 0b.
#define FORWARD_INTEGER_PARSER(Integer, name) \
  Integer __isoc23_##name(const char* text, char** end, int base) { return name(text, end, base); }
FORWARD_INTEGER_PARSER(long, strtol)
FORWARD_INTEGER_PARSER(long long, strtoll)
FORWARD_INTEGER_PARSER(unsigned long, strtoul)
FORWARD_INTEGER_PARSER(unsigned long long, strtoull)

#define FORWARD_SCANNER(Source, name)                           \
  int __isoc23_##name(Source source, const char* format, ...) { \
    va_list targets;                                            \
    va_start(targets, format);                                  \
    const int count = v##name(source, format, targets);         \
    va_end(targets);                                            \
    return count;                                               \
  }
FORWARD_SCANNER(const char*, sscanf)
FORWARD_SCANNER(FILE*, fscanf)
