#include "pipeline.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/tensor.hpp>
#include <assay/text.hpp>

#include "compiler.hpp"

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {
namespace {

D3D12_ROOT_PARAMETER root_parameter(D3D12_ROOT_PARAMETER_TYPE type) {
  D3D12_ROOT_PARAMETER parameter{};
  parameter.ParameterType = type;
  parameter.ShaderVisibility = D3D12_SHADER_VISIBILITY_ALL;
  return parameter;
}

/// A view starts at a whole element, which an argument's offset need not be if the size is odd.
bool fits_a_view(const Resource& buffer) {
  return buffer.stride_bytes == 0 || alignment_bytes % buffer.stride_bytes == 0;
}

}  // namespace

Pipeline::Pipeline(Queue& owner, const assay_source& source)
    : queue(owner), serial(owner.next_serial()), file(printable(file_of(source))) {
  Shader shader = compile_for(queue.device(), source);
  const Limits& limits = queue.limits();
  if (shader.shared_bytes > limits.shared_bytes) {
    throw Unsupported(fmt::format(
        "{} has {} bytes of groupshared memory, and the device's limit is {} (shared_bytes)", file,
        shader.shared_bytes, limits.shared_bytes));
  }
  if (shader.has_buffer_barrier && !limits.has_buffer_barriers) {
    throw Unsupported(fmt::format(
        "{} has a DeviceMemoryBarrier or an AllMemoryBarrier, which this vkd3d leaves out; install "
        "vkd3d 2.1 or later",
        file));
  }
  block = shader.block;
  for (Resource& resource : shader.resources) add_parameter(std::move(resource));
  create_signature();

  D3D12_COMPUTE_PIPELINE_STATE_DESC request{};
  request.pRootSignature = signature.get();
  request.CS = {shader.code.data(), shader.code.size()};
  queue.check(queue.device().CreateComputePipelineState(&request, ASSAY_D3D12_INTO(state)),
              "creating the pipeline of " + file);
}

void Pipeline::add_parameter(Resource resource) {
  if (resource.type != RegisterType::constants) {
    interface.buffers.push_back({resource.name, resource.dtype});
    buffers.push_back({std::move(resource)});
    return;
  }
  uint32_t end_bytes = 0;
  for (const Constant& constant : resource.constants) {
    const auto bytes = static_cast<uint32_t>(dtype_bytes(dtype_named(constant.dtype)));
    interface.scalars.push_back({constant.name, constant.dtype, bytes,
                                 static_cast<uint32_t>(blocks.size()), constant.offset_bytes});
    end_bytes = std::max(end_bytes, constant.offset_bytes + bytes);
  }
  interface.block_bytes.push_back(round_up(end_bytes, 16));  // A shader loads whole registers.
  blocks.push_back({std::move(resource)});
}

void Pipeline::create_signature() {
  std::vector<D3D12_ROOT_PARAMETER> parameters;
  const auto add_to_root = [&](Slot & slot, D3D12_ROOT_PARAMETER_TYPE type) -> auto& {
    slot.kind = Slot::Kind::root;
    slot.index = parameters.size();
    return parameters.emplace_back(root_parameter(type));
  };
  uint64_t constant_bytes = 0;
  for (size_t at = 0; at < blocks.size(); ++at) {
    const Resource& resource = blocks[at].resource;
    if (!resource.is_used) continue;
    add_to_root(blocks[at], D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS).Constants = {
        resource.number, resource.space, interface.block_bytes[at] / 4};
    constant_bytes += interface.block_bytes[at];
  }

  uint64_t room_bytes = 4 * (D3D12_MAX_ROOT_COST - 1);  // The table takes a word.
  std::vector<D3D12_DESCRIPTOR_RANGE> ranges;
  for (Slot& slot : buffers) {
    const Resource& resource = slot.resource;
    const bool writes = resource.type == RegisterType::read_write;
    if (!resource.is_used) continue;
    if (fits_a_view(resource)) {
      slot.kind = Slot::Kind::table;
      slot.index = table_size++;
      ranges.push_back({writes ? D3D12_DESCRIPTOR_RANGE_TYPE_UAV : D3D12_DESCRIPTOR_RANGE_TYPE_SRV,
                        1, resource.number, resource.space, slot.index});
    } else {
      add_to_root(slot, writes ? D3D12_ROOT_PARAMETER_TYPE_UAV : D3D12_ROOT_PARAMETER_TYPE_SRV)
          .Descriptor = {resource.number, resource.space};
      room_bytes -= std::min<uint64_t>(room_bytes, 8);
    }
  }
  room_bytes = std::min(room_bytes, queue.limits().root_constant_bytes);
  if (constant_bytes > room_bytes) {
    throw Unsupported(
        fmt::format("the constant buffers of {} take {} bytes, and the device has room for {} of "
                    "root constants",
                    file, constant_bytes, room_bytes));
  }
  if (table_size > 0) {
    table_parameter = parameters.size();
    parameters.emplace_back(root_parameter(D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE))
        .DescriptorTable = {table_size, ranges.data()};
  }

  ID3DBlob* serialized = nullptr;
  const std::string doing = "creating the root signature of " + file;
  queue.check(serialize_root_signature({static_cast<UINT>(parameters.size()), parameters.data(), 0,
                                        nullptr, D3D12_ROOT_SIGNATURE_FLAG_NONE},
                                       &serialized),
              doing);
  const Owner<ID3DBlob> bytes(serialized);
  queue.check(
      queue.device().CreateRootSignature(0, bytes->GetBufferPointer(), bytes->GetBufferSize(),
                                         ASSAY_D3D12_INTO(signature)),
      doing);
}

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
