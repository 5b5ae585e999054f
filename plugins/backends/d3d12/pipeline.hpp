// A compiled entry point with its root signature. Buffers are views in one descriptor table, so
// that Direct3D checks their bounds, and each constant buffer is a run of root constants.
#pragma once

#include <string>
#include <vector>

#include "memory.hpp"
#include "shaders/interface.hpp"

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {

/// Where an argument goes.
struct Slot {
  enum class Kind { unused, table, root };
  Resource resource;
  Kind kind = Kind::unused;
  uint32_t index = 0;  ///< In the table, or among the root's parameters.
};

struct Pipeline : Kernel {
  Pipeline(Queue& owner, const assay_source& source);
  ~Pipeline() override { queue.finish_or_lose(); }

  Value parameters() const override { return shaders::parameters_of(interface); }

  Queue& queue;
  uint64_t serial;
  std::string file;
  shaders::GroupSize block{};
  shaders::Interface interface;
  std::vector<Slot> buffers;  ///< As in `interface`, and
  std::vector<Slot> blocks;   ///< so are its blocks of constants.
  uint32_t table_size = 0;
  uint32_t table_parameter = 0;
  Owner<ID3D12RootSignature> signature;
  Owner<ID3D12PipelineState> state;

 private:
  void add_parameter(Resource resource);
  void create_signature();
};

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
