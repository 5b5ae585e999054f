#include "conv2d.hpp"

#include <assay/tensor.hpp>

namespace assay {
namespace {

/// The outputs along one axis. The names are for the message.
uint64_t outputs_along(const Conv2dParams& conv, uint64_t inputs, const std::string& inputs_name,
                       uint64_t taps, const std::string& taps_name) {
  const uint64_t span = product({taps - 1, conv.dilation}) + 1;
  const uint64_t padded = inputs + product({2, conv.pad});
  if (span > padded) {
    throw Invalid(taps_name + " makes the filter span " + std::to_string(span) + ", more than " +
                  inputs_name + " with its padding, " + std::to_string(padded) +
                  "; make it smaller, or raise pad");
  }
  return (padded - span) / conv.stride + 1;
}

}  // namespace

std::vector<Field> Conv2dParams::fields() {
  return {
      size_field("batch", "images").fallback("1"),
      size_field("h", "an image's height").fallback("56"),
      size_field("w", "an image's width").fallback("h"),
      size_field("c", "input channels").fallback("64"),
      size_field("k", "filters, or output channels").fallback("c"),
      size_field("r", "a filter's height").fallback("3"),
      size_field("s", "a filter's width").fallback("r"),
      integer_field("stride", "inputs between two outputs").range(1).fallback("1"),
      integer_field("pad", "zeros on each of an image's four sides").range(0).fallback("0"),
      integer_field("dilation", "inputs between two taps").range(1).fallback("1"),
      integer_field("groups", "parts of the channels that do not mix").range(1).fallback("1"),
      input_type_field("the elements' type"),
  };
}

Conv2dParams::Conv2dParams(const Value& params)
    : InputType(params),
      batch(params["batch"].count()),
      h(params["h"].count()),
      w(params["w"].count()),
      c(params["c"].count()),
      k(params["k"].count()),
      r(params["r"].count()),
      s(params["s"].count()),
      stride(params["stride"].count()),
      pad(params["pad"].count()),
      dilation(params["dilation"].count()),
      groups(params["groups"].count()) {
  p = outputs_along(*this, h, "h", r, "r");
  q = outputs_along(*this, w, "w", s, "s");
  if (c % groups != 0 || k % groups != 0) {
    throw Invalid("groups is " + std::to_string(groups) + "; make it divide both c, " +
                  std::to_string(c) + ", and k, " + std::to_string(k));
  }
}

}  // namespace assay
