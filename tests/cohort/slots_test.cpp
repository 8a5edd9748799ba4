#include "cohort/slots.h"

#include <gtest/gtest.h>

namespace gyrus {
namespace {

CudaDeviceInfo card(size_t gib) { return {.memory_bytes = gib << 30U}; }

/// Each slot's GPU, or else its number of threads.
std::string plan(const Resources& resources, int sessions = 100) {
  std::string text;
  for (const Slot& slot : plan_slots(resources, sessions)) {
    const std::string& word = slot.environment.empty() ? slot.flags.back() : slot.environment[0];
    text += word.substr(word.find('=') + 1) + " ";
  }
  return text;
}

TEST(Slots, TakeTheGpusInTurnAsFarAsEachHasRoom) {
  Resources machine{.gpus = {card(12), card(8)}, .cores = 32, .memory_mb = 1e5};
  EXPECT_EQ(plan(machine), "0 1 0 1 0 0 ");
  EXPECT_EQ(plan(machine, 2), "0 1 ");
  EXPECT_EQ(plan_slots({.gpus = {card(80)}, .cores = 64, .memory_mb = 1e5}, 100).size(), 10U);
  machine.visible_gpus = "5,GPU-ab";
  machine.cores = 1;
  EXPECT_EQ(plan(machine), "5 GPU-ab ");
  machine.jobs = 3;
  EXPECT_EQ(plan(machine), "5 GPU-ab 5 ");
}

TEST(Slots, ShareTheCoresAsFarAsMemoryAllows) {
  EXPECT_EQ(plan({.cores = 8, .memory_mb = 1e5}), "2 2 2 2 ");
  EXPECT_EQ(plan({.cores = 8, .memory_mb = 8000}), "4 4 ");
  EXPECT_EQ(plan({.cores = 8, .memory_mb = 1e5}, 1), "8 ");
  EXPECT_EQ(plan({.cores = 1, .memory_mb = 100}), "1 ");
}

}  // namespace
}  // namespace gyrus
