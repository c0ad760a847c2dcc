// One tile of a product on one CPU core: operands copied into the cache in the order that vector code reads them.
#pragma once

#include <sluice/detail/memory/transfer.hpp>
#include <sluice/detail/pack.hpp>
#include <sluice/matmul/product.hpp>

namespace SLUICE_NAMESPACE::detail {

/// With its operands, a tile stays in a core's second-level cache.
inline constexpr shape cpu_tile{96, 256};

/// Where a tile lies in a product, and its sums. Those have room for whole register blocks.
template <class Acc> struct cpu_tile_job {
  index_t matrix;
  cell corner;
  shape extent;
  Acc* sums;
  index_t stride;
};

/// Blocks of 4 rows by two vectors of columns, each summed in registers as outer products.
template <class A, class B, class Algebra>
void sum_outer_products(const product<A, B>& p, const Algebra& algebra,
                        const cpu_tile_job<typename Algebra::value_type>& job) {
  using Acc = typename Algebra::value_type;
  using FactorA = typename Algebra::template factor<A>;
  using FactorB = typename Algebra::template factor<B>;
  constexpr index_t height = 4;
  constexpr index_t width = sizeof(Acc) <= 4 ? 16 : 8;
  const index_t step = std::min<index_t>(256, p.depth());
  host_array<FactorA> a(static_cast<std::size_t>(round_up(job.extent.rows, height) * step));
  host_array<FactorB> b(static_cast<std::size_t>(width * step));

  for (index_t first = 0; first < p.depth(); first += step) {
    const index_t depth = std::min(step, p.depth() - first);
    // Past the tile's edge its last line is repeated, so that a semiring sees only real elements.
    const auto copy_lines = [&]<class T, class Factor>(const operand<T>& from, index_t line, index_t count,
                                                       Factor* to) {
      for (index_t k = 0; k < depth; ++k) {
        for (index_t i = 0; i < count; ++i) {
          std::construct_at(
              to++, static_cast<Factor>(*from.address(job.matrix, std::min(line + i, from.lines - 1), first + k)));
        }
      }
    };
    for (index_t row = 0; row < job.extent.rows; row += height) {
      copy_lines(p.a, job.corner.row + row, height, a.data() + (row * depth));
    }
    for (index_t col = 0; col < job.extent.cols; col += width) {
      copy_lines(p.b, job.corner.col + col, width, b.data());
      for (index_t row = 0; row < job.extent.rows; row += height) {
        slot<Acc> block[height][width];
        for (auto& block_row : block) {
          std::ranges::for_each(block_row, [&](slot<Acc>& sum) { sum.set(algebra.zero()); });
        }
        const FactorA* left = a.data() + (row * depth);
        const FactorB* right = b.data();
        for (index_t k = 0; k < depth; ++k, left += height, right += width) {
#pragma GCC unroll 4
          for (index_t i = 0; i < height; ++i) {
#pragma omp simd
            for (index_t j = 0; j < width; ++j) {
              block[i][j].value = algebra.add_product(block[i][j].value, left[i], right[j]);
            }
          }
        }
        for (index_t i = 0; i < height; ++i) {
          Acc* sums = job.sums + ((row + i) * job.stride) + col;
          for (index_t j = 0; j < width; ++j) {
            sums[j] = algebra.add(sums[j], block[i][j].value);
          }
        }
      }
    }
  }
}

/// The same for the types that src/matmul/cpu_tile.cpp holds, optimised and for the CPU's widest vectors.
template <class T> void sum_precompiled_tile(const product<T>& p, const cpu_tile_job<product_t<T, T>>& job);

/// Adds a tile of the product to `job.sums`.
template <class A, class B, class Algebra>
void sum_tile(const product<A, B>& p, const Algebra& algebra, const cpu_tile_job<typename Algebra::value_type>& job) {
  if constexpr (built_in_product<A, B, Algebra> && !short_float<A>) {
    sum_precompiled_tile(p, job);
  } else {
    sum_outer_products(p, algebra, job);
  }
}

} // namespace SLUICE_NAMESPACE::detail
