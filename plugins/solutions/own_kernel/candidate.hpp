// A recipe for one problem, on one device, with one value for each knob.
#pragma once

#include <algorithm>

#include <assay/job.hpp>

#include "native_code/c_text.hpp"
#include "recipe.hpp"

namespace assay::own {

/// It keeps its references.
class Candidate {
 public:
  struct Part {
    assay_buffer* buffer = nullptr;  ///< Null for an optional tensor that is absent.
    uint64_t offset_bytes = 0;
    uint64_t bytes = 0;
  };

  Candidate(const Recipe& recipe, const Job& job, Value knobs)
      : recipe_(recipe), job_(job), knobs_(std::move(knobs)), names_(job.params()) {
    names_.set("device", job.facts());
    for (const auto& [name, value] : knobs_.map()) names_.set(name, with_truth(value));
  }

  const Recipe& recipe() const { return recipe_; }
  const Job& job() const { return job_; }

  /// It starts as zeros, so that nothing is left in it of an earlier case.
  void allocate_workspace() {
    if (!recipe_.workspace_bytes) return;
    const uint64_t bytes = size("workspace", *recipe_.workspace_bytes, 0);
    workspace_ = {job_.workspace(bytes), 0, std::max<uint64_t>(bytes, 1)};
    const std::vector<char> zeros(std::min<uint64_t>(bytes, 1U << 22U));
    for (uint64_t at = 0; at < bytes; at += zeros.size()) {
      call(job_.backend().write, job_.device(), workspace_.buffer, at, zeros.data(),
           std::min<uint64_t>(zeros.size(), bytes - at));
    }
  }

  uint64_t size(const char* key, const std::string& expression, int64_t least = 1) const {
    try {
      const Value value = evaluate(expression, names_);
      if (value.is_null()) throw Invalid("it rests on a value that is not known here");
      if (value.type() == ASSAY_VALUE_SIGNED && value.integer() >= least) return value.count();
      throw Invalid(fmt::format("it is {}, and must be a whole number of {} or more",
                                native::literal_of(value), least));
    } catch (const Invalid& fault) {
      throw Invalid(fmt::format("{} {}: {}", key, in_quotes(expression), fault.what()));
    }
  }

  uint64_t bits_of(const Arg& scalar) const { return native::scalar_bits(scalar, names_); }

  /// Of a tensor or the workspace.
  Part part_of(const Arg& arg) const {
    if (recipe_.meaning_of(arg) == Recipe::Meaning::workspace) return workspace_;
    if (const Tensor* tensor = job_.find(arg.text)) {
      return {tensor->buffer, tensor->offset_bytes, extent_bytes(*tensor)};
    }
    if (arg.is_optional) return {};
    Words tensors;
    for (const Tensor& tensor : job_.tensors()) tensors.emplace_back(tensor.name);
    throw Invalid("args: " + no_such_tensor(arg.text, tensors));
  }

  /// With each knob's value in the place of its name.
  std::string entry_of(const Step& step) const {
    return native::with_words(step.entry, [&](const std::string& word) {
      return knobs_.has(word) ? native::literal_of(knobs_[word]) : word;
    });
  }

  /// The knobs that no entry of that file names: a template's parameter must not be a macro.
  Value macros_of(const Step& step) const {
    const std::vector<const Step*> steps = recipe_.steps();
    Value macros = Value::Map{};
    for (const auto& knob : knobs_.map()) {
      const auto names_it = [&](const Step* other) {
        return other->file == step.file && native::has_word(other->entry, knob.first);
      };
      if (std::ranges::none_of(steps, names_it)) macros.set(knob.first, with_truth(knob.second));
    }
    return macros;
  }

 private:
  /// As a mere word, "true" would be 0 to C's #if.
  static Value with_truth(const Value& knob) {
    const std::string text = knob.is_text() ? lower(knob.text()) : "";
    return text == "true" || text == "false" ? Value(text == "true") : knob;
  }

  const Recipe& recipe_;
  const Job& job_;
  Value knobs_;
  Value names_;
  Part workspace_;
};

}  // namespace assay::own
