// SumField's loop on the GPU. Included by gravity_kernels.h.
//
// A block is one warp, and works out what two slices do to each other. It holds a tile of one in registers and passes
// each tile of the other through shared memory. A pair's distance is found once, and serves both bodies. No two blocks
// write the same result, so the sums have a fixed order.
#pragma once

namespace gyrus::nbody {

template <class Kernel, int Unroll>
class TilePairs {
  using Real = typename Kernel::Real;
  using Value = typename Kernel::Value;
  static constexpr int warp = cuda::warp_size;
  static constexpr int held = tile_size / warp;

 public:
  /// Takes up the tile at `first`.
  __device__ TilePairs(const Kernel& kernel, int first) : kernel_(kernel), first_(first) {
#pragma unroll
    for (int k = 0; k < held; ++k) targets_[k] = body_or_filler(target_index(k));
  }

  /// Adds the pull of the tile at `start` on these bodies, and unless both are of one slice, theirs on it.
  template <bool Mutual>
  __device__ void meet(int start, PointMass<Real>* tile, int own_slice, int other_slice) {
    __syncwarp();
#pragma unroll
    for (int k = 0; k < held; ++k) tile[k * warp + lane()] = body_or_filler(start + k * warp + lane());
    __syncwarp();

    Value sums[held]{};
    const int sources = min(tile_size, kernel_.bodies.size() - start);
    for (int row = 0; row < sources; row += warp) {
      const Value reaction = meet_row<Mutual>(tile + row, start + row, sums);
      if (Mutual) keep(reaction, own_slice, start + row + lane(), first_ == kernel_.slice_start(own_slice));
    }
#pragma unroll
    for (int k = 0; k < held; ++k)
      keep(sums[k], other_slice, target_index(k), start == kernel_.slice_start(other_slice));
  }

 private:
  __device__ static int lane() { return threadIdx.x; }
  __device__ int target_index(int k) const { return first_ + k * warp + lane(); }

  /// The last tile is filled up with massless bodies far away.
  __device__ PointMass<Real> body_or_filler(int index) const {
    return index < kernel_.bodies.size() ? kernel_.bodies[index] : PointMass<Real>{{1e15F, 1e15F, 1e15F}, 0};
  }

  /// Each lane takes the row's sources in turn, starting from its own. A source's sum is handed on from lane to lane,
  /// and comes home complete.
  template <bool Mutual>
  __device__ Value meet_row(const PointMass<Real>* row, int start, Value (&sums)[held]) const {
    Value reaction{};
#pragma unroll Unroll
    for (int turn = 0; turn < warp; ++turn) {
      const int place = (lane() + turn) % warp;
      const PointMass<Real> source = row[place];
#pragma unroll
      for (int k = 0; k < held; ++k) {
        const bool is_itself = !Mutual && start + place == target_index(k);
        const Vector3<Real> gap = source.position - targets_[k].position;
        const Real squared = kernel_.squared_distance(gap, is_itself);
        const Real falloff = Kernel::falloff(squared, rough_inverse_root(squared));
        Kernel::add((is_itself ? 0 : source.mass) * falloff, gap, sums[k]);
        if (Mutual) Kernel::add(targets_[k].mass * falloff, -gap, reaction);
      }
      if (Mutual) {
        for (Real& part : reaction) part = __shfl_sync(~0U, part, lane() + 1);
      }
    }
    return reaction;
  }

  __device__ void keep(const Value& value, int slice, int body, bool is_first) const {
    if (body >= kernel_.bodies.size()) return;
    for (int c = 0; c < Kernel::components; ++c) {
      Real& result = kernel_.result(slice, c, body);
      result = is_first ? value[c] : result + value[c];
    }
  }

  const Kernel& kernel_;
  int first_;
  PointMass<Real> targets_[held];
};

template <class Kernel, int Unroll, int Resident>
__global__ void __launch_bounds__(cuda::warp_size, Resident) sum_slice_pairs(const __grid_constant__ Kernel kernel) {
  using Body = PointMass<typename Kernel::Real>;
  __shared__ alignas(Body) char tile_bytes[tile_size * sizeof(Body)];
  Body* tile = reinterpret_cast<Body*>(tile_bytes);

  // Every slice meets itself, then the next one round the circle, and so on up to the one opposite.
  const int own = blockIdx.x % kernel.slices;
  const int other = (own + blockIdx.x / kernel.slices) % kernel.slices;
  for (int first = kernel.slice_start(own); first < kernel.slice_start(own + 1); first += tile_size) {
    TilePairs<Kernel, Unroll> pairs(kernel, first);
    for (int start = kernel.slice_start(other); start < kernel.slice_start(other + 1); start += tile_size) {
      if (own == other) {
        pairs.template meet<false>(start, tile, own, other);
      } else {
        pairs.template meet<true>(start, tile, own, other);
      }
    }
  }
}

template <class Kernel>
void launch_tiles(const void* erased, Int3 /*extent*/, double* /*totals*/) {
  // Doubles take twice the registers.
  constexpr bool is_single = std::is_same_v<typename Kernel::Real, float>;
  const auto& kernel = *static_cast<const Kernel*>(erased);
  const int pairs = kernel.slices * (kernel.slices + 1) / 2;
  sum_slice_pairs<Kernel, is_single ? 8 : 2, is_single ? 16 : 8>
      <<<pairs, cuda::warp_size, 0, cudaStreamPerThread>>>(kernel);
}

}  // namespace gyrus::nbody
