#include "shadows/world.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif
#include <tbb/parallel_for.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <mutex>
#include <new>
#include <string>

#include "shadows/bitmap.h"
#include "shadows/raster.h"
#include "tyndall/error.h"

namespace tyndall {
namespace {

constexpr int kSide = 4;  // of a packet of rays
constexpr int kPacket = kSide * kSide;
constexpr float kFarthest = std::numeric_limits<float>::max();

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

// An animation hides a thing by scaling it to nothing.
bool shows(const Instance& instance) {
  const auto axis = [&](int i) { return Pose::column(instance.matrix, i); };
  return !instance.mesh->triangles.empty() && dot(cross(axis(0), axis(1)), axis(2)) != 0;
}

void attach(RTCGeometry geometry, RTCScene scene) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene, geometry);
  rtcReleaseGeometry(geometry);
}

}  // namespace

struct World::Tracer {
  std::mutex mutex;
  std::shared_ptr<RTCDeviceTy> device;
};

struct World::Shape {
  explicit Shape(const Mesh& mesh) {
    for (const auto& triangle : mesh.triangles) {
      for (const std::uint32_t corner : triangle) {
        for (int axis = 0; axis < 3; ++axis) {
          low[axis] = std::min(low[axis], mesh.points[corner][axis]);
          high[axis] = std::max(high[axis], mesh.points[corner][axis]);
        }
      }
    }
  }

  std::array<float, 3> low = {kFarthest, kFarthest, kFarthest};
  std::array<float, 3> high = {-kFarthest, -kFarthest, -kFarthest};
  Hierarchy hierarchy;
};

World::World(std::vector<Instance> instances, std::span<const std::shared_ptr<const World>> others)
    : instances_(std::move(instances)),
      version_(next_version()),
      tracer_(others.empty() ? std::make_shared<Tracer>() : others.front()->tracer_) {
  for (const Instance& instance : instances_) {
    origin_ = origin_ + Pose::column(instance.matrix, 3) * (1. / static_cast<double>(instances_.size()));
    if (!shows(instance)) continue;
    shown_.push_back(instance);
    const Mesh* const mesh = instance.mesh.get();
    std::shared_ptr<Shape>& shape = shapes_[mesh];
    for (const auto& other : others) {
      if (!shape && other->shapes_.contains(mesh)) shape = other->shapes_.at(mesh);
    }
    if (!shape) shape = std::make_shared<Shape>(*mesh);
    for (const float x : {shape->low[0], shape->high[0]}) {
      for (const float y : {shape->low[1], shape->high[1]}) {
        for (const float z : {shape->low[2], shape->high[2]}) corners_.push_back(instance.in_world({x, y, z}));
      }
    }
  }
}

void World::prepare_for_rays() const {
  const std::scoped_lock lock(tracer_->mutex);
  if (whole_) return;
  if (!tracer_->device) tracer_->device = {rtcNewDevice(nullptr), rtcReleaseDevice};
  check();
  const Hierarchy whole = make_hierarchy();
  for (const Instance& instance : shown_) {
    Hierarchy& hierarchy = shapes_.at(instance.mesh.get())->hierarchy;
    if (!hierarchy) hierarchy = build(*instance.mesh);
    const auto axis = [&](int i) { return Pose::column(instance.matrix, i); };
    const std::array columns = {single(axis(0)), single(axis(1)), single(axis(2)), single(axis(3) - origin_)};
    RTCGeometry geometry = rtcNewGeometry(tracer_->device.get(), RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(geometry, hierarchy.get());
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns.data());
    attach(geometry, whole.get());
  }
  rtcCommitScene(whole.get());
  check();
  whole_ = whole;
}

void World::check() const {
  const RTCError fault = rtcGetDeviceError(tracer_->device.get());
  if (fault == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
  if (fault != RTC_ERROR_NONE)
    throw Error("Embree cannot trace the meshes; its error code is " + std::to_string(fault));
  // What was built then may be half done, and must not be kept.
  if (tbb::is_current_task_group_canceling()) throw Error("casting the shadows was cancelled");
}

// Robust, or light would leak between triangles.
World::Hierarchy World::make_hierarchy() const {
  Hierarchy hierarchy(rtcNewScene(tracer_->device.get()), rtcReleaseScene);
  rtcSetSceneFlags(hierarchy.get(), RTC_SCENE_FLAG_ROBUST);
  return hierarchy;
}

World::Hierarchy World::build(const Mesh& mesh) const {
  Hierarchy hierarchy = make_hierarchy();
  RTCGeometry geometry = rtcNewGeometry(tracer_->device.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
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
  prepare_for_rays();
  for_each_packet(depth, [&](int left, int top, Packet& depths) { trace_packet(grid, start, left, top, depths); });
}

void World::cast(const RayGrid& grid, const HalfSpace& start, const MutableImageView& depth) const {
  if (!rasterize(shown_, grid, start, depth)) trace(grid, start, depth);
}

}  // namespace tyndall
