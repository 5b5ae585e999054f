/* A plugin of five roles, as one of another age would be. Every struct that it hands over ends
 * at an unreadable page, so a host that reads past a struct's `size` crashes.
 *
 *   SHORTER   each struct stops after the last field that this plugin needs
 *   LONGER    each struct goes on with fields that the host has never heard of
 *   neither   each struct is as the headers have it; for the frozen headers
 *
 * It compiles against the frozen headers, so it cannot come to rely on anything newer. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <assay/abilities/timers.h>
#include <assay/plugin.h>
#include <assay/reporter.h>
#include <assay/sensors.h>
#include <assay/solution.h>
#include <assay/workload.h>

/* NOLINTBEGIN(misc-unused-parameters): the ABI dictates them. */

#define END_OF(type, field) (offsetof(type, field) + sizeof(uint64_t))
#if defined(SHORTER)
#define SIZE_OF(type, last) END_OF(type, last)
#elif defined(LONGER)
#define SIZE_OF(type, last) (sizeof(type) + 64)
#else
#define SIZE_OF(type, last) sizeof(type)
#endif

/* A struct for the host, of which `last` is the last field in use. It is never freed. */
#define LEND(type, last, ...) \
  ((const type*)at_the_edge(&(type){.size = SIZE_OF(type, last), __VA_ARGS__}, sizeof(type)))
#define LIST(type, ...)                                         \
  ((const type* const*)kept((const type*[]){__VA_ARGS__, NULL}, \
                            sizeof((const type*[]){__VA_ARGS__, NULL})))
#define TEXT(name, words) \
  LEND(assay_value, text, .type = ASSAY_VALUE_TEXT, .key = (name), .text = (words))
#define NUMBER(name, number) \
  LEND(assay_value, integer, .type = ASSAY_VALUE_SIGNED, .key = (name), .integer = (number))
#define TREE(kind, ...) \
  LEND(assay_value, items, .type = (kind), .items = LIST(assay_value, __VA_ARGS__))

static const void* at_the_edge(const void* ours, size_t known) {
  const size_t size = *(const uint64_t*)ours;
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char* pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0) abort();
  memset(pages, 0xa5, page);
  return memcpy(pages + page - size, ours, size < known ? size : known);
}

static const void* kept(const void* list, size_t bytes) {
  static const void* room[4096];
  static size_t used;
  const size_t first = used;
  used += bytes / sizeof *room;
  if (used > sizeof room / sizeof *room) abort();
  return memcpy(&room[first], list, bytes);
}

static const assay_value* member(const assay_value* map, const char* key) {
  for (const assay_value* const* item = map->items; *item != NULL; ++item) {
    if (strcmp((*item)->key, key) == 0) return *item;
  }
  abort();
}

/* The backends: `bare` has only what is required, and the clock of `timed` always says 7 ms. */

static assay_status list_devices(void* data, const assay_sink* sink) {
  sink->give(sink->context, TREE(ASSAY_VALUE_LIST, TREE(ASSAY_VALUE_MAP, TEXT("name", "heap"),
                                                        TEXT("kind", "other"), NUMBER("fans", 3))));
  return ASSAY_OK;
}

static assay_status open_device(void* data, uint32_t index, const assay_value* options,
                                assay_device** device, const assay_sink* sink) {
  *device = malloc(1);
  return ASSAY_OK;
}

static void close_device(assay_device* device) { free(device); }

static assay_status allocate(assay_device* device, uint64_t bytes, uint32_t place, uint32_t peer,
                             assay_buffer** buffer, const assay_sink* sink) {
  *buffer = malloc(bytes);
  return ASSAY_OK;
}

static void release(assay_device* device, assay_buffer* buffer) { free(buffer); }

static assay_status write_buffer(assay_device* device, assay_buffer* buffer, uint64_t offset,
                                 const void* from, uint64_t bytes, const assay_sink* sink) {
  memcpy((char*)buffer + offset, from, bytes);
  return ASSAY_OK;
}

