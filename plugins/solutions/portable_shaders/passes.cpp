#include "passes.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "common/knobs.hpp"

namespace assay::portable_shaders {
namespace {

/// Kernels count in u32, and may look a few tiles past a tensor's end before they mask.
constexpr uint64_t most_elements = uint64_t{1} << 31U;

/// The limits that every API promises, for a backend that states none.
constexpr uint64_t least_grid = 65535;
constexpr uint64_t least_threads = 128;
constexpr uint64_t least_shared_bytes = 16384;

/// An array of vectors ends with the last whole one, so the binding reaches into the guard band.
uint64_t bound_bytes(const Tensor& tensor) {
  return round_up(extent_bytes(tensor), 4 * dtype_bytes(tensor.dtype));
}

void check_operands(const Pass& pass, const Value& facts) {
  bool uses_f64 = pass.real == ASSAY_F64;
  for (const Operand& operand : pass.operands) {
    if (!operand.tensor) continue;
    const Tensor& tensor = *operand.tensor;
    uses_f64 = uses_f64 || tensor.dtype == ASSAY_F64;
    const uint64_t elements = extent_bytes(tensor) / dtype_bytes(tensor.dtype);
    if (elements > most_elements) {
      throw Unsupported(fmt::format(
          "{} spans {} elements, and a shader's 32-bit indices reach 2^31", tensor.name, elements));
    }
  }
  if (uses_f64 && facts["f64"] != Value(true))
    throw Unsupported("the device has no f64 in shaders");
}

uint64_t most_threads(const Value& facts) {
  return facts["max_block_threads"].otherwise(least_threads).count();
}

Source source_of(Language language, const Pass& pass) {
  if (pass.subgroup_size) language = Language::glsl;
  Source source{.language = name_of(language),
                .file = fmt::format("{}.{}", pass.files.back(), name_of(language)),
                .text = program_of(language, pass.files, pass.operands, pass.real),
                .entry = "main",
                .defines = pass.constants};
  if (language == Language::wgsl) {
    source.defines.set("ASSAY_ZERO_WORKGROUP_MEMORY", false);  // They write it before they read it.
    if (pass.computes_in_f16) source.text.insert(0, "enable f16; ");
    return source;
  }
  if (pass.computes_in_f16) source.flags.push_back("-enable-16bit-types");
  for (const auto& [name, value] : pass.constants.map()) {
    // Without a suffix, a literal may have only the digits of an f32.
    if (value.type() == ASSAY_VALUE_REAL && pass.real == ASSAY_F64) {
      source.defines.set(name, fmt::format("{:.17e}L", value.real()));
    }
    if (value.is_integer()) source.defines.set(name, fmt::format("{}u", value.count()));
  }
  if (pass.subgroup_size) source.defines.set("ASSAY_SUBGROUP_SIZE", *pass.subgroup_size);
  return source;
}

}  // namespace

bool Passes::can_loop(uint64_t turns) const {
  const Value& limit = job_.facts()["max_loop_iterations"];
  return limit.is_null() || turns < limit.count();
}

Value Passes::knob(const char* name, const Value& fallback, std::initializer_list<Value> others) {
  if (is_for_running_) return knobs_[name];
  knobs_.set(name, knob_values(fallback, others));
  return fallback;
}

uint64_t Passes::threads(uint64_t fallback) {
  fallback = std::min(fallback, std::bit_floor(most_threads(job_.facts())));
  return knob("threads", fallback, {8, 32, 64, 128, 256}).count();
}

void Passes::check_limits(const Pass& pass) const {
  const Value& facts = job_.facts();
  for (const auto& [name, value] : pass.constants.map()) {
    if (value.is_integer() && value.count() > most_elements) {
      throw Unsupported(
          fmt::format("{} is {}, and a shader's 32-bit indices reach 2^31", name, value.count()));
    }
  }
  if (pass.block > most_threads(facts)) {
    throw Unsupported(fmt::format("a workgroup needs {} threads, and the device allows {}",
                                  pass.block, most_threads(facts)));
  }
  const uint64_t shared_bytes = facts["shared_bytes"].otherwise(least_shared_bytes).count();
  if (pass.shared_bytes > shared_bytes) {
    throw Unsupported(fmt::format("a workgroup needs {} bytes of memory, and the device has {}",
                                  pass.shared_bytes, shared_bytes));
  }
  if (!can_loop(pass.loop_turns)) {
    throw Unsupported(
        fmt::format("the kernel's loops may take {} turns, and this driver cuts them short at {} "
                    "(max_loop_iterations)",
                    pass.loop_turns, facts["max_loop_iterations"].count()));
  }
}

void Passes::add(Pass pass) {
  check_operands(pass, job_.facts());
  check_limits(pass);
  if (!is_for_running_) return;
  if (pass.tile) {
    details_.set("tile", pass.tile->described());
    details_.set("unit", pass.subgroup_size ? "matrix" : "vector");
  }

  std::vector<Argument> arguments;
  for (const Operand& operand : pass.operands) {
    if (const auto& tensor = operand.tensor) {
      arguments.emplace_back(tensor->buffer, bound_bytes(*tensor), tensor->offset_bytes);
    }
  }
  arguments.insert(arguments.end(), pass.scalars.begin(), pass.scalars.end());
  const uint64_t rows = ceil_div(pass.blocks, least_grid);
  const Extent grid{ceil_div(pass.blocks, rows), rows};
  if (pass.repeats) return launches_.back()->then(grid, std::move(arguments));

  pass.constants.set("BLOCK", pass.block);
  pass.constants.set("BLOCKS", pass.blocks);
  pass.constants.set("GRID_WIDTH", grid.x);
  launches_.push_back(std::make_unique<Launch>(job_, source_of(language_, pass), grid,
                                               Extent{pass.block}, std::move(arguments)));
}

Tensor Passes::scratch(assay_dtype dtype, uint64_t count) const {
  Tensor tensor = make_tensor("the workspace", ASSAY_ROLE_OUT, dtype, {count});
  if (is_for_running_) tensor.buffer = job_.workspace(bound_bytes(tensor));
  return tensor;
}

}  // namespace assay::portable_shaders
