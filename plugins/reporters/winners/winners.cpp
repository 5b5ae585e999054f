// A run's best knobs as source code, for a program that chooses its kernel by the problem's shape.
#include "winner_tables.hpp"

namespace assay::winners {
namespace {

template <std::string (*Write)(const std::vector<Table>&)>
class WinnersReport : public reporting::RunReport {
 public:
  using reporting::RunReport::RunReport;

 private:
  void add(const reporting::Result& result) override { collector_.add(result, head()); }
  void end() override { output_.write(Write(collector_.finish())); }

  TableCollector collector_;
};

}  // namespace
}  // namespace assay::winners

ASSAY_PLUGIN(plugin) {
  using namespace assay::winners;
  assay::add_reporter<WinnersReport<c_header_of>>(
      plugin, {.name = "c_header", .help = "A C header that picks the best knobs by shape"});
  assay::add_reporter<WinnersReport<python_table_of>>(
      plugin, {.name = "python", .help = "A Python module that picks the best knobs by shape"});
}
