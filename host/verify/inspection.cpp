#include "host/verify/inspection.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include <fmt/core.h>

#include <assay/text.hpp>

#include "host/verify/faults.hpp"
#include "host/verify/lockstep.hpp"
#include "host/verify/parallel.hpp"

namespace assay::host {
namespace {

constexpr std::byte poison_byte{0xff};

/// A float is NaN when its bits, without the sign, are more than infinity's, or the largest's.
template <class Bits>
void scan_for_nan(Faults& faults, uint64_t first, std::span<const std::byte> bytes, Bits infinity) {
  faults.scan(first, bytes.size() / sizeof(Bits), [&](uint64_t at) {
    Bits bits = 0;
    std::memcpy(&bits, &bytes[at * sizeof bits], sizeof bits);
    return static_cast<Bits>(bits << 1U) > static_cast<Bits>(infinity << 1U);
  });
}

void scan_for_nan(Faults& faults, assay_dtype dtype, uint64_t first, std::span<std::byte> bytes) {
  switch (dtype) {
    case ASSAY_F16: return scan_for_nan<uint16_t>(faults, first, bytes, 0x7c00);
    case ASSAY_BF16: return scan_for_nan<uint16_t>(faults, first, bytes, 0x7f80);
    case ASSAY_F32: return scan_for_nan<uint32_t>(faults, first, bytes, 0x7f80'0000);
    case ASSAY_F64: return scan_for_nan<uint64_t>(faults, first, bytes, 0x7ff0'0000'0000'0000);
    case ASSAY_F8E4M3: return scan_for_nan<uint8_t>(faults, first, bytes, 0x7e);
    case ASSAY_F8E5M2: return scan_for_nan<uint8_t>(faults, first, bytes, 0x7c);
    case ASSAY_F8E8M0:
      return faults.scan(first, bytes.size(),
                         [&](uint64_t at) { return bytes[at] == poison_byte; });
    default: return;  // Poison is a number in other types, and is left to the workload's check.
  }
}

std::string element_text(const Tensor& tensor, const std::vector<std::byte>& element) {
  try {
    double number = 0;
    decode(tensor.dtype, element.data(), {&number, 1});
    return fmt::format("{:.9g}", number);
  } catch (const Unsupported&) {
    uint64_t bits = 0;
    std::memcpy(&bits, element.data(), std::min(element.size(), sizeof bits));
    return fmt::format("{:#x}", bits);
  }
}

std::optional<WrongAt> inspect_output(const GuardedTensor& output) {
  const Tensor& tensor = output.tensor();
  Faults nans;
  output.inspect([&](uint64_t first, std::span<std::byte> elements) {
    scan_for_nan(nans, tensor.dtype, first, elements);
  });
  if (nans.count() == 0) return std::nullopt;
  const auto element = output.read_element(nans.first());
  const bool untouched = element == std::vector(element.size(), poison_byte);
  return WrongAt(output.index(), nans.first(),
                 fmt::format("{} {}; {} of {} elements are unwritten or NaN",
                             element_name(tensor, nans.first()),
                             untouched ? "was not written, or was read first" : "is NaN",
                             nans.count(), element_count(tensor)));
}

void inspect_input(const GuardedTensor& input, size_t index, const Inputs& inputs) {
  const Tensor& tensor = input.tensor();
  const uint64_t width = dtype_bytes(tensor.dtype);
  Faults changes;
  input.inspect([&](uint64_t first, std::span<std::byte> found) {
    thread_local std::vector<std::byte> given;
    given.resize(std::max(given.size(), found.size()));
    inputs.make(index, first, std::span(given).first(found.size()));
    if (std::memcmp(found.data(), given.data(), found.size()) == 0) return;
    changes.scan(first, found.size() / width, [&](uint64_t at) {
      return std::memcmp(&found[at * width], &given[at * width], width) != 0;
    });
  });
  if (changes.count() == 0) return;
  const auto found = input.read_element(changes.first());
  std::vector<std::byte> given(width);
  inputs.make(index, changes.first(), given);
  throw WrongAt(index, changes.first(),
                fmt::format("it changed its input: {} is {}, and was {}; {} of {} elements changed",
                            element_name(tensor, changes.first()), element_text(tensor, found),
                            element_text(tensor, given), changes.count(), element_count(tensor)),
                element_value(tensor.dtype, given));
}

/// A sum, so that the order in which threads add their parts does not matter.
template <class Word>
uint64_t hash_words(uint64_t key, uint64_t first, std::span<const std::byte> bytes) {
  uint64_t sum = 0;
  for (uint64_t at = 0; at < bytes.size() / sizeof(Word); ++at) {
    Word word = 0;
    std::memcpy(&word, &bytes[at * sizeof word], sizeof word);
    sum += derive_seed(key ^ word, first + at);
  }
  return sum;
}

uint64_t hash_elements(const GuardedTensor& output, uint64_t first,
                       std::span<const std::byte> bytes) {
  const uint64_t key = derive_seed(0, output.index());
  switch (const uint64_t width = dtype_bytes(output.tensor().dtype)) {
    case 2: return hash_words<uint16_t>(key, first, bytes);
    case 4: return hash_words<uint32_t>(key, first, bytes);
    case 8: return hash_words<uint64_t>(key, first, bytes);
    default: return hash_words<uint8_t>(key, first * width, bytes);
  }
}

/// What stands behind an assay_evidence.
struct Witness {
  const GuardedTensors& tensors;
  const Inputs& inputs;
  const Suspects& suspects;
  ReadAhead ahead{};

  static const Witness& of(void* context) { return *static_cast<const Witness*>(context); }

  std::span<std::byte> room(const assay_elements& into) const {
    const Tensor& tensor = tensors.at(into.tensor).tensor();
    if (into.first > element_count(tensor) || into.count > element_count(tensor) - into.first) {
      throw Failed(std::string("the workload's check reads past the end of ") + tensor.name);
    }
    return {static_cast<std::byte*>(into.data), into.count * dtype_bytes(tensor.dtype)};
  }

  static assay_status read_input(void* context, const assay_elements* into,
                                 const assay_sink* sink) {
    return guarded(
        sink, [&] { of(context).inputs.make(into->tensor, into->first, of(context).room(*into)); });
  }

  static assay_status read_output(void* context, const assay_elements* into,
                                  const assay_sink* sink) {
    return guarded(sink, [&] {
      of(context)
          .tensors.at(into->tensor)
          .read(into->first, of(context).room(*into), of(context).ahead);
    });
  }

  static uint64_t changed(void* context, uint64_t tensor, const uint64_t** indices) noexcept {
    const Witness& self = of(context);
    if (tensor >= self.tensors.size()) return 0;
    const bool is_suspect = tensor == self.suspects.tensor && !self.suspects.indices.empty();
    const auto& listed = is_suspect ? self.suspects.indices : self.inputs.changed(tensor);
    *indices = listed.data();
    return listed.size();
  }

  static void parallel(void* /*context*/, uint64_t count, void (*task)(void*, uint64_t),
                       void* argument) noexcept {
    parallel_for(count, [&](uint64_t index) { task(argument, index); });
  }
};

const Witness* present_witness = nullptr;

}  // namespace

bool has_nan(assay_dtype dtype) {
  return dtype == ASSAY_F16 || dtype == ASSAY_BF16 || dtype == ASSAY_F32 || dtype == ASSAY_F64 ||
         dtype == ASSAY_F8E4M3 || dtype == ASSAY_F8E5M2 || dtype == ASSAY_F8E8M0;
}

void poison(const GuardedTensor& output, uint64_t turn) {
  const std::byte byte =
      has_nan(output.tensor().dtype) || turn % 2 == 0 ? poison_byte : std::byte{};
  output.fill(byte);
}

std::optional<WrongAt> inspect_outputs(const GuardedTensors& tensors) {
  for (const GuardedTensor& each : tensors) {
    if (each.tensor().role == ASSAY_ROLE_SCRATCH)
      each.inspect([](uint64_t, std::span<std::byte>) {});
    if (!is_output(each.tensor())) continue;
    if (auto nan = inspect_output(each)) return nan;
  }
  return std::nullopt;
}

void inspect_inputs(const GuardedTensors& tensors, const Inputs& inputs) {
  for (size_t index = 0; index < tensors.size(); ++index) {
    if (tensors[index].tensor().role == ASSAY_ROLE_IN) inspect_input(tensors[index], index, inputs);
  }
}

uint64_t checksum_of_outputs(const GuardedTensors& tensors) {
  std::atomic<uint64_t> sum = 0;
  for (const GuardedTensor& each : tensors) {
    if (!is_output(each.tensor())) continue;
    each.inspect([&](uint64_t first, std::span<std::byte> elements) {
      sum += hash_elements(each, first, elements);
    });
  }
  return sum;
}

Value ask_workload(const PosedProblem& problem, const GuardedTensors& tensors, const Inputs& inputs,
                   uint64_t seed, const Suspects& suspects, double rms_tolerance) {
  Witness witness{tensors, inputs, suspects};
  const assay_evidence evidence{.size = sizeof evidence,
                                .context = &witness,
                                .pattern = inputs.pattern(),
                                .seed = seed,
                                .read_input = Witness::read_input,
                                .read_output = Witness::read_output,
                                .changed = Witness::changed,
                                .parallel = Witness::parallel,
                                .rms_tolerance = rms_tolerance};
  Reply reply;
  present_witness = &witness;
  const assay_status status = problem.table().check(problem.table().state, &evidence, reply.sink());
  present_witness = nullptr;
  try {
    reply.check(status);
  } catch (const Wrong& wrong) {
    const Value place = reply.take();
    if (place.type() != ASSAY_VALUE_MAP || !place["tensor"].is_integer() ||
        !place["index"].is_integer()) {
      throw;
    }
    throw WrongAt(place["tensor"].count(), place["index"].count(), wrong.what(),
                  place["expected"].is_number() ? place["expected"] : Value());
  }
  return reply.take();
}

void read_checked_input(uint64_t rank, const assay_elements& into) {
  if (present_witness == nullptr) throw Failed("a rank's inputs may be read only in a check");
  if (rank >= lockstep().ranks)
    throw Failed(fmt::format("the workload's check reads the inputs of rank {}, and there are {}",
                             rank, lockstep().ranks));
  present_witness->inputs.make_of(rank, into.tensor, into.first, present_witness->room(into));
}

}  // namespace assay::host
