// `assay fleet health`: a short run on this node, held to the node's own baseline.
#pragma once

#include "host/pipeline/run.hpp"

namespace assay::host {

struct HealthOptions {
  std::string baseline;  ///< Has a folder for each node.
  double tolerance = 0.1;
  Duration time_limit = std::chrono::seconds(30);
};

/// Prints the verdict as one line, and returns the exit status. A node with no baseline gets this
/// run as one, if it passes.
int check_health(Context& context, RunArguments arguments, const HealthOptions& options);

}  // namespace assay::host
