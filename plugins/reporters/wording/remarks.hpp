// Texts that many cases may share, each kept once with the name of the first that has it.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

namespace assay::wording {

struct Remark {
  std::string text;
  std::string first;
  size_t more = 0;

  std::string names() const {
    return more == 0 ? first : first + ", and " + std::to_string(more) + " more";
  }
};

class Remarks {
 public:
  void add(const std::string& text, const std::string& name) { add(text, name, text); }

  /// Texts of one `kind` count as the same, and the first stands for all.
  void add(const std::string& text, const std::string& name, const std::string& kind) {
    const auto [place, is_new] = places_.try_emplace(kind, remarks_.size());
    if (is_new) {
      remarks_.push_back({text, name});
    } else {
      ++remarks_[place->second].more;
    }
  }

  const std::vector<Remark>& all() const { return remarks_; }

 private:
  std::vector<Remark> remarks_;
  std::unordered_map<std::string, size_t> places_;
};

}  // namespace assay::wording
