#include "shadows/shadows.h"

#include <tbb/parallel_for.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <numbers>

#include "optics/parts.h"
#include "shadows/relief.h"
#include "tyndall/error.h"

namespace tyndall {
namespace {

using SharedWorld = std::shared_ptr<const World>;

constexpr float kSky = std::numeric_limits<float>::infinity();

// All that a map was made from.
struct Key {
  std::vector<double> numbers;

  Key& operator<<(double number) {
    numbers.push_back(number);
    return *this;
  }
  Key& operator<<(Double3 a) { return *this << a.x << a.y << a.z; }
  Key& operator<<(const HalfSpace& side) { return *this << to_double3(side.normal) << side.offset; }
  Key& operator<<(const SharedWorld& world) { return *this << (world ? static_cast<double>(world->version()) : 0); }
  Key& operator<<(const DepthMap& map) {
    return *this << static_cast<double>(map.image.version) << static_cast<double>(map.kind) << map.range[0]
                 << map.range[1];
  }
  Key& operator<<(const Frustum& frustum) {
    const auto& [pose, window, parallel] = frustum;
    return *this << pose.position << pose.right << pose.up << pose.forward << window.centre << window.right << window.up
                 << (parallel ? 1 : 0);
  }
  Key& operator<<(const std::vector<Card>& cards) {
    for (const auto& [corner, across, up, matte, color, opacity] : cards) {
      *this << corner << across << up << static_cast<double>(matte.version) << to_double3(color) << opacity;
    }
    return *this << static_cast<double>(cards.size());
  }
};

// Smaller sources on a sunflower's spiral, which together have the whole one's middle and spread.
std::vector<Light> divide_source(const Light& light, int count) {
  const bool sun = light.type == LightType::sun;
  const double radius = source_radius(light);
  if (count == 1 || radius == 0) return {light};
  const Pose pose(light.matrix);
  std::vector<Double3> shifts(count);
  Double3 middle{};
  for (int i = 0; i < count; ++i) {
    shifts[i] = turned(pose.right, pose.forward, i * 360 / std::numbers::phi) * std::sqrt(i + 0.5);
    middle = middle + shifts[i] * (1. / count);
  }
  double spread = 0;
  for (const Double3& shift : shifts) spread += dot(shift - middle, shift - middle) / count;
  std::vector<Light> lights(count, light);
  for (int i = 0; i < count; ++i) {
    const Double3 shift = (shifts[i] - middle) * (radius * std::sqrt((1 - 1. / count) / (2 * spread)));
    const auto tilted = [&](Double3 axis) {
      return turned(axis, unit(cross(pose.forward, shift)), std::atan(length(shift)) / kRadians);
    };
    lights[i].matrix = sun ? matrix_from(pose.position, tilted(pose.right), tilted(pose.up), tilted(pose.forward))
                           : matrix_from(pose.position + shift, pose.right, pose.up, pose.forward);
    lights[i].intensity /= count;
    lights[i].angle /= std::sqrt(count);
    lights[i].radius /= std::sqrt(count);
  }
  return lights;
}

// The rays are those that the file was rendered along.
void copy_file(const Light& light, const RayGrid& grid, const MutableImageView& depth) {
  const Viewpoint file(light);
  tbb::parallel_for(0, grid.height, [&](int y) {
    for (int x = 0; x < grid.width; ++x) {
      const Double3 place = file.place_of(grid.ray(x, y).at(1));
      *depth.at(x, y) = file.depth(static_cast<int>(std::lround(place.x)), static_cast<int>(std::lround(place.y)));
    }
  });
}

bool is_all_sky(const ImageView& depth) {
  return std::all_of(depth.data, depth.at(0, depth.height), [](float value) { return value >= kSkyDepth; });
}

}  // namespace

std::vector<Triangle> take_solid_triangles(Casters& casters) {
  std::vector<Triangle> triangles;
  for (const Instance& instance : casters.meshes) {
    if (instance.mesh->cutout) continue;
    const auto point = [&](std::uint32_t index) { return to_vector(instance.in_world(instance.mesh->points[index])); };
    for (const auto& [a, b, c] : instance.mesh->triangles) triangles.push_back({point(a), point(b), point(c)});
  }
  std::erase_if(casters.meshes, [](const Instance& instance) { return !instance.mesh->cutout; });
  return triangles;
}

struct Shadows::Blockers {
  const Casters& casters;
  SharedWorld meshes{};
  SharedWorld estimate{};
  std::vector<SharedWorld> files{};  // the light's own map, where it must be seen from elsewhere

