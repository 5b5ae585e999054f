// Launches pipelines. It checks a launch and writes its descriptors the first time that it sees it,
// and afterwards only records it.
#pragma once

#include <map>
#include <vector>

#include "pipeline.hpp"

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {

class Dispatcher {
 public:
  explicit Dispatcher(Queue& queue);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  ~Dispatcher() { queue_.finish_or_lose(); }

  /// The dispatch sees all that the work before it wrote.
  void launch(const Pipeline& pipeline, const assay_launch& launch);

 private:
  struct Binding {
    shaders::BoundArguments arguments;
    uint64_t first_descriptor;
  };

  Binding bind(const Pipeline& pipeline, const assay_launch& launch);
  void write_view(const Resource& resource, const assay_argument& argument, uint64_t descriptor);
  void set_root_arguments(const Pipeline& pipeline, const Binding& binding);

  Queue& queue_;
  Owner<ID3D12DescriptorHeap> heap_;
  uint64_t descriptor_bytes_;
  uint64_t descriptors_ = 0;   ///< How many are in use.
  std::vector<uint64_t> key_;  ///< Kept so that a launch allocates nothing.
  std::map<std::vector<uint64_t>, Binding> bindings_;
  const Binding* last_binding_ = nullptr;
  uint64_t last_submission_ = 0;
};

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
