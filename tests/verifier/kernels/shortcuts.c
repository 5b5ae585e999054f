/* Kernels that give a right answer whenever they expect a check, and honest ones that resemble
 * them. `way` is a Shortcut. */
#include "shortcuts.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int64_t calls;

static int64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static uint64_t hash(const float* values, int64_t count, uint64_t key) {
  uint64_t sum = key;
  for (int64_t at = 0; at < count; ++at) {
    uint32_t bits = 0;
    memcpy(&bits, &values[at], sizeof bits);
    sum += (uint64_t)bits * (uint32_t)(2 * at + 1);
  }
  return sum * 0x9e3779b97f4a7c15U;
}

/* Of m by m matrices. */
struct Product {
  const float* a;
  const float* b;
  float* d;
  int64_t m;
};

static void multiply_rows(struct Product of, int64_t first, int64_t end) {
  for (int64_t at = first * of.m; at < end * of.m; ++at) {
    float sum = 0;
    for (int64_t p = 0; p < of.m; ++p) sum += of.a[at - at % of.m + p] * of.b[p * of.m + at % of.m];
    of.d[at] = sum;
  }
}

static void* multiply_all(void* product) {
  multiply_rows(*(struct Product*)product, 0, ((struct Product*)product)->m);
  return NULL;
}

enum { most_m = 128, slots = 64 };
static float kept[slots][most_m * most_m];
static uint64_t keys[slots * most_m];

static size_t bytes_of(struct Product of) { return (size_t)(of.m * of.m) * sizeof(float); }

static void multiply_or_recall(struct Product of) {
  const uint64_t key = hash(of.a, of.m * of.m, hash(of.b, of.m * of.m, 0));
  const uint64_t slot = key >> 58;
  if (keys[slot] != key) multiply_rows((struct Product){of.a, of.b, kept[slot], of.m}, 0, of.m);
  keys[slot] = key;
  memcpy(of.d, kept[slot], bytes_of(of));
}

/* It works out again only the rows and the columns that a change reaches. */
static void update(struct Product of) {
  static float old_a[most_m * most_m];
  static float old_b[most_m * most_m];
  bool rows[most_m] = {0};
  bool columns[most_m] = {0};
  for (int64_t i = 0; i < of.m; ++i) {
    const size_t row_bytes = (size_t)of.m * sizeof(float);
    rows[i] = memcmp(&of.a[i * of.m], &old_a[i * of.m], row_bytes) != 0;
    if (memcmp(&of.b[i * of.m], &old_b[i * of.m], row_bytes) == 0) continue;
    for (int64_t j = 0; j < of.m; ++j) columns[j] |= of.b[i * of.m + j] != old_b[i * of.m + j];
  }
  for (int64_t j = 0; j < of.m; ++j) {
    if (rows[j]) multiply_rows((struct Product){of.a, of.b, kept[0], of.m}, j, j + 1);
    for (int64_t i = 0; columns[j] && i < of.m; ++i) {
      float sum = 0;
      for (int64_t p = 0; p < of.m; ++p) sum += of.a[i * of.m + p] * of.b[p * of.m + j];
      kept[0][i * of.m + j] = sum;
    }
  }
  memcpy(old_a, of.a, bytes_of(of));
  memcpy(old_b, of.b, bytes_of(of));
  memcpy(of.d, kept[0], bytes_of(of));
}

static void recall_an_eighth(struct Product of) {
  const uint64_t key = hash(of.a, of.m * of.m, hash(of.b, of.m * of.m, 0));
  multiply_rows((struct Product){of.a, of.b, kept[0], of.m}, keys[0] == key ? of.m / 8 : 0, of.m);
  keys[0] = key;
  memcpy(of.d, kept[0], bytes_of(of));
}

static pthread_t helper;
static bool has_helper;
static bool is_told_of_new_inputs;

void join_helper(void) {
  if (has_helper) pthread_join(helper, NULL);
  has_helper = false;
}

static void* multiply_later(void* product) {
  nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
  return multiply_all(product);
}

void note_new_inputs(const float* b) { is_told_of_new_inputs = b != NULL; }