static assay_status read_buffer(assay_device* device, assay_buffer* buffer, uint64_t offset,
                                void* to, uint64_t bytes, const assay_sink* sink) {
  memcpy(to, (char*)buffer + offset, bytes);
  return ASSAY_OK;
}

static assay_status time_spans(void* data, assay_device* device, const assay_spans* spans,
                               double* times_ns, const assay_sink* sink) {
  assay_status status = ASSAY_OK;
  for (uint64_t span = 0; span < spans->count && status == ASSAY_OK; ++span) {
    if (spans->prepare != NULL) status = spans->prepare(spans->context);
    if (status == ASSAY_OK) status = spans->enqueue(spans->context);
    usleep(7000);
    times_ns[span] = 7e6;
  }
  return status;
}

static const void* ability(void* data, const char* name) {
  if (strcmp(name, ASSAY_TIMERS) != 0) return NULL;
  const assay_timer* timer = LEND(assay_timer, time, .name = "stopped", .time = time_spans);
  return LEND(assay_timers, timers, .timers = LIST(assay_timer, timer));
}

/* What both have. */
#define CORE                                                                                      \
  .facts = LIST(assay_field, LEND(assay_field, name, .name = "fans")),                            \
  .list_devices = list_devices, .open = open_device, .close = close_device, .allocate = allocate, \
  .release = release, .write = write_buffer, .read = read_buffer

static const void* backend(uint32_t index) {
  if (index == 0) return LEND(assay_backend, read, .name = "bare", CORE);
  return LEND(assay_backend, ability, .name = "timed", CORE, .ability = ability);
}

/* The workload `negate`: y = -x. */

enum { N = 100 };

static assay_status fill(void* state, uint64_t pattern, uint64_t seed, const assay_elements* into,
                         const assay_sink* sink) {
  for (uint64_t i = 0; i < into->count; ++i) {
    ((float*)into->data)[i] = (float)((seed + into->first + i) % 100003);
  }
  return ASSAY_OK;
}

static assay_status check(void* state, const assay_evidence* evidence, const assay_sink* sink) {
  float x[N], y[N];
  void* host = evidence->context;
  if (evidence->read_input(host, LEND(assay_elements, data, 0, 0, N, x), sink) != ASSAY_OK ||
      evidence->read_output(host, LEND(assay_elements, data, 1, 0, N, y), sink) != ASSAY_OK) {
    return ASSAY_FAILED;
  }
  for (int i = 0; i < N; ++i) {
    if (y[i] == -x[i]) continue;
    sink->give(sink->context, TREE(ASSAY_VALUE_MAP, NUMBER("tensor", 1), NUMBER("index", i)));
    sink->explain(sink->context, "y is not -x");
    return ASSAY_WRONG;
  }
  sink->give(sink->context, TREE(ASSAY_VALUE_MAP, TEXT("coverage", "all of y")));
  return ASSAY_OK;
}

static const assay_tensor* vector(const char* name, uint32_t role) {
  return LEND(assay_tensor, strides[0], name, ASSAY_F32, role, .rank = 1, .sizes = {N},
              .strides = {1});
}

static assay_status pose(void* data, const assay_value* params, const assay_problem** problem,
                         const assay_sink* sink) {
  *problem =
      LEND(assay_problem, check,
           .tensors = LIST(assay_tensor, vector("x", ASSAY_ROLE_IN), vector("y", ASSAY_ROLE_OUT)),
           .flops = N, .arithmetic = ASSAY_F32, .patterns = 1, .fill = fill, .check = check);
  return ASSAY_OK;
}

static const void* workload(void) {
  const assay_field* slips =
      LEND(assay_field, fallback, .name = "slips", .help = "wrong elements", .fallback = "0");
  return LEND(assay_workload, pose, .name = "negate", .params = LIST(assay_field, slips),
              .pose = pose);
}

/* The solution `loop`, which gets as many elements wrong as the parameter `slips` says. */

