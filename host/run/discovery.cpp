#include "host/run/discovery.hpp"

#include <assay/solution.h>
#include <assay/workload.h>

#include "host/abi/facts.hpp"
#include "host/results/case.hpp"
#include "host/run/rank_group.hpp"
#include "host/run/worker.hpp"
#include "host/system/files.hpp"
#include "host/system/input_files.hpp"
#include "host/system/log.hpp"

namespace assay::host {
namespace {

constexpr Duration quick_limit = std::chrono::seconds(10);  // For what opens no driver.
constexpr Duration driver_limit = std::chrono::seconds(60);

/// The rest of the host reads the standard facts without looking at their types again.
void check_facts(const Value& facts) {
  if (facts.type() != ASSAY_VALUE_MAP || !Facts(facts).name() || !Facts(facts).kind()) {
    throw Failed("a device's facts must be a map with a name and a kind");
  }
  for (const auto& [name, value] : facts.map()) {
    const bool is_count = name.ends_with("_bytes") || name == "alignment" || name == "threads";
    const bool fits = value.is_null() || (value.is_integer() && value.real() >= 0);
    if (is_count && contains(standard_facts(), name) && !fits) {
      throw Failed("the fact " + name + " must be an integer of 0 or more");
    }
  }
}

}  // namespace

template <class Kind>
typename Kind::Answer Discovery::ask(const Kind& request, Duration limit) {
  if (!worker_) worker_ = std::make_unique<Worker>();
  try {
    return worker_->ask(request, limit);
  } catch (const WorkerLost&) {
    worker_.reset();
    throw;
  }
}

Discovery::Discovery(const Words& folders, const std::string& first) {
  Words files = plugin_files(folders);
  if (!first.empty()) {
    std::erase(files, first);
    files.insert(files.begin(), first);
  }
  for (const std::string& file : files) {
    // Outside the attempt: if no worker can start, no plugin is to blame.
    if (!worker_) worker_ = std::make_unique<Worker>();
    try {
      registry_.add(file, ask(DescribePlugin{file}, quick_limit));
    } catch (const Error& refusal) {
      registry_.refuse(file, refusal.what());
    }
  }
}

Discovery::~Discovery() = default;

void Discovery::rest() {
  worker_.reset();
  first_node_.reset();
}

Value Discovery::list_devices(const BackendOffer& backend) {
  if (!cluster_.is_remote()) return Worker().ask(ListDevices{backend.table}, driver_limit);
  if (!first_node_) first_node_ = std::make_unique<RankGroup>(cluster_);
  return first_node_->list_devices(backend, driver_limit);
}

const DeviceList& Discovery::devices_of(const BackendOffer& backend) {
  if (const auto known = devices_.find(backend.name); known != devices_.end()) return known->second;
  DeviceList list;
  try {
    const Value answer = list_devices(backend);
    if (answer.type() == ASSAY_VALUE_LIST) list.devices = answer.list();
    if (list.devices.empty()) throw Unavailable(backend.name + " has no device");
    for (const Value& facts : list.devices) check_facts(facts);
  } catch (const Error& error) {
    list = {{}, Verdict{status_for(error), error.what()}};
  }
  return devices_.emplace(backend.name, std::move(list)).first->second;
}

Value Discovery::offline_devices_of(const BackendOffer& backend) {
  return ask(ListDevices{backend.table, /*is_offline=*/true}, quick_limit);
}

void Discovery::assume_device(const BackendOffer& backend, const Value& facts) {
  check_facts(facts);
  devices_[backend.name] = {Value::List(1, facts), std::nullopt};
}

Value Discovery::library_of(const SolutionOffer& solution) {
  return ask(NameLibrary{solution.table}, driver_limit);
}

Value Discovery::convert(const ImporterOffer& importer, const std::string& path) {
  return ask(ConvertFile{importer.table, path}, no_time_limit);
}

Value Discovery::shape_of(const WorkloadOffer& workload, uint64_t elements) {
  return ask(ShapeProblem{workload.table, elements}, quick_limit);
}

ProblemOutline Discovery::check_problem(const WorkloadOffer& workload, const Value& params) {
  if (contains(unaskable_, workload.name)) return {};
  try {
    ProblemOutline outline = ask(PoseProblem{workload.table, params}, quick_limit);
    for (const std::string& file : outline.files) note_input_file(file, "a file of the suite");
    return outline;
  } catch (const Unsupported& refusal) {
    return {.unsupported = refusal.what()};
  } catch (const Invalid&) {
    throw;
  } catch (const WorkerLost&) {
    unaskable_.push_back(workload.name);
  } catch (const Error& error) {
    // It is no fault of the suite's, and the case will end the same way.
    log(LogLevel::debug, workload.name + ": " + error.what());
  }
  return {};
}

template <class Offered>
Offered Discovery::define(std::string_view role, const PartDefinition& definition) {
  std::string reason = "no plugin that reads such a definition is installed";
  for (const DefinerOffer& definer : registry_.definers) {
    if (definer.role != role) continue;
    try {
      Offered offer =
          ask(Define<Offered>{{definer.table.file, definer.table.index, definition}}, quick_limit);
      for (const std::string& file : offer.table.definition.value().files)
        note_input_file(file, "a file of the suite");
      return offer;
    } catch (const Unsupported& refusal) {
      reason = refusal.what();
    }
  }
  throw Failed(reason);
}

Inventory Discovery::inventory(bool with_devices) {
  Inventory inventory{registry_, catalogue_, {}, {}};
  inventory.cluster = cluster_;
  if (with_devices) {
    inventory.devices_of = [this](const BackendOffer& backend) -> const DeviceList& {
      return devices_of(backend);
    };
  }
  inventory.check_problem = [this](const WorkloadOffer& workload, const Value& params) {
    return check_problem(workload, params);
  };
  inventory.define_workload = [this](const PartDefinition& definition) -> const WorkloadOffer& {
    return defined_workloads_.emplace_back(define<WorkloadOffer>(ASSAY_WORKLOAD, definition));
  };
  inventory.define_solution = [this](const PartDefinition& definition) -> const SolutionOffer& {
    return defined_solutions_.emplace_back(define<SolutionOffer>(ASSAY_SOLUTION, definition));
  };
  return inventory;
}

}  // namespace assay::host
