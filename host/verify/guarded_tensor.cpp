#include "host/verify/guarded_tensor.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include <assay/abilities/copy.h>

#include "common/words.hpp"
#include "host/verify/dump.hpp"
#include "host/verify/faults.hpp"
#include "host/verify/parallel.hpp"

namespace assay::host {
namespace {

constexpr uint64_t stretch_bytes = 4096;

uint64_t front_guard_bytes(const OpenDevice& device) {
  const uint64_t alignment = Facts(device.facts()).alignment().value_or(256);
  return round_up(16 << 10, std::max<uint64_t>(alignment, 1));
}

/// A wrong stride or a tile too many lands further out in a larger tensor.
uint64_t back_guard_bytes(const Tensor& tensor) {
  return std::clamp<uint64_t>(round_up(extent_bytes(tensor) + 1, 4096), 64 << 10, 1 << 20);
}

/// Around an input it reads as NaN in every floating type, so using it spoils the answer. Around an
/// output it is a small number, so adding to it shows. No two neighbours share one, so neither does
/// copying go unseen.
std::vector<std::byte> filler_for(const Tensor& tensor, size_t index) {
  std::vector filler(stretch_bytes + 1, std::byte(tensor.role == ASSAY_ROLE_IN ? 0x7f : 0xa5));
  for (size_t at = 0; at < filler.size(); at += 2) filler[at] = std::byte(0xf8 + index % 7);
  // In one byte only these are NaN.
  if (tensor.role == ASSAY_ROLE_IN &&
      (tensor.dtype == ASSAY_F8E4M3 || tensor.dtype == ASSAY_F8E5M2))
    for (size_t at = 0; at < filler.size(); at += 2) filler[at] = std::byte(0xff);
  if (tensor.role == ASSAY_ROLE_IN && tensor.dtype == ASSAY_F8E8M0)
    std::ranges::fill(filler, std::byte(0xff));
  return filler;
}

}  // namespace

GuardedTensor::GuardedTensor(const OpenDevice& device, const Tensor& tensor, size_t index)
    : device_(&device),
      tensor_(tensor),
      index_(index),
      width_(dtype_bytes(tensor.dtype)),
      buffer_bytes_(bytes_needed(device, tensor)),
      filler_(filler_for(tensor, index)),
      buffer_(device.allocate(buffer_bytes_, tensor.place, tensor.peer)) {
  tensor_.buffer = buffer_.get();
  tensor_.offset_bytes = front_guard_bytes(device);
}

uint64_t GuardedTensor::bytes_needed(const OpenDevice& device, const Tensor& tensor) {
  return front_guard_bytes(device) + round_up(extent_bytes(tensor), 16) + back_guard_bytes(tensor);
}

GuardedTensor::Run GuardedTensor::run_from(uint64_t index) const {
  uint64_t position = 0;
  uint64_t length = 1;  // Of the innermost dimensions that have no padding between them.
  bool is_dense = true;
  for (uint64_t axis = tensor_.rank, rest = index; axis-- > 0; rest /= tensor_.sizes[axis]) {
    position += rest % tensor_.sizes[axis] * tensor_.strides[axis];
    is_dense = is_dense && tensor_.strides[axis] == length;
    if (is_dense) length *= tensor_.sizes[axis];
  }
  return {tensor_.offset_bytes + position * width_, length - index % length};
}

uint64_t GuardedTensor::elements_before(uint64_t offset_bytes) const {
  if (offset_bytes <= tensor_.offset_bytes) return 0;
  uint64_t position = (offset_bytes - tensor_.offset_bytes) / width_;
  uint64_t count = 0;
  uint64_t slice = element_count(tensor_);
  for (uint64_t axis = 0; axis < tensor_.rank; ++axis) {
    const uint64_t steps = position / tensor_.strides[axis];
    if (steps >= tensor_.sizes[axis]) return count + slice;
    slice /= tensor_.sizes[axis];
    count += steps * slice;
    position %= tensor_.strides[axis];
  }
  return count + std::min<uint64_t>(position, 1);
}

void GuardedTensor::for_each_chunk(const VisitBytes& body) const {
  const uint64_t step = chunk_bytes(*device_);
  parallel_for(ceil_div(buffer_bytes_, step), [&](uint64_t index) {
    const uint64_t offset = index * step;
    const uint64_t bytes = std::min(step, buffer_bytes_ - offset);
    const bool has_filler =
        (elements_before(offset + bytes) - elements_before(offset)) * width_ < bytes;
    if (tensor_.role == ASSAY_ROLE_SCRATCH && !has_filler) return;
    thread_local std::vector<std::byte> stage;
    stage.resize(std::max(stage.size(), bytes));
    body(offset, std::span(stage).first(bytes));
  });
}

void GuardedTensor::walk(uint64_t offset_bytes, std::span<std::byte> chunk, const Visit& elements,
                         const VisitBytes& gap) const {
  const uint64_t end = elements_before(offset_bytes + chunk.size());
  uint64_t done_bytes = 0;
  for (uint64_t index = elements_before(offset_bytes); index < end;) {
    const Run run = run_from(index);
    const uint64_t start = run.offset_bytes - offset_bytes;
    const uint64_t count = std::min(run.count, end - index);
    gap(offset_bytes + done_bytes, chunk.subspan(done_bytes, start - done_bytes));
    elements(index, chunk.subspan(start, count * width_));
    done_bytes = start + count * width_;
    index += count;
  }
  gap(offset_bytes + done_bytes, chunk.subspan(done_bytes));
}

void GuardedTensor::write_part(uint64_t offset_bytes, std::span<std::byte> stage,
                               const Visit& make) const {
  const VisitBytes put_filler = [&](uint64_t offset, std::span<std::byte> gap) {
    for (size_t at = 0; at < gap.size(); at += stretch_bytes) {
      std::memcpy(&gap[at], &filler_[offset % 2], std::min(stretch_bytes, gap.size() - at));
    }
  };
  walk(offset_bytes, stage, make, put_filler);
  device_->write(buffer_.get(), offset_bytes, stage);
}

void GuardedTensor::write(const Visit& make) const {
  for_each_chunk(
      [&](uint64_t offset, std::span<std::byte> chunk) { write_part(offset, chunk, make); });
}

void GuardedTensor::fill(std::byte byte) const {
  const Visit make = [byte](uint64_t, std::span<std::byte> elements) {
    std::fill(elements.begin(), elements.end(), byte);
  };
  if (!write_by_doubling(make)) write(make);
}

bool GuardedTensor::write_by_doubling(const Visit& make) const {
  constexpr uint64_t first_bytes = 1 << 20;
  const uint64_t start = tensor_.offset_bytes;
  const uint64_t bytes = dense_bytes(tensor_);
  const auto copier = ability_of<assay_copy>(device_->backend(), ASSAY_COPY);
  if (!copier || !device_->has_queue() || tensor_.place != ASSAY_PLACE_DEVICE ||
      tensor_.role == ASSAY_ROLE_SCRATCH || bytes != extent_bytes(tensor_) ||
      bytes < 8 * first_bytes) {
    return false;
  }
  std::vector<std::byte> stage(start + first_bytes);
  write_part(0, stage, make);
  stage.resize(buffer_bytes_ - start - bytes);
  write_part(start + bytes, stage, make);
  try {
    for (uint64_t done = first_bytes; done < bytes; done *= 2) {
      call(copier->copy, device_->handle(), buffer_.get(), start + done, buffer_.get(), start,
           std::min(done, bytes - done));
    }
  } catch (const Unsupported&) {  // Not every backend copies within one buffer.
    return false;
  }
  device_->sync();
  return true;
}

void GuardedTensor::write_element(uint64_t index, std::span<const std::byte> element) const {
  device_->write(buffer_.get(), run_from(index).offset_bytes, element);
}

void GuardedTensor::inspect(const Visit& look) const {
  Faults strays;
  const VisitBytes compare = [&](uint64_t offset, std::span<std::byte> gap) {
    const std::byte* filler = &filler_[offset % 2];
    for (size_t done = 0; done < gap.size(); done += stretch_bytes) {
      const uint64_t bytes = std::min(stretch_bytes, gap.size() - done);
      if (std::memcmp(&gap[done], filler, bytes) == 0) continue;
      strays.scan(offset + done, bytes, [&](size_t at) { return gap[done + at] != filler[at]; });
    }
  };
  for_each_chunk([&](uint64_t offset, std::span<std::byte> chunk) {
    device_->read(buffer_.get(), offset, chunk);
    walk(offset, chunk, look, compare);
  });
  if (strays.count() > 0) {
    const uint64_t nearest = std::max<uint64_t>(elements_before(strays.first()), 1) - 1;
    throw WrongAt::beside(
        index_, nearest,
        fmt::format("it wrote {}; {} outside the tensor changed", describe_place(strays.first()),
                    counted(strays.count(), "byte")));
  }
}

void GuardedTensor::read(uint64_t first, std::span<std::byte> to, const ReadAhead& ahead) const {
  while (!to.empty()) {
    const Run run = run_from(first);
    const uint64_t bytes = std::min(run.count * width_, to.size());
    ahead.read(*device_, buffer_.get(), buffer_bytes_, run.offset_bytes, to.first(bytes));
    to = to.subspan(bytes);
    first += run.count;
  }
}

std::vector<std::byte> GuardedTensor::read_element(uint64_t index) const {
  std::vector<std::byte> element(width_);
  read(index, element);
  return element;
}

std::string GuardedTensor::describe_place(uint64_t offset_bytes) const {
  const uint64_t before = elements_before(offset_bytes);
  if (before == 0) {
    const uint64_t distance = ceil_div(tensor_.offset_bytes - offset_bytes, width_);
    return fmt::format("{} before the start of {}", counted(distance, "element"), tensor_.name);
  }
  if (before < element_count(tensor_)) {
    return "into the padding after " + element_name(tensor_, before - 1);
  }
  const uint64_t distance = (offset_bytes - run_from(before - 1).offset_bytes) / width_;
  return fmt::format("{} past the end of {}", counted(distance, "element"), tensor_.name);
}

}  // namespace assay::host
