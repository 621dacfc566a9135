// Writes models, and lays what is read of them out as numbers.
#pragma once

#include <cmath>
#include <numbers>

#include "fixture.h"
#include "io/image/codec.h"
#include "io/model/model.h"

namespace tyndall::io {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;
using Numbers = std::vector<double>;
using Models = InFolder;

inline constexpr double kPi = std::numbers::pi;
inline constexpr double kTolerance = 1e-5;  // files and Assimp hold floats

inline auto near(const Numbers& expected) { return Pointwise(DoubleNear(kTolerance), expected); }

// The three rows that matter, end to end.
inline Numbers rows(const Matrix& m) {
  Numbers all;
  for (int row = 0; row < 3; ++row) all.insert(all.end(), m[row].begin(), m[row].end());
  return all;
}

// The first triangle's, in the world.
inline Numbers corners(const Instance& instance) {
  Numbers all;
  for (const std::uint32_t index : instance.mesh->triangles.at(0)) {
    const auto [x, y, z] = instance.mesh->points.at(index);
    for (int i = 0; i < 3; ++i) {
      const auto& row = instance.matrix[i];
      all.push_back(row[0] * x + row[1] * y + row[2] * z + row[3]);
    }
  }
  return all;
}

inline Numbers uvs(const Mesh& mesh) {
  Numbers all;
  for (const std::uint32_t index : mesh.triangles.at(0))
    all.insert(all.end(), {mesh.uvs.at(index)[0], mesh.uvs[index][1]});
  return all;
}

inline Model open(const std::string& name, const std::string& text) {
  write_text(name, text);
  return Model(name);
}

inline std::string error_of(const std::string& name, const std::string& text) {
  return error_from([&] { open(name, text); });
}

template <class T>
std::string packed(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// Its alpha is 0.2 and 0.6 above, and 1 and 0 below.
inline void write_leaf(const std::string& name) {
  write_exr_parts(name, {{.planes = {{"R", 1},
                                     {"G", 1},
                                     {"B", 1},
                                     {"A", [](int x, int y) { return y == 0 ? 0.2F + 0.4F * x : 1.F - x; }}},
                          .frame = plain_frame(2, 2)}});
}

}  // namespace tyndall::io
