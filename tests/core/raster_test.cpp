// Rasterized depth, against Embree's rays.
#include "shadows/raster.h"

#include <gtest/gtest.h>

#include "meshes.h"
#include "shadows/bitmap.h"
#include "shadows/world.h"
#include "support/random.h"

namespace tyndall::test {
namespace {

constexpr float kNoHit = std::numeric_limits<float>::infinity();

RayGrid grid_from(Point position, Point target, bool parallel) {
  Light light;
  light.type = parallel ? LightType::sun : LightType::spot;
  light.matrix = look_at(position, target);
  light.fov = 100;
  light.width = 12;
  return {Frustum(light), 300, 220};
}

// Boxes all around the origin, every third of them with holes.
std::vector<Instance> scattered_boxes(Random& random) {
  Set set{{{{-90, -4, -90}, {90, -3, 90}}}, {{random.offset(4), 1}}, {}};
  for (int i = 0; i < 20; ++i) {
    const Point low = random.offset(5);
    set.boxes.push_back({low, low + Point{1.6, 1.6, 1.6} + random.offset(1.5)});
  }
  auto pierced = std::make_shared<Mesh>(*make_cube());
  pierced->cutout = std::make_shared<Cutout>(Cutout{2, 2, {1, 0, 0, 1}});
  for (const auto& [x, y, z] : pierced->points)
    pierced->uvs.push_back({1.3F * x + 0.7F * z + 0.1F, y + 0.3F * x + 0.1F});
  std::vector<Instance> instances = casters_of(set).meshes;
  for (std::size_t i = 1; i < set.boxes.size(); i += 3) instances[i].mesh = pierced;
  return instances;
}

TEST(Raster, GivesTheDepthsThatRaysDo) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const World world(scattered_boxes(random), {});
    const RayGrid grid = grid_from(random.offset(2.9), random.offset(5), seed % 2 == 0);
    const HalfSpace start = grid.frustum.beyond(seed % 3);
    Bitmap drawn(grid.width, grid.height, 1, kNoHit);
    Bitmap traced = drawn;
    ASSERT_TRUE(rasterize(world.instances(), grid, start, drawn.pixels())) << seed;
    world.trace(grid, start, traced.pixels());
    int hits = 0;
    int different = 0;
    for (int i = 0; i < grid.width * grid.height; ++i) {
      const float got = drawn.view().data[i];
      const float want = traced.view().data[i];
      hits += want < kNoHit ? 1 : 0;
      different += got == want || std::abs(got / want - 1) < 1e-4F || std::abs(got - want) < 1e-4F ? 0 : 1;
    }
    EXPECT_GT(hits, 1000) << seed;
    EXPECT_LE(different, 3) << seed << ": in single precision, a ray may pass an edge on its other side";
  }
}

TEST(Raster, LeavesNoGapWhereEdgesPassThroughTexels) {
  for (const bool parallel : {false, true}) {
    const RayGrid grid(grid_from({0, 0, 0}, {0, 0, -1}, parallel).frustum, 101, 101);
    Bitmap depth(grid.width, grid.height, 1, kNoHit);
    const Casters room = casters_of({{{{-7, -7, -7}, {7, 7, 7}}}, {}, {}});
    ASSERT_TRUE(rasterize(room.meshes, grid, grid.frustum.beyond(0), depth.pixels()));
    EXPECT_EQ(*std::max_element(depth.view().data, depth.view().at(0, grid.height)), 7);
  }
}

TEST(Raster, LeavesCrowdsAndPilesToRays) {
  const RayGrid grid = grid_from({0, 0, 0}, {0, 0, -1}, false);
  const Set crowd{{}, std::vector<Ball>(60, {{0, 0, -5}, 1}), {}};
  const Set pile{std::vector<Box>(200, {{-9, -9, -3}, {9, 9, -2}}), {}, {}};
  for (const Set& set : {crowd, pile}) {
    const World world(casters_of(set).meshes, {});
    Bitmap depth(grid.width, grid.height, 1, kNoHit);
    EXPECT_FALSE(rasterize(world.instances(), grid, grid.frustum.beyond(0), depth.pixels()));
    EXPECT_EQ(*depth.view().at(150, 110), kNoHit);
    world.cast(grid, grid.frustum.beyond(0), depth.pixels());
    EXPECT_NEAR(*depth.view().at(150, 110), set.boxes.empty() ? 4 : 2, 0.01);
  }
}

}  // namespace
}  // namespace tyndall::test
