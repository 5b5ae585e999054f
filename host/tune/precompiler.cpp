#include "host/tune/precompiler.hpp"

#include <algorithm>

#include "host/abi/facts.hpp"
#include "host/system/platform.hpp"

namespace assay::host {

size_t Precompiler::capacity(const PlannedCase& planned) const {
  // Each takes some of the device's memory, and has the search choose with one result fewer.
  constexpr size_t most_compilers = 4;
  if (planned.verdict || !Facts(*planned.facts).is_gpu() || !planned.solution->can_compile ||
      runtime_of(planned) || exclusive_devices_.contains(planned.about.device_id()))
    return 0;
  return std::clamp<size_t>(allowed_cpus().count(), 1, most_compilers + 1) - 1;
}

void Precompiler::start(const PlannedCase& planned) {
  if (std::exchange(device_, planned.about.device_id()) != planned.about.device_id()) dismiss();
  if (capacity(planned) == 0) return;
  auto idle = std::ranges::find(compilers_, "", &Compiler::case_id);
  if (idle == compilers_.end()) {
    // One more, for the candidate that is next to be measured.
    if (compilers_.size() > capacity(planned)) return;
    idle = compilers_.emplace(idle);
    tell_pool();
  }
  idle->case_id = planned.about.id;
  idle->worker.send(request_for(CaseTask::compile, planned), planned.settings->timeout);
}

void Precompiler::wait_for(const PlannedCase& planned) {
  const auto busy = std::ranges::find(compilers_, planned.about.id, &Compiler::case_id);
  if (busy == compilers_.end()) return;
  busy->case_id.clear();
  try {
    busy->worker.answer<Round>();
  } catch (const WorkerLost&) {
    compilers_.erase(busy);
    tell_pool();
  } catch (const Error& refusal) {
    log(LogLevel::verbose, device_ + ": candidates are not compiled ahead: " + refusal.what());
    exclusive_devices_.insert(device_);
    dismiss();
  }
}

void Precompiler::dismiss() {
  compilers_.clear();
  tell_pool();
}

void Precompiler::tell_pool() {
  std::vector<int> ids;
  for (const Compiler& each : compilers_) ids.push_back(each.worker.process_id());
  pool_.set_other_workers(std::move(ids));
}

}  // namespace assay::host
