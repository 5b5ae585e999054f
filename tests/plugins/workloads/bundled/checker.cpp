#include "checker.hpp"

#include <cmath>
#include <cstdlib>
#include <cstring>

#include <assay/tensor.hpp>

#include "tests/support/rig.hpp"

namespace assay::test {
namespace {

struct Stored {
  std::vector<const Tensor*> tensors;
  std::vector<std::vector<char>> bytes;
  uint64_t changed_tensor;
  const std::vector<uint64_t>& changed;
};

assay_status read(void* context, const assay_elements* into, const assay_sink* sink) {
  return guarded(sink, [&] {
    const Stored& stored = *static_cast<Stored*>(context);
    const Tensor& tensor = *stored.tensors.at(into->tensor);
    if (into->first + into->count > element_count(tensor)) throw Failed("read past a tensor's end");
    const uint64_t width = dtype_bytes(tensor.dtype);
    std::memcpy(into->data, &stored.bytes[into->tensor][into->first * width], into->count * width);
  });
}

uint64_t list_changed(void* context, uint64_t tensor, const uint64_t** indices) {
  const Stored& stored = *static_cast<Stored*>(context);
  *indices = stored.changed.data();
  return tensor == stored.changed_tensor ? stored.changed.size() : 0;
}

/// A verdict must not depend on the order of the tasks.
void run_backwards(void* /*context*/, uint64_t count, void (*task)(void*, uint64_t),
                   void* argument) {
  while (count-- > 0) task(argument, count);
}

}  // namespace

Checker::Checker(const std::string& workload, const Value::Map& params)
    : params_(with_defaults(workload, params, Value::Map{{"kind", "cpu"}, {"compute_units", 2}})) {
  const assay_workload& table = workload_named(workload);
  call(table.pose, table.data, ValueView(params_).get(), &problem_);
}

std::string Checker::layout() const {
  std::string text;
  for (const Tensor* tensor : listed(problem_->tensors)) {
    text += (text.empty() ? "" : ", ") + (tensor->name + (" " + dtype_name(tensor->dtype)));
    for (uint64_t axis = 0; axis < tensor->rank; ++axis) {
      text += (axis == 0 ? " " : "x") + std::to_string(tensor->sizes[axis]);
    }
    if (extent_bytes(*tensor) != dense_bytes(*tensor)) {
      text += "/" + std::to_string(tensor->strides[tensor->rank - 2]);
    }
  }
  return text;
}

Tensors Checker::inputs(uint64_t pattern, uint64_t seed) const {
  Tensors tensors;
  for (uint64_t index = 0; const Tensor* tensor = problem_->tensors[index]; ++index) {
    Numbers& numbers = tensors[tensor->name] = Numbers(element_count(*tensor));
    if (tensor->role == ASSAY_ROLE_OUT) continue;
    std::vector<char> bytes(dense_bytes(*tensor));
    constexpr uint64_t run = 5003;  // It ends in the middle of rows and words.
    for (uint64_t first = 0; first < numbers.size(); first += run) {
      const assay_elements into{sizeof into, index, first, std::min(run, numbers.size() - first),
                                &bytes[first * dtype_bytes(tensor->dtype)]};
      call(problem_->fill, problem_->state, pattern, seed, &into);
    }
    decode(tensor->dtype, bytes.data(), numbers);
  }
  return tensors;
}

std::string Checker::check(const Tensors& tensors, uint64_t pattern, uint64_t changed_tensor,
                           const std::vector<uint64_t>& changed) const {
  Stored stored{listed(problem_->tensors), {}, changed_tensor, changed};
  for (const Tensor* tensor : stored.tensors) {
    const Numbers& numbers = tensors.at(tensor->name);
    if (numbers.size() != element_count(*tensor)) throw Failed("a tensor has the wrong size");
    encode(tensor->dtype, numbers, stored.bytes.emplace_back(dense_bytes(*tensor)).data());
  }
  const assay_evidence evidence{sizeof evidence, &stored,       pattern, 7, read, read,
                                list_changed,    run_backwards, 0};
  Reply reply;
  try {
    reply.check(problem_->check(problem_->state, &evidence, reply.sink()));
    return "passed: " + reply.take()["coverage"].text();
  } catch (const Wrong& wrong) {
    const Value place = reply.take();
    const Tensor& blamed = *stored.tensors.at(place["tensor"].count());
    EXPECT_THAT(wrong.what(), testing::StartsWith(element_name(blamed, place["index"].count())));
    return std::string("wrong: ") + wrong.what();
  }
}

std::string Checker::check_kernel(const Kernel& kernel, uint64_t seed) const {
  std::string verdict;
  for (uint64_t pattern = 0; pattern < problem_->patterns; ++pattern) {
    Tensors tensors = inputs(pattern, seed);
    kernel(tensors);
    verdict = check(tensors, pattern);
    if (verdict.starts_with("wrong")) break;
  }
  return verdict;
}

std::string refusal(const std::string& workload, const Value::Map& params) {
  try {
    const Checker checker(workload, params);
  } catch (const Invalid& invalid) {
    return invalid.what();
  }
  return "accepted";
}

Kernel narrowing(const char* input, int digits, const Kernel& kernel) {
  return [=](Tensors& t) {
    const Numbers given = t[input];
    for (double& element : t[input]) element = narrowed(element, digits);
    kernel(t);
    t[input] = given;
  };
}

uint64_t seeds(uint64_t usual) {
  const char* times = std::getenv("ASSAY_TEST_SEEDS");
  return usual * (times != nullptr ? std::stoull(times) : 1);
}

double narrowed(double value, int digits) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::nearbyint(std::ldexp(fraction, digits)), exponent - digits);
}

}  // namespace assay::test
