#include "io/tools/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

#include "io/camera/pose.h"
#include "io/shot/document.h"
#include "scene/table.h"

namespace tyndall::io {
namespace {

constexpr int kSamples = 6000;
constexpr double kDepthTolerance = 2e-3;  // relative; half floats are good to 1e-3
// Filtered edges, and casters that only one of the two sees, give a few.
constexpr double kMostConflicts = 0.05;
constexpr int kFewestMatches = 30;

constexpr auto kKindNames = std::to_array({"planar", "radial", "inverse"});

struct Tally {
  int agreements = 0;
  int conflicts = 0;

  [[nodiscard]] double conflict_share() const { return conflicts / std::max<double>(agreements + conflicts, 1); }
  [[nodiscard]] bool sound() const { return agreements >= kFewestMatches && conflict_share() <= kMostConflicts; }
  [[nodiscard]] int score() const { return agreements - conflicts; }
};

Tally tally(const Viewpoint& from, const Viewpoint& to) {
  Tally sum;
  for (const Sighting& surface : survey_surfaces(from, kSamples)) {
    const Match found = match(surface, to);
    sum.agreements += found == Match::agrees ? 1 : 0;
    sum.conflicts += found == Match::conflicts ? 1 : 0;
  }
  return sum;
}

// Both ways, since a surface misplaced behind the other's only looks like shadow. The scene has one light.
Tally tally(const Scene& scene) {
  const Viewpoint camera(scene);
  const Viewpoint light(scene.lights.front());
  const Tally there = tally(camera, light);
  const Tally back = tally(light, camera);
  return {there.agreements + back.agreements, there.conflicts + back.conflicts};
}

std::string looks_like(DepthKind kind, const char* what, const std::string& key) {
  const auto index = static_cast<std::size_t>(kind);
  return fmt::format("{} looks like {} depth; set {} = \"{}\"", what, kKindNames.at(index), key, kDepthKinds.at(index));
}

std::vector<DepthKind> other_kinds(const DepthMap& map) {
  if (map.kind == DepthKind::position) return {};
  std::vector kinds = {DepthKind::z, DepthKind::distance};
  if (map.range == Pair{} || std::ranges::min(map.range) > 0) kinds.push_back(DepthKind::inverse);
  std::erase(kinds, map.kind);
  return kinds;
}

// Tries the usual mistakes, the likeliest kind first, and keeps the remedy under which most agrees.
class Detective {
 public:
  // A remedy must beat `agreements`.
  Detective(const Scene& scene, int agreements) : scene_(scene), best_(agreements) {}

  std::optional<std::string> solve() {
    try_kinds();
    if (!remedy_) try_axes();
    if (!remedy_) try_lenses();
    return remedy_;
  }

 private:
  using Change = std::function<std::string(Scene&)>;

  // Returns the share that agrees.
  double attempt(const Change& change) {
    Scene changed = scene_;
    const std::string remedy = change(changed);
    const Tally result = tally(changed);
    if (result.sound() && result.score() > best_) {
      best_ = result.score();
      remedy_ = remedy;
    }
    return 1. * result.agreements / (result.agreements + result.conflicts + kFewestMatches);
  }

  void try_kinds() {
    const auto plate = [](Scene& s, DepthKind kind) {
      return looks_like(s.plate.depth.kind = kind, "the depth pass", "plate.depth.kind");
    };
    const auto map = [](Scene& s, DepthKind kind) {
      return looks_like(s.lights[0].shadow.kind = kind, "the shadow map", "its shadow.kind");
    };
    for (const DepthKind kind : other_kinds(scene_.plate.depth)) attempt([&](Scene& s) { return plate(s, kind); });
    for (const DepthKind kind : other_kinds(scene_.lights[0].shadow)) attempt([&](Scene& s) { return map(s, kind); });
    if (remedy_) return;
    for (const DepthKind a : other_kinds(scene_.plate.depth)) {
      for (const DepthKind b : other_kinds(scene_.lights[0].shadow)) {
        attempt([&](Scene& s) { return plate(s, a) + ". Also, " + map(s, b); });
      }
    }
  }

