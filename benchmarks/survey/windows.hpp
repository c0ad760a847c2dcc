// The survey's algorithms that look at neighbours. Each is the call, and beside it the plain loop.
#pragma once

#include "folds.hpp"

namespace survey::algorithms {

/// Of an element and two neighbours, member by member.
template <class T> struct bend {
  struct of_members {
    template <class Member> SLUICE_FN Member operator()(int /*m*/, Member before, Member own, Member after) const {
      return (before < after ? after : before) - own;
    }
  };

  SLUICE_FN static T of(const T& before, const T& own, const T& after) {
    return memberwise<T, of_members, T, T, T>::of(before, own, after);
  }
  SLUICE_FN T operator()(const sl::window<T, 1>& at) const { return of(at(-1), at(0), at(1)); }
  SLUICE_FN T operator()(const sl::window<T, 1, 1>& at) const {
    return of(at(-1, 0), of(at(0, -1), at(0, 0), at(0, 1)), at(1, 0));
  }
};

/// Three points of a sequence, or five of a matrix.
template <class E, class Op, source From, class G> void windows(const request& asked) {
  using T = typename E::in;
  using In = input<T, From, G>;
  In in(asked, 0);
  auto out = in.template output<T>();
  const std::size_t rows = In::is_matrix ? in.dense.rows : 1;
  const std::size_t cols = in.size() / rows;
  in.offer(
      [&] {
        if constexpr (In::is_matrix) {
          in.view() | sl::views::windows<1, 1>(sl::border::clamp) | sl::transform(bend<T>{}) | sl::into(out.matrix());
        } else {
          in.view() | sl::views::windows<1>(sl::border::clamp) | sl::transform(bend<T>{}) | sl::into(out.flat());
        }
      },
      [&] {
        for (std::size_t row = 0; row < rows; ++row) {
          for (std::size_t col = 0, i = row * cols; col < cols; ++col, ++i) {
            const T along = bend<T>::of(in.at(col > 0 ? i - 1 : i), in.at(i), in.at(col + 1 < cols ? i + 1 : i));
            out.set(i, In::is_matrix
                           ? bend<T>::of(in.at(row > 0 ? i - cols : i), along, in.at(row + 1 < rows ? i + cols : i))
                           : along);
          }
        }
      },
      [&] { return out.agrees(in.size()); }, [&] { return traffic{0, in.size() * out.element_bytes}; });
}

/// The plain loop folds each window by itself.
template <class E, class Op, source From, class G> void per_window(const request& asked) {
  using T = typename E::in;
  using fold = running_fold<Op, T>;
  constexpr std::size_t width = 20;
  constexpr bool down = std::same_as<G, groupings::columns>;
  input<T, From, G> in(asked, table<typename fold::state>::element_bytes);
  const layout all = G::is_matrix ? in.dense : layout{1, in.size()};
  const layout windows{all.rows - (down ? width - 1 : 0), all.cols - (down ? 0 : width - 1)};
  auto out = in.template output<typename fold::state>(windows.size());
  const auto rolling = sl::per_window(width, Op::lifted_before(Op::template reduction<T>()));
  in.offer([&] { in.groups.lift(rolling)(in.view(), out.flat()); },
           [&] {
             for (std::size_t row = 0; row < windows.rows; ++row) {
               for (std::size_t col = 0; col < windows.cols; ++col) {
                 fold window;
                 for (std::size_t k = 0; k < width; ++k) {
                   window.add(in.at((row * all.cols) + col + (k * (down ? all.cols : 1))));
                 }
                 out.set((row * windows.cols) + col, window.total);
               }
             }
           },
           [&] { return out.agrees(windows.size()); }, [&] { return traffic{0, windows.size() * out.element_bytes}; });
}

} // namespace survey::algorithms
