// cuDNN, opened on first use, and the descriptors of which its graph API makes everything.
#pragma once

#include <memory>
#include <vector>

#include <cudnn.h>

#include <assay/library.hpp>

// Parts of the graph API that cuDNN 9 calls deprecated have no replacement in all its versions.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace assay::cudnn {

struct Api {
  static Library open();

  Library library = open();
  ASSAY_IMPORT(library, cudnnGetVersion);
  ASSAY_IMPORT(library, cudnnGetCudartVersion);
  ASSAY_IMPORT(library, cudnnGetErrorString);
  ASSAY_IMPORT(library, cudnnGetLastErrorString);
  ASSAY_IMPORT(library, cudnnCreate);
  ASSAY_IMPORT(library, cudnnDestroy);
  ASSAY_IMPORT(library, cudnnSetStream);
  ASSAY_IMPORT(library, cudnnBackendCreateDescriptor);
  ASSAY_IMPORT(library, cudnnBackendDestroyDescriptor);
  ASSAY_IMPORT(library, cudnnBackendSetAttribute);
  ASSAY_IMPORT(library, cudnnBackendGetAttribute);
  ASSAY_IMPORT(library, cudnnBackendFinalize);
  ASSAY_IMPORT(library, cudnnBackendExecute);
  ASSAY_IMPORT(library, cudnnCreateTensorDescriptor);
  ASSAY_IMPORT(library, cudnnSetTensor4dDescriptor);
  ASSAY_IMPORT(library, cudnnDestroyTensorDescriptor);
  ASSAY_IMPORT(library, cudnnSoftmaxForward);
};

const Api& api();

void check(cudnnStatus_t status);

/// Copies share one descriptor, which keeps alive those that it was given.
class Descriptor {
 public:
  using Name = cudnnBackendAttributeName_t;

  explicit Descriptor(cudnnBackendDescriptorType_t kind);

  cudnnBackendDescriptor_t get() const { return state_->handle; }

  template <class Element>
  Descriptor& set(Name name, const std::vector<Element>& elements) {
    return set(name, type_of<Element>(), std::ssize(elements), elements.data());
  }
  template <class Element>
  Descriptor& set(Name name, const Element& element) {
    return set(name, type_of<Element>(), 1, &element);
  }
  Descriptor& set(Name name, const std::vector<Descriptor>& parts);
  Descriptor& set(Name name, const Descriptor& part) { return set(name, std::vector{part}); }
  Descriptor& finish();

  template <class Element>
  std::vector<Element> read(Name name, int64_t most) const {
    std::vector<Element> elements(most);
    elements.resize(read(name, type_of<Element>(), most, elements.data()));
    return elements;
  }
  int64_t number(Name name) const { return read<int64_t>(name, 1).at(0); }

  /// The descriptors of that kind that an attribute holds.
  std::vector<Descriptor> parts(Name name, cudnnBackendDescriptorType_t kind, int64_t most) const;

 private:
  struct State {
    State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
      if (handle != nullptr) api().cudnnBackendDestroyDescriptor(handle);
    }
    cudnnBackendDescriptor_t handle = nullptr;
    std::vector<std::shared_ptr<State>> parts;
  };

  template <class Element>
  static cudnnBackendAttributeType_t type_of() {
    return type_of(static_cast<Element*>(nullptr));
  }
  static auto type_of(bool* /*tag*/) { return CUDNN_TYPE_BOOLEAN; }
  static auto type_of(int64_t* /*tag*/) { return CUDNN_TYPE_INT64; }
  static auto type_of(float* /*tag*/) { return CUDNN_TYPE_FLOAT; }
  static auto type_of(double* /*tag*/) { return CUDNN_TYPE_DOUBLE; }
  static auto type_of(void** /*tag*/) { return CUDNN_TYPE_VOID_PTR; }
  static auto type_of(cudnnHandle_t* /*tag*/) { return CUDNN_TYPE_HANDLE; }
  static auto type_of(cudnnDataType_t* /*tag*/) { return CUDNN_TYPE_DATA_TYPE; }
  static auto type_of(cudnnConvolutionMode_t* /*tag*/) { return CUDNN_TYPE_CONVOLUTION_MODE; }
  static auto type_of(cudnnPointwiseMode_t* /*tag*/) { return CUDNN_TYPE_POINTWISE_MODE; }
  static auto type_of(cudnnReduceTensorOp_t* /*tag*/) { return CUDNN_TYPE_REDUCTION_OPERATOR_TYPE; }
  static auto type_of(cudnnBackendNormMode_t* /*tag*/) { return CUDNN_TYPE_NORM_MODE; }
  static auto type_of(cudnnBackendNormFwdPhase_t* /*tag*/) { return CUDNN_TYPE_NORM_FWD_PHASE; }
  static auto type_of(cudnnBackendHeurMode_t* /*tag*/) { return CUDNN_TYPE_HEUR_MODE; }
  static auto type_of(cudnnBackendKnobType_t* /*tag*/) { return CUDNN_TYPE_KNOB_TYPE; }
  static auto type_of(cudnnBackendLayoutType_t* /*tag*/) { return CUDNN_TYPE_LAYOUT_TYPE; }
  static auto type_of(cudnnBackendNumericalNote_t* /*tag*/) { return CUDNN_TYPE_NUMERICAL_NOTE; }

  Descriptor& set(Name name, cudnnBackendAttributeType_t type, int64_t count, const void* from);
  int64_t read(Name name, cudnnBackendAttributeType_t type, int64_t most, void* to) const;

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace assay::cudnn