  [[nodiscard]] std::vector<Double3> corners() const {
    std::vector<Double3> all;
    for (const SharedWorld& world : {meshes, estimate}) {
      if (world) all.insert(all.end(), world->corners().begin(), world->corners().end());
    }
    for (const auto* cards : {&casters.cards, &casters.openings}) {
      for (const Card& card : *cards)
        all.insert(all.end(), {card.at(0, 0), card.at(1, 0), card.at(0, 1), card.at(1, 1)});
    }
    return all;
  }
};

std::vector<SharedWorld> Shadows::known_worlds() const {
  std::vector<SharedWorld> worlds;
  for (const ShadowCache* cache : {&used_, &std::as_const(cache_)}) {
    worlds.insert(worlds.end(), cache->worlds.begin(), cache->worlds.end());
    for (const auto& [key, world] : cache->reliefs) worlds.push_back(world);
  }
  return worlds;
}

SharedWorld Shadows::world_of(const std::vector<Instance>& instances) {
  if (instances.empty()) return nullptr;
  const std::vector<SharedWorld> known = known_worlds();
  const auto found = std::ranges::find(known, instances, &World::instances);
  SharedWorld world = found != known.end() ? *found : std::make_shared<World>(instances, known);
  if (std::ranges::count(used_.worlds, world) == 0) used_.worlds.push_back(world);
  return world;
}

template <class Value, class Make>
const std::shared_ptr<const Value>& Shadows::fetch(Kept<Value> ShadowCache::* kind, const std::vector<double>& key,
                                                   Make make) {
  Kept<Value>& used = used_.*kind;
  const Kept<Value>& last = cache_.*kind;
  if (!used.contains(key)) used.emplace(key, last.contains(key) ? last.at(key) : std::make_shared<const Value>(make()));
  return used.at(key);
}

SharedWorld Shadows::relief(const Viewpoint& view, const DepthMap& map, const Frustum& frustum, int columns,
                            double thickness) {
  return fetch(&ShadowCache::reliefs, (Key() << map << frustum << columns << thickness).numbers,
               [&] { return World({relief_of(view, columns, thickness)}, known_worlds()); });
}

ImageView Shadows::camera_depth(const Scene& scene, const Casters& casters, const std::optional<HalfSpace>& ground) {
  const ImageView& size = scene.plate.depth.image;
  const RayGrid grid(frustum_of_pixels(scene), size.width, size.height);
  const SharedWorld meshes = world_of(casters.meshes);
  Key key;
  key << grid.frustum << grid.width << grid.height << meshes << casters.cards << ground.value_or(HalfSpace{});
  const auto make = [&] {
    std::vector<MapLayer> layers(1);
    layers[0].depth = Bitmap(grid.width, grid.height, 1, kSky);
    const MutableImageView depth = layers[0].depth.pixels();
    tbb::parallel_for(0, ground ? grid.height : 0, [&](int y) {
      for (int x = 0; x < grid.width; ++x) {
        if (const double crossing = grid.ray(x, y).crossing(*ground); crossing > 0) *depth.at(x, y) = single(crossing);
      }
    });
    if (meshes) meshes->cast(grid, grid.frustum.beyond(0), depth);
    hold_out_cards(grid, casters.cards, depth);
    return layers;
  };
  return fetch(&ShadowCache::maps, key.numbers, make)->front().depth.view();
}

std::shared_ptr<const SoftHoldout> Shadows::hold_out(const Scene& scene, const std::vector<Card>& mattes) {
  const DepthMap& depth = scene.plate.depth;
  const std::vector<double> key =
      (Key() << frustum_of_pixels(scene) << depth << depth.image.width << depth.image.height << mattes).numbers;
  return fetch(&ShadowCache::holdouts, key, [&] { return hold_out_softly(scene, mattes); });
}

void Shadows::add_zones(const Light& face, const Plan& plan, const Blockers& blockers, std::vector<Zone>& zones) {
  if (plan.width == 0) return zones.push_back(plan.zone);
  const Casters& casters = blockers.casters;
  const RayGrid grid(frustum_of(face, plan.zone), plan.width, plan.height);
  // A lamp's own housing lies before its `near`, and casts no shadow.
  const HalfSpace start = grid.frustum.beyond(grid.frustum.parallel ? 0 : setback_of(face) + face.near);
  // In estimated depth a window is part of its wall, which is nearly in its plane.
  HalfSpace past_wall = plan.opening != nullptr ? plan.slab.front() : start;
  if (plan.opening != nullptr) past_wall.offset -= 0.15 * (length(plan.opening->across) + length(plan.opening->up));
  const bool copies_file = !face.shadow.image.empty() && blockers.files.empty();
  const double blur = face.softness * kNominalTexel * grid.width / (plan.zone.high[0] - plan.zone.low[0]);

  Key key;
  key << grid.frustum << grid.width << grid.height << start << past_wall << blockers.meshes << blockers.estimate
      << face.shadow << plan.zone.face << casters.cards << casters.openings
      << (casters.cards.size() + casters.openings.size() > 0 ? blur : 0) << (is_soft(face) ? 1 : 0);
  if (plan.opening != nullptr) key << static_cast<double>(plan.opening - casters.openings.data());
  for (const SharedWorld& file : blockers.files) key << file;
  const auto make = [&] {
    Bitmap depth(grid.width, grid.height, 1, kSky);
    if (copies_file) copy_file(face, grid, depth.pixels());
    for (const SharedWorld& file : blockers.files) file->cast(grid, start, depth.pixels());
    if (blockers.meshes) blockers.meshes->cast(grid, start, depth.pixels());
    if (blockers.estimate) blockers.estimate->cast(grid, past_wall, depth.pixels());
    std::vector<MapLayer> layers =
        cast_cards(grid, std::move(depth), casters.cards, plan.opening, casters.openings, {blur, is_soft(face)});
    if (layers.back().filter.view().empty() && is_all_sky(layers.back().depth.view())) layers.back().depth = {};
    return layers;
  };

  for (const MapLayer& layer : *fetch(&ShadowCache::maps, key.numbers, make)) {
    Zone& zone = zones.emplace_back(plan.zone);
    zone.depth = layer.depth.view();
    zone.filter = layer.filter.view();
    const Rect& part = layer.texels;
    if (part == Rect{0, 0, grid.width, grid.height}) continue;
    const auto place = [&](int x, int y) -> Pair {
      return {std::lerp(plan.zone.low[0], plan.zone.high[0], 1. * x / grid.width),
              std::lerp(plan.zone.high[1], plan.zone.low[1], 1. * y / grid.height)};
    };
    zone.low = place(part.x, part.y + part.height);
    zone.high = place(part.x + part.width, part.y);
    zone.fences = plan.slab;
    std::ranges::copy(frustum_of(face, zone).sides(), std::back_inserter(zone.fences));
  }
}

std::vector<Light> Shadows::cast(const Scene& scene, const Light& light, const Casters& casters,
                                 const Casting& casting) {
  std::vector<Light> lights = divide_source(light, casting.maps);
  const bool has_file = !light.shadow.image.empty();
  if (casters.empty() && !casting.estimate && !(has_file && lights.size() > 1)) return {light};
  if (!sight_) sight_.emplace(scene);
  // In a task group that its caller has cancelled, the loops are half done, and no map can be planned from them.
  if (tbb::is_current_task_group_canceling()) throw Error("casting the shadows was cancelled");
  Blockers blockers{casters, world_of(casters.meshes)};
  if (casting.estimate)
    blockers.estimate = relief(Viewpoint(scene), scene.plate.depth, sight_->frustum, 640, casting.thickness);
  if (has_file && (lights.size() > 1 || setback_of(light) > 0)) {
    for (const Light& face : faces_of(light))
      blockers.files.push_back(relief(Viewpoint(face), face.shadow, Frustum(face), 1024, casting.thickness));
  }
  const std::vector<Double3> corners = blockers.corners();

  // Meshes can have detail of any size, but a tinted map takes several times the memory.
  const bool fine = blockers.meshes && casters.cards.empty() && lights.size() == 1;
  const int most = light.type == LightType::point ? 1024 : (fine ? 4096 : 2048);
  for (Light& each : lights) {
    // From here on it has zones, which bears on whether a sun is bounded.
    each.zones = {Zone{}};
    std::vector<Light> faces = faces_of(each);
    std::vector<Zone> zones;
    for (std::size_t i = 0; i < faces.size(); ++i) {
      for (Plan& plan : plan_zones(*sight_, faces[i], corners, casters.openings, casting.resolution, most)) {
        plan.zone.face = static_cast<int>(i);
        add_zones(faces[i], plan, blockers, zones);
      }
    }
    each.zones = zones;
    if (zones.empty()) each.zones = {{.fences = {{{}, -1}}}};
  }
  return lights;
}

std::vector<SharedLayers> Shadows::finish() {
  cache_ = used_;
  std::vector<SharedLayers> owners;
  owners.reserve(used_.maps.size());
  for (const auto& [key, layers] : used_.maps) owners.push_back(layers);
  return owners;
}

}  // namespace tyndall
