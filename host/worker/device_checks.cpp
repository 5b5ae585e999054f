#include "host/worker/device_checks.hpp"

#include <algorithm>
#include <cmath>

#include <assay/abilities/copy.h>

#include "common/text.hpp"
#include "host/worker/stopwatch.hpp"

namespace assay::host {
namespace {

using namespace std::chrono_literals;
using Bytes = std::vector<std::byte>;

/// A busy machine only ever lengthens a time, so each check goes by the best of several tries. It
/// takes the most before it blames a device.
constexpr int fewest_tries = 3;
constexpr int most_tries = 9;

Bytes noise(size_t count, uint64_t seed) {
  Bytes bytes(count);
  for (size_t at = 0; at < count; ++at) bytes[at] = static_cast<std::byte>(derive_seed(seed, at));
  return bytes;
}

void expect_contents(const OpenDevice& device, assay_buffer* buffer, const Bytes& expected,
                     uint64_t offset, const std::string& after) {
  Bytes found(expected.size() - offset);
  device.read(buffer, offset, found);
  const auto differs = std::mismatch(found.begin(), found.end(), &expected[offset]).first;
  if (differs == found.end()) return;
  throw Wrong("after " + after + ", byte " +
              std::to_string(offset + static_cast<uint64_t>(differs - found.begin())) +
              " read from offset " + std::to_string(offset) + " is not what was written");
}

template <class Body>
Duration time_of(const Body& body) {
  const auto start = Clock::now();
  body();
  return Clock::now() - start;
}

/// Times work up to the end of a read, which waits for it even where sync does not.
class WorkProbe {
 public:
  explicit WorkProbe(const Measurand& measurand) : measurand_(measurand) {
    measurand_.device.write(buffer_.get(), 0, word_);
  }

  Duration time_to_sync(uint64_t operations) {
    return time_of([&] {
      for (uint64_t left = operations; left > 0; --left) measurand_.operation.enqueue();
      measurand_.device.sync();
    });
  }
  Duration time_to_read() {
    return time_of([&] { measurand_.device.read(buffer_.get(), 0, word_); });
  }
  Duration time_to_end(uint64_t operations) {
    const Duration synced = time_to_sync(operations);
    return synced + time_to_read();
  }

  /// How many operations fill some milliseconds, and dwarf the delay of a distant device.
  uint64_t operations_to_time() {
    const Duration delay = std::min({time_to_end(0), time_to_end(0), time_to_end(0)});
    uint64_t count = 1;
    // One long time may be a busy machine's.
    const auto is_enough = [&] {
      const Duration first = time_to_end(count);
      return first >= 5ms + 8 * delay && time_to_end(count) >= 5ms + 8 * delay;
    };
    while (count < 512 && !is_enough()) count *= 2;
    return count;
  }

