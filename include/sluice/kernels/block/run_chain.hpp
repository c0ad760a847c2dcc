// What the warps of the by-key kernels tell those after them.
#pragma once

#include <sluice/kernels/block/look_back.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Some adjacent elements, in which runs may end.
template <class State> struct stretch_of_runs {
  partial<State> open; ///< The fold of the elements after its last end.
  index_t ends = 0;
};

template <class Op> struct join_stretches {
  const Op& op;

  template <class State>
  SLUICE_DEVICE stretch_of_runs<State> operator()(stretch_of_runs<State> a, const stretch_of_runs<State>& b) const {
    a.open.any = a.open.any && b.ends == 0;
    a.open.append(b.open, op);
    return {a.open, a.ends + b.ends};
  }
};

/// How many rows of lanes each warp of a kernel takes, at most `most`. A small input is spread over as many tiles as
/// one look-back can see.
inline index_t rows_of_warp(index_t size, index_t block_row, index_t most) {
  return std::min(ceil_div(size, block_row * look_back_tuning::window), most);
}

} // namespace SLUICE_NAMESPACE::detail
