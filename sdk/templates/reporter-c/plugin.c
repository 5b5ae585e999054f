/* A reporter that writes a line for each result: its id, status, verdict, median time in
 * nanoseconds and message, with tabs between them. reporter.h lists the events. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <assay/plugin.h>
#include <assay/reporter.h>

struct assay_report {
  const assay_output* output;
  assay_status status; /* That of the first write that failed. */
};

/* NULL if it is not there: any key may be absent, and any value null. */
static const assay_value* member(const assay_value* map, const char* key) {
  if (map == NULL || map->type != ASSAY_VALUE_MAP || map->items == NULL) return NULL;
  for (const assay_value* const* item = map->items; *item != NULL; ++item) {
    if (strcmp((*item)->key, key) == 0) return *item;
  }
  return NULL;
}

static void put(assay_report* report, const char* text, const assay_sink* sink) {
  if (report->status != ASSAY_OK) return;
  report->status = report->output->write(report->output->context, text, strlen(text), sink);
}

/* Text comes from users and other plugins: a tab or a line break in it must not end the cell. */
static void put_escaped(assay_report* report, const char* text, const assay_sink* sink) {
  for (; *text != '\0'; ++text) {
    const unsigned char byte = (unsigned char)*text;
    char piece[8] = {*text};
    if (byte < ' ' || byte == 0x7f || byte == '\\') snprintf(piece, sizeof piece, "\\x%02x", byte);
    put(report, piece, sink);
  }
}

static void put_cell(assay_report* report, const assay_value* value, const char* end,
                     const assay_sink* sink) {
  char number[32] = "";
  switch (value != NULL ? value->type : ASSAY_VALUE_NULL) {
    case ASSAY_VALUE_TEXT: put_escaped(report, value->text, sink); break;
    case ASSAY_VALUE_REAL: snprintf(number, sizeof number, "%.9g", value->real); break;
    case ASSAY_VALUE_SIGNED: snprintf(number, sizeof number, "%.9g", (double)value->integer); break;
    default: break;
  }
  put(report, number, sink);
  put(report, end, sink);
}

static assay_status open_report(void* data, const char* kind, const assay_value* options,
                                const assay_output* output, assay_report** report,
                                const assay_sink* sink) {
  (void)data, (void)kind, (void)options;
  *report = malloc(sizeof **report);
  if (*report == NULL) {
    sink->explain(sink->context, "out of host memory");
    return ASSAY_FAILED;
  }
  **report = (assay_report){.output = output, .status = ASSAY_OK};
  return ASSAY_OK;
}

/* Later versions of assay add events: pass over all that you do not know. */
static assay_status event(assay_report* report, const char* name, const assay_value* data,
                          const assay_sink* sink) {
  if (strcmp(name, "run") == 0) {
    put(report, "id\tstatus\tverdict\tmedian_ns\tmessage\n", sink);
  } else if (strcmp(name, "result") == 0) {
    put_cell(report, member(data, "id"), "\t", sink);
    put_cell(report, member(data, "status"), "\t", sink);
    put_cell(report, member(member(data, "validation"), "verdict"), "\t", sink);
    put_cell(report, member(member(data, "time_ns"), "median"), "\t", sink);
    put_cell(report, member(data, "message"), "\n", sink);
  }
  return report->status;
}

static uint64_t close_report(assay_report* report, const assay_sink* sink) {
  const uint64_t errors = report->status != ASSAY_OK;
  if (errors > 0) sink->explain(sink->context, "the report could not be written");
  free(report);
  return errors;
}

static const char* const kinds[] = {"run", NULL};
static const assay_reporter reporter = {.size = sizeof reporter,
                                        .name = "@NAME@",
                                        .help = "a line of tab-separated values for each result",
                                        .kinds = kinds,
                                        .open = open_report,
                                        .event = event,
                                        .close = close_report};

static const void* table(const char* role, uint32_t index) {
  return index == 0 && strcmp(role, ASSAY_REPORTER) == 0 ? &reporter : NULL;
}

#ifndef ASSAY_PLUGIN_VERSION /* CMake passes that of the project. */
#define ASSAY_PLUGIN_VERSION "0"
#endif

const assay_plugin* assay_plugin_entry(const assay_host* host) {
  static const assay_plugin plugin = {.size = sizeof plugin,
                                      .abi_major = ASSAY_ABI_MAJOR,
                                      .abi_minor = ASSAY_ABI_MINOR,
                                      .name = "@NAME@",
                                      .version = ASSAY_PLUGIN_VERSION,
                                      .table = table};
  (void)host;
  return &plugin;
}
