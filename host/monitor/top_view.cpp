#include "host/monitor/top_view.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "common/rates.hpp"
#include "common/text.hpp"
#include "common/unicode.hpp"

namespace assay::host {
namespace {

std::string share_text(double share) { return std::to_string(std::llround(100 * share)) + "%"; }
std::string whole(double number, const char* unit) {
  return std::to_string(std::llround(number)) + unit;
}

struct Gauge {
  std::string key;
  std::string label;
  std::function<std::string(double)> text;
  double least_top;  ///< Its graph reaches from 0 to this, or to its largest value.
};

/// The most telling first: a small screen shows only those. The load's have a prefix, as a plugin
/// may call a reading of its own `gbps`.
const std::array<Gauge, 12> gauges{{
    {"load.gflops", "arithmetic", [](double it) { return rate_text(it, "FLOP/s"); }, 0},
    {"load.gbps", "memory rate", [](double it) { return rate_text(it, "B/s"); }, 0},
    {"temperature_c", "temperature", [](double it) { return whole(it, " C"); }, 100},
    {"power_w", "power", [](double it) { return whole(it, " W"); }, 0},
    {"utilisation", "utilisation", share_text, 1},
    {"core_clock_mhz", "core clock", [](double it) { return whole(it, " MHz"); }, 0},
    {"load.busy", "load is busy", share_text, 1},
    {"memory_used_bytes", "memory in use",
     [](double it) { return bytes_text(static_cast<uint64_t>(std::max(it, 0.0))); }, 0},
    {"memory_clock_mhz", "memory clock", [](double it) { return whole(it, " MHz"); }, 0},
    {"soc_clock_mhz", "SoC clock", [](double it) { return whole(it, " MHz"); }, 0},
    {"fan_percent", "fan", [](double it) { return whole(it, "%"); }, 100},
    {"fan_rpm", "fan", [](double it) { return whole(it, " rpm"); }, 0},
}};

std::string padded(const std::string& text, size_t columns, bool to_the_right = false) {
  const std::string room(columns - std::min(columns, text_width(text)), ' ');
  return to_the_right ? room + text : text + room;
}

size_t width_of(const Line& line) {
  size_t width = 0;
  for (const TextSpan& span : line) width += text_width(span.text);
  return width;
}

Line cut_to(Line line, size_t columns) {
  for (TextSpan& span : line) {
    const std::string_view kept = cut_to_width(span.text, columns);
    columns = kept.size() < span.text.size() ? 0 : columns - text_width(kept);
    span.text.resize(kept.size());
  }
  return line;
}

/// The right part stays whole, if anything does.
Line spread(Line left, const Line& right, size_t columns) {
  const size_t room = columns - std::min(columns, width_of(right));
  left = cut_to(std::move(left), room - std::min<size_t>(room, 2));
  left.push_back({std::string(room - width_of(left), ' ')});
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// The one at `level`, counted from the bottom, of a graph that is `levels` rows high.
std::string graph_row(const std::deque<double>& values, double top, size_t level, size_t levels,
                      size_t columns, bool has_unicode) {
  constexpr std::array blocks{" ",      "\u2581", "\u2582", "\u2583", "\u2584",
                              "\u2585", "\u2586", "\u2587", "\u2588"};
  constexpr std::array letters{" ", "_", "_", "-", "-", "=", "=", "#", "#"};
  const size_t shown = std::min(values.size(), columns);
  std::string row(columns - shown, ' ');
  for (size_t index = values.size() - shown; index < values.size(); ++index) {
    const double eighths =
        std::max(std::round(8 * static_cast<double>(levels) * values[index] / top), 1.0) -
        8 * static_cast<double>(level);
    row +=
        (has_unicode ? blocks : letters)
            .at(std::isnan(values[index]) ? 0 : static_cast<size_t>(std::clamp(eighths, 0.0, 8.0)));
  }
  return row;
}

/// A plugin's own readings come last, under their own names.
std::vector<Gauge> gauges_of(const DeviceView& device) {
  std::vector<Gauge> present;
  for (const Gauge& gauge : gauges) {
    if (device.latest.number(gauge.key)) present.push_back(gauge);
  }
  for (const auto& [name, unit] : device.latest.units.map()) {
    if (std::ranges::count(gauges, name, &Gauge::key) > 0) continue;
    if (unit == "errors" && device.latest.number(name) == 0) continue;
    present.push_back({name, printable(name),
                       [text = printable(unit.text())](double it) { return amount_text(it, text); },
                       0});
  }
  return present;
}

/// Of the labels and of the values, so that the graphs of all devices start in one column.
struct ColumnWidths {
  size_t label = 15;
  size_t value = 14;

  ColumnWidths(const View& view, size_t columns) {
    for (const DeviceView& device : view.devices) {
      for (const Gauge& gauge : gauges_of(device)) {
        const std::string shown = gauge.text(device.latest.values[gauge.key].real());
        label = std::max(label, std::min(text_width(gauge.label) + 2, columns / 3));
        value = std::max(value, std::min(text_width(shown) + 1, columns / 3));
      }
    }
  }
};

void draw_gauge(const DeviceView& device, const Gauge& gauge, size_t levels, ColumnWidths widths,
                const Canvas& canvas, std::vector<Line>& lines) {
  const size_t columns = canvas.columns - std::min(canvas.columns, widths.label + widths.value + 3);
  const std::string label(cut_to_width("  " + gauge.label, widths.label));
  const auto found = device.history.find(gauge.key);
  const std::deque<double> none;
  const std::deque<double>& values = found != device.history.end() ? found->second : none;
  double top = std::max(gauge.least_top, 1e-9);
  for (size_t back = 0; back < std::min(values.size(), columns); ++back)
    top = std::fmax(top, values[values.size() - 1 - back]);
  for (size_t level = levels; level-- > 0;) {
    const bool is_named = level == 0;
    lines.push_back(
        {{padded(is_named ? label : "", widths.label), TextStyle::faint},
         {padded(is_named ? gauge.text(device.latest.values[gauge.key].real()) : "", widths.value,
                 true) +
          "  "},
         {graph_row(values, top, level, levels, columns, canvas.has_unicode), TextStyle::graph}});
  }
}

/// Where it has no room for graphs, its first numbers follow its name.
Line heading_of(const DeviceView& device, bool is_selected, bool has_graphs, size_t columns) {
  Line right;
  const auto present = gauges_of(device);
  for (size_t index = 0; !has_graphs && index < std::min<size_t>(present.size(), 3); ++index) {
    right.push_back({present[index].text(device.latest.values[present[index].key].real()) + "  "});
  }
  if (!device.latest.throttle.empty()) {
    right.push_back(
        {"throttled: " + printable(device.latest.throttle.front()) + "  ", TextStyle::warning});
  }
  if (device.latest.has_ecc_errors()) right.push_back({"ECC errors  ", TextStyle::fault});
  right.push_back(present.empty() && device.load.text.empty()
                      ? TextSpan{"no sensors", TextStyle::faint}
                      : device.load);
  return spread({{(is_selected ? "> " : "  ") + printable(device.id) + "  ", TextStyle::strong},
                 {printable(device.name), TextStyle::faint}},
                right, columns);
}

/// Every device has a line if that can be. The selected one has first call on the rest.
std::vector<Line> draw_devices(const View& view, size_t rows, const Canvas& canvas) {
  const size_t count = std::min(view.devices.size(), rows);
  const size_t first = view.selected - std::min(view.selected, count - 1);
  std::vector<size_t> graphs(count);
  size_t left = rows - count;
  const auto give = [&](size_t index, size_t most) {
    const size_t more =
        std::min({gauges_of(view.devices[first + index]).size() - graphs[index], most, left});
    graphs[index] += more;
    left -= more;
  };
  give(view.selected - first, 4);
  for (size_t turn = 0; turn < rows; ++turn) {
    for (size_t index = 0; index < count; ++index) give(index, 1);
  }
  const size_t all_graphs = std::max<size_t>(rows - count - left, 1);
  const size_t gap = left >= count ? 1 : 0;
  const size_t levels = std::min<size_t>(1 + (left - gap * count) / all_graphs, 4);

  const ColumnWidths widths(view, canvas.columns);
  std::vector<Line> lines;
  for (size_t index = 0; index < count; ++index) {
    const DeviceView& device = view.devices[first + index];
    lines.resize(lines.size() + gap);
    lines.push_back(
        heading_of(device, first + index == view.selected, graphs[index] > 0, canvas.columns));
    const auto present = gauges_of(device);
    for (size_t each = 0; each < graphs[index]; ++each)
      draw_gauge(device, present[each], levels, widths, canvas, lines);
  }
  return lines;
}

Line labelled(const std::vector<std::pair<std::string, std::string>>& pairs, TextStyle first,
              TextStyle second) {
  Line line;
  for (const auto& [one, other] : pairs) {
    line.push_back({one + " ", first});
    line.push_back({printable(other) + "  ", second});
  }
  return line;
}

std::string size_text(uint64_t elements) {
  size_t step = 0;
  for (; step < 3 && elements % 1024 == 0; ++step) elements /= 1024;
  return std::to_string(elements) + std::array{"", "Ki", "Mi", "Gi"}.at(step);
}

TextSpan load_state(const View& view) {
  if (!view.waiting_for.empty()) return {"load waiting", TextStyle::warning};
  return view.is_loading ? TextSpan{"load running", TextStyle::good}
                         : TextSpan{"load stopped", TextStyle::faint};
}

Line message_line(const View& view) {
  if (view.name_typed)
    return {{"save as: ", TextStyle::strong},
            {printable(*view.name_typed) + "_"},
            view.would_replace
                ? TextSpan{"   it exists: Enter again replaces it", TextStyle::warning}
                : TextSpan{"   Enter saves, Esc does not", TextStyle::faint}};
  if (!view.message.text.empty()) return {{printable(view.message.text), view.message.style}};
  if (!view.waiting_for.empty()) return {{printable(view.waiting_for), TextStyle::warning}};
  for (const DeviceView& device : view.devices) {
    for (const std::string& warning : device.latest.warnings)
      return {{printable(device.id + ": " + warning), TextStyle::warning}};
  }
  return {};
}

}  // namespace

void DeviceView::remember() {
  constexpr size_t widest = 1000;
  for (const Gauge& gauge : gauges_of(*this)) history.try_emplace(gauge.key);
  for (auto& [key, values] : history) {
    values.push_back(latest.number(key).value_or(NAN));
    if (values.size() > widest) values.pop_front();
  }
}

std::vector<Line> draw(const View& view, const Canvas& canvas) {
  const Profile& profile = view.profile;
  std::vector<Line> lines{
      spread({{"assay top  ", TextStyle::strong}, {printable(profile.name), TextStyle::faint}},
             {load_state(view)}, canvas.columns),
      labelled({{"workload", profile.workload},
                {"backend", profile.backend},
                {"device", std::to_string(profile.device_index)},
                {"size", size_text(profile.problem_size)},
                {"intensity", share_text(profile.load_intensity)}},
               TextStyle::faint, TextStyle::plain)};
  constexpr size_t frame_rows = 4;
  if (canvas.rows > frame_rows && !view.devices.empty()) {
    const auto devices = draw_devices(view, canvas.rows - frame_rows, canvas);
    lines.insert(lines.end(), devices.begin(), devices.end());
  }
  lines.resize(std::max(canvas.rows, frame_rows) - 2);
  lines.push_back(message_line(view));
  lines.push_back(labelled({{"space", "load"},
                            {"w", "work"},
                            {"b", "backend"},
                            {"d", "device"},
                            {"[]", "size"},
                            {"-+", "intensity"},
                            {"s", "save"},
                            {"q", "quit"}},
                           TextStyle::strong, TextStyle::faint));
  lines.resize(canvas.rows);
  for (Line& line : lines) line = cut_to(std::move(line), canvas.columns);
  return lines;
}

}  // namespace assay::host
