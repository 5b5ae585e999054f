#include "host/results/run_header.hpp"

#include <algorithm>

#include <assay/error.hpp>

namespace assay::host {

template Value to_value(const RunHeader&);
template RunHeader from_value(const Value&);

const RunDevice* RunHeader::device(std::string_view id) const {
  const auto found = std::ranges::find(devices, id, &RunDevice::id);
  return found != devices.end() ? &*found : nullptr;
}

const Value& RunHeader::facts_of(std::string_view id) const {
  static const Value none;
  const RunDevice* found = device(id);
  return found != nullptr ? found->facts : none;
}

RunHeader read_run_header(const Value& stored) {
  auto run = from_value<RunHeader>(stored);
  const auto has_name = [](const RunDevice& each) { return Facts(each.facts).name().has_value(); };
  if (!stored.has("suite") || run.started.empty() || !run.machine.name ||
      !std::ranges::all_of(run.devices, has_name))
    throw Failed("it does not say what was run, and where");
  return run;
}

}  // namespace assay::host
