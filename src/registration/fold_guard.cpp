#include "registration/fold_guard.h"

#include "registration/fold_guard_kernels.h"

namespace gyrus {
namespace {

constexpr float jacobian_floor = 0.12F, jacobian_floor_after_refining = 0.04F;
constexpr Int3 one{1, 1, 1};

}  // namespace

void hold_back_from_folding(const Image<Vec3>& before, Image<Vec3>& after) {
  Device& device = after.device();
  Mask squeezed(device, {.size = after.size() - one});
  Mask moved(device, after.geometry, 0);
  // After two halvings nodes go all the way back, and their number only grows, so the loop ends.
  for (int round = 0;; ++round) {
    const Grid<const u8> changed = round == 0 ? Grid<const u8>{} : std::as_const(moved).grid();
    if (sum(device, squeezed.size(), MarkSqueezedCells{before, after, changed, jacobian_floor, squeezed})[0] == 0)
      return;
    launch(device, after.size() - one * 2, ShortenSteps{before, squeezed, round < 2 ? 0.5F : 0, after, moved});
  }
}

Image<Vec3> refined_without_folds(const Image<Vec3>& displacement) {
  Device& device = displacement.device();
  Image<Vec3> fine(device, {.size = displacement.size() * 2 - one});
  launch(device, fine.size(), DoubleLattice{displacement, fine});
  // Positive corners do not quite ensure a positive inside, which the new nodes now sample.
  Mask squeezed(device, {.size = fine.size() - one});
  for (int round = 0;
       sum(device, squeezed.size(), MarkSqueezedCells{{}, fine, {}, jacobian_floor_after_refining, squeezed})[0] > 0;
       ++round) {
    const Image<Vec3> before = fine.clone();
    launch(device, fine.size() - one * 2, EaseSqueezedCells{before, squeezed, round < 30 ? 1 : 0.95F, fine});
  }
  return fine;
}

}  // namespace gyrus
