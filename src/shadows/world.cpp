#include "shadows/world.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif
#include <tbb/parallel_for.h>

#include <algorithm>
#include <new>
#include <string>

#include "shadows/bitmap.h"
#include "shadows/raster.h"
#include "tyndall/error.h"

namespace tyndall {
namespace {

constexpr int kSide = 4;  // of a packet of rays
constexpr int kPacket = kSide * kSide;

using Packet = std::array<float, kPacket>;

// Calls change(left, top, depths) for each. Those outside the image are 0.
template <class Change>
void for_each_packet(const MutableImageView& image, Change change) {
  tbb::parallel_for(0, image.height, kSide, [&](int top) {
    for (int left = 0; left < image.width; left += kSide) {
      const int columns = std::min(kSide, image.width - left);
      const int rows = std::min(kSide, image.height - top);
      Packet depths{};
      for (int y = 0; y < rows; ++y) std::copy_n(image.at(left, top + y), columns, &depths[y * kSide]);
      change(left, top, depths);
      for (int y = 0; y < rows; ++y) std::copy_n(&depths[y * kSide], columns, image.at(left, top + y));
    }
  });
}

void pass_through_holes(const RTCFilterFunctionNArguments* call) {
  const auto& mesh = *static_cast<const Mesh*>(call->geometryUserPtr);
  for (unsigned i = 0; i < call->N; ++i) {
    if (call->valid[i] != 0 && !mesh.is_solid(RTCHitN_primID(call->hit, call->N, i), RTCHitN_u(call->hit, call->N, i),
                                              RTCHitN_v(call->hit, call->N, i))) {
      call->valid[i] = 0;
    }
  }
}

void intersect(const int* valid, RTCScene scene, RTCRayHit16& rays) {
#if RTC_VERSION_MAJOR < 4
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  rtcIntersect16(valid, scene, &context, &rays);
#else
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  rtcIntersect16(valid, scene, &rays, &arguments);
#endif
}

template <class Item>
void copy_into(RTCGeometry geometry, RTCBufferType type, RTCFormat format, const std::vector<Item>& items) {
  void* const buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof(Item), items.size());
  if (buffer != nullptr) std::ranges::copy(items, static_cast<Item*>(buffer));
}

void attach(RTCGeometry geometry, RTCScene scene) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene, geometry);
  rtcReleaseGeometry(geometry);
}

}  // namespace

World::World(std::vector<Instance> instances, std::span<const std::shared_ptr<const World>> others)
    : instances_(std::move(instances)),
      version_(next_version()),
      device_(others.empty() ? std::shared_ptr<RTCDeviceTy>(rtcNewDevice(nullptr), rtcReleaseDevice)
                             : others.front()->device_) {
  check();
  whole_ = make_hierarchy();
  for (const Instance& instance : instances_) {
    origin_ = origin_ + Pose::column(instance.matrix, 3) * (1. / static_cast<double>(instances_.size()));
  }
  for (const Instance& instance : instances_) {
    const Mesh* const mesh = instance.mesh.get();
    if (mesh->triangles.empty()) continue;
    Hierarchy& hierarchy = meshes_[mesh];
    for (const auto& other : others) {
      if (!hierarchy && other->meshes_.contains(mesh)) hierarchy = other->meshes_.at(mesh);
    }
    if (!hierarchy) hierarchy = build(*mesh);
    add(instance, hierarchy.get());
  }
  rtcCommitScene(whole_.get());
  check();
}

void World::check() const {
  const RTCError fault = rtcGetDeviceError(device_.get());
  if (fault == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (fault != RTC_ERROR_NONE)
    throw Error("Embree cannot trace the meshes; its error code is " + std::to_string(fault));
}

// Robust, or light would leak between triangles.
World::Hierarchy World::make_hierarchy() const {
  Hierarchy hierarchy(rtcNewScene(device_.get()), rtcReleaseScene);
  rtcSetSceneFlags(hierarchy.get(), RTC_SCENE_FLAG_ROBUST);
  return hierarchy;
}

World::Hierarchy World::build(const Mesh& mesh) const {
  Hierarchy hierarchy = make_hierarchy();
  RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  copy_into(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh.points);
  copy_into(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh.triangles);
  if (mesh.cutout) {
    rtcSetGeometryUserData(geometry, const_cast<Mesh*>(&mesh));  // NOLINT(cppcoreguidelines-pro-type-const-cast)
    rtcSetGeometryIntersectFilterFunction(geometry, pass_through_holes);
  }
  attach(geometry, hierarchy.get());
  rtcCommitScene(hierarchy.get());
  check();
  return hierarchy;
}

void World::add(const Instance& instance, RTCSceneTy* hierarchy) {
  const auto axis = [&](int i) { return Pose::column(instance.matrix, i); };
  // An animation hides a thing by scaling it to nothing.
  if (dot(cross(axis(0), axis(1)), axis(2)) == 0) return;
  const std::array columns = {single(axis(0)), single(axis(1)), single(axis(2)), single(axis(3) - origin_)};
  RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
  rtcSetGeometryInstancedScene(geometry, hierarchy);
  rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns.data());
  attach(geometry, whole_.get());

  RTCBounds box;
  rtcGetSceneBounds(hierarchy, &box);
  for (const float x : {box.lower_x, box.upper_x}) {
    for (const float y : {box.lower_y, box.upper_y}) {
      for (const float z : {box.lower_z, box.upper_z}) corners_.push_back(instance.in_world({x, y, z}));
    }
  }
}

void World::trace_packet(const RayGrid& grid, const HalfSpace& start, int left, int top,
                         std::span<float, kPacket> depths) const {
  alignas(64) int valid[kPacket];
  RTCRayHit16 packet{};
  RTCRay16& rays = packet.ray;
  for (int i = 0; i < kPacket; ++i) {
    const RayGrid::Ray ray = grid.ray(left + i % kSide, top + i / kSide);
    const Float3 origin = single(ray.origin - origin_);
    const Float3 direction = single(ray.direction);
    rays.org_x[i] = origin.x;
    rays.org_y[i] = origin.y;
    rays.org_z[i] = origin.z;
    rays.dir_x[i] = direction.x;
    rays.dir_y[i] = direction.y;
    rays.dir_z[i] = direction.z;
    rays.tnear[i] = std::max(kNearestDepth, single(ray.crossing(start)));
    rays.tfar[i] = depths[i];
    rays.mask[i] = ~0U;
    packet.hit.geomID[i] = packet.hit.instID[0][i] = RTC_INVALID_GEOMETRY_ID;
    valid[i] = rays.tnear[i] < rays.tfar[i] ? -1 : 0;
  }
  intersect(valid, whole_.get(), packet);
  std::ranges::copy(rays.tfar, depths.begin());
}

void World::trace(const RayGrid& grid, const HalfSpace& start, const MutableImageView& depth) const {
  for_each_packet(depth, [&](int left, int top, Packet& depths) { trace_packet(grid, start, left, top, depths); });
}

void World::cast(const RayGrid& grid, const HalfSpace& start, const MutableImageView& depth) const {
  if (!rasterize(instances_, grid, start, depth)) trace(grid, start, depth);
}

}  // namespace tyndall
