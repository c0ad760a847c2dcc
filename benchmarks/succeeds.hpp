// For the libraries that Python loads, which no exception may leave.
#pragma once

#include <cstdio>
#include <exception>

template <class Work> bool succeeds(Work work) {
  try {
    work();
    return true;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return false;
  }
}
