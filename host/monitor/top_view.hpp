// What `top` shows, as lines of text. It knows no terminal.
#pragma once

#include <deque>
#include <map>

#include "host/monitor/profile.hpp"
#include "host/results/readings.hpp"

namespace assay::host {

enum class TextStyle { plain, strong, faint, good, warning, fault, graph };

struct TextSpan {
  std::string text;  ///< Printable.
  TextStyle style = TextStyle::plain;
};
using Line = std::vector<TextSpan>;

struct DeviceView {
  std::string id;
  std::string name;
  TextSpan load{};   ///< What it is running, or why it stopped.
  Reading latest{};  ///< Its numbers include the load's rates.
  std::map<std::string, std::deque<double>>
      history{};  ///< The newest last; NaN where there was none.

  /// Adds `latest` to the history.
  void remember();
};

struct View {
  Profile profile;
  bool is_loading = false;
  std::vector<DeviceView> devices{};
  size_t selected = 0;
  TextSpan message{};
  std::optional<std::string> name_typed{};  ///< While it asks for the profile's name.
  bool would_replace = false;  ///< One of that name is stored, and it waits for a second Enter.
  std::string waiting_for{};   ///< While the load cannot start: who has its device.
};

struct Canvas {
  size_t columns;
  size_t rows;
  bool has_unicode;
};

/// As many lines as it has rows, and none wider than its columns.
std::vector<Line> draw(const View& view, const Canvas& canvas);

}  // namespace assay::host
