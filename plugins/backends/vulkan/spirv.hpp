// A SPIR-V module, indexed by the IDs of its declarations.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <spirv/unified1/spirv.hpp11>

namespace assay::vulkan {

using Id = uint32_t;

struct Instruction {
  spv::Op op = spv::Op::OpNop;
  std::span<uint32_t> operands{};  ///< They begin with its type and its ID, if it has them.

  /// 0 past its end.
  uint32_t operator[](size_t at) const { return at < operands.size() ? operands[at] : 0; }
  /// Compares an operand with one of SPIR-V's enumerators.
  bool is(size_t at, auto enumerator) const {
    return (*this)[at] == static_cast<uint32_t>(enumerator);
  }
  std::string text_at(size_t at) const;
};

/// Its instructions point into its words, which stay in place as it moves.
class Module {
 public:
  static constexpr uint32_t whole = UINT32_MAX;  ///< As a member: the ID itself.

  /// The bytes are a valid module. Throws Failed if they plainly are not.
  explicit Module(std::string_view bytes);
  Module(Module&&) = default;
  Module& operator=(Module&&) = default;

  std::span<const uint32_t> words() const { return words_; }
  std::string_view bytes() const;
  uint32_t version() const { return words_[1]; }

  std::vector<Instruction> all(spv::Op op) const;
  /// What declares an ID outside the functions.
  const Instruction& operator[](Id id) const;
  /// Empty if the module was stripped.
  std::string name(Id id, uint32_t member = whole) const;
  /// The decoration's first operand, or 0 if it has none.
  std::optional<uint32_t> decoration(Id id, spv::Decoration kind, uint32_t member = whole) const;
  /// Whether a specialisation constant has this name.
  bool has_constant(const std::string& wanted) const;
  /// Whether a function reads or writes this variable.
  bool accesses(Id variable) const;

  /// Changes a decoration of one operand, if the ID has it.
  void redecorate(Id id, spv::Decoration kind, uint32_t operand, uint32_t member = whole);
  /// Changes the value that a specialisation constant has if nothing specialises it.
  void set_default(Id constant, uint64_t bits);

 private:
  std::vector<uint32_t> words_;
  std::vector<Instruction> instructions_;
  std::map<Id, Instruction> declarations_;
  std::multimap<Id, Instruction> annotations_;  ///< Names and decorations.
};

}  // namespace assay::vulkan
