#include "dispatcher.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/tensor.hpp>

namespace assay::d3d12::ASSAY_D3D12_NAMESPACE {
namespace {

/// Once they are used up, the queue is drained and all bindings are forgotten.
constexpr uint32_t heap_descriptors = 32768;

Allocation& allocation_of(const assay_argument& argument) {
  return *static_cast<Allocation*>(argument.buffer);
}

D3D12_RESOURCE_STATES state_for(const Resource& resource) {
  return resource.type == RegisterType::read_write ? D3D12_RESOURCE_STATE_UNORDERED_ACCESS
                                                   : D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
}

void check_buffers(const Pipeline& pipeline, const std::vector<assay_argument>& arguments) {
  for (size_t at = 0; at < arguments.size(); ++at) {
    const Resource& resource = pipeline.buffers[at].resource;
    if (!resource.is_used) continue;
    const Allocation& buffer = allocation_of(arguments[at]);
    if (buffer.place() != ASSAY_PLACE_DEVICE)
      throw Unsupported("d3d12's kernels reach only the device's own memory");
    buffer.check_range(arguments[at].offset_bytes, std::max<uint64_t>(arguments[at].bytes, 1));
    if (arguments[at].offset_bytes % alignment_bytes != 0) {
      throw Invalid(fmt::format("the offset of {} is no multiple of {} (alignment)", resource.name,
                                alignment_bytes));
    }
    for (size_t before = 0; before < at; ++before) {
      const Resource& other = pipeline.buffers[before].resource;
      if (!other.is_used || arguments[before].buffer != &buffer || other.type == resource.type)
        continue;
      throw Unsupported(fmt::format(
          "{}: {} and {} lie in one buffer, which Direct3D cannot bind both read-only and "
          "writable; declare both as RW",
          pipeline.file, other.name, resource.name));
    }
  }
}

}  // namespace

Dispatcher::Dispatcher(Queue& queue)
    : queue_(queue),
      descriptor_bytes_(
          queue.device().GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV)) {
  const D3D12_DESCRIPTOR_HEAP_DESC heap{D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, heap_descriptors,
                                        D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE, 0};
  queue.check(queue.device().CreateDescriptorHeap(&heap, ASSAY_D3D12_INTO(heap_)),
              "creating a descriptor heap");
}

Dispatcher::Binding Dispatcher::bind(const Pipeline& pipeline, const assay_launch& launch) {
  const Limits& limits = queue_.limits();
  shaders::check_shape(launch,
                       {.grid = {limits.grid, limits.grid, limits.grid},
                        .block = {limits.block_threads, limits.block_threads, limits.block_depth},
                        .block_threads = limits.block_threads});
  shaders::check_group_size(launch, pipeline.block, pipeline.file);
  shaders::BoundArguments arguments =
      shaders::bind_arguments(pipeline.interface, launch, pipeline.file);
  check_buffers(pipeline, arguments.buffers);

  const uint32_t needed = std::max(pipeline.table_size, 1U);  // So that `bindings_` is bounded too.
  if (descriptors_ + needed > heap_descriptors) {
    queue_.finish();
    bindings_.clear();
    descriptors_ = 0;
  }
  const uint64_t first = std::exchange(descriptors_, descriptors_ + needed);
  for (size_t at = 0; at < arguments.buffers.size(); ++at) {
    const Slot& slot = pipeline.buffers[at];
    if (slot.kind == Slot::Kind::table)
      write_view(slot.resource, arguments.buffers[at], first + slot.index);
  }
  return {std::move(arguments), first};
}