 private:
  Measurand measurand_;
  Bytes word_ = Bytes(4);
  OpenDevice::Buffer buffer_ = measurand_.device.allocate(64);
};

uint64_t offset_of(const Tensor& tensor, uint64_t index) {
  uint64_t position = 0;
  for (uint64_t axis = tensor.rank; axis-- > 0; index /= tensor.sizes[axis])
    position += index % tensor.sizes[axis] * tensor.strides[axis];
  return tensor.offset_bytes + position * dtype_bytes(tensor.dtype);
}

/// Work stores into its output last of all, so a copy that does not wait for it comes too early.
void check_order_of_copies(const OpenDevice& device, Setup& setup) {
  const std::vector<Tensor> tensors = setup.tensors();
  const auto output = std::ranges::find_if(tensors, is_output);
  if (output == tensors.end()) return;
  const uint64_t offset = offset_of(*output, element_count(*output) - 1);
  const Bytes mark(dtype_bytes(output->dtype), std::byte{0x5a});
  const auto read = [&] {
    Bytes element(mark.size());
    device.read(output->buffer, offset, element);
    return element;
  };
  const auto enough = Clock::now() + 2s;
  for (int turn = 0; turn < most_tries && (turn < fewest_tries || Clock::now() < enough); ++turn) {
    setup.measurand().operation.enqueue();
    device.write(output->buffer, offset, mark);
    device.sync();
    if (read() != mark) throw Wrong("a write did not wait for the work before it");
    setup.measurand().operation.enqueue();
    const Bytes at_once = read();
    device.sync();
    if (read() != at_once) throw Wrong("a read did not wait for the work before it");
  }
}

/// A solution that runs another, if there is one, and then changes an element of an output.
class Spoiler {
 public:
  /// `place` is from 0, the first element, to 1, the last.
  Spoiler(const Order& order, bool works, size_t tensor, double place)
      : order_(order), works_(works), tensor_(tensor), place_(place) {
    if (works) solution_ = order.solution;
    solution_.data = this;
    solution_.library = nullptr;
    solution_.accept = nullptr;
    solution_.create = [](void* data, const assay_job* job, const assay_value* /*knobs*/,
                          const assay_operation** operation, const assay_sink* sink) {
      return guarded(sink, [&] { *operation = static_cast<Spoiler*>(data)->create(*job); });
    };
  }

  Round run() {
    Round round;
    attempt(round, order_.shared_status, [&] {
      const Setup setup(
          {order_.device, order_.workload, solution_, order_.assignment, order_.shared_status},
          round);
    });
    return round;
  }

 private:
  const assay_operation* create(const assay_job& job) {
    for (const Tensor* tensor : listed(job.tensors)) tensors_.push_back(*tensor);
    if (works_) {
      Round ignored;
      const Value offered =
          ask_solution(order_, PosedProblem(order_.workload, order_.assignment.params), ignored);
      Value knobs = Value::Map{};
      for (const auto& [name, values] : offered.map()) knobs.set(name, values.list().front());
      inner_.emplace(order_.solution, order_.device, JobTerms{order_.assignment.params}, tensors_,
                     knobs);
    }
    operation_.size = sizeof operation_;
    operation_.state = this;
    operation_.enqueue = [](void* state, const assay_sink* sink) {
      return guarded(sink, [&] { static_cast<Spoiler*>(state)->enqueue(); });
    };
    operation_.destroy = [](void* state) { static_cast<Spoiler*>(state)->inner_.reset(); };
    return &operation_;
  }

  void enqueue() {
    if (inner_) {
      inner_->repack();
      inner_->enqueue();
      return spoil(tensors_[tensor_]);
    }
    for (const Tensor& tensor : tensors_) {
      for (uint64_t index = 0; is_output(tensor) && index < element_count(tensor); ++index)
        put(tensor, index, static_cast<double>(index % 7 + 3));
    }
  }

  void put(const Tensor& tensor, uint64_t index, double value) const {
    Bytes element(dtype_bytes(tensor.dtype));
    encode(tensor.dtype, {&value, 1}, element.data());
    order_.device.write(tensor.buffer, offset_of(tensor, index), element);
  }

  double get(const Tensor& tensor, uint64_t index) const {
    Bytes element(dtype_bytes(tensor.dtype));
    order_.device.read(tensor.buffer, offset_of(tensor, index), element);
    double value = 0;
    decode(tensor.dtype, element.data(), {&value, 1});
    return value;
  }

  /// By half the size of the tensor's larger elements, and to a number that its type holds.
  void spoil(const Tensor& tensor) const {
    const uint64_t count = element_count(tensor);
    const auto index = static_cast<uint64_t>(place_ * static_cast<double>(count - 1));
    const double value = get(tensor, index);
    double largest = std::abs(value);
    for (uint64_t other = 0; other < count; other += count / 16 + 1)
      largest = std::max(largest, std::abs(get(tensor, other)));
    const double step = largest == std::trunc(largest) ? std::floor(largest / 2) + 1 : largest / 2;
    put(tensor, index, value >= step ? value - step : value + step);
  }

