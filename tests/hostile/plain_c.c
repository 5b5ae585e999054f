/* The C headers alone: a reporter that lists the events, and three that misbehave too. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include <assay/plugin.h>
#include <assay/reporter.h>

static const assay_output* destination;
static const char* manner;

static assay_status open_report(void* data, const char* kind, const assay_value* options,
                                const assay_output* output, assay_report** report,
                                const assay_sink* sink) {
  (void)options;
  manner = data;
  destination = output;
  *report = NULL;
  return output->write(output->context, kind, strlen(kind), sink);
}

static assay_status event(assay_report* report, const char* name, const assay_value* data,
                          const assay_sink* sink) {
  (void)report;
  if (strcmp(manner, "crashing") == 0) raise(SIGSEGV);
  if (strcmp(manner, "impatient") == 0 && strcmp(name, "run") == 0) kill(getppid(), SIGINT);
  destination->write(destination->context, data->type == ASSAY_VALUE_MAP ? " " : "?", 1, sink);
  return destination->write(destination->context, name, strlen(name), sink);
}

static uint64_t close_report(assay_report* report, const assay_sink* sink) {
  (void)report;
  if (strcmp(manner, "failing") != 0) return 0;
  sink->explain(sink->context, "out of ink");
  return 1;
}

static const void* table(const char* role, uint32_t index) {
  static const char* const kinds[] = {"run", NULL};
  static char names[][10] = {"events", "crashing", "failing", "impatient"};
  static assay_reporter reporters[4];
  if (strcmp(role, ASSAY_REPORTER) != 0 || index >= 4) return NULL;
  reporters[index] = (assay_reporter){.size = sizeof(assay_reporter),
                                      .data = names[index],
                                      .name = names[index],
                                      .kinds = kinds,
                                      .open = open_report,
                                      .event = event,
                                      .close = close_report};
  return &reporters[index];
}

const assay_plugin* assay_plugin_entry(const assay_host* host) {
  static const assay_plugin plugin = {sizeof plugin,     ASSAY_ABI_MAJOR,      ASSAY_ABI_MINOR,
                                      ASSAY_PLUGIN_NAME, ASSAY_PLUGIN_VERSION, table};
  (void)host;
  return &plugin;
}
