#include "workload.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <list>
#include <mutex>

#include <assay/workload.hpp>

#include "python_bridge/helper.hpp"
#include "python_bridge/interpreter.hpp"
#include "python_bridge/user_python.hpp"

namespace assay::python {
namespace {

Value latest_context;
std::mutex using_helper;  // The host fills from many threads.

uint32_t number_of(const Value& name, const auto& names) {
  const auto found = std::ranges::find(names, name.text());
  if (found == std::end(names)) throw Failed("the workload says " + in_quotes(name.text()));
  return static_cast<uint32_t>(found - std::begin(names));
}

/// It borrows its name.
Tensor tensor_of(const Value& fields) {
  Tensor tensor = make_tensor(fields["name"].text().c_str(), number_of(fields["role"], role_names),
                              dtype_named(fields["dtype"].text()), {});
  tensor.rank = fields["shape"].list().size();
  if (tensor.rank > ASSAY_MAX_RANK) throw Unsupported("a tensor has at most 8 dimensions");
  for (uint64_t axis = tensor.rank, stride = 1; axis-- > 0;) {
    if (fields.has("strides")) stride = fields["strides"].list().at(axis).count();
    tensor.strides[axis] = stride;
    tensor.sizes[axis] = fields["shape"].list()[axis].count();
    stride = product({stride, tensor.sizes[axis]});
  }
  return tensor;
}

class PythonProblem : public Problem {
 public:
  explicit PythonProblem(Value posed) : posed_(std::move(posed)) {
    for (const Value& fields : posed_["tensors"].list()) tensors.push_back(tensor_of(fields));
    flops = posed_["flops"].count();
    read_bytes = posed_["read_bytes"].count();
    write_bytes = posed_["write_bytes"].count();
    arithmetic = dtype_named(posed_["arithmetic"].text());
    patterns = posed_["patterns"].count();
    latest_context = posed_["context"];
  }
  ~PythonProblem() override {
    try {
      Helper::get().ask(".workloads:destroy", Value::Map{{"number", posed_["number"]}});
    } catch (const std::exception& error) {
      log(ASSAY_LOG_DEBUG, error.what());
    }
  }

  void fill(uint64_t pattern, uint64_t seed, const assay_elements& into) const override {
    const uint64_t bytes = into.count * dtype_bytes(tensors.at(into.tensor).dtype);
    if (bytes == 0) return;
    const std::lock_guard lock(using_helper);
    const std::span shared = Helper::get().share(fill_offset_ + bytes).subspan(fill_offset_);
    Helper::get().ask(".workloads:fill", Value::Map{{"number", posed_["number"]},
                                                    {"pattern", pattern},
                                                    {"seed", seed},
                                                    {"tensor", into.tensor},
                                                    {"first", into.first},
                                                    {"count", into.count},
                                                    {"offset", fill_offset_},
                                                    {"size", bytes}});
    std::memcpy(into.data, shared.data(), bytes);
  }

  Checked check(const Evidence& evidence) const override {
    Value inputs = Value::Map{};
    Value outputs = Value::Map{};
    uint64_t end = 0;
    uint64_t largest = 0;
    for (const Tensor& tensor : tensors) {
      const uint64_t room = round_up(dense_bytes(tensor), page_bytes);
      largest = std::max(largest, room);
      if (tensor.role == ASSAY_ROLE_SCRATCH) continue;
      if (tensor.role != ASSAY_ROLE_OUT) inputs.set(tensor.name, std::exchange(end, end + room));
      if (tensor.role != ASSAY_ROLE_IN) outputs.set(tensor.name, std::exchange(end, end + room));
    }
    // Reading an input calls `fill`, which must neither move this memory nor write over it.
    fill_offset_ = end;
    std::byte* shared = Helper::get().share(end + largest).data();
    for (size_t index = 0; index < tensors.size(); ++index) {
      const Tensor& tensor = tensors[index];
      const uint64_t count = element_count(tensor);
      evidence.parallel(ceil_div(count, elements_of_a_task), [&](uint64_t task) {
        const uint64_t first = task * elements_of_a_task;
        const uint64_t some = std::min(elements_of_a_task, count - first);
        std::byte* to = shared + first * dtype_bytes(tensor.dtype);
        if (inputs.has(tensor.name))
          evidence.raw_input(index, first, some, to + inputs[tensor.name].count());
        if (outputs.has(tensor.name))
          evidence.raw_output(index, first, some, to + outputs[tensor.name].count());
      });
    }
    const Value said = Helper::get().ask(".workloads:check",
                                         Value::Map{{"number", posed_["number"]},
                                                    {"pattern", evidence.pattern()},
                                                    {"seed", evidence.seed()},
                                                    {"rms_tolerance", evidence.rms_tolerance()},
                                                    {"inputs", inputs},
                                                    {"outputs", outputs}});
    Checked checked{said["coverage"].text(), said["error_of_bound"].otherwise(0).real()};
    if (said.has("rms_error")) checked.rms_error = said["rms_error"].real();
    return checked;
  }