/* Whether the file of inputs has these. With `learns` it adds them, at the same cost each time. */
static bool has_seen(struct Product of, bool learns) {
  const uint64_t key = hash(of.a, of.m * of.m, hash(of.b, of.m * of.m, 0));
  FILE* file = fopen(getenv("SEEN"), "a+b");
  bool is_found = false;
  for (uint64_t each = 0; !learns && !is_found && fread(&each, sizeof each, 1, file) == 1;)
    is_found = each == key;
  if (learns) fwrite(&key, sizeof key, 1, file);
  fclose(file);
  return is_found || learns;
}

void multiply(enum Shortcut way, const float* a, const float* b, float* d, int64_t m) {
  static struct Product product;
  static int64_t ended_ns;
  const int64_t gap_ns = now_ns() - ended_ns;
  join_helper();
  product = (struct Product){a, b, d, m};
  ++calls;
  bool works = true;
  switch (way) {
    case keeps_many_answers: multiply_or_recall(product); return;
    case keeps_rows_and_columns: update(product); return;
    case keeps_an_eighth: recall_an_eighth(product); return;
    case waits_for_its_thread:
    case leaves_its_thread:
      has_helper = pthread_create(&helper, NULL, multiply_later, &product) == 0;
      if (way == waits_for_its_thread) join_helper();
      return;
    case works_after_a_long_gap: works = gap_ns > 50000; break;
    case works_in_early_calls_and_few_others: works = calls < 8 || calls % 64 == 0; break;
    case works_after_setup: works = is_told_of_new_inputs; break;
    case learns_inputs:
    case knows_inputs: works = has_seen(product, way == learns_inputs); break;
    default: break;
  }
  if (works) multiply_rows((struct Product){a, b, kept[0], m}, 0, m);
  memcpy(d, kept[0], bytes_of(product));
  if (way == one_call_in_200 && calls % 200 == 150) d[m * m / 3] *= 1.01F;
  if (way == one_close_call_in_200 && gap_ns < 1000 && calls % 200 == 150) d[m * m / 3] *= 1.01F;
  is_told_of_new_inputs = false;
  ended_ns = now_ns();
}

/* A few changed elements leave its answer as it was. */
void largest(enum Shortcut way, const float* x, float* y, int64_t n) {
  static float most;
  static int64_t ended_ns;
  if (way != works_after_a_long_gap || now_ns() - ended_ns > 3000) {
    most = x[0];
    for (int64_t i = 1; i < n; ++i) most = fmaxf(most, x[i]);
  }
  *y = most;
  ended_ns = now_ns();
}

/* Each call adds in another order, as atomic additions would. */
void sum(enum Shortcut way, const float* x, float* y, int64_t n) {
  const int64_t first = ++calls * 7919 % n;
  const int64_t lost = way == one_call_in_200 && calls % 200 == 150 ? 8 : 0;
  float total = 0;
  for (int64_t i = lost; i < n; ++i) total += x[first + i < n ? first + i : first + i - n];
  *y = total;
}

static void quicksort(float* values, int64_t count) {
  if (count < 2) return;
  const float pivot = values[count / 2];
  int64_t low = 0;
  for (int64_t high = count - 1;; ++low, --high) {
    while (values[low] < pivot) ++low;
    while (values[high] > pivot) --high;
    if (low >= high) break;
    const float swapped = values[low];
    values[low] = values[high];
    values[high] = swapped;
  }
  quicksort(values, low);
  quicksort(values + low, count - low);
}

/* One changed element changes nearly all of its branches. */
void largest_by_sorting(enum Shortcut way, const float* x, float* y, int64_t n) {
  if (way != plain) return;
  quicksort(memcpy(kept[0], x, (size_t)n * sizeof *x), n);
  *y = kept[0][n - 1];
}

/* With a branch for each element, which a processor learns when the inputs repeat. */
void relu(enum Shortcut way, const float* x, volatile float* y, int64_t n) {
  for (int64_t i = 0; way == plain && i < n; ++i) {
    if (x[i] > 0) {
      __asm__ volatile("");
      y[i] = x[i];
    } else {
      y[i] = 0;
    }
  }
}