/// It reaches to the end of the vector of 16 bytes, and of the element, in which the argument ends.
void Dispatcher::write_view(const Resource& resource, const assay_argument& argument,
                            uint64_t descriptor) {
  const bool is_raw = resource.stride_bytes == 0;
  const uint64_t element_bytes = is_raw ? 4 : resource.stride_bytes;
  const uint64_t bytes =
      round_up(std::max<uint64_t>(argument.bytes, 1), std::max<uint64_t>(element_bytes, 16));
  const auto fill = [&](auto& view) {
    view.Format = is_raw ? DXGI_FORMAT_R32_TYPELESS : DXGI_FORMAT_UNKNOWN;
    view.Buffer.FirstElement = argument.offset_bytes / element_bytes;
    view.Buffer.NumElements = static_cast<UINT>(bytes / element_bytes);
    view.Buffer.StructureByteStride = resource.stride_bytes;
  };
  D3D12_CPU_DESCRIPTOR_HANDLE handle = heap_->GetCPUDescriptorHandleForHeapStart();
  handle.ptr += descriptor * descriptor_bytes_;
  ID3D12Resource* buffer = allocation_of(argument).resource();
  if (resource.type == RegisterType::read_write) {
    D3D12_UNORDERED_ACCESS_VIEW_DESC view{};
    fill(view);
    view.ViewDimension = D3D12_UAV_DIMENSION_BUFFER;
    if (is_raw) view.Buffer.Flags = D3D12_BUFFER_UAV_FLAG_RAW;
    queue_.device().CreateUnorderedAccessView(buffer, nullptr, &view, handle);
  } else {
    D3D12_SHADER_RESOURCE_VIEW_DESC view{};
    fill(view);
    view.ViewDimension = D3D12_SRV_DIMENSION_BUFFER;
    view.Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING;
    if (is_raw) view.Buffer.Flags = D3D12_BUFFER_SRV_FLAG_RAW;
    queue_.device().CreateShaderResourceView(buffer, &view, handle);
  }
}

void Dispatcher::set_root_arguments(const Pipeline& pipeline, const Binding& binding) {
  ID3D12GraphicsCommandList& commands = queue_.commands();
  commands.SetComputeRootSignature(pipeline.signature.get());
  commands.SetPipelineState(pipeline.state.get());
  if (pipeline.table_size > 0) {
    D3D12_GPU_DESCRIPTOR_HANDLE table = heap_->GetGPUDescriptorHandleForHeapStart();
    table.ptr += binding.first_descriptor * descriptor_bytes_;
    commands.SetComputeRootDescriptorTable(pipeline.table_parameter, table);
  }
  for (size_t at = 0; at < pipeline.blocks.size(); ++at) {
    const std::vector<std::byte>& bytes = binding.arguments.blocks[at];
    if (pipeline.blocks[at].kind == Slot::Kind::unused) continue;
    commands.SetComputeRoot32BitConstants(pipeline.blocks[at].index, bytes.size() / 4, bytes.data(),
                                          0);
  }
  for (size_t at = 0; at < pipeline.buffers.size(); ++at) {
    const Slot& slot = pipeline.buffers[at];
    if (slot.kind != Slot::Kind::root) continue;
    const assay_argument& argument = binding.arguments.buffers[at];
    const D3D12_GPU_VIRTUAL_ADDRESS address =
        allocation_of(argument).resource()->GetGPUVirtualAddress() + argument.offset_bytes;
    if (slot.resource.type == RegisterType::read_write) {
      commands.SetComputeRootUnorderedAccessView(slot.index, address);
    } else {
      commands.SetComputeRootShaderResourceView(slot.index, address);
    }
  }
}

void Dispatcher::launch(const Pipeline& pipeline, const assay_launch& launch) {
  shaders::make_launch_key(
      launch,
      [](const assay_buffer* buffer) { return static_cast<const Allocation*>(buffer)->serial(); },
      key_);
  key_.push_back(pipeline.serial);
  auto known = bindings_.find(key_);
  if (known == bindings_.end()) known = bindings_.emplace(key_, bind(pipeline, launch)).first;
  const Binding& binding = known->second;

  ID3D12GraphicsCommandList& commands = queue_.commands();
  if (last_submission_ == queue_.submission()) {
    D3D12_RESOURCE_BARRIER all_writes{};
    all_writes.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV;
    commands.ResourceBarrier(1, &all_writes);
  } else {
    ID3D12DescriptorHeap* heap = heap_.get();
    commands.SetDescriptorHeaps(1, &heap);
    last_submission_ = queue_.submission();
    last_binding_ = nullptr;
  }
  for (size_t at = 0; at < pipeline.buffers.size(); ++at) {
    const Resource& resource = pipeline.buffers[at].resource;
    if (resource.is_used) allocation_of(binding.arguments.buffers[at]).use_as(state_for(resource));
  }
  if (std::exchange(last_binding_, &binding) != &binding) set_root_arguments(pipeline, binding);
  commands.Dispatch(launch.grid[0], launch.grid[1], launch.grid[2]);
}

}  // namespace assay::d3d12::ASSAY_D3D12_NAMESPACE
