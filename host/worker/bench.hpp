// One round of one case on an open device: prepare, verify, warm up, measure, verify.
#pragma once

#include <assay/solution.h>
#include <assay/workload.h>

#include "host/abi/device.hpp"
#include "host/measure/method.hpp"
#include "host/results/round.hpp"
#include "host/worker/slate.hpp"

namespace assay::host {

struct Assignment {
  Value params;
  Value knobs;  ///< Those that the suite sets.
  Method method;
  uint64_t seed = 0;
  bool verify = true;
  bool track_memory = false;

  static void fields(auto& self, auto&& field) {
    field("params", self.params);
    field("knobs", self.knobs);
    field("method", self.method);
    field("seed", self.seed);
    field("verify", self.verify);
    field("track_memory", self.track_memory);
  }
};

/// Whatever goes wrong is in the round's status.
Round run_round(const OpenDevice& device, const assay_workload& workload,
                const assay_solution& solution, const Assignment& assignment, Slate& slate);

/// The status of a case that a call ended with this.
Status status_for(assay_status ending);

}  // namespace assay::host
