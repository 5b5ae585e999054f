#include "problem_spec.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include <fmt/core.h>

#include <assay/floating.hpp>
#include <assay/host.hpp>
#include <assay/text.hpp>

#include "input_files.hpp"
#include "native_code/source_text.hpp"

namespace assay::own {
namespace {

/// Of an input that states no `fill`.
std::pair<Value, Value> default_range(assay_dtype dtype) {
  switch (dtype) {
    case ASSAY_I4: return {-8, 7};
    case ASSAY_F4E2M1: return {-6, 6};
    case ASSAY_F8E8M0: return {0.375, 2.5};
    default:
      if (dtype == 0 || is_floating(dtype)) return {-1, 1};
      return {range_of(dtype).first < 0 ? -100 : 0, 100};
  }
}

/// A type of 0 is not known yet.
bool may_be_floating(assay_dtype dtype) { return dtype == 0 || is_floating(dtype); }

/// What a generator reads gets no stress pattern, as what it writes may have to agree with that.
void link_inputs(const Generator& generator, std::vector<TensorSpec>& tensors) {
  bool is_random = generator.takes_seed;
  for (const size_t index : generator.reads) {
    Fill& fill = tensors[index].fill;
    fill.is_stated = fill.is_structured = true;
    is_random |= fill.is_random;
  }
  for (const size_t index : generator.writes) {
    Fill& fill = tensors[index].fill;
    fill.generator = &generator;
    fill.is_structured = true;
    fill.is_random = is_random;
  }
}

/// A value is null, and a type or a size is 0, if it depends on a parameter that is not known, or
/// if it has a fault.
class Evaluator {
 public:
  Evaluator(const WorkloadDefinition& workload, const Value& params, Words& faults)
      : workload_(workload), params_(params), faults_(faults) {}

  ProblemSpec problem() const {
    ProblemSpec spec{params_};
    for (const Expression& constraint : workload_.constraints) {
      if (integer(constraint, INT64_MIN) != Value(0)) continue;
      spec.unmet_constraint = constraint.text;
      return spec;
    }
    spec.flops = count(workload_.flops, 0);
    if (workload_.bytes.is_stated()) spec.bytes = count(workload_.bytes, 0);
    for (const TensorDefinition& each : workload_.tensors) spec.tensors.push_back(tensor(each));
    if (workload_.tolerance) apply_to_outputs(*workload_.tolerance, spec.tensors);
    for (const Generator& generator : workload_.generators) link_inputs(generator, spec.tensors);
    if (workload_.reference) spec.reference = &*workload_.reference;
    if (workload_.check) spec.check = &*workload_.check;
    if (std::ranges::none_of(params_.map(), [](const auto& each) { return each.second.is_null(); }))
      check_scalars();
    return spec;
  }

 private:
  void check_scalars() const {
    Value names = params_;
    if (!names.has("seed")) names.set("seed", 0);
    for (const UserFunction* function : workload_.functions()) {
      for (const native::Arg& arg : function->call.args) {
        if (!arg.is_scalar() || arg.dtype == 0) continue;
        attempt(function->at + ": " + function->kind + ": ",
                [&] { native::scalar_bits(arg, names); });
      }
    }
  }

  void refuse(const Expression& expression, const std::string& fault) const {
    add_once(faults_, expression.place + fault);
  }
  void attempt(const std::string& place, const auto& body) const {
    try {
      body();
    } catch (const Invalid& fault) {
      add_once(faults_, place + fault.what());
    }
  }

  Value number(const Expression& expression) const {
    Value value;
    attempt(expression.place, [&] { value = evaluate_number(expression.text, params_); });
    return value;
  }

  Value integer(const Expression& expression, int64_t least) const {
    Value value = number(expression);
    if (value.is_null() || (value.type() == ASSAY_VALUE_SIGNED && value.integer() >= least))
      return value;
    refuse(expression,
           in_quotes(expression.text) +
               (value.type() != ASSAY_VALUE_SIGNED
                    ? " is not a whole number of 64 bits"
                    : fmt::format(" is {}; it must be at least {}", value.integer(), least)));
    return {};
  }

  uint64_t count(const Expression& expression, int64_t least) const {
    return integer(expression, least).otherwise(0).count();
  }

  Value real(const Expression& expression) const {
    if (expression.text.find('/') != std::string::npos) {
      refuse(expression,
             "expressions divide in whole numbers; write a decimal, or name a parameter");
      return {};
    }
    const Value value = number(expression);
    return value.is_null() ? value : Value(value.real());
  }

