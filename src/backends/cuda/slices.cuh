// Epipolar slices on the card. The frame is divided just as on the CPU, but all of its parts at once, in rounds:
// each ray keeps the node that it is in, nodes are planned, and the new wedges are shaded and reviewed.
#pragma once

#include "backends/cuda/rays.cuh"
#include "methods/epipolar/rings-inl.h"
#include "methods/epipolar/wedge.h"

namespace tyndall::cuda {

// A set of rays.
struct Node {
  unsigned bounds[9];  // of an Extent, coded so that each is found as a least value
  int count;
  float heading;
  int plan;
  int first;  // its wedge, or the first of its parts
};

struct WedgeJob {
  Wedge wedge;
  int node;
  int first_block, first_strip, first_ray;  // as Tally counts them
  unsigned long long doubts;                // in units of kDoubtUnit, as a sum of floats would depend on its order
};

inline constexpr float kDoubtUnit = 0x1p-25F;

inline constexpr int kRaysPerLane = 2;
inline constexpr int kBatchRays = kRaysPerLane * kWarp;

// Some of one strip's rays, for one warp.
struct Batch {
  int wedge, strip;
  int first, count;  // in the order
};

// Running totals for one beam.
struct Tally {
  int chosen;  // rays
  int nodes;
  int split;  // rays in nodes that were planned to be divided
  int wedges, blocks, strips, rays;
  int batches;  // of this round alone
  int marched, listed;
};

inline constexpr int kProbeParts = 8;
inline constexpr int kProbeSums = kProbes * kProbeParts / kWarp;

struct SliceWork {
  Rays rays;
  Tally* tally;
  Tally before;  // this round
  int most_nodes;
  Node* nodes;
  WedgeJob* wedges;
  const float* mean_light;
  ListedRay* marched;

  // For each chosen ray:
  int* index_of;
  int* node_of;  // below 0 if the light cannot reach it
  float2* spans;
  float4* coordinates;  // slice_coordinates()
  float4* lights;       // of its whole cells, and the most doubt that there has been
  int2* places;         // its strip, and its rank there

  // For this round:
  int* order;
  int* strip_starts;
  Batch* batches;
  int* wedge_of_block;

  // For those of its wedges whose first block is from `first_block` to before `stop_block`:
  int first_block, stop_block;
  float* steps;
  float* moments;
  float2* block_bounds;  // the farthest and nearest blocker with light before it
};

// Leaves the mean light after the sums.
void probe_frame(cudaStream_t stream, const Beam& beam, const Rays& rays, float* sums);

void make_cells(cudaStream_t stream, const Beam& beam, const SliceWork& work, int blocks);

// Holds the light of the whole cells of the rays in at most `batches`.
void sweep_strips(cudaStream_t stream, const Beam& beam, const SliceWork& work, int batches);

class Slices {
 public:
  Slices();
  void add_beam(cudaStream_t stream, const Beam& beam, const Rays& rays, const Target& target);

 private:
  Tally read_tally(cudaStream_t stream);
  void shade_chosen(cudaStream_t stream, const Beam& beam, SliceWork work, const float* choices, const Target& target);
  void shade_round(cudaStream_t stream, const Beam& beam, SliceWork& work, const Tally& now);

  Stream side_stream_ = make_stream();
  Event event_ = make_event();
  std::unique_ptr<void, cudaError_t (*)(void*)> host_tally_;
  DeviceBuffer<Tally> tally_;
  DeviceBuffer<Node> nodes_;
  DeviceBuffer<WedgeJob> wedges_;
  DeviceBuffer<ListedRay> marched_;
  DeviceBuffer<int> index_of_, node_of_, order_, strip_starts_, wedge_of_block_;
  DeviceBuffer<int2> places_;
  DeviceBuffer<float2> spans_, block_bounds_;
  DeviceBuffer<float4> coordinates_, lights_;
  DeviceBuffer<Batch> batches_;
  DeviceBuffer<float> probe_sums_, steps_, moments_;
};

}  // namespace tyndall::cuda
