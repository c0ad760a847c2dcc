// What the examples share: saying where they run, and checking themselves.
#pragma once

#include <sluice/memory.hpp>

#include <cstdio>

namespace example {

/// Throws unless a result agrees with its plain CPU reference.
inline void check(bool agrees, const std::string& what) {
  if (!agrees) {
    throw std::runtime_error("wrong result: " + what);
  }
}

/// Returns the exit code: 0 if `body` does not throw, and the one for a skipped test if there is no GPU.
template <class Body> int run(Body body) {
  bool has_device = false;
  try {
    std::printf("running on the %s\n", sluice::device_description().c_str());
    has_device = true;
    body();
    return 0;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return has_device ? 1 : SLUICE_SKIP_CODE;
  }
}

} // namespace example
