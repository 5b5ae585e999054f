// What `plugin check` is doing: a status line on a terminal, and elsewhere a line now and then.
#pragma once

#include <string>

#include "host/system/clock.hpp"

namespace assay::host {

/// It also shows itself during a wait for a worker, so there is one at a time.
class CheckProgress {
 public:
  CheckProgress();
  CheckProgress(const CheckProgress&) = delete;
  CheckProgress& operator=(const CheckProgress&) = delete;
  ~CheckProgress() { finish(); }

  void expect_tables(size_t count) { tables_ = count; }
  void begin_table() { ++table_; }
  void begin_rule(const std::string& rule, const std::string& subject);
  void begin_case(const std::string& id);
  void finish();

 private:
  void show();

  size_t table_ = 0;
  size_t tables_ = 0;
  std::string rule_;
  std::string subject_;  ///< Or the case that is being tried for it.
  bool has_status_line_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point next_line_ = started_ + std::chrono::seconds(2);
};

}  // namespace assay::host
