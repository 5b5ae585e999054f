#include "constants.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <assay/floating.hpp>
#include <assay/host.hpp>

#include "common/words.hpp"
#include "defines/defines.hpp"

namespace assay::vulkan {
namespace {

using spv::Op;

constexpr std::string_view by_id = "constant_id_";

/// Nothing if the type cannot hold the value.
std::optional<Constants::Setting> setting_for(const Instruction& type, const Value& value) {
  const bool is_flag = value.type() == ASSAY_VALUE_BOOL;
  if (type.op == Op::OpTypeBool) {
    if (!is_flag && value != 0 && value != 1) return std::nullopt;
    return Constants::Setting{value == true || value == 1 ? 1U : 0U, sizeof(uint32_t)};
  }
  const uint32_t width = type[1];
  Constants::Setting setting{0, width / 8};
  if (type.op == Op::OpTypeFloat) {
    if (!value.is_number() || type.operands.size() > 2) return std::nullopt;
    const assay_dtype dtype = width == 16 ? ASSAY_F16 : width == 32 ? ASSAY_F32 : ASSAY_F64;
    const double real = value.real();
    if (std::abs(real) > precision_of(dtype).largest) return std::nullopt;
    encode(dtype, {&real, 1}, &setting.bits);
    return setting;
  }
  if (!is_flag && value.type() != ASSAY_VALUE_SIGNED) return std::nullopt;
  const int64_t integer = is_flag ? int64_t{value.flag()} : value.integer();
  const bool is_signed = type[2] != 0;
  const int64_t beyond = integer >> std::min(width - (is_signed ? 1U : 0U), 63U);
  if (beyond != 0 && !(is_signed && beyond == -1)) return std::nullopt;
  setting.bits = static_cast<uint64_t>(integer);
  return setting;
}

}  // namespace

Constants::Constants(Module& module, Id function, const Value& defines, std::string file)
    : module_(&module), function_(function), file_(std::move(file)) {
  Words keys;
  for (const Instruction& each : module.all(Op::OpDecorate)) {
    if (!each.is(1, spv::Decoration::SpecId)) continue;
    for (const std::string& key : {module.name(each[0]), fmt::format("{}{}", by_id, each[2])}) {
      if (defines.has(key)) set(each[0], key, defines[key]);
      if (!key.empty()) add_once(keys, key);
    }
  }
  for (const Instruction& each : module.all(Op::OpDecorate)) {
    if (each.is(1, spv::Decoration::SpecId) && settings_.contains(each[2]))
      module.set_default(each[0], settings_.at(each[2]).bits);
  }
  for (const auto& [name, value] : defines.map()) {
    if (name.starts_with(by_id) && !contains(keys, name))
      throw Invalid(fmt::format("{}: {}", file_, unknown_name("constant", name, keys)));
  }
  warn_of_unnamed(defines, keys);
}

/// `glslc -O` strips the names, and a knob could then seem to have been tried.
void Constants::warn_of_unnamed(const Value& defines, const Words& keys) const {
  const auto is_unmatched = [&](const auto& define) { return !contains(keys, define.first); };
  if (!settings_.empty() || std::ranges::none_of(defines.map(), is_unmatched)) return;
  Words unnamed;
  Words of_block;
  for (const Id id : group_size_ids()) {
    if (const auto constant_id = module_->decoration(id, spv::Decoration::SpecId))
      of_block.push_back(fmt::format("{}{}", by_id, *constant_id));
  }
  for (const std::string& key : keys) {
    if (!key.starts_with(by_id)) return;
    if (!contains(of_block, key)) unnamed.push_back(key);
  }
  if (unnamed.empty()) return;
  warn(fmt::format("{} has no names for its constants, so no knob sets them; call the knobs {}",
                   file_, join(unnamed)));
}

void Constants::set(Id id, const std::string& name, const Value& value) {
  const Module& module = *module_;
  const auto setting = setting_for(module[module[id][0]], value);
  if (!setting) {
    throw Invalid(fmt::format("{}: the type of the constant {} cannot hold {}", file_, name,
                              macro_text(value)));
  }
  const uint32_t constant_id = module.decoration(id, spv::Decoration::SpecId).value();
  if (settings_.emplace(constant_id, *setting).first->second.bits != setting->bits) {
    throw Invalid(fmt::format("{}: {} and another knob give constant_id {} different values", file_,
                              name, constant_id));
  }
}

std::vector<Id> Constants::group_size_ids() const {
  for (const Instruction& each : module_->all(Op::OpDecorate)) {
    if (!each.is(1, spv::Decoration::BuiltIn) || !each.is(2, spv::BuiltIn::WorkgroupSize)) continue;
    const Instruction& sizes = (*module_)[each[0]];
    return {sizes[2], sizes[3], sizes[4]};
  }
  for (const Instruction& mode : module_->all(Op::OpExecutionModeId)) {
    if (mode[0] == function_ && mode.is(1, spv::ExecutionMode::LocalSizeId))
      return {mode[2], mode[3], mode[4]};
  }
  return {};
}

void Constants::set_block(const assay_launch& launch) {
  shaders::GroupSize size{};
  for (const Instruction& mode : module_->all(Op::OpExecutionMode)) {
    if (mode[0] == function_ && mode.is(1, spv::ExecutionMode::LocalSize))
      size = {mode[2], mode[3], mode[4]};
  }
  const std::vector<Id> ids = group_size_ids();
  for (size_t axis = 0; axis < ids.size(); ++axis) {
    if (const auto constant_id = module_->decoration(ids[axis], spv::Decoration::SpecId))
      settings_.emplace(*constant_id, Setting{launch.block[axis], sizeof(uint32_t)});
  }
  for (size_t axis = 0; axis < ids.size(); ++axis)
    size.at(axis) = value_of(ids[axis]).value_or(launch.block[axis]);
  shaders::check_group_size(launch, size, file_);
}

std::optional<uint64_t> Constants::value_of(Id id) const {
  if (const auto constant_id = module_->decoration(id, spv::Decoration::SpecId)) {
    const auto setting = settings_.find(*constant_id);
    if (setting != settings_.end()) return static_cast<uint32_t>(setting->second.bits);
  }
  const Instruction& constant = (*module_)[id];
  switch (constant.op) {
    case Op::OpConstant:
    case Op::OpSpecConstant: return constant[2];
    case Op::OpConstantTrue:
    case Op::OpSpecConstantTrue: return 1;
    case Op::OpConstantFalse:
    case Op::OpSpecConstantFalse: return 0;
    case Op::OpSpecConstantOp: return compute(constant);
    default: return std::nullopt;
  }
}

/// It is only for sizes, so it gives up on anything that is or could be negative.
std::optional<uint64_t> Constants::compute(const Instruction& operation) const {
  const auto op = static_cast<Op>(operation[2]);
  if (op == Op::OpCompositeExtract) return value_of((*module_)[operation[3]][2 + operation[4]]);
  const auto first = value_of(operation[3]);
  if (!first || *first > INT32_MAX) return std::nullopt;
  if (op == Op::OpSelect) return value_of(operation[*first != 0 ? 4 : 5]);
  const auto second = value_of(operation[4]);
  if (!second || *second > INT32_MAX) return std::nullopt;
  const uint64_t a = *first;
  const uint64_t b = *second;
  switch (op) {
    case Op::OpIAdd: return a + b;
    case Op::OpISub: return a >= b ? std::optional(a - b) : std::nullopt;
    case Op::OpIMul: return a * b;
    case Op::OpUDiv:
    case Op::OpSDiv: return b != 0 ? std::optional(a / b) : std::nullopt;
    case Op::OpUMod:
    case Op::OpSMod: return b != 0 ? std::optional(a % b) : std::nullopt;
    case Op::OpShiftLeftLogical: return a << (b & 31U);
    case Op::OpShiftRightLogical:
    case Op::OpShiftRightArithmetic: return a >> (b & 31U);
    case Op::OpIEqual: return a == b;
    case Op::OpINotEqual: return a != b;
    case Op::OpULessThan:
    case Op::OpSLessThan: return a < b;
    case Op::OpUGreaterThan:
    case Op::OpSGreaterThan: return a > b;
    default: return std::nullopt;
  }
}

}  // namespace assay::vulkan