  void try_axes() {
    for (const bool of_light : {true, false}) {
      const auto change = [&](const char* problem, const std::function<Matrix(const Pose&)>& mend) {
        attempt([&](Scene& s) {
          Matrix& matrix = of_light ? s.lights[0].matrix : s.camera.matrix;
          matrix = mend(Pose(matrix));
          return fmt::format("the {}'s matrix {}", of_light ? "light" : "camera", problem);
        });
      };
      change("looks down +Z; negate its third column",
             [](const Pose& p) { return matrix_from(p.position, p.right, p.up, p.forward * -1); });
      change("faces backward; negate its first and third columns",
             [](const Pose& p) { return matrix_from(p.position, p.right * -1, p.up, p.forward * -1); });
      change("has Y down and Z forward; negate its second and third columns",
             [](const Pose& p) { return matrix_from(p.position, p.right, p.up * -1, p.forward * -1); });
      change("is mirrored; negate its first column",
             [](const Pose& p) { return matrix_from(p.position, p.right * -1, p.up, p.forward); });
      change("is upside down; negate its second column",
             [](const Pose& p) { return matrix_from(p.position, p.right, p.up * -1, p.forward); });
      const auto turned = [](const Pose& p, Double3 v) {
        return Double3{dot(v, p.right), dot(v, p.up), -dot(v, p.forward)};
      };
      change("looks like world-to-camera; invert it", [&](const Pose& p) {
        return matrix_from(turned(p, p.position * -1), turned(p, {1, 0, 0}), turned(p, {0, 1, 0}),
                           turned(p, {0, 0, -1}));
      });
      const auto in_world = [](const auto& map) {
        return [map](const Pose& p) { return matrix_from(map(p.position), map(p.right), map(p.up), map(p.forward)); };
      };
      change("is for a Y-up world, and the rest for Z-up", in_world([](Double3 v) { return Double3{v.x, -v.z, v.y}; }));
      change("is for a Z-up world, and the rest for Y-up", in_world([](Double3 v) { return Double3{v.x, v.z, -v.y}; }));
    }
  }

  // From a quarter to four times as wide, then more finely about the best.
  void search(const std::function<std::string(Scene&, double)>& widen) {
    double centre = 0;
    for (const auto& [reach, step] : {std::pair(140, 0.01), std::pair(10, 0.001)}) {
      std::pair<double, double> best = {-1, 0};
      for (int k = -reach; k <= reach; ++k) {
        const double power = centre + k * step;
        best = std::max(best, {attempt([&](Scene& s) { return widen(s, std::exp(power)); }), power});
      }
      centre = best.second;
    }
  }

  void try_lenses() {
    search([](Scene& s, double factor) {
      Light& light = s.lights[0];
      if (light.type == LightType::sun)
        return fmt::format("the map fits a width of about {:.3g}; set the light's", light.width *= factor);
      return fmt::format("the map fits a fov of about {:.3g}; set the light's",
                         light.fov = fov_of(width_of(light.fov) * factor));
    });
    search([](Scene& s, double factor) {
      Camera& camera = s.camera;
      if (camera.type == CameraType::orthographic)
        return fmt::format("the depth pass fits a camera.width of about {:.3g}", camera.width *= factor);
      camera.focal /= factor;
      return fmt::format("the depth pass fits a camera.focal of about {:.3g}, which is a fov of {:.3g}", camera.focal,
                         fov_of(camera.aperture / camera.focal));
    });
  }

