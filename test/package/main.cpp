// usage: user cpu|gpu
#include "checks.hpp"

#include <string_view>

int main(int argc, char** argv) {
  const std::string_view side = argc > 1 ? argv[1] : "";
#ifdef WITH_GPU
  if (side == "gpu") {
    constexpr int skipped = 77;
    const std::optional<bool> right = is_right_on_gpu();
    return right ? static_cast<int>(!*right) : skipped;
  }
#endif
  return side == "cpu" && is_right_on_cpu() ? 0 : 1;
}
