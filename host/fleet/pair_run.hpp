// One measurement of two nodes: an ordinary run across them, in a process of its own.
#pragma once

#include "common/process.hpp"
#include "host/fleet/link_record.hpp"
#include "host/pipeline/run.hpp"

namespace assay::host {

class PairRun {
 public:
  /// `arguments` name the two nodes, and a new folder for the run and its log. Throws Failed.
  PairRun(Context& context, RunArguments arguments, Duration limit);

  /// Once its time is up or a signal has come, this also asks it to end, and then kills it.
  bool has_ended();

  struct Outcome {
    LinkMeasurement measurement{};  ///< Without its round and its nodes.
    std::string case_id{};
  };
  /// After it has ended. The rate is that of its fastest case, and any case's fault is the pair's.
  Outcome outcome() const;
  const std::string& folder() const { return folder_; }

 private:
  std::string folder_;
  Duration limit_;
  Clock::time_point started_ = Clock::now();
  std::optional<Clock::time_point> asked_to_end_;
  std::optional<Process> process_;
};

}  // namespace assay::host