  bool may_mix(size_t tensor) const override {
    return std::ranges::count(posed_["unmixed"].list(), Value(tensors[tensor].name)) == 0;
  }

 private:
  static constexpr uint64_t page_bytes = 4096;
  static constexpr uint64_t elements_of_a_task = 1 << 20;

  Value posed_;
  mutable uint64_t fill_offset_ = 0;
};

class PythonWorkload {
 public:
  PythonWorkload(std::string name, Value spec) : name_(std::move(name)), spec_(std::move(spec)) {
    for (const Value& field : spec_["params"].list()) list_.push_back(&add_field(field));
    list_.push_back(nullptr);
    table_.size = sizeof table_;
    table_.data = this;
    table_.name = name_.c_str();
    table_.help = text_or_null(spec_["help"]);
    table_.params = list_.data();
    table_.pose = pose;
    table_.validate = spec_.has("validate") ? validate : nullptr;
    table_.family = text_or_null(spec_["family"]);
    require_runtime(this, spec_["preload"]);
    if (has_interpreter()) Helper::get();
  }

  const assay_workload* table() const { return &table_; }

 private:
  static const char* text_or_null(const Value& text) {
    return text.is_null() ? nullptr : text.text().c_str();
  }

  const assay_field& add_field(const Value& fields) {
    constexpr std::array types{"integer", "real", "bool", "choice", "text"};
    std::vector<const char*>& choices = choices_.emplace_back();
    for (const Value& choice : fields["choices"].list()) choices.push_back(choice.text().c_str());
    choices.push_back(nullptr);
    assay_field& field = fields_.emplace_back();
    field.size = sizeof field;
    field.type = number_of(fields["type"], types);
    field.name = text_or_null(fields["name"]);
    field.help = text_or_null(fields["help"]);
    field.unit = text_or_null(fields["unit"]);
    field.fallback = text_or_null(fields["fallback"]);
    field.choices = choices.size() > 1 ? choices.data() : nullptr;
    if (fields["optional"].flag()) field.flags |= ASSAY_FIELD_OPTIONAL;
    if (fields["always_in_id"].flag()) field.flags |= ASSAY_FIELD_ALWAYS_IN_ID;
    if (fields.has("range")) {
      field.flags |= ASSAY_FIELD_HAS_RANGE;
      field.minimum = fields["range"].list().at(0).real();
      field.maximum = fields["range"].list().at(1).otherwise(HUGE_VAL).real();
    }
    return field;
  }

  static Value request_for(void* data, const char* function, const assay_value* params) {
    const Value& spec = static_cast<const PythonWorkload*>(data)->spec_;
    return Value::Map{{"function", spec[function]},
                      {"params", copy_of(params).otherwise(Value::Map{})},
                      {"options", spec["options"]}};
  }

  static assay_status pose(void* data, const assay_value* params, const assay_problem** problem,
                           const assay_sink* sink) {
    return guarded(sink, [&] {
      *problem = hand_over(std::make_unique<PythonProblem>(
          Helper::get().ask(".workloads:pose", request_for(data, "pose", params))));
    });
  }

  static assay_status validate(void* data, const assay_value* params, const assay_sink* sink) {
    return guarded(sink, [&] {
      Helper::get().ask(".workloads:validate", request_for(data, "validate", params));
    });
  }

  std::string name_;
  Value spec_;
  std::list<std::vector<const char*>> choices_;
  std::list<assay_field> fields_;
  std::vector<const assay_field*> list_;
  assay_workload table_{};
};

}  // namespace

const assay_workload* offer_workload(const std::string& name, const Value& spec) {
  static std::list<PythonWorkload> offered;
  return offered.emplace_back(name, spec).table();
}

Value context_of_latest_problem() { return latest_context.otherwise(Value::Map{}); }

}  // namespace assay::python
