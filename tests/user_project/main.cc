#include <gyrus/engine.h>

#include <iostream>
#include <numeric>

int main(int, char** words) {
  gyrus::Engine engine;
  const std::vector<float> corners{0, 0, 0, 3, 0, 0, 0, 4, 0};
  const std::vector<int> face{0, 1, 2};
  const std::vector<float> areas = engine.vertex_areas({corners, face});
  std::cout << std::accumulate(areas.begin(), areas.end(), 0.F) << "\n";
  std::cout << engine.run({"mri_segstats", "--seg", words[1], "--ctab-default", "--sum", "table.txt"}).warnings;
}
