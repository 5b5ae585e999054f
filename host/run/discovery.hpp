// Learning what is installed, and which devices there are, without running a plugin's code here.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "host/plan/inventory.hpp"
#include "host/system/clock.hpp"

namespace assay::host {

class RankGroup;
class Worker;

class Discovery {
 public:
  /// Has every plugin in the folders of a `search_path` describe itself, after the `first` file if
  /// there is one.
  explicit Discovery(const Words& folders, const std::string& first = "");
  ~Discovery();

  const Registry& registry() const { return registry_; }
  const Catalogue& catalogue() const { return catalogue_; }

  /// Call it before any devices are listed. If it has nodes, they are those of the first.
  void use_cluster(Cluster cluster) { cluster_ = std::move(cluster); }

  /// It starts that backend's driver, in a worker of its own, the first time that it is asked.
  const DeviceList& devices_of(const BackendOffer& backend);
  /// The targets that it compiles for with no device, as a list of facts. Null if it has none.
  Value offline_devices_of(const BackendOffer& backend);
  /// From now on, plans take this for the backend's only device.
  void assume_device(const BackendOffer& backend, const Value& facts);
  /// The name and version of a solution's library, or null. Throws Error if it does not open.
  Value library_of(const SolutionOffer& solution);

  /// The parameters for a problem of about that many elements. Throws Error.
  Value shape_of(const WorkloadOffer& workload, uint64_t elements);

  /// What importer.h's `convert` gives. Throws Error.
  Value convert(const ImporterOffer& importer, const std::string& path);

  /// For planning. Without devices it only serves to check a suite.
  Inventory inventory(bool with_devices);

  /// Ends the worker that answers its questions, so that none idles during a measurement.
  void rest();

 private:
  template <class Kind>
  typename Kind::Answer ask(const Kind& request, Duration limit);
  Value list_devices(const BackendOffer& backend);
  ProblemOutline check_problem(const WorkloadOffer& workload, const Value& params);
  template <class Offered>
  Offered define(std::string_view role, const PartDefinition& definition);

  Catalogue catalogue_ = load_catalogue();
  Registry registry_;
  std::map<std::string, DeviceList> devices_;
  std::deque<WorkloadOffer> defined_workloads_;
  std::deque<SolutionOffer> defined_solutions_;
  Words unaskable_;  ///< Workloads that took their worker with them.
  std::unique_ptr<Worker> worker_;
  Cluster cluster_;
  std::unique_ptr<RankGroup> first_node_;
};

}  // namespace assay::host
