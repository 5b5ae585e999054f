#include "rows.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <assay/random.hpp>
#include <assay/shaping.hpp>

namespace assay::transformer {
namespace {

/// Purposes of random numbers, apart from the tensors' indices.
enum : uint64_t { for_rows = 100, for_spikes };

}  // namespace

double RowRun::draw(uint64_t seed) const { return Random(seed, for_rows)[row] * 0x1p-32; }

void RowRun::plant_at(uint64_t column, double value) const {
  plant(elements, dtype, row * columns + column, value);
}

void RowRun::plant_spikes(uint64_t seed, double least, double width) const {
  constexpr uint64_t spikes = 16;
  const Random random(seed, for_spikes);
  for (uint64_t spike = 0; spike < spikes; ++spike) {
    const uint64_t index = row * spikes + spike;
    plant_at(spike < 2 ? spike * (columns - 1) : random.choose(index, columns),
             least + width * random[index] * 0x1p-32);
  }
}

void fill_rows(const assay_elements& into, const Tensor& tensor,
               const std::function<void(const RowRun&)>& fill) {
  const uint64_t columns = tensor.sizes[tensor.rank - 1];
  for (uint64_t done = 0; done < into.count;) {
    assay_elements part = into;
    part.first += done;
    part.count = std::min(into.count - done, columns - part.first % columns);
    part.data = static_cast<char*>(into.data) + done * dtype_bytes(tensor.dtype);
    fill({part, tensor.dtype, part.first / columns, columns});
    done += part.count;
  }
}

Checked check_rows(const Evidence& evidence, size_t output, uint64_t columns,
                   const RowReference& reference) {
  const uint64_t rows = element_count(evidence.tensor(output)) / columns;
  const uint64_t chunk = ceil_div(16384, columns);  // Long, as reading may be a trip to a device.
  const auto check_chunk = [&](uint64_t index, Tally& tally) {
    const uint64_t first = index * chunk * columns;
    thread_local std::vector<double> given;
    thread_local std::vector<double> found;
    thread_local std::vector<Expected> expected;
    given.resize(std::min(chunk, rows - index * chunk) * columns);
    found.resize(given.size());
    expected.resize(columns);
    evidence.input(0, first, given);
    evidence.output(output, first, found);
    for (uint64_t at = 0; at < given.size(); at += columns) {
      reference((first + at) / columns, std::span(given).subspan(at, columns), expected);
      for (uint64_t i = 0; i < columns; ++i)
        tally.compare(first + at + i, found[at + i], expected[i]);
    }
  };
  return tally_in_parallel(evidence, output, ceil_div(rows, chunk), check_chunk).verdict();
}

double positive_sum_tolerance(std::span<const Expected> terms, double sum, double roundoff) {
  double lost = 0;
  for (const Expected& term : terms) lost += term.value < 2 * roundoff * sum ? term.value : 0;
  return (16 + 4 * std::sqrt(static_cast<double>(terms.size()))) * roundoff + lost / sum;
}

Precision intermediate_rounding(assay_dtype dtype) {
  return dtype == computed_in(dtype) ? Precision{} : precision_of(dtype);
}

Value row_shape(uint64_t elements) {
  const double wanted = within_reach(elements);
  const uint64_t columns = power_of_two_size(std::sqrt(wanted), 4096);
  return Value::Map{{"rows", round_size(wanted / static_cast<double>(columns))},
                    {"columns", columns}};
}

}  // namespace assay::transformer