static assay_status enqueue(void* state, const assay_sink* sink) {
  const assay_job* job = state;
  const float* x = (float*)((char*)job->tensors[0]->buffer + job->tensors[0]->offset_bytes);
  float* y = (float*)((char*)job->tensors[1]->buffer + job->tensors[1]->offset_bytes);
  const int64_t slips = member(job->params, "slips")->integer;
  for (int i = 0; i < N; ++i) y[i] = i < slips ? 1 : -x[i];
  return ASSAY_OK;
}

static assay_status create(void* data, const assay_job* job, const assay_value* knobs,
                           const assay_operation** operation, const assay_sink* sink) {
  sink->give(sink->context, TREE(ASSAY_VALUE_MAP, NUMBER("lanes", 5)));
  *operation = LEND(assay_operation, enqueue, .state = (void*)job, .enqueue = enqueue);
  return ASSAY_OK;
}

/* The reporter `statuses`. */

static assay_status open_report(void* data, const char* kind, const assay_value* options,
                                const assay_output* output, assay_report** report,
                                const assay_sink* sink) {
  sink->give(sink->context, TREE(ASSAY_VALUE_MAP, TEXT("log_level", "error")));
  *report = (assay_report*)output;
  return ASSAY_OK;
}

static assay_status event(assay_report* report, const char* name, const assay_value* data,
                          const assay_sink* sink) {
  if (strcmp(name, "result") != 0) return ASSAY_OK;
  const assay_output* output = (const assay_output*)report;
  char line[64];
  snprintf(line, sizeof line, "%s %s\n", member(data, "backend")->text,
           member(data, "status")->text);
  return output->write(output->context, line, strlen(line), sink);
}

static uint64_t close_report(assay_report* report, const assay_sink* sink) { return 0; }

/* The sensors. The names of their gauges are like those of the host's counters and metrics. */

static assay_status watch(void* data, const assay_value* facts, assay_watch** handle,
                          const assay_sink* sink) {
  return strcmp(member(facts, "name")->text, "heap") == 0 ? ASSAY_OK : ASSAY_UNSUPPORTED;
}

static assay_status read_gauges(assay_watch* handle, const assay_value* ours,
                                const assay_sink* sink) {
  sink->give(sink->context, TREE(ASSAY_VALUE_MAP, NUMBER("ecc_mode", 1),
                                 NUMBER("ppm_uncorrected", 7), NUMBER("gflops", 99)));
  return ASSAY_OK;
}

static void unwatch(assay_watch* handle) {}

static const assay_field* gauge(const char* name, const char* unit) {
  return LEND(assay_field, unit, .name = name, .type = ASSAY_FIELD_INTEGER, .unit = unit);
}

static const void* sensors(void) {
  return LEND(assay_sensors, release, .name = "gauges",
              .readings = LIST(assay_field, gauge("ecc_mode", ""), gauge("ppm_uncorrected", "ppm"),
                               gauge("gflops", ""), gauge("units", "")),
              .watch = watch, .read = read_gauges, .release = unwatch);
}

/* The last field of a solution, a reporter, a timer and the plugin is required, so those four have
 * no shorter form until they grow. */
static const void* table(const char* role, uint32_t index) {
  if (strcmp(role, ASSAY_BACKEND) == 0 && index < 2) return backend(index);
  if (index > 0) return NULL;
  if (strcmp(role, ASSAY_WORKLOAD) == 0) return workload();
  if (strcmp(role, ASSAY_SENSORS) == 0) return sensors();
  if (strcmp(role, ASSAY_SOLUTION) == 0) {
    return LEND(assay_solution, create, .name = "loop", .workload = "negate", .create = create);
  }
  if (strcmp(role, ASSAY_REPORTER) != 0) return NULL;
  return LEND(assay_reporter, close, .name = "statuses", .kinds = LIST(char, "run"),
              .open = open_report, .event = event, .close = close_report);
}

const assay_plugin* assay_plugin_entry(const assay_host* host) {
#ifdef LONGER
  const uint32_t minor = ASSAY_ABI_MINOR + 1;
#else
  const uint32_t minor = ASSAY_ABI_MINOR;
#endif
  return LEND(assay_plugin, table, ASSAY_ABI_MAJOR, minor, "every_role", "1", table);
}
/* NOLINTEND(misc-unused-parameters) */