  const Scene& scene_;
  int best_;
  std::optional<std::string> remedy_;
};

Finding judge_light(Scene scene, std::size_t index, bool& confirmed) {
  scene.lights = {scene.lights[index]};
  if (scene.lights[0].shadow.image.empty()) {
    return {scene.lights[0].zones.empty() ? "it has no shadow map to compare"
                                          : "its shadows are made here, so there is no file to compare"};
  }
  if (scene.lights[0].type == LightType::point) return {"a cube of shadow maps is not compared"};

  const Tally found = tally(scene);
  confirmed = confirmed || found.sound();
  if (found.sound()) {
    return {fmt::format("its shadow map agrees with the depth pass at {:.1f} % of {} points that both should see",
                        100 - 100 * found.conflict_share(), found.agreements + found.conflicts)};
  }
  const bool meet = found.agreements + found.conflicts >= kFewestMatches;
  const std::string symptom = meet ? fmt::format("its shadow map and the depth pass disagree at {:.0f} % of points",
                                                 100 * found.conflict_share())
                                   : "its shadow map and the depth pass have no surface in common";
  if (const auto remedy = Detective(scene, found.agreements).solve()) return {symptom + ": " + *remedy, true};
  // All that the light sees is where the camera sees it, and the camera sees more.
  const Tally seen = tally(Viewpoint(scene.lights[0]), Viewpoint(scene));
  if (seen.sound() && found.conflict_share() < 0.8) {
    confirmed = true;
    return {
        "its shadow map agrees with the depth pass, but the camera also sees surfaces that cast no shadow, as glass "
        "does"};
  }
  return {symptom + "; check both matrices, their units, and that both show the same frame and objects", true};
}

// The share of places at which five points in a line of the picture lie in a line in the world, as they do on a plane.
double flat_share(const Viewpoint& view) {
  const int stride = std::max(view.width() / 32, 1);
  const double angle = length(view.point_at({2. * stride, 0, 1}) - view.point_at({0, 0, 1}));
  const double tolerance = 0.15 * angle * angle;  // radial depth bends a plane by about angle^2
  int flat = 0;
  int all = 0;
  for (int y = 2 * stride; y < view.height() - 2 * stride; y += stride / 2 + 1) {
    for (int x = 2 * stride; x < view.width() - 2 * stride; x += stride / 2 + 1) {
      if (view.depth(x, y) >= kSkyDepth) continue;
      for (const int across : {0, 1}) {
        const auto nearness = [&](int k) {
          return 1 / view.depth(x + k * stride * across, y + k * stride * (1 - across));
        };
        const auto straight = [&](int k) {
          return std::abs(nearness(-k) + nearness(k) - 2 * nearness(0)) < tolerance * nearness(0);
        };
        flat += straight(1) && straight(2) ? 1 : 0;
        ++all;
      }
    }
  }
  return flat / std::max<double>(all, kFewestMatches);
}

Finding judge_depth(const Scene& scene, bool confirmed) {
  const Viewpoint view(scene);
  if (scene.plate.depth.kind == DepthKind::position && !view.sees_own_positions()) {
    return {"its positions are not where the camera sees them; check the camera, and that they are the world's", true};
  }
  double least = kInfinity;
  double most = 0;
  for (const Sighting& surface : survey_surfaces(view, kSamples)) {
    least = std::min(least, surface.depth);
    most = std::max(most, surface.depth);
  }
  if (most == 0) return {"it is all sky; check its channel", true};
  const double own = flat_share(view);
  for (const DepthKind kind :
       confirmed || view.parallel() ? std::vector<DepthKind>() : other_kinds(scene.plate.depth)) {
    Scene changed = scene;
    changed.plate.depth.kind = kind;
    if (flat_share(Viewpoint(changed)) < 2 * own + 0.03) continue;
    return {"flat surfaces come out bent: " + looks_like(kind, "this", "plate.depth.kind"), true};
  }
  if (!confirmed && most <= 1 && scene.plate.depth.range == Pair{} && scene.plate.depth.kind != DepthKind::inverse) {
    return {"nothing is deeper than 1: this looks like normalised or inverse depth; set plate.depth.range or kind",
            true};
  }
  return {fmt::format("surfaces lie from {:.4g} to {:.4g} in front of the camera{}", least, most,
                      confirmed || view.parallel() ? "" : "; no shadow map confirms its kind")};
}

}  // namespace

Sighting sight(const Viewpoint& view, int x, int y) {
  const double depth = view.depth(x, y);
  const auto [least, most] =
      std::minmax({view.depth(x - 1, y), view.depth(x + 1, y), view.depth(x, y - 1), view.depth(x, y + 1)});
  return {view.point_at({1. * x, 1. * y, depth}), depth, std::max(most - depth, depth - least)};
}

std::vector<Sighting> survey_surfaces(const Viewpoint& view, int count) {
  std::vector<Sighting> surfaces;
  const int step = std::max(static_cast<int>(std::sqrt(1. * view.width() * view.height() / count)), 1);
  for (int y = step / 2; y < view.height(); y += step) {
    for (int x = step / 2; x < view.width(); x += step) {
      if (view.depth(x, y) < kSkyDepth) surfaces.push_back(sight(view, x, y));
    }
  }
  return surfaces;
}

Match match(const Sighting& surface, const Viewpoint& other) {
  const Double3 place = other.place_of(surface.point);
  if (!(place.z > 0 && place.x >= 0 && place.y >= 0 && place.x <= other.width() - 1 && place.y <= other.height() - 1)) {
    return Match::unknown;
  }
  const int x = static_cast<int>(place.x);
  const int y = static_cast<int>(place.y);
  const auto [least, most] =
      std::minmax({other.depth(x, y), other.depth(x + 1, y), other.depth(x, y + 1), other.depth(x + 1, y + 1)});
  const double tolerance = kDepthTolerance * std::max(place.z, surface.depth);
  if (place.z > most + tolerance) return Match::hidden;
  // Across an edge, any depth would agree.
  if (place.z >= least - tolerance) return most - least < 0.05 * place.z ? Match::agrees : Match::unknown;
  // Beside an edge of either picture, a sliver may have fallen between the other's pixels.
  const bool on_edge = surface.spread > 0.05 * surface.depth || sight(other, x, y).spread > 0.05 * least ||
                       sight(other, x + 1, y + 1).spread > 0.05 * least;
  return on_edge || place.z > least - tolerance - surface.spread ? Match::unknown : Match::conflicts;
}

std::string light_label(const Scene& scene, std::size_t index) {
  return scene.lights[index].name.empty() ? item_key("light", index) : "light " + scene.lights[index].name;
}

std::vector<std::string> judge(const Scene& scene, std::span<const Finding> others) {
  std::vector<std::string> lines(1);
  bool confirmed = false;
  bool wrong = false;
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    const Finding finding = judge_light(scene, i, confirmed);
    // A large source is several lights of one name.
    if (const std::string line = light_label(scene, i) + ": " + finding.text; line != lines.back())
      lines.push_back(line);
    wrong = wrong || finding.wrong;
  }
  for (const Finding& finding : others) {
    lines.push_back(finding.text);
    wrong = wrong || finding.wrong;
  }
  const Finding depth = judge_depth(scene, confirmed);
  lines.front() = "depth pass: " + depth.text;
  lines.emplace_back(wrong || depth.wrong ? kMisaligned : "verdict: nothing looks wrong");
  return lines;
}

}  // namespace tyndall::io
