// Element types and functions that are awkward in one way each.
#pragma once

#include <sluice/core/config.hpp>

#include <cstdint>

namespace test {

/// Twelve bytes: no power of two, so several make up a whole number of wide loads.
struct triple {
  int x, y, z;
  SLUICE_FN friend bool operator==(const triple& a, const triple& b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
};

/// Too large for the kernels.
struct huge {
  int at[128];
};

struct no_default {
  int value;
  SLUICE_FN explicit no_default(int from) : value(from) {}
  SLUICE_FN friend bool operator==(no_default a, no_default b) { return a.value == b.value; }
};

/// Not trivially copyable, so the kernels cannot move it.
struct with_copy {
  int value = 0;
  with_copy() = default;
  SLUICE_FN explicit with_copy(int from) : value(from) {}
  SLUICE_FN with_copy(const with_copy& other) : value(other.value) {} // NOLINT(*-use-equals-default)
  with_copy& operator=(const with_copy&) = default;
};

/// The map x -> a x + b. Composing them is associative, and any swap of operands shows.
struct affine {
  std::uint32_t a, b;
  SLUICE_FN friend bool operator==(affine f, affine g) { return f.a == g.a && f.b == g.b; }
};
struct then {
  SLUICE_FN affine operator()(affine f, affine g) const { return {f.a * g.a, (f.b * g.a) + g.b}; }
};
struct to_affine {
  SLUICE_FN affine operator()(int v) const {
    return {(2 * static_cast<std::uint32_t>(v)) + 3, static_cast<std::uint32_t>(v) + 7};
  }
};

struct is_odd {
  template <class T> SLUICE_FN bool operator()(T v) const { return static_cast<std::int64_t>(v) % 2 != 0; }
};

struct below {
  int limit;
  template <class T> SLUICE_FN bool operator()(T v) const { return static_cast<int>(v) < limit; }
};

struct minus_one {
  template <class T> SLUICE_FN T operator()(T v) const { return v - 1; }
};

struct twice {
  template <class T> SLUICE_FN T operator()(T v) const { return static_cast<T>(v + v); }
};

/// Adds one to a counter in device memory, from any number of threads.
SLUICE_FN inline void count_call(unsigned* counter) {
#ifdef __CUDA_ARCH__
  atomicAdd(counter, 1U);
#else
  __atomic_fetch_add(counter, 1U, __ATOMIC_RELAXED);
#endif
}

} // namespace test
