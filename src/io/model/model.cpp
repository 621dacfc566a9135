#include "io/model/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "io/camera/pose.h"
#include "io/model/importer.h"
#include "io/text.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace model {

// All that decides where a shape's points are.
struct Posture {
  std::vector<double> weights;
  std::vector<Transform> bones;  // to the world, and last the node's own, for points that follow no bone

  bool operator==(const Posture&) const = default;
};

namespace {

using Quaternion = aiQuaterniont<double>;
using Read = void (*)(Contents&, std::string_view);

Read reader_for(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".gltf" || extension == ".glb") return read_gltf;
  if (extension == ".fbx") return read_fbx;
  if (extension == ".obj") return read_obj;
  return extension == ".ply" ? read_ply : nullptr;
}

bool is_finite(double x) { return std::isfinite(x); }

Quaternion to_quaternion(const double* q) { return Quaternion(q[3], q[0], q[1], q[2]).Normalize(); }

Matrix to_matrix(const Transform& m) {
  return {{{m.a1, m.a2, m.a3, m.a4}, {m.b1, m.b2, m.b3, m.b4}, {m.c1, m.c2, m.c3, m.c4}, {0, 0, 0, 1}}};
}

std::vector<Transform> worlds_at(const std::vector<Node>& nodes, double seconds) {
  std::vector<Transform> worlds;
  worlds.reserve(nodes.size());
  for (const Node& node : nodes) {
    const Transform local = node.motion ? node.motion(seconds) : node.transform;
    worlds.push_back(worlds.empty() ? local : worlds[node.parent] * local);
  }
  return worlds;
}

template <class T>
std::vector<T> attached_at(const std::vector<Attached<T>>& all, const std::vector<Node>& nodes, double seconds) {
  const std::vector<Transform> worlds = worlds_at(nodes, seconds);
  std::vector<T> result;
  for (const Attached<T>& one : all) {
    const Matrix m = to_matrix(worlds[one.node]);
    const auto turn = [&](Double3 d) {
      return Pose::column(m, 0) * d.x + Pose::column(m, 1) * d.y + Pose::column(m, 2) * d.z;
    };
    const bool collapsed = length(cross(turn(one.forward), turn(one.up))) == 0;
    const Double3 forward = collapsed ? one.forward : unit(turn(one.forward));
    const Double3 right = unit(cross(forward, collapsed ? one.up : turn(one.up)));
    result.push_back(one.at(seconds));
    result.back().matrix = matrix_from(Pose::column(m, 3), right, cross(right, forward), forward);
  }
  return result;
}

Posture posture_at(const Placement& placed, const Node& node, const std::vector<Transform>& worlds, double seconds) {
  Posture posture;
  for (const Keys& keys : node.weights) std::ranges::copy(keys.at(seconds), std::back_inserter(posture.weights));
  posture.weights.resize(placed.shape->targets.size());
  for (const Bone& bone : placed.shape->bones) posture.bones.push_back(worlds[bone.node] * bone.offset);
  if (!posture.bones.empty()) posture.bones.push_back(worlds[placed.node]);
  return posture;
}

void skin(std::vector<Point>& points, const std::vector<Bone>& bones, const std::vector<Transform>& matrices) {
  const auto point = [&](std::size_t i) { return aiVector3t<double>(points[i][0], points[i][1], points[i][2]); };
  std::vector<aiVector3t<double>> sums(points.size());
  std::vector<double> totals(points.size());
  for (std::size_t bone = 0; bone < bones.size(); ++bone) {
    for (const aiVertexWeight& weight : bones[bone].weights) {
      sums[weight.mVertexId] += matrices[bone] * point(weight.mVertexId) * double{weight.mWeight};
      totals[weight.mVertexId] += weight.mWeight;
    }
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    const aiVector3t<double> p = totals[i] > 0 ? sums[i] / totals[i] : matrices.back() * point(i);
    points[i] = {single(p.x), single(p.y), single(p.z)};
  }
}

std::shared_ptr<const Mesh> deform(const Shape& shape, const Posture& posture) {
  if (shape.bones.empty() && std::ranges::all_of(posture.weights, std::logical_not())) return shape.mesh;
  auto mesh = std::make_shared<Mesh>(*shape.mesh);
  for (std::size_t target = 0; target < shape.targets.size(); ++target) {
    const std::vector<Point>& offsets = shape.targets[target];
    for (std::size_t i = 0; posture.weights[target] != 0 && i < offsets.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) mesh->points[i][axis] += single(posture.weights[target] * offsets[i][axis]);
    }
  }
  if (!shape.bones.empty()) skin(mesh->points, shape.bones, posture.bones);
  return mesh;
}

void check_transforms(const Contents& contents) {
  for (const Node& node : contents.nodes) {
    for (const auto& row : to_matrix(node.transform)) {
      if (std::ranges::all_of(row, is_finite)) continue;
      throw Error(fmt::format("the transform of \"{}\" is NaN or infinite; mend it and export again", node.name));
    }
  }
}

}  // namespace

