#include "candidate.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <assay/host.hpp>

#include "native_code/source_text.hpp"

namespace assay::own {
namespace {

/// As a mere word, "true" would be 0 to C's #if.
Value with_booleans(const Value& knob) {
  const std::string text = knob.is_text() ? lower(knob.text()) : "";
  return text == "true" || text == "false" ? Value(text == "true") : knob;
}

}  // namespace

Candidate::Candidate(const SolutionDefinition& of, const Job& on, const Value& knob_values)
    : solution(of), job(on), knobs(knob_values), names(on.params()) {
  names.set("device", job.facts());
  for (const auto& [name, value] : knob_values.map()) names.set(name, with_booleans(value));
}

void Candidate::allocate_workspace() {
  if (!solution.workspace_bytes) return;
  const uint64_t bytes = size("workspace", *solution.workspace_bytes, 0);
  workspace = {job.workspace(bytes), 0, std::max<uint64_t>(bytes, 1)};
  const std::vector<char> zeros(std::min<uint64_t>(bytes, 1U << 22U));
  for (uint64_t at = 0; at < bytes; at += zeros.size()) {
    call(job.backend().write, job.device(), workspace.buffer, at, zeros.data(),
         std::min<uint64_t>(zeros.size(), bytes - at));
  }
}

uint64_t Candidate::size(const char* key, const std::string& expression, int64_t least) const {
  try {
    const Value value = evaluate(expression, names);
    if (value.is_null()) throw Invalid("it uses a name that has no value here");
    if (value.type() == ASSAY_VALUE_SIGNED && value.integer() >= least) return value.count();
    throw Invalid(fmt::format("it is {}, and must be a whole number of {} or more",
                              native::literal_of(value), least));
  } catch (const Invalid& fault) {
    throw Invalid(fmt::format("{} {}: {}", key, in_quotes(expression), fault.what()));
  }
}

BufferRange Candidate::range_of(const Arg& arg) const {
  if (arg.kind == Arg::Kind::workspace) return workspace;
  if (const Tensor* tensor = job.find(arg.text))
    return {tensor->buffer, tensor->offset_bytes, extent_bytes(*tensor)};
  if (arg.is_optional) return {};
  Words tensors;
  for (const Tensor& tensor : job.tensors()) tensors.emplace_back(tensor.name);
  throw Invalid("args: " + no_such_tensor(arg.text, tensors));
}

std::string Candidate::entry_of(const Step& step) const {
  return native::replace_words(step.entry, [&](const std::string& word) {
    return knobs.has(word) ? native::literal_of(knobs[word]) : word;
  });
}

Value Candidate::macros_of(const Step& step) const {
  Words in_entries;
  for (const Step* other : solution.steps()) {
    if (other->code.file != step.code.file) continue;
    native::replace_words(other->entry,
                          [&](const std::string& word) { return in_entries.emplace_back(word); });
  }
  Value macros = Value::Map{};
  for (const auto& [name, value] : knobs.map()) {
    if (!contains(in_entries, name)) macros.set(name, with_booleans(value));
  }
  return macros;
}

}  // namespace assay::own
