#include "host/run/ceiling_probes.hpp"

#include <gtest/gtest.h>

#include "common/files.hpp"
#include "common/temporary_folder.hpp"
#include "host/suite/yaml.hpp"

namespace assay::host {
namespace {

TEST(CeilingProbes, StampChangesWithTheProbeAndItsSolutionsButNotWithOtherPlugins) {
  const TemporaryFolder folder;
  Registry registry;
  registry.backends.push_back({{"proc", ""}, {}, {}, {}});
  for (const char* workload : {"stream", "other"}) {
    write_file(folder.path(workload), "old");
    registry.solutions.push_back(
        {{"tuned", "", {folder.path(workload)}}, workload, "proc", "", {}});
  }
  PlannedCase on;
  on.backend = &registry.backends.front();
  const auto stamp = [&](const std::string& ops) {
    Diagnostics diagnostics;
    Catalogue catalogue;
    catalogue.probes = parse_yaml("peak_gbps: {workload: stream, params: {op: [" + ops + "]}}",
                                  Position::of("catalogue"), diagnostics);
    return probe_stamp(on, "peak_gbps", {registry, catalogue, {}, {}});
  };

  const std::string first = stamp("dot");
  EXPECT_NE(stamp("dot, copy"), first);
  write_file(folder.path("other"), "rebuilt");
  EXPECT_EQ(stamp("dot"), first);
  write_file(folder.path("stream"), "rebuilt");
  EXPECT_NE(stamp("dot"), first);
}

}  // namespace
}  // namespace assay::host