std::vector<double> Keys::at(double seconds, bool turning) const {
  const std::size_t stride = values.size() / times.size(), width = blend == Blend::cubic ? stride / 3 : stride;
  // Files keep times as floats, and a step must not come a frame late for that.
  const double sought = blend == Blend::step ? seconds + std::abs(seconds) * 2e-7 : seconds;
  const std::size_t next = std::ranges::upper_bound(times, sought) - times.begin();
  const double* a = values.data() + (next == 0 ? 0 : next - 1) * stride + (blend == Blend::cubic ? width : 0);
  std::vector<double> result(a, a + width);
  if (next == 0 || next == times.size() || blend == Blend::step) return result;

  const double* b = a + stride;
  const double span = times[next] - times[next - 1], t = (seconds - times[next - 1]) / span;
  if (blend == Blend::linear && std::equal(a, b, b)) return result;
  if (blend == Blend::linear && turning) {
    Quaternion q;
    Quaternion::Interpolate(q, to_quaternion(a), to_quaternion(b), t);
    return {q.x, q.y, q.z, q.w};
  }
  for (std::size_t i = 0; i < width; ++i) {
    result[i] += blend == Blend::linear ? (b[i] - a[i]) * t
                                        : (b[i] - a[i]) * smoothstep(t) +
                                              span * t * (1 - t) * ((1 - t) * a[width + i] - t * a[2 * width + i]);
  }
  return result;
}

void Contents::add_file(const std::filesystem::path& file) {
  if (std::ranges::find(files, file) == files.end()) files.push_back(file);
}

void Contents::note(const std::string& text) {
  const std::string line = fmt::format("{}: {}", path().string(), text);
  if (std::ranges::find(notes, line) == notes.end()) notes.push_back(line);
}

Keys Contents::play(Keys keys, const std::string& owner) {
  if (keys.times.empty() || keys.values.empty() || keys.values.size() % keys.times.size() != 0 ||
      !std::ranges::all_of(keys.values, is_finite) || !std::ranges::all_of(keys.times, is_finite) ||
      !std::ranges::is_sorted(keys.times)) {
    throw Error(fmt::format("the keys of \"{}\" are missing, out of order or NaN; mend them and export again", owner));
  }
  if (keys.times.size() > 1) duration = std::max(duration, keys.times.back());
  return keys;
}

Transform translation(double x, double y, double z) { return {1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1}; }

Transform scaling(double x, double y, double z) {
  // A scale of 0 would leave a light with no direction, and a flattened mesh with no inverse.
  const auto some = [](double scale) { return scale == 0 ? 1e-9 : scale; };
  return {some(x), 0, 0, 0, 0, some(y), 0, 0, 0, 0, some(z), 0, 0, 0, 0, 1};
}

Transform rotation(const std::vector<double>& quaternion) {
  return Transform(to_quaternion(quaternion.data()).GetMatrix());
}

ModelLight make_light(std::string name, LightType kind, Color color, double intensity, double inner, double outer) {
  const double peak = std::max(0.0, std::ranges::max(color));
  for (double& part : color) part = peak > 0 ? std::max(0.0, part) / peak : 1;
  ModelLight light{.name = std::move(name), .type = kind, .color = color, .intensity = intensity * peak};
  if (kind == LightType::spot) {
    // A right angle rounded to a float is a little more, and its tangent negative.
    outer = std::min(outer, std::numbers::pi / 2);
    light.fov = 2 * outer / kRadians;
    light.edge_fade = inner < outer ? 1 - std::tan(std::max(inner, 0.0)) / std::tan(outer) : 0;
  }
  return light;
}

}  // namespace model

struct Model::State : model::Contents {
  std::mutex mutex;
  std::vector<std::pair<model::Posture, std::shared_ptr<const Mesh>>> last;  // for each placement
};

Model::Model(const std::filesystem::path& path) : state_(std::make_shared<State>()) {
  const model::Read read = model::reader_for(path);
  if (read == nullptr) {
    throw Error(path.string() + " is of no known format; export it as .gltf, .glb, .fbx, .obj or .ply");
  }
  const std::string bytes = model::read_bytes(path);
  if (trim(bytes).empty()) throw Error(path.string() + " is empty; export or copy it again");
  state_->files = {path};
  try {
    read(*state_, bytes);
    model::check_transforms(*state_);
  } catch (const Error& cause) {
    throw Error(fmt::format("cannot read {}: {}", path.string(), cause.what()));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& cause) {
    throw Error(fmt::format("{} is truncated, damaged or not a {} file; export or copy it again ({})", path.string(),
                            path.extension().string(), first_line(cause.what())));
  }
  if (!state_->has_faces && state_->cameras.empty() && state_->lights.empty()) {
    throw Error(path.string() + " has no faces, cameras or lights; check what was selected, and export it again");
  }
  state_->last.resize(state_->placements.size());
}

bool Model::is_model(const std::filesystem::path& path) { return model::reader_for(path) != nullptr; }

std::vector<Instance> Model::instances_at(double seconds) const {
  const std::vector<model::Transform> worlds = model::worlds_at(state_->nodes, seconds);
  const std::scoped_lock lock(state_->mutex);
  std::vector<Instance> instances;
  for (const model::Placement& placed : state_->placements) {
    model::Posture posture = model::posture_at(placed, state_->nodes[placed.node], worlds, seconds);
    auto& [last_posture, mesh] = state_->last[instances.size()];
    if (!mesh || posture != last_posture) {
      mesh = model::deform(*placed.shape, posture);
      last_posture = std::move(posture);
    }
    instances.push_back({mesh, placed.shape->bones.empty() ? model::to_matrix(worlds[placed.node]) : kIdentity});
  }
  return instances;
}

std::vector<ModelCamera> Model::cameras_at(double seconds) const {
  return model::attached_at(state_->cameras, state_->nodes, seconds);
}

std::vector<ModelLight> Model::lights_at(double seconds) const {
  return model::attached_at(state_->lights, state_->nodes, seconds);
}

bool Model::has_meshes() const { return !state_->placements.empty(); }
double Model::duration() const { return state_->duration; }
UpAxis Model::up() const { return state_->up; }
const std::vector<std::filesystem::path>& Model::files() const { return state_->files; }
const std::vector<std::string>& Model::notes() const { return state_->notes; }

}  // namespace tyndall::io