  void read_dtype(const Expression& expression, TensorSpec& spec) const {
    const std::string& text = expression.text;
    spec.dtype = 0;
    attempt(expression.place, [&] {
      const bool is_name = native::first_word(text) == text && !contains(keys_of(params_), text);
      const Value value = is_name ? text : evaluate(text, params_);
      if (value.is_null()) return;
      if (!value.is_text()) throw Invalid(in_quotes(text) + " is a number, and a type is expected");
      const std::string name = lower(value.text());
      if (!contains(tensor_type_names(), name))
        throw Invalid(unknown_name("type", value.text(), tensor_type_names()));
      spec.is_complex = name.starts_with('c');
      spec.is_tf32 = name == "tf32";
      spec.dtype = dtype_named(name == "c64" || spec.is_tf32 ? "f32"
                               : name == "c128"              ? "f64"
                                                             : name);
    });
  }

  /// It also opens the tensor's file, which must agree with it.
  std::vector<uint64_t> read_shape(const TensorDefinition& defined, TensorSpec& spec) const {
    std::vector<uint64_t> sizes;
    if (defined.shape) {
      for (const Expression& size : *defined.shape) sizes.push_back(count(size, 1));
      if (sizes.empty()) sizes = {1};
    }
    const Expression& file = defined.fill.file;
    attempt(file.place, [&] {
      if (file.is_stated()) spec.fill.file = open_input_file(workload_, file, params_);
      if (spec.fill.file == nullptr) return;
      if (spec.dtype != 0) spec.fill.file->require_type(spec.dtype, spec.is_complex);
      if (!defined.shape) sizes = spec.fill.file->sizes();
      if (sizes.empty()) sizes = {1};
      if (std::ranges::count(sizes, 0) == 0) return spec.fill.file->require_shape(sizes);
      if (!defined.shape) throw Invalid("its array is empty, and a tensor needs an element");
    });
    if (sizes.empty()) sizes = {0};
    if (spec.is_complex) sizes.push_back(2);
    return sizes;
  }

  TensorSpec tensor(const TensorDefinition& defined) const {
    TensorSpec spec{};
    static_cast<Tensor&>(spec) = make_tensor(defined.name.c_str(), defined.role, ASSAY_F64, {1});
    spec.at = defined.at;
    read_dtype(defined.dtype, spec);
    const std::vector<uint64_t> sizes = read_shape(defined, spec);
    spec.rank = std::min<uint64_t>(sizes.size(), ASSAY_MAX_RANK);
    const bool is_stated = defined.shape && !defined.shape->empty();
    attempt(is_stated ? defined.shape->front().place : defined.fill.file.place, [&] {
      if (sizes.size() > ASSAY_MAX_RANK)
        throw Invalid("a tensor has at most 8 dimensions, or 7 if it is complex");
      for (uint64_t axis = spec.rank, stride = 1; axis-- > 0; stride *= sizes[axis]) {
        spec.sizes[axis] = sizes[axis];
        spec.strides[axis] = stride;
        // The reference holds each element as a double, and those bytes must not overflow.
        product({stride, sizes[axis], sizeof(double)});
      }
      packed_tensor(spec);
    });
    if (spec.role != ASSAY_ROLE_OUT) spec.fill = fill(defined.fill, spec);
    if (defined.tolerance) spec.tolerance = tolerance(*defined.tolerance, &spec);
    return spec;
  }

  Fill fill(const FillDefinition& defined, const TensorSpec& spec) const {
    const bool is_real = may_be_floating(spec.dtype);
    Fill made{.file = spec.fill.file, .is_stated = true};
    std::tie(made.low, made.high) = default_range(spec.dtype);
    if (defined.uniform.size() == 2) {
      const Value& low = made.low = element(defined.uniform[0], spec.dtype);
      const Value& high = made.high = element(defined.uniform[1], spec.dtype);
      if (!low.is_null() && !high.is_null() &&
          (is_real ? low.real() > high.real() : low.integer() > high.integer())) {
        refuse(defined.uniform[0], "its first end is above its second; swap them");
      }
    } else if (defined.constant.is_stated()) {
      const std::string text = lower(defined.constant.text);
      const bool has_infinity =
          spec.dtype == 0 || (is_real && std::isinf(rounded(spec.dtype, HUGE_VAL)));
      const bool is_infinite = has_infinity && contains({"inf", ".inf", "-inf", "-.inf"}, text);
      made.low = made.high = is_infinite ? Value(text[0] == '-' ? -HUGE_VAL : HUGE_VAL)
                                         : element(defined.constant, spec.dtype);
    } else if (defined.normal.size() == 2) {
      read_normal(defined.normal, spec.dtype, made);
    } else {
      made.is_stated = defined.file.is_stated() || defined.generator;
    }
    made.is_random = !defined.file.is_stated() && (made.low != made.high || made.deviation > 0);
    if (!defined.vary.is_stated()) return made;
    made.vary = real(defined.vary).otherwise(1).real();
    if (made.vary <= 0 || made.vary > 1)
      refuse(defined.vary, "it must be above 0 and at most 100%");
    if (!is_real) refuse(defined.vary, "only a floating-point tensor can vary; remove this key");
    return made;
  }

