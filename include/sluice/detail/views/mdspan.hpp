// The leaf for an `mdspan` of any rank and strides.
#pragma once

#include <sluice/detail/views/slice.hpp>

#include <cuda/std/__fwd/mdspan.h>

namespace SLUICE_NAMESPACE::detail {

/// Its rows are the runs along the last axis. Where their elements are adjacent, loads and stores are wide.
template <class T, std::size_t Rank> class [[nodiscard]] strided_view : public view_base<strided_view<T, Rank>, shape> {
  using memory = memory_view<span<T>>;
  static constexpr std::size_t outer = Rank > 1 ? Rank - 1 : 1;

public:
  using value_type = typename memory::value_type;
  using reference = typename memory::reference;
  static constexpr view_traits traits = memory::traits;

  template <class M>
  explicit strided_view(const M& from)
      : strided_view::view_base(rows_of(from)),
        memory_(span<T>(from.data_handle(), static_cast<std::size_t>(from.mapping().required_span_size()))),
        step_(static_cast<index_t>(from.stride(Rank - 1))) {
    for (std::size_t axis = 0; axis + 1 < Rank; ++axis) {
      lengths_[axis] = divider(static_cast<index_t>(from.extent(axis)));
      strides_[axis] = static_cast<index_t>(from.stride(axis));
    }
  }

  template <class Visit> void touches(Visit&& visit) const {
    const auto [rows, cols] = this->extent();
    if (const index_t step = row_step(); step_ == 1 && step >= cols) {
      visit(region(pitched_view<T>(memory_.memory().data(), static_cast<std::size_t>(rows),
                                   static_cast<std::size_t>(cols), pitch{step * sizeof(T)})));
    } else {
      touches_out_of_order(memory_, visit);
    }
  }

  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch(cell at, int count) const {
    const index_t first = offset(at);
    if (N == 1 || step_ == 1) {
      return memory_.template fetch<N>(first, count);
    }
    return fetch_each<N>(memory_, count, [&](int k) { return first + (k * step_); });
  }

  template <class Raw> [[nodiscard]] SLUICE_DEVICE value_type evaluate(const Raw& raw) const {
    return memory_.evaluate(raw);
  }

  [[nodiscard]] SLUICE_DEVICE T& element(cell at) const { return memory_.element(offset(at)); }

  template <int N> SLUICE_DEVICE void store(cell at, const pack<value_type, N>& values, int count) const {
    const index_t first = offset(at);
    if (step_ == 1) {
      memory_.store(first, values, count);
    } else {
      store_each(memory_, values, count, [&](int k) { return first + (k * step_); });
    }
  }

private:
  template <class M> static shape rows_of(const M& from) {
    shape extent{1, static_cast<index_t>(from.extent(Rank - 1))};
    for (std::size_t axis = 0; axis + 1 < Rank; ++axis) {
      extent.rows *= static_cast<index_t>(from.extent(axis));
    }
    return extent;
  }

  /// The distance between rows, or -1 if they are not evenly spaced.
  [[nodiscard]] index_t row_step() const {
    for (std::size_t axis = 1; axis < outer; ++axis) {
      if (strides_[axis - 1] != strides_[axis] * lengths_[axis].divisor()) {
        return -1;
      }
    }
    return this->extent().rows > 1 ? strides_[outer - 1] : this->extent().cols;
  }

  [[nodiscard]] SLUICE_DEVICE index_t offset(cell at) const {
    index_t total = at.col * step_;
    SLUICE_UNROLL
    for (int axis = static_cast<int>(outer) - 1; axis > 0; --axis) {
      const cell parts = lengths_[axis].split(at.row);
      total += parts.col * strides_[axis];
      at.row = parts.row;
    }
    return total + (at.row * strides_[0]);
  }

  memory memory_;
  index_t step_;
  divider lengths_[outer];
  index_t strides_[outer]{};
};

/// Rank 2 is a matrix, and any other rank a sequence whose last index runs fastest.
template <strided_mdspan M> auto view_of_mdspan(const M& from) {
  using T = typename M::element_type;
  using Layout = typename M::layout_type;
  constexpr bool row_major = std::same_as<Layout, cuda::std::layout_right>;
  if constexpr (M::rank() == 2 && row_major) {
    return memory_view(pitched_view<T>(from));
  } else if constexpr (M::rank() == 2 && std::same_as<Layout, cuda::std::layout_left>) {
    const memory_view stored(pitched_view<T>(from.data_handle(), from.extent(1), from.extent(0)));
    return transposed_view<memory_view<pitched_view<T>>>(stored, {{}, true}, turned(stored.extent()));
  } else if constexpr (M::rank() == 2) {
    return strided_view<T, 2>(from);
  } else if constexpr (M::rank() == 0 || row_major) {
    return memory_view(span<T>(from.data_handle(), from.size()));
  } else {
    return flat(strided_view<T, M::rank()>(from));
  }
}

} // namespace SLUICE_NAMESPACE::detail
