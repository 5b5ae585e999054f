// A module's specialisation constants: the values that knobs and a launch's block give them, and
// what follows from those.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <assay/value.hpp>

#include "common/words.hpp"
#include "shaders/interface.hpp"
#include "spirv.hpp"

namespace assay::vulkan {

class Constants {
 public:
  struct Setting {
    uint64_t bits;
    uint32_t bytes;
  };

  /// A define sets the constant of its name, and `constant_id_N` that of the ID N. Throws Invalid
  /// if the constant's type cannot hold the value. `function` is the entry point's ID.
  /// The values also become the module's defaults, which `explain` shows and validation goes by.
  Constants(Module& module, Id function, const Value& defines, std::string file);

  /// Gives the block's sizes to the constants of the workgroup's size that no define has set.
  /// Throws Invalid unless the workgroup's size is then the block.
  void set_block(const assay_launch& launch);

  /// By their constant_id.
  const std::map<uint32_t, Setting>& settings() const { return settings_; }

  /// Of a constant that is an integer or a boolean. Nothing if it takes an unusual operation.
  std::optional<uint64_t> value_of(Id id) const;

 private:
  void set(Id id, const std::string& name, const Value& value);
  void warn_of_unnamed(const Value& defines, const Words& keys) const;
  std::optional<uint64_t> compute(const Instruction& operation) const;
  /// The IDs of its three sizes; or none, and then the sizes are literals.
  std::vector<Id> group_size_ids() const;

  const Module* module_;
  Id function_;
  std::string file_;
  std::map<uint32_t, Setting> settings_;
};

}  // namespace assay::vulkan