  void read_normal(const std::vector<Expression>& normal, assay_dtype type, Fill& made) const {
    if (!may_be_floating(type))
      return refuse(normal[0], "only a floating-point tensor can be normal");
    made.low = made.high = element(normal[0], type);
    made.deviation = element(normal[1], type).otherwise(1).real();
    if (made.deviation <= 0) refuse(normal[1], "the standard deviation must be above 0");
  }

  Value element(const Expression& expression, assay_dtype type) const {
    if (type == 0) {
      number(expression);
      return {};
    }
    Value value = is_floating(type) ? real(expression) : integer(expression, INT64_MIN);
    const auto [least, most] = range_of(type);
    if (!value.is_null() && (value.real() < least || value.real() > most)) {
      refuse(expression,
             fmt::format("{} does not fit in {}, which holds {} to {}", number_text(value.real()),
                         dtype_name(type), number_text(least), number_text(most)));
    }
    return value;
  }

  /// With an `output`, it is also checked against that tensor's type.
  Tolerance tolerance(const ToleranceDefinition& defined, const Tensor* output) const {
    const auto part = [&](const Expression& expression) {
      const double value = real(expression).otherwise(0).real();
      if (value < 0) refuse(expression, "it cannot be below 0");
      return value;
    };
    Tolerance made{defined.at, part(defined.relative), part(defined.absolute), part(defined.rms)};
    if (made.relative >= 1 || made.rms >= 1) {
      refuse(made.rms >= 1 ? defined.rms : defined.relative,
             "at 100% or more an output of zeros would pass; make it smaller (0.01 is 1%)");
    }
    if (made.rms > 0 && output != nullptr && !may_be_floating(output->dtype))
      refuse(defined.rms, "it is for floating-point outputs; use `relative` or `absolute`");
    if (output != nullptr && output->dtype != 0 &&
        made.absolute >= range_of(output->dtype).second) {
      refuse(
          defined.absolute,
          fmt::format("no {} is larger, so an output of zeros would pass for {}; make it smaller",
                      dtype_name(output->dtype), output->name));
    }
    return made;
  }

  /// Integers beside reals are mostly indices or counts, which 1% would let be wrong.
  void apply_to_outputs(const ToleranceDefinition& defined, std::vector<TensorSpec>& all) const {
    tolerance(defined, nullptr);
    const bool any_is_real = std::ranges::any_of(all, [](const Tensor& each) {
      return each.role != ASSAY_ROLE_IN && may_be_floating(each.dtype);
    });
    for (TensorSpec& each : all) {
      if (each.role != ASSAY_ROLE_IN && !each.tolerance &&
          may_be_floating(each.dtype) == any_is_real)
        each.tolerance = tolerance(defined, &each);
    }
  }

  const WorkloadDefinition& workload_;
  const Value& params_;
  Words& faults_;
};

}  // namespace

std::pair<double, double> range_of(assay_dtype dtype) {
  if (dtype == ASSAY_I4) return {-8, 7};
  if (dtype == ASSAY_F8E8M0) return {0x1p-127, 0x1p127};
  if (is_floating(dtype)) return {-precision_of(dtype).largest, precision_of(dtype).largest};
  return with_type(dtype, []<class Stored>(Stored) {
    return std::pair{static_cast<double>(std::numeric_limits<Stored>::lowest()),
                     static_cast<double>(std::numeric_limits<Stored>::max())};
  });
}

ProblemSpec evaluate_workload(const WorkloadDefinition& workload, const Value& params,
                              Words& faults) {
  return Evaluator(workload, params, faults).problem();
}

size_t ProblemSpec::index_of(std::string_view name) const {
  size_t index = 0;
  while (tensors.at(index).name != name) ++index;
  return index;
}

Value evaluate_number(const std::string& text, const Value& params) {
  if (const auto plain = native::plain_number(text)) {
    if (*plain != std::trunc(*plain) || std::abs(*plain) >= 0x1p63) return *plain;
    return std::abs(*plain) < 0x1p53 ? static_cast<int64_t>(*plain) : evaluate(text, params);
  }
  if (std::ranges::count(text, '(') > std::ranges::count(text, ')'))
    throw Invalid("a ( is not closed; put the expression in quotes, or YAML splits it at commas");
  if (text.starts_with('-') && params[text.substr(1)].type() == ASSAY_VALUE_REAL)
    return -params[text.substr(1)].real();
  Value value = evaluate(text, params);
  if (value.is_text())
    throw Invalid(in_quotes(text) + " is a type or a name, and a number is expected");
  return value;
}

}  // namespace assay::own
