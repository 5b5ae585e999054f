// What a solution is given: a problem's parameters and tensors, and the device with its abilities.
#pragma once

#include <string_view>
#include <vector>

#include <assay/abilities/native.h>
#include <assay/error.hpp>
#include <assay/solution.h>
#include <assay/tensor.hpp>

namespace assay {

class Job {
 public:
  ASSAY_OUT_OF_LINE explicit Job(const assay_job* job)
      : job_(whole(job)), params_(copy_of(job_.params)), facts_(copy_of(job_.facts)) {
    for (const Tensor* tensor : listed(job_.tensors)) tensors_.push_back(whole(tensor));
  }

  const Value& params() const { return params_; }
  const Value& facts() const { return facts_; }
  assay_device* device() const { return job_.device; }
  const assay_backend& backend() const { return *job_.backend; }

  uint64_t max_workspace_bytes() const { return job_.max_workspace_bytes; }
  bool is_exhaustive() const { return (job_.flags & ASSAY_JOB_EXHAUSTIVE) != 0; }

  const std::vector<Tensor>& tensors() const { return tensors_; }
  /// Null if this problem does not use it.
  ASSAY_OUT_OF_LINE const Tensor* find(std::string_view name) const {
    for (const Tensor& tensor : tensors_) {
      if (tensor.name == name) return &tensor;
    }
    return nullptr;
  }
  ASSAY_OUT_OF_LINE const Tensor& tensor(std::string_view name) const {
    if (const Tensor* found = find(name)) return *found;
    throw Failed("the problem has no tensor \"" + std::string(name) + "\"");
  }

  /// Such as `ability<assay_copy>(ASSAY_COPY)`. Throws Unsupported if the backend lacks it.
  template <class Table>
  Table ability(const char* name) const {
    const assay_backend& from = backend();
    const void* table = from.ability != nullptr ? from.ability(from.data, name) : nullptr;
    if (table == nullptr) throw Unsupported(std::string(from.name) + " does not offer " + name);
    return whole(static_cast<const Table*>(table));
  }

  ASSAY_OUT_OF_LINE assay_buffer* workspace(uint64_t bytes) const {
    assay_buffer* buffer = nullptr;
    call(job_.workspace, job_.context, bytes, &buffer);
    return buffer;
  }

  ASSAY_OUT_OF_LINE void* native(assay_buffer* buffer) const {
    return ability<assay_native>(ASSAY_NATIVE).buffer(device(), buffer);
  }
  ASSAY_OUT_OF_LINE void* native_handle(const char* name) const {
    return ability<assay_native>(ASSAY_NATIVE).handle(device(), name);
  }

  /// A tensor's first element, on a backend whose buffers are addresses. Null if it is not in use.
  template <class Element = void>
  Element* address(std::string_view name) const {
    const Tensor* found = find(name);
    if (found == nullptr) return nullptr;
    void* first = static_cast<char*>(native(found->buffer)) + found->offset_bytes;
    return static_cast<Element*>(first);
  }

 private:
  assay_job job_;
  Value params_;
  Value facts_;
  std::vector<Tensor> tensors_;
};

}  // namespace assay
