// c = a + b.
#include <assay/random.hpp>
#include <assay/shaping.hpp>
#include <assay/tally.hpp>

namespace assay {
namespace {

class VectorAdd : public Problem {
 public:
  explicit VectorAdd(const Value& params) : dtype_(dtype_named(params["dtype"].text())) {
    const uint64_t n = params["n"].count();
    tensors = {make_tensor("a", ASSAY_ROLE_IN, dtype_, {n}),
               make_tensor("b", ASSAY_ROLE_IN, dtype_, {n}),
               make_tensor("c", ASSAY_ROLE_OUT, dtype_, {n})};
    flops = n;
    read_bytes = product({2, n, dtype_bytes(dtype_)});
    write_bytes = read_bytes / 2;
    arithmetic = computed_in(dtype_);
  }

  void fill(uint64_t /*pattern*/, uint64_t seed, const assay_elements& into) const override {
    fill_random(into, dtype_, seed);
  }

  Checked check(const Evidence& evidence) const override {
    const double roundoff = precision_of(arithmetic).roundoff;
    return check_each_element<2>(evidence, 2, [=](double a, double b) {
      return Expected{a + b, roundoff * std::abs(a + b)};
    });
  }

 private:
  assay_dtype dtype_;
};

}  // namespace
}  // namespace assay

ASSAY_PLUGIN(plugin) {
  using namespace assay;
  add_workload<VectorAdd>(plugin,
                          {.name = "vector_add",
                           .help = "c = a + b",
                           .params = {size_field("n", "elements").fallback("1Mi"), dtype_field()},
                           .shape = vector_shape});
}
