#include "kernel.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include <assay/tensor.hpp>

#include "common/text.hpp"
#include "common/unicode.hpp"
#include "shaders/interface.hpp"
#include "workgroup_zeroing.hpp"

namespace assay::wgpu {
namespace {

constexpr size_t most_bind_groups = 512;
/// False for a kernel that writes its workgroup memory before it reads it.
constexpr const char* zeroing_define = "ASSAY_ZERO_WORKGROUP_MEMORY";

/// wgpu aborts on any other text.
void require_utf8(std::string_view text, const std::string& file) {
  const size_t at = find_invalid_utf8(text);
  if (at == std::string_view::npos) return;
  throw Invalid(fmt::format("{}:{}: the byte {} is not UTF-8; save the file as UTF-8", file,
                            1 + std::ranges::count(text.substr(0, at), '\n'),
                            printable(text.substr(at, 1))));
}

WGPUBufferBindingType type_of(Binding binding) {
  if (binding == Binding::uniform) return WGPUBufferBindingType_Uniform;
  if (binding == Binding::read) return WGPUBufferBindingType_ReadOnlyStorage;
  return WGPUBufferBindingType_Storage;
}

uint64_t serial_of(const Buffer* buffer) { return static_cast<const Allocation*>(buffer)->serial; }

WGPUBindGroupEntry entry_for(size_t binding, WGPUBuffer buffer, uint64_t offset, uint64_t bytes) {
  WGPUBindGroupEntry entry{};
  entry.binding = static_cast<uint32_t>(binding);
  entry.buffer = buffer;
  entry.offset = offset;
  entry.size = bytes;
  return entry;
}

WGPUBindGroupEntry entry_for(size_t binding, const assay_argument& argument) {
  const auto& buffer = *static_cast<const Allocation*>(argument.buffer);
  if (buffer.place != ASSAY_PLACE_DEVICE) {
    throw Unsupported("wgpu's kernels reach only the device's own memory");
  }
  const uint64_t bytes = round_up(std::max<uint64_t>(argument.bytes, 1), 4);
  buffer.check_range(argument.offset_bytes, bytes);
  return entry_for(binding, buffer.handle.get(), argument.offset_bytes, bytes);
}

/// Each member of a struct lies at a multiple of its own size.
void add_member(std::vector<std::byte>& members, const assay_argument& scalar) {
  if (scalar.bytes != 2 && scalar.bytes != 4 && scalar.bytes != 8) {
    throw Unsupported(fmt::format("WGSL has no scalar of {} bytes", scalar.bytes));
  }
  const uint64_t offset = round_up(members.size(), scalar.bytes);
  members.resize(offset + scalar.bytes);
  std::memcpy(&members[offset], scalar.scalar, scalar.bytes);
}

}  // namespace

Pipeline::Pipeline(Queue& queue, const assay_source& source)
    : queue_(queue),
      file_(printable(source.file != nullptr ? source.file : "kernel.wgsl")),
      entry_(source.entry) {
  for (const char* flag : listed(source.flags)) {
    warn(fmt::format("WGSL takes no compiler flags, so {} has no effect; remove it", flag));
  }
  const Value defines = copy_of(source.defines);
  const std::string text = with_constants(Declarations(source.text), defines);
  require_utf8(text, file_);
  OwnedModule module = compile(text);
  const Declarations declared(text);
  std::vector<Override> overrides;
  try {
    interface_ = interface_of(declared, entry_);
    overrides = overrides_in(declared, defines);
  } catch (const Invalid& error) {
    throw Invalid(file_ + ": " + error.what());
  }
  if (interface_.workgroup_size.empty()) {
    throw Failed(fmt::format("{} has no @compute function \"{}\"", file_, entry_));
  }
  interface_.workgroup_size.resize(3, "1");
  constants_ = as_constants(declared, defines);
  if (const Value& zeroes = defines[zeroing_define]; zeroes != false && zeroes != 0) {
    if (const std::string zeroed = with_zeroed_workgroup_memory(declared, entry_); zeroed != text)
      module = compile(zeroed);
  }
  create_layout();
  create_pipeline(module.get(), overrides);
}

OwnedModule Pipeline::compile(const std::string& text) {
  const WGPUShaderSourceWGSL source{{nullptr, WGPUSType_ShaderSourceWGSL}, view_of(text)};
  const WGPUShaderModuleDescriptor descriptor{&source.chain, view_of(file_)};
  const std::string doing = "compiling " + file_;
  queue_.check(doing);
  OwnedModule module(api().wgpuDeviceCreateShaderModule(queue_.device(), &descriptor));
  try {
    queue_.check(doing);
  } catch (const Failed& error) {
    std::string log = error.what();
    const std::string_view nameless = "─ wgsl:";  // How a parser's message points at the source.
    if (const size_t at = log.find(nameless); at != std::string::npos) {
      log.replace(at, nameless.size(), "─ " + file_ + ":");
    }
    throw Failed(log);
  }
  return module;
}

/// The layout that wgpu would derive leaves out the buffers that this entry does not use.
void Pipeline::create_layout() {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  uint32_t buffers = 0;
  for (const Binding binding : interface_.bindings) {
    WGPUBindGroupLayoutEntry entry{};
    entry.binding = static_cast<uint32_t>(entries.size());
    entry.visibility = WGPUShaderStage_Compute;
    entry.buffer.type = type_of(binding);
    entries.push_back(entry);
    if (binding != Binding::uniform) ++buffers;
  }
  const uint32_t limit = queue_.adapter().limits.maxStorageBuffersPerShaderStage;
  if (buffers > limit) {
    throw Unsupported(
        fmt::format("{} binds {} buffers, and the device's limit is {}", file_, buffers, limit));
  }
  const WGPUBindGroupLayoutDescriptor descriptor{nullptr, {}, entries.size(), entries.data()};
  layout_.reset(api().wgpuDeviceCreateBindGroupLayout(queue_.device(), &descriptor));
}

void Pipeline::create_pipeline(WGPUShaderModule module, const std::vector<Override>& overrides) {
  std::vector<WGPUConstantEntry> constants;
  constants.reserve(overrides.size());
  for (const Override& each : overrides)
    constants.push_back({nullptr, view_of(each.key), each.value});
  WGPUBindGroupLayout group = layout_.get();
  const WGPUPipelineLayoutDescriptor groups{nullptr, {}, 1, &group};
  const OwnedPipelineLayout layout(api().wgpuDeviceCreatePipelineLayout(queue_.device(), &groups));
  WGPUComputePipelineDescriptor descriptor{};
  descriptor.label = view_of(entry_);
  descriptor.layout = layout.get();
  descriptor.compute.module = module;
  descriptor.compute.entryPoint = view_of(entry_);
  descriptor.compute.constantCount = constants.size();
  descriptor.compute.constants = constants.data();
  pipeline_.reset(api().wgpuDeviceCreateComputePipeline(queue_.device(), &descriptor));
  try {
    queue_.check("compiling " + file_);
  } catch (const Failed& error) {
    const WGPULimits& limits = queue_.adapter().limits;
    if (is_true_of_block(fmt::format(
            "{{0}} > {} || {{1}} > {} || {{2}} > {} || {{0}} * {{1}} * {{2}} > {}",
            limits.maxComputeWorkgroupSizeX, limits.maxComputeWorkgroupSizeY,
            limits.maxComputeWorkgroupSizeZ, limits.maxComputeInvocationsPerWorkgroup))) {
      throw Unsupported(error.what());
    }
    throw;
  }
}

/// Only the compiler can work out the source's @workgroup_size, whose sides are {0}, {1} and {2} in
/// `condition`. False also if they rest on an override that is valid WGSL only as an override.
bool Pipeline::is_true_of_block(const std::string& condition) {
  const std::vector<std::string>& size = interface_.workgroup_size;
  const auto side = [&](size_t axis) { return fmt::format("({})", size[axis]); };
  try {
    compile(fmt::format("{}\nconst_assert ({});", constants_,
                        fmt::format(fmt::runtime(condition), side(0), side(1), side(2))));
    return true;
  } catch (const Failed&) {
    return false;
  }
}

void Pipeline::check_shape(const assay_launch& launch) {
  const uint32_t limit = queue_.adapter().limits.maxComputeWorkgroupsPerDimension;
  const uint64_t widest = std::max({launch.grid[0], launch.grid[1], launch.grid[2]});
  if (widest > limit) {
    throw Unsupported(fmt::format(
        "the grid has {} workgroups along one dimension, and the device's limit is {} (max_grid)",
        widest, limit));
  }
  if (launch.shared_bytes != 0) {
    throw Unsupported("WGSL takes no shared memory at launch; declare a var<workgroup> instead");
  }

  // wgpu checks no size that rests on an override.
  const WGPULimits& limits = queue_.adapter().limits;
  if (launch.block[0] > limits.maxComputeWorkgroupSizeX ||
      launch.block[1] > limits.maxComputeWorkgroupSizeY ||
      launch.block[2] > limits.maxComputeWorkgroupSizeZ ||
      launch.block[0] * launch.block[1] * launch.block[2] >
          limits.maxComputeInvocationsPerWorkgroup) {
    throw Unsupported(fmt::format(
        "the block [{}, {}, {}] is beyond the device's limit of {} threads", launch.block[0],
        launch.block[1], launch.block[2], limits.maxComputeInvocationsPerWorkgroup));
  }

  const std::array block{launch.block[0], launch.block[1], launch.block[2]};
  if (block == checked_block_) return;
  if (is_true_of_block(
          fmt::format("{} != {{0}} || {} != {{1}} || {} != {{2}}", block[0], block[1], block[2]))) {
    const std::vector<std::string>& size = interface_.workgroup_size;
    throw Invalid(fmt::format(
        "{}: the block is [{}, {}, {}], but {} has @workgroup_size({}, {}, {}); make them agree",
        file_, block[0], block[1], block[2], entry_, size[0], size[1], size[2]));
  }
  checked_block_ = block;
}

OwnedBindGroup Pipeline::bind(const assay_launch& launch) {
  std::vector<WGPUBindGroupEntry> entries;
  std::vector<std::byte> scalars;
  for (const assay_argument* listed_argument : listed(launch.arguments)) {
    const assay_argument argument = whole(listed_argument);
    if (argument.buffer != nullptr) {
      entries.push_back(entry_for(entries.size(), argument));
    } else {
      add_member(scalars, argument);
    }
  }

  std::vector<bool> passed(entries.size(), false);
  if (!scalars.empty()) passed.push_back(true);
  const auto agrees = [](bool is_uniform, Binding declared) {
    return is_uniform == (declared == Binding::uniform);
  };
  const std::vector<Binding>& declared = interface_.bindings;
  if (!std::equal(passed.begin(), passed.end(), declared.begin(), declared.end(), agrees)) {
    throw Invalid(fmt::format("{}: for these arguments, declare {} storage buffers and {}", file_,
                              entries.size(),
                              scalars.empty() ? "no uniform" : "then one uniform for the scalars"));
  }

  OwnedBuffer uniform;  // The bind group keeps it.
  if (!scalars.empty()) {
    scalars.resize(round_up(scalars.size(), 16));
    uniform =
        create_buffer(queue_, scalars.size(), WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
    api().wgpuQueueWriteBuffer(queue_.handle(), uniform.get(), 0, scalars.data(), scalars.size());
    entries.push_back(entry_for(entries.size(), uniform.get(), 0, scalars.size()));
  }
  const WGPUBindGroupDescriptor descriptor{nullptr, view_of(entry_), layout_.get(), entries.size(),
                                           entries.data()};
  OwnedBindGroup group(api().wgpuDeviceCreateBindGroup(queue_.device(), &descriptor));
  queue_.check("binding the arguments of " + entry_);
  return group;
}

void Pipeline::launch(const assay_launch& launch) {
  shaders::make_launch_key(launch, serial_of, key_);
  auto known = bound_.find(key_);
  if (known == bound_.end()) {
    check_shape(launch);
    if (bound_.size() == most_bind_groups) bound_.clear();
    known = bound_.emplace(key_, bind(launch)).first;
  }
  const Api& wgpu = api();
  WGPUComputePassEncoder pass = queue_.pass();
  wgpu.wgpuComputePassEncoderSetPipeline(pass, pipeline_.get());
  wgpu.wgpuComputePassEncoderSetBindGroup(pass, 0, known->second.get(), 0, nullptr);
  wgpu.wgpuComputePassEncoderDispatchWorkgroups(pass, static_cast<uint32_t>(launch.grid[0]),
                                                static_cast<uint32_t>(launch.grid[1]),
                                                static_cast<uint32_t>(launch.grid[2]));
}

}  // namespace assay::wgpu
