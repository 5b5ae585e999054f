#include "spirv.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>

#include <assay/error.hpp>

namespace assay::vulkan {

using spv::Op;

std::string Instruction::text_at(size_t at) const {
  if (at >= operands.size()) return "";
  const auto* start = reinterpret_cast<const char*>(&operands[at]);
  return {start, std::find(start, start + operands.subspan(at).size_bytes(), '\0')};
}

Module::Module(std::string_view bytes) : words_(bytes.size() / sizeof(uint32_t)) {
  constexpr size_t header_words = 5;
  const char* fault = "the compiler wrote no SPIR-V; leave out flags that change its output";
  if (words_.size() < header_words) throw Failed(fault);
  std::memcpy(words_.data(), bytes.data(), words_.size() * sizeof(uint32_t));
  if (words_[0] != spv::MagicNumber) throw Failed(fault);

  bool is_in_functions = false;
  for (auto rest = std::span(words_).subspan(header_words); !rest.empty();) {
    const size_t length = rest[0] >> spv::WordCountShift;
    if (length == 0 || length > rest.size()) throw Failed(fault);
    const Instruction each{static_cast<Op>(rest[0] & spv::OpCodeMask), rest.subspan(1, length - 1)};
    rest = rest.subspan(length);
    instructions_.push_back(each);
    is_in_functions |= each.op == Op::OpFunction;
    if (is_in_functions) continue;
    bool has_id = false;
    bool has_type = false;
    spv::HasResultAndType(each.op, &has_id, &has_type);
    if (has_id) declarations_[each[has_type ? 1 : 0]] = each;
    if (each.op == Op::OpName || each.op == Op::OpMemberName || each.op == Op::OpDecorate ||
        each.op == Op::OpMemberDecorate)
      annotations_.emplace(each[0], each);
  }
}

std::string_view Module::bytes() const {
  return {reinterpret_cast<const char*>(words_.data()), words().size_bytes()};
}

std::vector<Instruction> Module::all(Op op) const {
  std::vector<Instruction> found;
  for (const Instruction& each : instructions_) {
    if (each.op == op) found.push_back(each);
  }
  return found;
}

const Instruction& Module::operator[](Id id) const {
  static const Instruction none;
  const auto found = declarations_.find(id);
  return found != declarations_.end() ? found->second : none;
}

std::string Module::name(Id id, uint32_t member) const {
  for (auto [at, end] = annotations_.equal_range(id); at != end; ++at) {
    const Instruction& each = at->second;
    if (member == whole && each.op == Op::OpName) return each.text_at(1);
    if (each.op == Op::OpMemberName && each[1] == member) return each.text_at(2);
  }
  return "";
}

std::optional<uint32_t> Module::decoration(Id id, spv::Decoration kind, uint32_t member) const {
  for (auto [at, end] = annotations_.equal_range(id); at != end; ++at) {
    const Instruction& each = at->second;
    if (member == whole && each.op == Op::OpDecorate && each.is(1, kind)) return each[2];
    if (each.op == Op::OpMemberDecorate && each[1] == member && each.is(2, kind)) return each[3];
  }
  return std::nullopt;
}

bool Module::has_constant(const std::string& wanted) const {
  return std::ranges::any_of(all(Op::OpDecorate), [&](const Instruction& each) {
    return each.is(1, spv::Decoration::SpecId) && name(each[0]) == wanted;
  });
}

bool Module::accesses(Id variable) const {
  return std::ranges::any_of(instructions_, [&](const Instruction& each) {
    if (each.op == Op::OpStore) return each[0] == variable;
    return each[2] == variable && (each.op == Op::OpLoad || each.op == Op::OpAccessChain ||
                                   each.op == Op::OpInBoundsAccessChain);
  });
}

void Module::set_default(Id constant, uint64_t bits) {
  Instruction& declaration = declarations_.at(constant);
  if (declaration.op == Op::OpSpecConstant) {
    const auto literal = std::as_writable_bytes(declaration.operands.subspan(2));
    std::memcpy(literal.data(), &bits, std::min(literal.size(), sizeof bits));
    return;
  }
  declaration.op = bits != 0 ? Op::OpSpecConstantTrue : Op::OpSpecConstantFalse;
  uint32_t& first_word = *std::prev(declaration.operands.data());
  first_word = (first_word & ~spv::OpCodeMask) | static_cast<uint32_t>(declaration.op);
}

void Module::redecorate(Id id, spv::Decoration kind, uint32_t operand, uint32_t member) {
  for (auto [at, end] = annotations_.equal_range(id); at != end; ++at) {
    const Instruction& each = at->second;
    const bool is_it = each.op == Op::OpDecorate ? member == whole && each.is(1, kind)
                                                 : each.op == Op::OpMemberDecorate &&
                                                       each[1] == member && each.is(2, kind);
    if (is_it) each.operands.back() = operand;
  }
}

}  // namespace assay::vulkan
