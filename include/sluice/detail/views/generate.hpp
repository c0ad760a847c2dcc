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

template <class Generator>
concept ignores_position = Generator::ignores_position;

/// Each element is a chain of dependent loads, so a thread should take few.
template <class Generator>
concept searches = Generator::searches;

/// The element at each position is `generator(position)`, a `Generator::value_type`.
template <class Generator, class Extent = index_t>
class [[nodiscard]] generate_view : public view_base<generate_view<Generator, Extent>, Extent> {
  using position = position_in<Extent>;

public:
  using value_type = typename Generator::value_type;
  using reference = value_type;
  static constexpr view_traits traits{
      .pack_size = searches<Generator> ? 1 : 16, .generated = true, .blocked = obstacle_in<value_type>};

  generate_view(Generator generator, Extent extent)
      : generate_view::view_base(extent), generator_(std::move(generator)) {}

  [[nodiscard]] bool rows_adjoin() const { return ignores_position<Generator>; }
  template <class Visit> void touches(Visit&& /*visit*/) const {}

  template <int N> [[nodiscard]] SLUICE_DEVICE pack<position, N> fetch(position at, int /*count*/) const {
    return positions_from<N>(at);
  }
  [[nodiscard]] SLUICE_DEVICE value_type evaluate(position at) const { return generator_(at); }

private:
  Generator generator_;
};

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
