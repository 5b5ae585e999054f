#include "host/run/folder.hpp"

#include <cctype>

#include <assay/error.hpp>

#include "host/system/clock.hpp"
#include "host/system/files.hpp"

namespace assay::host {

RunFolder RunFolder::fresh(const std::string& parent, const std::string& suite) {
  std::string time = utc_now();
  std::erase_if(time, [](char letter) { return letter == '-' || letter == ':'; });
  std::string name = suite.substr(0, 64);
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '-') letter = '_';
  }
  const std::string first_choice = parent + "/" + name + "-" + time;
  std::string path = first_choice;
  for (int next = 2; exists(path); ++next) path = first_choice + "-" + std::to_string(next);
  return {path};
}

bool RunFolder::holds_a_run() const { return exists(journal()) || exists(results()); }

void RunFolder::claim() const {
  if (holds_a_run()) {
    throw Failed(path + " holds a run already; name another folder, or remove that one");
  }
  make_folder(path);
}

}  // namespace assay::host