  const Order& order_;
  bool works_;
  size_t tensor_;
  double place_;
  assay_solution solution_{};
  assay_operation operation_{};
  std::vector<Tensor> tensors_;
  std::optional<ReadyOperation> inner_;
};

}  // namespace

void check_copies(const OpenDevice& device) {
  constexpr uint64_t bytes = (1 << 18) + 64;
  const std::array buffers{device.allocate(bytes), device.allocate(bytes)};
  std::array expected{noise(bytes, 0), noise(bytes, 1)};
  for (const size_t each : {0U, 1U}) device.write(buffers.at(each).get(), 0, expected.at(each));
  for (const auto& [offset, count] :
       {std::pair<uint64_t, uint64_t>{0, 1}, {1, 2}, {4093, 70'001}, {bytes - 3, 3}}) {
    const Bytes part = noise(count, offset + 2);
    device.write(buffers[0].get(), offset, part);
    std::ranges::copy(part, &expected[0][offset]);
    const std::string after =
        "writing " + counted(count, "byte") + " at offset " + std::to_string(offset);
    for (const uint64_t from : {uint64_t{0}, offset})
      expect_contents(device, buffers[0].get(), expected[0], from, after);
    expect_contents(device, buffers[1].get(), expected[1], 0, after + " of another buffer");
  }

  const auto copier = ability_of<assay_copy>(device.backend(), ASSAY_COPY);
  if (!copier) return;
  constexpr uint64_t step = 4096;
  call(copier->copy, device.handle(), buffers[1].get(), step, buffers[0].get(), 2 * step, 3 * step);
  std::copy_n(&expected[0][2 * step], 3 * step, &expected[1][step]);
  expect_contents(device, buffers[1].get(), expected[1], 0, "a copy on the device");
}

void check_refusals(const OpenDevice& device) {
  const assay_backend& backend = device.backend();
  if (backend.ability != nullptr &&
      backend.ability(backend.data, "assay.unheard_of/1") != nullptr) {
    throw Wrong("ability gives a table for a name that it cannot know");
  }
  const auto refusal_of = [&](uint64_t bytes, uint32_t place, const std::string& what) {
    bool is_explained = false;
    const assay_sink sink{sizeof sink, &is_explained,
                          [](void* context, const char* text) {
                            *static_cast<bool*>(context) |= text != nullptr && *text != '\0';
                          },
                          [](void* /*context*/, const assay_value* /*value*/) {}};
    assay_buffer* buffer = nullptr;
    const assay_status status = backend.allocate(device.handle(), bytes, place, 0, &buffer, &sink);
    if (status == ASSAY_OK) {
      backend.release(device.handle(), buffer);
      throw Wrong("allocate says that it has given " + what);
    }
    if (!is_explained) throw Wrong("allocate refuses " + what + " without a reason");
    return status;
  };
  constexpr uint32_t unknown_place = 99;
  if (refusal_of(64, unknown_place, "a buffer in a place that it cannot know") !=
      ASSAY_UNSUPPORTED) {
    throw Wrong("allocate fails for a place that it lacks, and does not say ASSAY_UNSUPPORTED");
  }
  refusal_of(uint64_t{1} << 62U, ASSAY_PLACE_DEVICE, "2^62 bytes");
}

CaseCost try_case(const Order& order) {
  Round round;
  const auto start = Clock::now();
  Setup setup(order, round);
  CaseCost cost{Clock::now() - start, Duration::max()};
  WorkProbe probe(setup.measurand());
  for (int turn = 0; turn < fewest_tries; ++turn) {
    order.shared_status.begin_step("running the operation");
    cost.operation = std::min(cost.operation, probe.time_to_end(1));
  }
  return cost;
}

void check_sync(const Order& order) {
  Round round;
  Setup setup(order, round);
  WorkProbe probe(setup.measurand());

  // Several make short work long enough to see. A short queue has done most of several already.
  for (const uint64_t operations :
       {std::max<uint64_t>(probe.operations_to_time(), 8), uint64_t{1}}) {
    Duration idle = 1h;
    Duration left_over = 1h;
    Duration whole = 1h;
    const auto has_waited = [&] {
      return left_over > 2 * idle + std::max<Duration>(whole / 4, 200us);
    };
    for (int turn = 0; turn < most_tries && (turn < fewest_tries || has_waited()); ++turn) {
      order.shared_status.begin_step("probing sync");
      const Duration synced = probe.time_to_sync(operations);
      const Duration waited = probe.time_to_read();  // For what sync has left undone.
      left_over = std::min(left_over, waited);
      whole = std::min(whole, synced + waited);
      idle = std::min(idle, probe.time_to_read());
    }
    if (has_waited()) {
      throw Wrong("after sync, a read still waited " + time_text(to_ns(left_over)) +
                  " for work that takes " + time_text(to_ns(whole)));
    }
  }
  check_order_of_copies(order.device, setup);
}

void check_timers(const Order& order) {
  Round round;
  Setup setup(order, round);
  const Measurand measurand = setup.measurand();
  const uint64_t count = WorkProbe(measurand).operations_to_time();
  Stopwatch wall(order.device, measurand.operation, {}, false, {});
  bool any_timed = false;
  for (const TimerChoice& timer : timers_for(order.device.backend(), {})) {
    if (!timer) continue;
    Stopwatch own(order.device, measurand.operation, timer, false, {});
    double most_ns = 0;
    double least_wall_ns = INFINITY;
    double least_excess = INFINITY;
    const auto is_too_long = [&] { return least_excess > 1.05; };
    const auto is_too_short = [&] { return most_ns < 0.7 * least_wall_ns; };
    try {
      for (int turn = 0;
           turn < most_tries && (turn < fewest_tries || is_too_long() || is_too_short()); ++turn) {
        order.shared_status.begin_step("probing timers");
        least_wall_ns = std::min(least_wall_ns, wall.time(count).time_ns);
        const Timing timing = own.time(count);
        most_ns = std::max(most_ns, timing.time_ns);
        least_excess = std::min(
            least_excess, (timing.time_ns * static_cast<double>(count) - timer->resolution_ns) /
                              to_ns(timing.cost));
      }
    } catch (const Error& error) {
      if (error.status() != ASSAY_UNSUPPORTED && error.status() != ASSAY_INVALID) throw;
      order.device.sync();
      continue;
    }
    any_timed = true;
    if (is_too_long())
      throw Wrong(own.name() + " gives " + short_number_text(least_excess) +
                  " times as much as its whole call took");
    if (is_too_short()) {
      throw Wrong(own.name() + " gives at most " + time_text(most_ns) +
                  " for an operation that takes at least " + time_text(least_wall_ns));
    }
  }
  if (!any_timed) throw Unsupported("it has no timer of its own for this operation");
}

void check_rejection(const Order& order, bool works) {
  const PosedProblem problem(order.workload, order.assignment.params);
  if (problem.table().check == nullptr)
    throw Unsupported("it has no check, so its answers are never verified");
  for (size_t tensor = 0; tensor < problem.tensors().size(); ++tensor) {
    const Tensor& output = problem.tensors()[tensor];
    if (!is_output(output)) continue;
    for (const auto& [place, name] : {std::pair{0.0, "first"}, {0.37, "middle"}, {1.0, "last"}}) {
      const Round round = Spoiler(order, works, tensor, place).run();
      if (round.status == Status::ok) {
        throw Wrong(works ? "its check passes " + in_quotes(output.name) + " with the " + name +
                                " element spoiled"
                          : "its check passes an output that is made up");
      }
      if (round.status != Status::wrong)
        throw_for(round.status == Status::skipped ? ASSAY_UNSUPPORTED : ASSAY_FAILED,
                  round.message);
    }
  }
}

}  // namespace assay::host
