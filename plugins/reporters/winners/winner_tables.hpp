// Each solution's best knobs for each problem, as tables that a program looks up by shape.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "reporting/run.hpp"

namespace assay::winners {

/// Of one solution of one workload.
struct Table {
  struct Row {
    Value keys;  ///< The parameters, and the `device` and the `settings`.
    Value knobs;
    std::string winner;  ///< The solution that is best for its problem.
  };

  std::string workload;
  std::string solution;
  std::vector<Row> rows{};
  Words sizes{};  ///< The integer parameters in the problems' ids. The nearest row is picked.
  Words kinds{};  ///< The other keys that differ between rows. They must match.
};

std::string c_header_of(const std::vector<Table>& tables);
std::string python_table_of(const std::vector<Table>& tables);

class TableCollector {
 public:
  /// Results must come with the best of each problem first.
  void add(const reporting::Result& result, const reporting::Run& run);
  /// Throws Failed if there is no row.
  std::vector<Table> finish();

 private:
  std::vector<Table> tables_;
  std::set<std::string> taken_;                 ///< The problems and solutions that have a row.
  std::map<std::string, std::string> winners_;  ///< By problem.
  std::map<std::string, Words> params_in_ids_;  ///< By workload.
};

}  // namespace assay::winners
