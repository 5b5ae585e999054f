// The results document of one night's run on a made-up card.
#pragma once

#include <string>
#include <vector>

#include <fmt/core.h>

#include "host/results/serial.hpp"
#include "tests/support/program.hpp"

namespace assay::test {

struct NightlyCase {
  std::string name;
  double time_ns = 1000;  ///< 0 if it crashed.
  int tile = 16;
  int device = 0;
};

struct NightlyRun {
  int day = 1;
  std::vector<NightlyCase> cases{};
  std::string machine = "node1";
  std::string driver = "550";
  Words uuids{"GPU-0"};
  std::string suite = "nightly";

  std::string document() const {
    Words devices;
    for (const std::string& uuid : uuids) {
      devices.push_back(fmt::format(
          R"({{"id": "toy:{0}", "backend": "toy", "index": {0}, "name": "Toy", "uuid": "{1}",
               "pci": "0{0}:00.0", "driver": {2}}})",
          devices.size(), uuid, host::to_json(driver)));
    }
    Words results;
    for (const NightlyCase& each : cases) {
      const double time_ns = each.time_ns * (1 + 0.002 * (day * 7 % 5 - 2));
      const std::string ending =
          time_ns == 0 ? R"("status": "crashed", "message": "SIGSEGV", "rank": -1)"
                       : fmt::format(R"("status": "ok", "rank": 0, "samples_ns": [{0}], "time_ns":
            {{"median": {0}, "min": {0}, "max": {0}, "mean": {0}, "p95": {0}, "p99": {0}}})",
                                     time_ns);
      results.push_back(fmt::format(
          R"({{"id": "{0}/toy:{1}/mine[tile={2}]", "problem": "{0}", "backend": "toy",
               "device": {1}, "solution": "mine", "knobs": {{"tile": {2}}}, {3}}})",
          each.name, each.device, each.tile, ending));
    }
    return fmt::format(
        R"({{"format": 1, "run": {{"suite": "{0}", "started": "2026-03-{1:02}T02:00:00Z",
             "complete": true, "version": "0.1.0", "machine": {{"name": "{2}"}}, "plugins": [],
             "metadata": {{"commit": "c{1}"}}, "devices": [{3}]}}, "results": [{4}]}})",
        suite, day, machine, join(devices), join(results));
  }

  /// As a fleet's folder for each day.
  std::string save(const Scratch& files) const {
    return files.write(fmt::format("runs/{}/{}/results.json", day, machine), document());
  }
};

}  // namespace assay::test
