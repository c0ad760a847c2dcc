// Which build this is, and the macros that let one source compile for each.
#pragma once

#if __cplusplus < 202002L
#error "sluice needs C++20: pass -std=c++20, or link its CMake target"
#elif defined(__NVCC__) && (__CUDACC_VER_MAJOR__ * 100) + __CUDACC_VER_MINOR__ < 1204
#error "sluice needs nvcc 12.4 or later"
#elif (defined(__clang__) && __clang_major__ < 16) || (!defined(__clang__) && defined(__GNUC__) && __GNUC__ < 12)
#error "sluice needs g++ 12, clang 16 or later"
#endif

// nvcc 12.4 hands the host compiler a device function that returns `auto` as `void`, and leaves its [[nodiscard]] on.
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ < 13
#pragma GCC diagnostic ignored "-Wattributes"
#endif

#include <sluice/version.hpp>

#include <cstddef>
#include <cstdint>

/// Marks a function or lambda that an algorithm will call.
#ifdef __CUDACC__
#define SLUICE_FN __host__ __device__
#else
#define SLUICE_FN
#endif

// In a target that links both builds, nvcc's files get the CUDA build and the others the host build.
#if defined(SLUICE_HOST) && defined(SLUICE_CUDA) && defined(__CUDACC__)
#undef SLUICE_HOST
#endif

// Where CUDA's headers are on the path, CCCL 3.2 names this in a function that nothing calls, and -O0 keeps that.
#if defined(SLUICE_HOST) && !defined(__CUDACC__) && __has_include(<cuda_runtime_api.h>)
__asm__(".weak cudaGetErrorString"); // NOLINT(portability-no-assembler)
#endif

// Each build has its own inline namespace, so that the two can share a program.
#ifdef SLUICE_HOST
#define SLUICE_NAMESPACE sluice::inline host_build
#else
#define SLUICE_NAMESPACE sluice::inline cuda_build
#endif

#if defined(__CUDACC__) && !defined(SLUICE_HOST)
#define SLUICE_COMPILES_FOR_GPU 1
#else
#define SLUICE_COMPILES_FOR_GPU 0
#endif

#ifndef SLUICE_HAS_KERNELS
#define SLUICE_HAS_KERNELS SLUICE_COMPILES_FOR_GPU
#endif

// Whether the operations are the plain loops in fallback/cpu/.
#define SLUICE_HAS_CPU_LOOPS (!SLUICE_COMPILES_FOR_GPU && !SLUICE_HAS_KERNELS)

// Ends a struct that only carries an element from one view to the next. g++ returns one of up to 16 bytes in registers.
// If it holds an array of bytes, g++ first builds it on the stack, and stalls as it reads that back.
#if defined(SLUICE_HOST) && SLUICE_HAS_CPU_LOOPS
#define SLUICE_RETURNED_IN_PLACE char too_large_for_registers[16]{};
#else
#define SLUICE_RETURNED_IN_PLACE
#endif

// Users' functions are called from SLUICE_DEVICE code only. There a host-only function is a compile
// error, where in __host__ __device__ code it would be a warning and an empty kernel.
#if SLUICE_COMPILES_FOR_GPU && defined(__NVCC__)
#define SLUICE_DEVICE __device__ __forceinline__
#define SLUICE_UNROLL _Pragma("unroll")
#define SLUICE_DO_NOT_UNROLL _Pragma("unroll 1")
#else
#define SLUICE_DEVICE SLUICE_FN inline
#define SLUICE_UNROLL
#define SLUICE_DO_NOT_UNROLL
#endif

// Code that launches work is named after the architectures it is compiled for. Otherwise the linker
// would merge it across libraries built for different GPUs.
#define SLUICE_PASTE_ARCHS(a, b, c, d, e, f, g, h, i, j, k, l, ...) sm_##a##b##c##d##e##f##g##h##i##j##k##l
#define SLUICE_NAME_ARCHS(...) SLUICE_PASTE_ARCHS(__VA_ARGS__, , , , , , , , , , , , )
#ifdef __CUDA_ARCH_LIST__
#define SLUICE_ARCHS SLUICE_NAME_ARCHS(__CUDA_ARCH_LIST__)
#else
#define SLUICE_ARCHS no_gpu_code
#endif
#define SLUICE_LAUNCH_NAMESPACE SLUICE_NAMESPACE::detail::inline SLUICE_ARCHS

// Each shared library links a CUDA runtime of its own, which knows only that library's kernels. So a function that
// launches its caller's kernel must not be taken from another library.
#define SLUICE_OWN_RUNTIME [[gnu::visibility("hidden")]]

namespace sluice {

/// The type of an index. Sizes and counts are `std::size_t`.
using index_t = std::int64_t;

} // namespace sluice
