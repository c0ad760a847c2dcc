// A three-stage pipeline, to time nvcc on. with_thrust.cu is the same program.
#include <sluice/pipeline.hpp>

namespace sl = sluice;

int main() { // NOLINT(*-exception-escape)
  const sl::device_vector<float> x(1000, 2.F);
  const float energy = x | sl::compact([] SLUICE_FN(float v) { return v > 0; }) |
                       sl::transform([] SLUICE_FN(float v) { return v * v; }) | sl::sum;
  return energy == 4000 ? 0 : 1;
}
