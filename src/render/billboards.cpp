#include "render/billboards.h"

#include <algorithm>
#include <optional>

#include "methods/billboard/placement.h"
#include "optics/frustum.h"
#include "render/arguments.h"
#include "render/glitter.h"
#include "render/maps.h"
#include "render/viewpoint.h"

namespace tyndall {
namespace {

// The geometric mean over the surfaces in view. One more, at a likely depth, keeps it smooth as the last leaves. That
// depth has a unit, so it counts only where they are few.
double mean_depth(Backend& backend, const Scene& scene) {
  const double far = std::clamp(scene.medium.far, 1e-6, 1e9);
  const DepthImage depth{scene.plate.depth.image, camera_depth_decoder(scene)};
  run_step(backend, AverageDepth{depth, single(far), backend.make_counters(2)},
           {0, 0, AverageDepth::kSide, AverageDepth::kSide});
  const std::span<const int> sums = backend.read_counters();
  const double weight = std::max(1 - sums[0] / 16., 0.);
  return std::exp((1. * sums[1] / AverageDepth::kPerLog + weight * std::log(std::min(far / 2, 20.))) /
                  (sums[0] + weight));
}

SceneScale extent_of(Backend& backend, const Scene& scene) {
  const Billboards& all = scene.billboards;
  const double ahead = all.ahead ? *all.ahead : mean_depth(backend, scene);
  const Frustum camera(scene);
  // Through a long lens, the box must still have some depth.
  const double width = 2 * length(camera.window.right);
  return {all.size.value_or(camera.parallel ? width : std::max(std::abs(ahead), 1e-6) * std::max(width, 0.5)), ahead};
}

// The first light of a group stands for it.
int group_of(const Scene& scene, const std::string& name) {
  return static_cast<int>(std::ranges::find(scene.lights, name, &Light::group) - scene.lights.begin());
}

// Whether all of it is beyond one side of what the camera sees.
bool is_out_of_view(const PlacedBeam& beam, const Viewpoint& view, const Pose& eye) {
  const Double3 top = beam.foot + beam.along;
  const Double3 narrowed = beam.across * (1 - beam.taper);
  std::array<bool, 5> beyond{true, true, true, true, true};
  for (const Double3 corner : {beam.foot + beam.across, beam.foot - beam.across, top + narrowed, top - narrowed}) {
    const double depth = dot(corner - eye.position, eye.forward);
    const Double3 place = view.place_of(corner);
    // Behind the eye, a projection changes sides.
    const double sign = view.parallel() ? 1 : depth;
    const std::array heights = {depth, sign * (place.x + 1), sign * (place.y + 1), sign * (view.width() - place.x),
                                sign * (view.height() - place.y)};
    for (std::size_t i = 0; i < beyond.size(); ++i) beyond[i] = beyond[i] && heights[i] < 0;
  }
  return std::ranges::count(beyond, true) > 0;
}

struct SeenQuad {
  Quad quad;
  double distance;  // of its plane, which orders parallel planes exactly
};

// Nothing if it is edge on.
std::optional<SeenQuad> seen_from(const Viewpoint& view, const PlacedBeam& beam) {
  const Double3 normal = cross(beam.across, beam.along);
  const double area = length(normal);
  const Double3 eye = view.point_at({0, 0, 0});
  const double facing = dot(normal, view.parallel() ? view.point_at({0, 0, 1}) - eye : beam.foot - eye);
  if (!std::isnormal(facing)) return {};
  const Double3 away = normal * std::copysign(1 / area, facing);
  const std::array duals = {cross(beam.along, normal) * (1 / area / area),
                            cross(normal, beam.across) * (1 / area / area)};

  // Where a pixel's ray meets the plane, in homogeneous form. That is linear in the pixel, so three fix it.
  const auto meet = [&](double x, double y) -> std::array<double, 4> {
    const Double3 start = view.point_at({x, y, 0});
    const Double3 ray = view.point_at({x, y, 1}) - start;
    const double weight = dot(away, ray);
    const double depth = dot(away, beam.foot - start);
    const Double3 point = (start - beam.foot) * weight + ray * depth;
    return {weight, dot(duals[0], point), dot(duals[1], point), depth};
  };
  const auto corner = meet(0, 0);
  const auto right = meet(view.width(), 0);
  const auto below = meet(0, view.height());
  const auto affine = [&](int i) -> Affine {
    return {{single((right[i] - corner[i]) / view.width()), single((below[i] - corner[i]) / view.height())},
            single(corner[i])};
  };
  return SeenQuad{{affine(0), affine(1), affine(2), affine(3), single(beam.taper)}, corner[3]};
}

void dress(Quad& quad, const PlacedBeam& beam, const Scene& scene, const Viewpoint& view, double nearest) {
  quad.color = single(to_double3(beam.color));
  quad.alpha = single(beam.alpha);
  const double offset = beam.stripe_offset - scene.billboards.stripes.scroll * scene.time;
  quad.stripe_origin = static_cast<int>(static_cast<std::int64_t>(std::floor(offset)));
  quad.stripe_offset = single(offset - std::floor(offset));

  // Dust lies flat to the picture at the beam's middle, so motes are round however steeply the quad leans.
  const Pose eye(scene.camera.matrix);
  Double3 middle = beam.foot + beam.along * 0.5;
  middle = middle + eye.forward * std::max(nearest - dot(middle - eye.position, eye.forward), 0.);
  const Double3 place = view.place_of(middle);
  const auto cells = [&](Double3 step) { return length(view.point_at(place + step) - middle) / scene.dust.size; };
  const Pair per_pixel{cells({1, 0, 0}), -cells({0, 1, 0})};
  quad.dust_x = {{single(per_pixel[0])}, single(beam.dust_offset[0] - place.x * per_pixel[0])};
  quad.dust_y = {{0, single(per_pixel[1])}, single(beam.dust_offset[1] - place.y * per_pixel[1])};
}

CookieMap load_stripes(Backend& backend, const ImageView& image) {
  if (image.empty()) return {};
  const Rect size{0, 0, image.width + 2, image.height + 2};
  float* const texels = backend.reserve(Store::stripes, std::size_t{2} * size.width * size.height);
  run_step(backend, MakeRepeating{image, texels}, size);
  return {texels, image.width, image.height, 1, {}, {}};
}

// All but the quads themselves.
DrawQuads make_masks(Backend& backend, const Scene& scene, double size, const float* worley) {
  const Billboards& all = scene.billboards;
  DrawQuads draw;
  draw.view = make_beam(scene, {}).view;
  draw.depth = holdout_depth(scene);
  draw.sides = Ramp::over(0, all.fade.sides);
  draw.ends = Ramp::over(0, all.fade.ends);
  draw.camera = Ramp::over(all.fade.near.value_or(size / 7), all.fade.camera.value_or(size / 7));
  draw.surface = Ramp::over(0, all.fade.depth.value_or(size / 20));
  draw.stripes = load_stripes(backend, all.stripes.image);
  draw.stripe_frequency = single(all.stripes.frequency.value_or(all.stripes.image.empty() ? 5 : 1));
  draw.stripe_strength = single(all.stripes.strength);
  draw.shadow = single(all.shadow);
  draw.toon = single(all.toon);
  draw.dust = flat_dust(scene, worley);
  draw.hides = all.blend == Blend::alpha;
  return draw;
}

Bins make_bins(Backend& backend, const Quad* quads, int count, const ImageView& frame) {
  constexpr int kWidestVector = 16;
  const int columns = (frame.width - 1) / Bins::kWidth + 1;
  Bins bins{quads, count, nullptr, (columns + kWidestVector - 1) / kWidestVector * kWidestVector};
  const int rows = ((frame.height - 1) / Bins::kHeight + 1) * bins.words();
  bins.bits = reinterpret_cast<int*>(backend.reserve(Store::quad_bins, std::size_t{1} * rows * bins.columns));
  run_step(backend, BinQuads{bins}, {0, 0, columns, rows});
  return bins;
}

SheetMaps make_maps(Backend& backend, int count, int resolution) {
  constexpr double kMostTexels = 1 << 28;  // 2 GiB
  SheetMaps maps{nullptr, resolution, resolution / 2};
  const int texels = maps.columns * maps.rows;
  if (1. * texels * count > kMostTexels) {
    throw InvalidParameter("billboards.resolution", "is too high for the " + std::to_string(count) +
                                                        " beams in view; lower it, or billboards.count");
  }
  maps.texels = backend.reserve(Store::quad_light, std::size_t{2} * texels * count);
  backend.run(Transfer{.to = {maps.texels, 2 * texels, count, 1}}, {0, 0, 2 * texels, count});
  return maps;
}

}  // namespace

BillboardSet::BillboardSet(Backend& backend, const Scene& scene, const float* worley)
    : backend_(&backend), scene_(&scene), first_sheets_{0} {
  const SceneScale extent = extent_of(backend, scene);
  const Viewpoint view(scene);
  const Pose eye(scene.camera.matrix);
  std::vector<Sheet> sheets;
  std::vector<SeenQuad> seen;
  for (const Light& light : scene.lights) {
    const int group = group_of(scene, light.group);
    for (const PlacedBeam& beam : place_beams(scene, light, extent)) {
      if (beam.alpha * light.intensity * light.dimmer == 0 || is_out_of_view(beam, view, eye)) continue;
      const std::optional<SeenQuad> found = seen_from(view, beam);
      if (!found) continue;
      Quad& quad = seen.emplace_back(*found).quad;
      dress(quad, beam, scene, view, extent.size / 7);
      quad.sheet = static_cast<int>(sheets.size());
      quad.group = group;
      sheets.push_back({single(beam.foot - eye.position), single(beam.across), single(beam.along), quad.taper});
    }
    first_sheets_.push_back(static_cast<int>(sheets.size()));
  }
  if (sheets.empty()) return;

  std::ranges::stable_sort(seen, {}, &SeenQuad::distance);
  std::vector<Quad> quads(seen.size());
  std::ranges::transform(seen, quads.begin(), &SeenQuad::quad);
  float* const records = backend.reserve(Store::quads, floats_of(sheets).size() + floats_of(quads).size());
  float* const after = records + floats_of(sheets).size();
  backend.upload(records, floats_of(sheets));
  backend.upload(after, floats_of(quads));
  sheets_ = reinterpret_cast<const Sheet*>(records);
  draw_ = make_masks(backend, scene, extent.size, worley);
  draw_.maps = make_maps(backend, first_sheets_.back(), scene.billboards.resolution);
  draw_.bins = make_bins(backend, reinterpret_cast<const Quad*>(after), first_sheets_.back(), scene.plate.depth.image);
}

bool BillboardSet::light(std::size_t index, const Source& source, Beam beam, int* nans) {
  const int first = first_sheets_[index];
  const int count = first_sheets_[index + 1] - first;
  if (count == 0) return false;
  load_shadow(*backend_, source.light, nans, beam);
  load_cookies(*backend_, source.light, beam);
  // The maps are smoothed as they are drawn, so a wide filter would add only cost.
  beam.shadow.softness = std::clamp(beam.shadow.softness, 0.5F, 3.F);
  // The light's colour and falloff are each beam's own.
  beam.power = {1, 1, 1};
  beam.shaping.spread_power = 0;
  const BeamSpace space = space_of(*scene_, source.light);
  const Double3 eye = Pose(scene_->camera.matrix).position - space.origin;
  const auto row = [&](Double3 axis) { return Affine{single(axis), single(dot(eye, axis))}; };
  SheetMaps maps = draw_.maps;
  maps.texels = maps.of(first);
  for (const Beam& part : parts_of(beam, source)) {
    // It has the very points of the portion before.
    if (part.portion == Portion::after) continue;
    run_step(*backend_, LightSheets{part, {row(space.x), row(space.y), row(space.z)}, sheets_ + first, maps},
             {0, 0, maps.columns * maps.rows, count});
  }
  return true;
}

void BillboardSet::draw(Drawn drawn, const std::string* group, const MutableImageView& target,
                        const Rect& region) const {
  if (sheets_ == nullptr) return;
  DrawQuads pass = draw_;
  pass.drawn = drawn;
  pass.group = group == nullptr ? -1 : group_of(*scene_, *group);
  pass.target = target;
  // Runs keep within tiles only if they start from a tile's edge.
  const int ragged = std::min(-region.x & (Bins::kWidth - 1), region.width);
  if (ragged > 0) run_step(*backend_, pass, {region.x, region.y, ragged, region.height});
  if (ragged < region.width)
    run_step(*backend_, pass, {region.x + ragged, region.y, region.width - ragged, region.height});
}

void hide_share(Backend& backend, const ImageView& share, const MutableImageView& target, const Rect& region) {
  run_step(backend, HideShare{share, target}, region);
}

}  // namespace tyndall
