// Divides a frame's rays into wedges and strips.
#include "backends/cuda/slices.cuh"

#include <algorithm>

#include "backends/cuda/warp.cuh"
#include "methods/epipolar/plan-inl.h"
#include "methods/epipolar/rings-inl.h"
#include "methods/epipolar/shade-inl.h"

namespace tyndall::cuda {
namespace {

// The most memory that cells take at once.
constexpr std::size_t kMostStepBytes = std::size_t{1} << 29;

// The host does not yet know how many rays were chosen, so each of these takes as many as it must.
constexpr int kAdmittingThreads = 1 << 19;

// Unsigned numbers in the same order as the floats.
TYNDALL_FN unsigned coded(float value) {
  const unsigned bits = __float_as_uint(value);
  return (bits >> 31U) != 0 ? ~bits : bits | 0x80000000U;
}

TYNDALL_FN float decoded(unsigned code) { return __uint_as_float((code >> 31U) != 0 ? code & 0x7FFFFFFFU : ~code); }

TYNDALL_FN Node empty_node(float heading) {
  Node node{.heading = heading};
  for (unsigned& bound : node.bounds) bound = ~0U;
  return node;
}

TYNDALL_FN Interval interval_of(const Node& node, int k) {
  return {decoded(node.bounds[k]), -decoded(node.bounds[k + 4])};
}

TYNDALL_FN Extent extent_of(const Node& node) {
  return {node.count,           interval_of(node, 0), interval_of(node, 1),
          interval_of(node, 2), interval_of(node, 3), -decoded(node.bounds[8])};
}

// Adds each lane's ray to its node's extent, unless that is below 0. The whole warp calls it.
TYNDALL_FN void join_node(Node* nodes, int node, float4 coordinates, float2 span) {
  const float values[9] = {coordinates.x,  coordinates.y,  coordinates.z, span.x, -coordinates.x,
                           -coordinates.y, -coordinates.w, -span.x,       -span.y};
  for (unsigned left = __ballot_sync(kWholeWarp, node >= 0); left != 0;) {
    const int chosen = __shfl_sync(kWholeWarp, node, __ffs(static_cast<int>(left)) - 1);
    const unsigned members = __ballot_sync(kWholeWarp, node == chosen);
    unsigned mine = 0;
    for (int k = 0; k < 9; ++k) {
      const unsigned least = warp_least(node == chosen ? coded(values[k]) : ~0U);
      if (warp_lane() == k) mine = least;
    }
    if (warp_lane() < 9) atomicMin(&nodes[chosen].bounds[warp_lane()], mine);
    if (warp_lane() == 0) atomicAdd(&nodes[chosen].count, __popc(members));
    left &= ~members;
  }
}

TYNDALL_FN void carry_out(const SliceWork& work, Node& node, int plan) {
  if (plan > kOneWedge) {
    node.first = atomicAdd(&work.tally->nodes, plan);
    for (int i = node.first; i < min(node.first + plan, work.most_nodes); ++i) work.nodes[i] = empty_node(node.heading);
    if (node.first + plan > work.most_nodes) plan = kMarchThem;
  }
  if (plan > kOneWedge) atomicAdd(&work.tally->split, node.count);
  if (plan == kMarchThem) atomicAdd(&work.tally->marched, node.count);
  node.plan = plan;
}

// The samples come first among the chosen rays.
__global__ void start_nodes(const __grid_constant__ Rings rings, SliceWork work) {
  const int index = thread_index();
  if (index == 0) *work.tally = {.chosen = work.rays.sample_count, .nodes = rings.patches};
  if (index < rings.patches) work.nodes[index] = empty_node(rings.heading(index));
  if (index < work.rays.sample_count) work.index_of[index] = first_sample(work.rays) + index;
}

// A thread for each quarter of a tile.
__global__ void list_rays(const float* choices, SliceWork work) {
  const int tile = thread_index() / 4;
  const int quarter = thread_index() % 4;
  const float choice = tile < work.rays.grid.count() ? choices[tile] : kNoRays;
  const int count = choice == kAllRays ? 4 : (choice == kLatticeRays ? 1 : 0);
  const int in_warp = warp_sum(count);
  if (in_warp == 0) return;
  const int first =
      __shfl_sync(kWholeWarp, warp_lane() == 0 ? atomicAdd(&work.tally->chosen, in_warp) : 0, 0) + sum_before(count);
  const int corner = tile * kTilePixels + quarter / 2 * 2 * kTileSide + quarter % 2 * 2;
  for (int i = 0; i < count; ++i) work.index_of[first + i] = corner + i / 2 * kTileSide + i % 2;
}

template <bool Plain>
__global__ __launch_bounds__(kBlockThreads) void admit_rays(const __grid_constant__ Beam beam,
                                                            const __grid_constant__ Rings rings, SliceWork work) {
  assume_plain<Plain>(beam);
  const int chosen = work.tally->chosen;
  for (int slot = thread_index(); slot - warp_lane() < chosen; slot += kAdmittingThreads) {
    int node = -1;
    float4 coordinates{};
    Span span{};
    if (slot < chosen) {
      const int index = work.index_of[slot];
      const Pixel pixel = pixel_of(work.rays, index);
      const Ray ray = view_ray(beam.view, to_float(pixel.x), to_float(pixel.y), false);
      span = lit_span(beam, ray, depth_of(work.rays, index, pixel));
      if (span.start < span.end) {
        node = patch_of(rings, tile_ray(beam.view, pixel.x / kTileSide, pixel.y / kTileSide));
        const Float4 found = slice_coordinates(beam, ray, span, work.nodes[node].heading);
        work.coordinates[slot] = coordinates = {found.v[0], found.v[1], found.v[2], found.v[3]};
        work.spans[slot] = {span.start, span.end};
        work.lights[slot] = {};
      }
      work.node_of[slot] = node;
    }
    join_node(work.nodes, node, coordinates, {span.start, span.end});
  }
}

// A warp for each, since plans take different ways.
__global__ __launch_bounds__(kBlockThreads) void plan_nodes(const __grid_constant__ Beam beam, SliceWork work,
                                                            int first, int stop) {
  const int index = first + warp_index();
  if (index >= stop || warp_lane() != 0) return;
  Node& node = work.nodes[index];
  Wedge wedge;
  const int plan = plan_samples(beam, extent_of(node), node.heading, wedge);
  carry_out(work, node, plan);
  if (plan != kOneWedge) return;
  Tally& tally = *work.tally;
  node.first = atomicAdd(&tally.wedges, 1);
  work.wedges[node.first] = {wedge,
                             index,
                             atomicAdd(&tally.blocks, wedge.blocks()),
                             atomicAdd(&tally.strips, wedge.strips),
                             atomicAdd(&tally.rays, node.count),
                             0};
}

__global__ void descend(SliceWork work) {
  const int index = thread_index();
  const int from = index < work.tally->chosen ? work.node_of[index] : -1;
  int node = -1;
  float4 coordinates{};
  float2 span{};
  if (from >= 0 && work.nodes[from].plan > kOneWedge) {
    const Node& parent = work.nodes[from];
    coordinates = work.coordinates[index];
    span = work.spans[index];
    work.node_of[index] = node = parent.first + part_at(interval_of(parent, 0), parent.plan, coordinates.x);
  }
  join_node(work.nodes, node, coordinates, span);
}

// The ray's wedge, if that is of this round.
TYNDALL_FN const WedgeJob* new_wedge(const SliceWork& work, int index) {
  const int node = index < work.tally->chosen ? work.node_of[index] : -1;
  const bool is_new = node >= 0 && work.nodes[node].plan == kOneWedge && work.nodes[node].first >= work.before.wedges;
  return is_new ? work.wedges + work.nodes[node].first : nullptr;
}

__global__ void count_strips(SliceWork work) {
  const int index = thread_index();
  const WedgeJob* const job = new_wedge(work, index);
  if (job == nullptr) return;
  const int strip = job->first_strip - work.before.strips + strip_at(job->wedge, work.coordinates[index].y);
  const cg::coalesced_group fellows = cg::labeled_partition(cg::coalesced_threads(), strip);
  int first = 0;
  if (fellows.thread_rank() == 0) first = atomicAdd(work.strip_starts + strip, static_cast<int>(fellows.size()));
  work.places[index] = {strip, fellows.shfl(first, 0) + static_cast<int>(fellows.thread_rank())};
}

// A warp for each wedge turns its strips' counts into starts and batches.
__global__ void lay_out_strips(SliceWork work, int stop) {
  const int index = work.before.wedges + warp_index();
  if (index >= stop) return;
  const WedgeJob& job = work.wedges[index];
  for (int block = warp_lane(); block < job.wedge.blocks(); block += kWarp) {
    work.wedge_of_block[job.first_block - work.before.blocks + block] = index;
  }
  int* const starts = work.strip_starts + job.first_strip - work.before.strips;
  int next = job.first_ray - work.before.rays;
  for (int strip = warp_lane(); strip - warp_lane() < job.wedge.strips; strip += kWarp) {
    const int count = strip < job.wedge.strips ? starts[strip] : 0;
    const int start = next + sum_before(count);
    if (count > 0) starts[strip] = start;
    next += warp_sum(count);

    const int batches = (count + kBatchRays - 1) / kBatchRays;
    const int in_warp = warp_sum(batches);
    const int first = __shfl_sync(kWholeWarp, warp_lane() == 0 ? atomicAdd(&work.tally->batches, in_warp) : 0, 0) +
                      sum_before(batches);
    for (int i = 0; i < batches; ++i)
      work.batches[first + i] = {index, strip, start + i * kBatchRays, min(count - i * kBatchRays, kBatchRays)};
  }
}

__global__ void order_rays(SliceWork work) {
  const int index = thread_index();
  if (new_wedge(work, index) != nullptr)
    work.order[work.strip_starts[work.places[index].x] + work.places[index].y] = index;
}

__global__ void review_wedges(const __grid_constant__ Beam beam, SliceWork work, int stop) {
  const int index = work.before.wedges + thread_index();
  if (thread_index() == 0) work.tally->batches = 0;
  if (index >= stop) return;
  Node& node = work.nodes[work.wedges[index].node];
  carry_out(work, node,
            review_wedge(beam, extent_of(node), static_cast<float>(work.wedges[index].doubts) * kDoubtUnit));
}

__global__ void list_for_march(SliceWork work) {
  if (thread_index() < work.tally->chosen) work.marched[thread_index()] = {work.index_of[thread_index()], 0};
}

// Adds the part cells, in the order of the pixels, and lists the rays that are to be marched.
template <int Channels, bool Plain>
__global__ __launch_bounds__(kBlockThreads) void finish_rays(const __grid_constant__ Beam beam, SliceWork work,
                                                             Target target) {
  assume_plain<Plain>(beam);
  const int index = thread_index();
  if (index >= work.tally->chosen || work.node_of[index] < 0) return;
  const Node& node = work.nodes[work.node_of[index]];
  if (node.plan != kOneWedge) {
    const cg::coalesced_group fellows = cg::coalesced_threads();
    const int first = fellows.thread_rank() == 0 ? atomicAdd(&work.tally->listed, static_cast<int>(fellows.size())) : 0;
    work.marched[fellows.shfl(first, 0) + fellows.thread_rank()] = {work.index_of[index], work.lights[index].w};
    return;
  }
  const Pixel pixel = pixel_of(work.rays, work.index_of[index]);
  const Ray ray = ray_of(beam, work.rays, work.index_of[index], pixel);
  const Span span{work.spans[index].x, work.spans[index].y};
  const float4 held = work.lights[index];
  const float whole[3] = {held.x, held.y, held.z};
  Spectrum<Channels> light =
      end_light<Channels>(beam, ray, span, whole_cells(beam, work.wedges[node.first].wedge, ray, span));
  for (int c = 0; c < Channels; ++c) light[c] += whole[c];
  deposit(beam, work.rays, target, work.index_of[index], pixel, light, held.w);
}

void* allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes));
  return memory;
}

}  // namespace

