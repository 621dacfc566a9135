#include "render/glitter.h"

#include <vector>

#include "optics/frustum.h"
#include "render/arguments.h"

namespace tyndall {
namespace {

// Each layer's right and up, as the gradients of a point's place in cells. `to_space` gives a gradient as the kernels
// have it, in a space with this origin.
template <class ToSpace>
DustField make_field(const Scene& scene, const float* worley, const std::array<std::array<Double3, 2>, 2>& planes,
                     Double3 origin, ToSpace to_space) {
  // The second layer is turned and smaller, so that the two never repeat together.
  constexpr std::array<std::array<Pair, 2>, 2> kTurns = {{{{{1, 0}, {0, 1}}}, {{{0.93, 0.61}, {-0.61, 0.93}}}}};
  const Dust& dust = scene.dust;
  const auto ramp = [](const Pair& edges) { return Ramp::over(edges[0], edges[1] - edges[0]); };
  DustField field{
      worley, {}, {}, ramp(dust.threshold), ramp(dust.sparkle_threshold), single(dust.amount), single(dust.sparkles)};
  for (int i = 0; i < 2; ++i) {
    const Pair& scroll = i == 0 ? dust.scroll : dust.second_scroll;
    const auto row = [&](const Pair& turn) -> Affine {
      const Double3 gradient = (planes[i][0] * turn[0] + planes[i][1] * turn[1]) * (1. / MakeWorley::kCells);
      const double moved = (scroll[0] * turn[0] + scroll[1] * turn[1]) * scene.time / MakeWorley::kCells;
      return {to_space(gradient), single(std::remainder(dot(gradient, origin) - moved, 1))};
    };
    field.x[i] = row(kTurns[i][0]);
    field.y[i] = row(kTurns[i][1]);
  }
  return field;
}

}  // namespace

const float* make_worley(Backend& backend, const Dust& dust) {
  if (dust.amount == 0 && dust.sparkles == 0) return nullptr;
  constexpr int kSide = MakeWorley::kSide + 2;
  float* const texels = backend.reserve(Store::worley, std::size_t{2} * kSide * kSide);
  run_step(backend, MakeWorley{texels}, {0, 0, kSide, kSide});
  return texels;
}

DustField flat_dust(const Scene& scene, const float* worley) {
  const std::array plane = {kWorldAxes[0], kWorldAxes[1]};
  return make_field(scene, worley, {plane, plane}, {0, 0, 0}, [](Double3 gradient) { return single(gradient); });
}

void add_dust(Backend& backend, const Scene& scene, const Light& light, const Beam& beam, const float* worley,
              const MutableImageView& target, const Rect& region) {
  // In space a layer's dots are rods. The two sets lie at right angles, so they meet in round motes.
  const Dust& dust = scene.dust;
  const auto up = static_cast<std::size_t>(likely_up(scene));
  const auto axis = [&](std::size_t after) { return kWorldAxes.at((up + after) % 3) * (1 / dust.size); };
  const BeamSpace space = space_of(scene, light);
  const DustField field = make_field(scene, worley, {{{axis(1), axis(0)}, {axis(2), axis(0)}}}, space.origin,
                                     [&](Double3 gradient) { return space.direction(gradient); });
  const DepthImage depth = holdout_depth(scene);
  const double reach = std::min(dust.reach, scene.medium.far - scene.medium.near);
  const double pixel = beam.view.pixel_angle * (beam.view.parallel ? scene.camera.width : 1) / dust.size;
  run_step(backend, AddDust{beam, field, depth, dust.shells, single(reach / dust.shells), single(pixel), target},
           region);
}

void add_bloom(Backend& backend, const Scene& scene, const ImageView& light, const MutableImageView& target,
               const Rect& region) {
  // Each level has an equal share, but the last only a part of one, so that the radius can be animated.
  const double octaves = std::log2(std::max(scene.bloom.radius * display_window_of(scene.plate).width, 2.));
  std::vector<MutableImageView> levels;
  std::size_t floats = 0;
  for (int i = 1; i < octaves + 1; ++i) {
    const auto size = [&](int whole) { return ((whole - 1) >> i) + 1; };
    levels.push_back({nullptr, size(light.width), size(light.height), 3});
    floats += levels.back().row_stride * levels.back().height;
  }
  const auto whole = [](const MutableImageView& image) { return Rect{0, 0, image.width, image.height}; };
  float* memory = backend.reserve(Store::bloom, floats);
  ImageView finer = light;
  for (MutableImageView& level : levels) {
    level.data = memory;
    memory += level.row_stride * level.height;
    run_step(backend, Halve{finer, level}, whole(level));
    finer = level.read_only();
  }
  for (std::size_t i = levels.size() - 1; i > 0; --i) {
    const float share = single(std::min(octaves - static_cast<double>(i), 1.));
    run_step(backend, AddDoubled{levels[i].read_only(), levels[i - 1], share}, whole(levels[i - 1]));
  }
  run_step(backend, AddDoubled{levels[0].read_only(), target, single(scene.bloom.strength / octaves)}, region);
}

}  // namespace tyndall
