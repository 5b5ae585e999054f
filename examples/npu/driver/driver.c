/* One card, made of a thread and the heap. Nothing here is an example to follow. */
#define _POSIX_C_SOURCE 200809L
#include "driver.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { queue_depth = 64 };

typedef struct {
  const float* a;
  const float* b;
  float* c;
  uint64_t n;
  int64_t* time_ns;
  bool is_last;
} command;

struct driver_queue {
  pthread_t thread;
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  command commands[queue_depth];
  uint64_t enqueued;
  uint64_t done;
};

struct driver_memory {
  driver_queue* queue;
  _Alignas(16) char bytes[];
};

static const driver_card card = {.name = "A stand-in",
                                 .uuid = "5eed0000-0000-4000-8000-000000000001",
                                 .firmware = "2.4.1",
                                 .tiles = 4,
                                 .memory_bytes = 1 << 30};

static int64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void* address_of(driver_span span) { return span.memory->bytes + span.offset_bytes; }

static void* run_commands(void* state) {
  driver_queue* queue = state;
  for (;;) {
    pthread_mutex_lock(&queue->mutex);
    while (queue->done == queue->enqueued) pthread_cond_wait(&queue->changed, &queue->mutex);
    const command next = queue->commands[queue->done % queue_depth];
    pthread_mutex_unlock(&queue->mutex);
    if (next.is_last) return NULL;

    for (uint64_t i = 0; i < next.n; ++i) next.c[i] = next.a[i] + next.b[i];
    if (next.time_ns != NULL) *next.time_ns = now_ns();

    pthread_mutex_lock(&queue->mutex);
    ++queue->done;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->mutex);
  }
}

static void wait_for_at_most(driver_queue* queue, uint64_t commands) {
  pthread_mutex_lock(&queue->mutex);
  while (queue->enqueued - queue->done > commands)
    pthread_cond_wait(&queue->changed, &queue->mutex);
  pthread_mutex_unlock(&queue->mutex);
}

static void enqueue(driver_queue* queue, command next) {
  wait_for_at_most(queue, queue_depth - 1);
  pthread_mutex_lock(&queue->mutex);
  queue->commands[queue->enqueued++ % queue_depth] = next;
  pthread_cond_broadcast(&queue->changed);
  pthread_mutex_unlock(&queue->mutex);
}

const driver_card* driver_describe(uint32_t index) { return index == 0 ? &card : NULL; }

const char* driver_read_status(uint32_t index, driver_status* status) {
  if (index != 0) return "there is no such card";
  *status = (driver_status){40, 0.85, now_ns() / 64000000};
  return NULL;
}

const char* driver_open(uint32_t index, driver_queue** queue) {
  if (index != 0) return "there is no such card";
  *queue = calloc(1, sizeof **queue);
  if (*queue == NULL) return "out of host memory";
  pthread_mutex_init(&(*queue)->mutex, NULL);
  pthread_cond_init(&(*queue)->changed, NULL);
  if (pthread_create(&(*queue)->thread, NULL, run_commands, *queue) == 0) return NULL;
  free(*queue);
  return "the card did not start";
}

void driver_close(driver_queue* queue) {
  enqueue(queue, (command){.is_last = true});
  pthread_join(queue->thread, NULL);
  free(queue);
}

const char* driver_allocate(driver_queue* queue, uint64_t bytes, driver_memory** memory) {
  *memory = bytes <= (uint64_t)card.memory_bytes ? malloc(sizeof **memory + bytes) : NULL;
  if (*memory == NULL) return "out of device memory";
  (*memory)->queue = queue;
  return NULL;
}

void driver_free(driver_memory* memory) {
  driver_finish(memory->queue);
  free(memory);
}

void driver_write(driver_span to, const void* from, uint64_t bytes) {
  driver_finish(to.memory->queue);
  memcpy(address_of(to), from, bytes);
}

void driver_read(driver_span from, void* to, uint64_t bytes) {
  driver_finish(from.memory->queue);
  memcpy(to, address_of(from), bytes);
}

void driver_enqueue_add(driver_queue* queue, driver_span a, driver_span b, driver_span c,
                        uint64_t n) {
  enqueue(queue, (command){.a = address_of(a), .b = address_of(b), .c = address_of(c), .n = n});
}

void driver_enqueue_timestamp(driver_queue* queue, int64_t* time_ns) {
  enqueue(queue, (command){.time_ns = time_ns});
}

void driver_finish(driver_queue* queue) { wait_for_at_most(queue, 0); }
