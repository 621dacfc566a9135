#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tyndall::io {

// A CSV or .chan file: a row for each frame, under names if it has any.
class NumberTable {
 public:
  struct Row {
    int line = 0;
    double frame = 0;
    std::vector<std::string> cells;  // without the frame's
  };

  // Every Error names the file and the line.
  enum class Rows { one_a_frame, any };  // `any` needs names, and with no frames among them all are 0
  explicit NumberTable(const std::filesystem::path& path, Rows rows = Rows::one_a_frame);

  // In order of frame.
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return rows_.front().cells.size(); }
  [[nodiscard]] std::size_t column_named(const std::string& name) const;
  [[nodiscard]] double number(const Row& row, std::size_t column) const;
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[noreturn]] void fail(int line, const std::string& problem) const;

 private:
  [[nodiscard]] double parse(const std::string& cell, int line) const;

  std::string file_;
  char separator_ = ' ';
  bool decimal_commas_ = false;
  std::vector<std::string> names_;
  std::vector<Row> rows_;
};

}  // namespace tyndall::io
