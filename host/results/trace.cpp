#include "host/results/trace.hpp"

#include <algorithm>

namespace assay::host {

void Trace::add(Duration at, const std::string& name, double value, double weight) {
  at = std::max(at, Duration{});
  for (; static_cast<size_t>(at / step_) >= most_points_; step_ *= 2) {
    for (Column& column : columns_) {
      for (size_t from = 1; from < column.cells.size(); ++from) {
        const Cell cell = std::exchange(column.cells[from], {});
        column.cells[from / 2].sum += cell.sum;
        column.cells[from / 2].count += cell.count;
      }
    }
  }
  auto column = std::ranges::find(columns_, name, &Column::name);
  if (column == columns_.end())
    column = columns_.insert(column, {name, std::vector<Cell>(most_points_)});
  Cell& cell = column->cells[static_cast<size_t>(at / step_)];
  cell.sum += weight * value;
  cell.count += weight;
}

std::vector<double> Trace::column(const std::string& name) const {
  std::vector<double> points;
  const auto column = std::ranges::find(columns_, name, &Column::name);
  if (column == columns_.end()) return points;
  for (const Cell& cell : column->cells) {
    if (cell.count > 0) points.push_back(cell.sum / cell.count);
  }
  return points;
}

Value Trace::series() const {
  std::vector<size_t> used;
  Value::List times_s;
  for (size_t point = 0; point < most_points_; ++point) {
    if (std::ranges::none_of(columns_,
                             [&](const Column& each) { return each.cells[point].count > 0; }))
      continue;
    used.push_back(point);
    times_s.emplace_back(to_ns(step_) * (static_cast<double>(point) + 0.5) / 1e9);
  }
  if (used.size() < 2) return {};
  Value series = Value::Map{{"time_s", times_s}};
  for (const Column& column : columns_) {
    Value::List points;
    for (const size_t point : used) {
      const Cell& cell = column.cells[point];
      points.push_back(cell.count > 0 ? cell.sum / cell.count : Value());
    }
    series.set(column.name, std::move(points));
  }
  return series;
}

}  // namespace assay::host
