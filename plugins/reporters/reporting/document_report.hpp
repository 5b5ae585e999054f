// A report of a document that arrives as a head and then a list of items.
#pragma once

#include <optional>
#include <string>

#include <assay/reporter.hpp>

namespace assay::reporting {

/// Empty unless it is text.
inline const std::string& text_in(const Value& value) {
  static const std::string nothing;
  return value.is_text() ? value.text() : nothing;
}

/// `Head` and `Item` are typed views: each borrows the `fields` of the event that it names.
template <class Head, class Item>
class DocumentReport : public Report {
 public:
  DocumentReport(Output output, const Value& options)
      : output_(output), shows_all_(options["all"] == true) {}

  void event(std::string_view name, const Value& data) override {
    if (name == Item::event) add(Item{data});
    if (name == Head::end_event) end();
    if (name != Head::event) return;
    head_fields_ = data;
    head_.emplace(Head{head_fields_});
    begin();
  }

 protected:
  virtual void begin() {}
  virtual void add(const Item& item) = 0;
  virtual void end() = 0;

  const Head& head() const {
    if (!head_) throw Failed(std::string("the stream does not start with ") + Head::event);
    return *head_;
  }

  Output output_;
  bool shows_all_;  ///< The option `all`, for the reporters that have it.

 private:
  Value head_fields_;
  std::optional<Head> head_;
};

}  // namespace assay::reporting
