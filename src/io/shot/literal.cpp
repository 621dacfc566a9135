#include "io/shot/literal.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "io/shot/schema.h"

namespace tyndall::io {
namespace {

using Type = Literal::Type;

template <std::size_t N>
std::optional<std::array<double, N>> to_numbers(const Literal& literal) {
  if (literal.items.size() != N || std::ranges::count(literal.items, Type::number, &Literal::type) != N) return {};
  std::array<double, N> numbers{};
  std::ranges::transform(literal.items, numbers.begin(), &Literal::number);
  return numbers;
}

std::optional<Matrix> to_matrix(const Literal& literal) {
  Matrix matrix{};
  if (literal.items.size() != matrix.size()) return {};
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    const auto row = to_numbers<4>(literal.items[i]);
    if (!row) return {};
    matrix.at(i) = *row;
  }
  return matrix;
}

std::optional<Value> try_convert(const std::string& key, const Literal& literal, const Value& like,
                                 const ParameterInfo& info) {
  const double number = literal.number;
  if (literal.type == Type::number) {
    if (std::holds_alternative<double>(like)) return number;
    if (std::holds_alternative<std::optional<double>>(like)) return Value(std::optional(number));
    if (std::holds_alternative<Pair>(like)) return Pair{number, number};
    if (std::holds_alternative<Color>(like)) return Color{number, number, number};
    if (std::holds_alternative<int>(like) && number == std::round(number)) {
      check_range(key, number, info.range);   // while it cannot yet have overflowed
      check_range(key, number, {-1e9, 1e9});  // A drift has no range of its own.
      return static_cast<int>(number);
    }
  } else if (literal.type == Type::boolean) {
    if (std::holds_alternative<bool>(like)) return number != 0;
  } else if (literal.type == Type::string) {
    if (std::holds_alternative<std::string>(like)) return literal.text;
    const auto choice = std::ranges::find(info.choices, literal.text);
    if (choice != info.choices.end()) return Choice{static_cast<std::size_t>(choice - info.choices.begin())};
  } else if (std::holds_alternative<Pair>(like)) {
    return to_numbers<2>(literal);
  } else if (std::holds_alternative<Color>(like)) {
    return to_numbers<3>(literal);
  } else if (std::holds_alternative<Matrix>(like)) {
    return to_matrix(literal);
  }
  return {};
}

}  // namespace

std::string quote(const Literal& literal) {
  return literal.type == Type::string ? fmt::format("\"{}\"", literal.text) : literal.text;
}

Value convert(const std::string& key, const Literal& literal, const Value& like, const ParameterInfo& info) {
  if (std::optional<Value> value = try_convert(key, literal, like, info)) return *value;
  const std::string found = literal.type == Type::array ? "" : ", not " + quote(literal);
  throw InvalidParameter(key, "must be " + describe_type(like, info) + found);
}

Value value_of(const Document& document, const std::string& key) {
  const Key& schema = find_key(schema_name(key));
  const Literal* literal = document.find(key);
  return literal == nullptr ? schema.default_value : convert(key, *literal, schema.default_value, schema.info);
}

}  // namespace tyndall::io
