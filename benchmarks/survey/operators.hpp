// The survey's operators. Each has a `state<T>`, `lift` for an element, `combine`, and the closures that fold a view.
#pragma once

#include "elements.hpp"

namespace survey::operators {

struct none {};

template <class Each> struct on_members {
  template <class T> SLUICE_FN T operator()(const T& a, const T& b) const {
    return memberwise<T, Each, T, T>::of(a, b);
  }
};

struct add {
  template <class T> SLUICE_FN T operator()(int /*m*/, T a, T b) const { return a + b; }
};

struct greater {
  template <class T> SLUICE_FN T operator()(int /*m*/, T a, T b) const { return a < b ? b : a; }
};

/// For operators that take the elements as they are.
template <class Op> struct on_elements {
  static constexpr bool keeps_type = true;

  template <class T> static auto lift(const T& element) { return as<typename Op::template state<T>>(element); }
  template <class View> static View lifted(View view) { return view; }
  template <class Closure> static Closure lifted_before(Closure closure) { return closure; }
  template <class T> static auto reduction() { return sl::reduce(Op::template combine<T>()); }
  template <class T> static auto scan() { return sl::inclusive_scan(Op::template combine<T>()); }
};

struct sum : on_elements<sum> {
  template <class T>
  using state =
      std::conditional_t<std::integral<T>, std::int64_t, std::conditional_t<std::same_as<T, __nv_bfloat16>, float, T>>;

  template <class T> static auto combine() { return std::conditional_t<number<T>, std::plus<>, on_members<add>>{}; }
  template <class T> static auto reduction() {
    if constexpr (number<T>) {
      return sl::sum;
    } else {
      return on_elements::reduction<T>();
    }
  }
};

struct maximum : on_elements<maximum> {
  template <class T> using state = T;

  template <class T> static auto combine() {
    return std::conditional_t<std::is_arithmetic_v<T>, cuda::maximum<>, on_members<greater>>{};
  }
};

/// A user's statistics: the least score, the greatest, and sums of multiples of it.
template <class T, int N> struct own {
  static constexpr bool keeps_type = false;
  template <class> using state = record<T, N>;

  struct start {
    SLUICE_FN T operator()(int m, T value) const { return m < 3 ? value : value * static_cast<T>(m - 1); }
  };
  struct join {
    SLUICE_FN T operator()(int m, T a, T b) const { return m > 1 ? a + b : ((m == 0) == (a < b) ? a : b); } // NOLINT
  };
  struct of_element {
    template <class Element> SLUICE_FN record<T, N> operator()(const Element& element) const {
      return memberwise<record<T, N>, start, T>::of(static_cast<T>(score(element)));
    }
  };

  template <class Element> static auto lift(const Element& element) { return of_element{}(element); }
  template <class View> static auto lifted(View view) { return view | sl::transform(of_element{}); }
  template <class Closure> static auto lifted_before(Closure closure) { return sl::transform(of_element{}) | closure; }
  template <class> static on_members<join> combine() { return {}; }
  template <class> static auto reduction() { return sl::reduce(on_members<join>{}); }
  template <class> static auto scan() { return sl::inclusive_scan(on_members<join>{}); }
};

using own12 = own<float, 3>;
using own28 = own<float, 7>;
using own64 = own<double, 8>;

} // namespace survey::operators
