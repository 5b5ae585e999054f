/* Plugins that the host must refuse. FAULT names the reason. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include <assay/plugin.h>
#include <assay/workload.h>

__attribute__((constructor)) static void construct(void) {
  if (strcmp(FAULT, "crashes_loading") == 0) raise(SIGSEGV);
  while (strcmp(FAULT, "hangs_loading") == 0) pause();
}

static const void* table(const char* role, uint32_t index) {
  static const assay_workload without_pose = {.size = sizeof without_pose, .name = "hollow"};
  return strcmp(role, ASSAY_WORKLOAD) == 0 && index == 0 ? &without_pose : NULL;
}

const assay_plugin* assay_plugin_entry(const assay_host* host) {
  static assay_plugin plugin = {sizeof plugin, ASSAY_ABI_MAJOR, ASSAY_ABI_MINOR, FAULT, "1", table};
  if (strcmp(FAULT, "crashes") == 0) raise(SIGSEGV);
  if (strcmp(FAULT, "future") == 0) plugin.abi_major = host->abi_major + 1;
  return &plugin;
}
