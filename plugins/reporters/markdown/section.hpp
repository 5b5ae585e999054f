// Parts of a report that stop growing when they are full.
#pragma once

#include <assay/value.hpp>

#include "markup.hpp"

namespace assay::markdown {

/// A part of the report with room for so many bytes. Those of one report add up to 60,000, as
/// GitHub refuses a comment of more than 65,536 characters.
class Section {
 public:
  Section(size_t room, const Value& options, const char* noun)
      : room_(options["all"] == true ? std::string::npos : room), noun_(noun) {}

  /// `make` gives whole lines. It is not called once the section is full.
  template <class Make>
  void add(Make make) {
    if (left_out_ == 0) {
      const std::string block = make();
      if (text_.size() + block.size() <= room_) {
        text_ += block;
        return;
      }
    }
    ++left_out_;
  }

  /// Under that heading, unless there is nothing to show.
  std::string text(const std::string& heading = "") const {
    if (text_.empty() && left_out_ == 0) return "";
    std::string text = heading + text_;
    if (!text.ends_with("\n\n")) text += "\n";
    if (left_out_ == 0) return text;
    return text + "Not shown, for want of room: " + counted(left_out_, noun_) +
           ". `--format markdown,all=true` shows all.\n\n";
  }

 private:
  size_t room_;
  const char* noun_;
  std::string text_;
  size_t left_out_ = 0;
};

/// An item for each of the texts, under that heading.
inline std::string list_of(const Value& texts, const char* heading, const Value& options) {
  Section list(6000, options, "other");
  for (const Value& text : texts.list()) list.add([&] { return "- " + prose(text.text()) + "\n"; });
  return list.text(heading);
}

}  // namespace assay::markdown