Slices::Slices() : host_tally_(allocate_pinned(sizeof(Tally)), cudaFreeHost) {}

Tally Slices::read_tally(cudaStream_t stream) {
  check(cudaMemcpyAsync(host_tally_.get(), tally_.data(), sizeof(Tally), cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  return *static_cast<const Tally*>(host_tally_.get());
}

void Slices::shade_round(cudaStream_t stream, const Beam& beam, SliceWork& work, const Tally& now) {
  const int wedges = now.wedges - work.before.wedges;
  const int blocks = now.blocks - work.before.blocks;
  const int strips = now.strips - work.before.strips;
  const int rays = now.rays - work.before.rays;
  const int most_batches = rays / kBatchRays + std::min(strips, rays);
  work.strip_starts = strip_starts_.reserve(strips);
  work.batches = batches_.reserve(most_batches);
  work.wedge_of_block = wedge_of_block_.reserve(blocks);
  check(cudaMemsetAsync(work.strip_starts, 0, strips * sizeof(int), stream));
  launch(count_strips, stream, now.chosen, work);
  launch(lay_out_strips, stream, std::size_t{kWarp} * wedges, work, now.wedges);
  launch(order_rays, stream, now.chosen, work);

  const std::size_t block_floats =
      std::size_t{kBlockCells} * steps_per_cell(beam) * (1 + beam.cookie.channels) * kSlices;
  const int at_once = static_cast<int>(kMostStepBytes / sizeof(float) / block_floats);
  const int room = std::min(blocks, at_once + static_cast<int>(kMostCells) / kBlockCells + 1);
  work.steps = steps_.reserve(room * block_floats);
  work.moments = moments_.reserve(std::size_t{3} * room * beam.cookie.channels * kSlices);
  work.block_bounds = block_bounds_.reserve(room);
  for (work.first_block = work.before.blocks; work.first_block < now.blocks; work.first_block += at_once) {
    work.stop_block = work.first_block + at_once;
    make_cells(stream, beam, work, std::min(room, now.blocks - work.first_block));
    check(cudaStreamWaitEvent(stream, event_.get()));
    sweep_strips(stream, beam, work, most_batches);
  }
  launch(review_wedges, stream, wedges, beam, work, now.wedges);
}

void Slices::shade_chosen(cudaStream_t stream, const Beam& beam, SliceWork work, const float* choices,
                          const Target& target) {
  const Rings rings(beam.view);
  launch(start_nodes, stream, std::max(rings.patches, work.rays.sample_count), rings, work);
  launch(list_rays, stream, std::size_t{4} * work.rays.grid.count(), choices, work);
  launch(is_plain(beam) ? admit_rays<true> : admit_rays<false>, stream,
         std::min(count_of(work.rays), kAdmittingThreads), beam, rings, work);

  // Another round for a few rays takes longer than marching them, and they are too few for that to change the picture.
  // Previews and penumbrae are too rough for that.
  const int few = beam.detail.coarseness > 1 || beam.shadow.penumbra.layers != nullptr ? 0 : count_of(work.rays) / 160;
  Tally now{.nodes = rings.patches};
  int divided = 0;
  for (int planned = 0;; divided = now.split) {
    const int nodes = std::min(now.nodes, work.most_nodes);
    launch(plan_nodes, stream, std::size_t{kWarp} * (nodes - planned), beam, work, planned, nodes);
    const bool first = planned == 0;
    planned = nodes;
    now = read_tally(stream);
    if (first && choices == target.lattice.second_choices && now.chosen <= few) {
      launch(list_for_march, stream, now.chosen, work);
      return shade_each_ray(stream, beam, {}, work.rays, target, work.marched, now.chosen);
    }
    if (now.split - divided <= (first ? 0 : few)) {
      if (now.wedges > work.before.wedges) {
        shade_round(stream, beam, work, now);
        work.before = now;
        now = read_tally(stream);
      }
      if (now.split - divided <= few) break;
    }
    launch(descend, stream, now.chosen, work);
  }
  launch(specialised(beam, [=]<int Channels, bool Plain>() { return finish_rays<Channels, Plain>; }), stream,
         now.chosen, beam, work, target);
  shade_each_ray(stream, beam, {}, work.rays, target, work.marched, now.marched + now.split - divided);
}

void Slices::add_beam(cudaStream_t stream, const Beam& beam, const Rays& rays, const Target& target) {
  const int count = count_of(rays);
  SliceWork work{.rays = rays, .tally = tally_.reserve(1), .most_nodes = 4 * Rings(beam.view).patches + count / 16};
  work.nodes = nodes_.reserve(work.most_nodes);
  work.wedges = wedges_.reserve(work.most_nodes);
  work.mean_light = probe_sums_.reserve(kProbeSums + 1) + kProbeSums;
  work.marched = marched_.reserve(count);
  work.index_of = index_of_.reserve(count);
  work.node_of = node_of_.reserve(count);
  work.spans = spans_.reserve(count);
  work.coordinates = coordinates_.reserve(count);
  work.lights = lights_.reserve(count);
  work.places = places_.reserve(count);
  work.order = order_.reserve(count);

  // The probes are few and long, so they run beside the division.
  const Lattice& lattice = target.lattice;
  const Rect tiles{0, 0, rays.grid.columns, rays.grid.rows};
  check(cudaEventRecord(event_.get(), stream));
  run_on_grid(stream, ChooseRays{beam, rays, lattice}, tiles);
  check(cudaStreamWaitEvent(side_stream_.get(), event_.get()));
  probe_frame(side_stream_.get(), beam, rays, probe_sums_.data());
  check(cudaEventRecord(event_.get(), side_stream_.get()));
  shade_chosen(stream, beam, work, lattice.choices, target);
  check(cudaStreamWaitEvent(stream, event_.get()));
  if (lattice.points == nullptr) return;

  run_on_grid(
      stream,
      FillTiles{rays.grid, lattice, work.mean_light, beam.cookie.channels, beam.power, target.image, target.region},
      tiles);
  work.rays.sample_count = 0;
  Target second = target;
  second.lattice.points = nullptr;
  shade_chosen(stream, beam, work, lattice.second_choices, second);
}

}  // namespace tyndall::cuda
