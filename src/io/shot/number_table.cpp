#include "io/shot/number_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/files.h"
#include "io/limits.h"
#include "io/text.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace {

using Cells = std::vector<std::string>;

// A space stands for any run of white space.
Cells split_cells(std::string_view line, char separator) {
  Cells cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (quoted || (letter != separator && (separator != ' ' || letter != '\t'))) {
      cells.back() += letter;
    } else if (separator != ' ' || !cells.back().empty()) {
      cells.emplace_back();
    }
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<double> loosely(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  return to_number(cell);
}

bool is_number(const std::string& cell) { return loosely(cell).has_value(); }

bool is_comment(std::string_view line) { return trim(line).starts_with('#'); }

// The one that cuts the most rows into two numbers or more. A comma comes last, since it may be a decimal mark.
char find_separator(const Cells& lines, bool chan) {
  char best = ',';
  std::ptrdiff_t most = 0;
  for (const char separator : {';', chan ? ' ' : '\t', ' ', ','}) {
    const auto rows = std::ranges::count_if(lines, [&](const std::string& line) {
      Cells cells = split_cells(line, separator);
      // "1, 2" has commas between, and no decimal mark.
      std::erase_if(cells, [](const std::string& cell) { return cell.ends_with(','); });
      return std::ranges::count_if(cells, is_number) >= 2;
    });
    if (rows > most) {
      most = rows;
      best = separator;
    }
  }
  return best;
}

// A spreadsheet quotes a cell that has several lines. Those that are moved up are left empty, to keep the numbering.
// Returns the number of a line whose cell never ends, or 0.
std::size_t join_broken_cells(Cells& lines, char separator) {
  std::string* open = nullptr;
  for (std::string& line : lines) {
    const bool is_odd = std::ranges::count(line, '"') % 2 == 1;
    if (open != nullptr) {
      *open += " " + std::exchange(line, {});
      if (is_odd) open = nullptr;
    } else if (is_odd && !is_comment(line) && (line.starts_with('"') || line.contains(std::string{separator, '"'}))) {
      open = &line;
    }
  }
  return open == nullptr ? 0 : open - lines.data() + 1;
}

Cells read_lines(const std::filesystem::path& path) {
  std::string text = read_text_file(path);
  if (!text.contains('\n')) std::ranges::replace(text, '\r', '\n');
  if (std::cmp_greater(std::ranges::count(text, '\n'), kMostKeys)) {
    throw Error(fmt::format("{} has more than {} lines; divide the shot", path.string(), kMostKeys));
  }
  return split(text, '\n');
}

}  // namespace

NumberTable::NumberTable(const std::filesystem::path& path, Rows rows) : file_(path.string()) {
  Cells lines = read_lines(path);
  separator_ = find_separator(lines, lower_case(path.extension().string()) == ".chan");
  if (const std::size_t line = join_broken_cells(lines, separator_))
    fail(static_cast<int>(line), "a quotation mark is not closed; remove it");

  for (std::size_t i = 0; i < lines.size(); ++i) {
    Cells cells = split_cells(lines[i], separator_);
    // A whole row may start with a name such as #1.
    const bool is_row = rows == Rows::any && !lines[i].starts_with("# ") && !names_.empty() &&
                        lower_case(names_[0]) != "frame" && cells.size() > 1;
    if (cells.empty() || (is_comment(lines[i]) && !is_row)) continue;
    const auto frame_named = [](const std::string& name) { return lower_case(name) == "frame"; };
    // Titles may come before the names, which are the last words above the numbers.
    if (rows_.empty() && (std::ranges::none_of(cells, is_number) || std::ranges::any_of(cells, frame_named))) {
      if (std::ranges::none_of(names_, frame_named)) names_ = cells;
      continue;
    }
    const auto comma = [](const std::string& cell) { return cell.contains(',') && is_number(cell); };
    decimal_commas_ = decimal_commas_ || std::ranges::any_of(cells, comma);
    rows_.push_back({static_cast<int>(i) + 1, 0, cells});
  }
  if (rows_.empty()) throw Error(file_ + " has no rows of numbers; each row is a frame, then its values");

  const auto named = std::ranges::find(names_, "frame", lower_case);
  const std::ptrdiff_t frame_column = named == names_.end() ? 0 : named - names_.begin();
  const std::size_t width = names_.size() > 1 ? names_.size() : rows_.front().cells.size();
  const bool has_frames = rows == Rows::one_a_frame || named != names_.end();
  if (has_frames && !names_.empty()) names_.erase(names_.begin() + frame_column);
  for (Row& row : rows_) {
    if (row.cells.size() > width) {
      fail(row.line, fmt::format("has {} values where {} are expected; check its separators", row.cells.size(), width));
    }
    row.cells.resize(width);
    if (!has_frames) continue;
    row.frame = parse(row.cells[frame_column], row.line);
    row.cells.erase(row.cells.begin() + frame_column);
  }
  std::ranges::stable_sort(rows_, {}, &Row::frame);
  const auto twice = std::ranges::adjacent_find(rows_, {}, &Row::frame);
  if (rows == Rows::one_a_frame && twice != rows_.end())
    fail(twice[1].line, fmt::format("frame {} is on line {} too; keep one", twice->frame, twice->line));
}

std::size_t NumberTable::column_named(const std::string& name) const {
  const auto count = std::ranges::count(names_, lower_case(name), lower_case);
  if (count == 1) return std::ranges::find(names_, lower_case(name), lower_case) - names_.begin();
  throw Error(fmt::format("{} has {} column \"{}\"; {}", file_, count == 0 ? "no" : "more than one", name,
                          names_.empty() ? "its first row must name them" : "its columns are " + join(names_)));
}

double NumberTable::number(const Row& row, std::size_t column) const { return parse(row.cells[column], row.line); }

double NumberTable::parse(const std::string& cell, int line) const {
  if (cell.empty()) fail(line, "a value is missing; fill it in, or remove the row");
  // One of the two marks must then be grouping thousands.
  const bool grouped = separator_ == ',' && cell.size() > 4 && cell[cell.size() - 4] == ',';
  if (grouped || (decimal_commas_ && cell.contains('.'))) {
    fail(line,
         fmt::format("in \"{}\" the decimal mark is not certain; save the numbers with no thousands separator", cell));
  }
  if (cell.ends_with('%') && std::ranges::count(cell, '%') == 1)
    return parse(std::string(trim(cell.substr(0, cell.size() - 1))), line) / 100;
  const std::optional<double> number = loosely(cell);
  if (!number || !std::isfinite(*number)) fail(line, fmt::format("\"{}\" is not a number", cell));
  return *number;
}

void NumberTable::fail(int line, const std::string& problem) const {
  throw Error(fmt::format("{}:{}: {}", file_, line, problem));
}

}  // namespace tyndall::io
