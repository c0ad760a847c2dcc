// The leaf for elements that are computed from their position.
#pragma once

#include <sluice/detail/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

/// The raw data of a view that loads nothing: the positions themselves.
template <int N, class At> SLUICE_DEVICE pack<At, N> positions_from(At at) {
  pack<At, N> positions;
  SLUICE_UNROLL
  for (int k = 0; k < N; ++k) {
    positions.set(k, at + k);
  }
  return positions;
}

template <class T> struct constant {
  using value_type = T;
  T value;
  template <class At> SLUICE_DEVICE T operator()(At /*at*/) const { return value; }
};

/// The element at each position is `generator(position)`, a `Generator::value_type`.
template <class Generator, class Extent = index_t, int PackSize = 16>
class [[nodiscard]] generate_view : public view_base<generate_view<Generator, Extent, PackSize>, Extent> {
  using position = position_in<Extent>;

public:
  using value_type = typename Generator::value_type;
  using reference = value_type;
  static constexpr view_traits traits{
      .pack_size = PackSize, .bytes = sizeof(value_type), .generated = true, .blocked = blocks_kernels<value_type>};

  generate_view(Generator generator, Extent extent)
      : generate_view::view_base(extent), generator_(std::move(generator)) {}

  [[nodiscard]] const Generator& generator() const { return generator_; }
  [[nodiscard]] bool rows_adjoin() const { return std::same_as<Generator, constant<value_type>>; }
  template <class Visit> void touches(Visit&& /*visit*/) const {}

  template <int N> [[nodiscard]] SLUICE_DEVICE pack<position, N> fetch(position at, int /*count*/) const {
    return positions_from<N>(at);
  }
  [[nodiscard]] SLUICE_DEVICE value_type evaluate(position at) const { return generator_(at); }

private:
  Generator generator_;
};

template <class T, class Extent> auto everywhere(const T& value, Extent extent) {
  return generate_view(constant<T>{value}, extent);
}

/// For a generator of which each element is a chain of dependent loads, so that a thread should take few.
template <class Generator> auto search_each(Generator generator, index_t extent) {
  return generate_view<Generator, index_t, 1>(std::move(generator), extent);
}

/// Generators of a cell's own coordinates.
struct row_number {
  using value_type = index_t;
  SLUICE_DEVICE index_t operator()(cell at) const { return at.row; }
};

struct col_number {
  using value_type = index_t;
  SLUICE_DEVICE index_t operator()(cell at) const { return at.col; }
};

} // namespace SLUICE_NAMESPACE::detail
