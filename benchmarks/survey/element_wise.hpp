// The survey's algorithms that move elements. Each is the call, and beside it the plain loop.
#pragma once

#include "input.hpp"

namespace survey::algorithms {

template <class Out> struct next {
  struct plus_one {
    template <class T> SLUICE_FN T operator()(int /*m*/, T value) const { return value + 1; }
  };
  template <class T> SLUICE_FN Out operator()(const T& element) const {
    return memberwise<Out, plus_one, T>::of(element);
  }
};

template <class T> struct advance {
  template <class Reference> SLUICE_FN void operator()(Reference&& element) const { element = next<T>{}(T(element)); }
};

struct is_positive {
  template <class T> SLUICE_FN bool operator()(const T& element) const { return score(element) > 0; }
};

/// `run(view, out)` returns how many elements it wrote. For each one, `loop(element, write)` writes what it should.
template <class Out, class In, class Run, class Loop> void offer_writing(In& in, Run run, Loop loop) {
  auto out = in.template output<Out>();
  std::size_t count = 0;
  std::size_t expected = 0;
  in.offer([&] { count = run(in.view(), out); },
           [&] {
             std::size_t written = 0;
             for (std::size_t i = 0; i < in.size(); ++i) {
               if (const auto element = in.at(i); in.keeps(element)) {
                 loop(element, [&](const auto& value) { out.set(written++, as<Out>(value)); });
               }
             }
             expected = written;
           },
           [&] { return count == expected && out.agrees(count); },
           [&] { return traffic{0, count * table<Out>::element_bytes}; });
}

template <class E, class Op, source From, class G> void transform(const request& asked) {
  using Out = typename E::out;
  input<typename E::in, From, G> in(asked, table<Out>::element_bytes);
  offer_writing<Out>(
      in, [&](auto view, auto& out) { return view | sl::transform(next<Out>{}) | sl::into(in.shaped(out)); },
      [](const auto& element, auto write) { write(next<Out>{}(element)); });
}

template <class E, class Op, source From, class G> void compact(const request& asked) {
  input<typename E::in, From, G> in(asked, table<typename E::out>::element_bytes);
  offer_writing<typename E::out>(
      in, [](auto view, auto& out) { return sl::compact(view, out.flat(), is_positive{}); },
      [](const auto& element, auto write) {
        if (is_positive{}(element)) {
          write(element);
        }
      });
}

template <class E, class Op, source From, class G> void unique(const request& asked) {
  using T = typename E::in;
  input<T, From, G> in(asked, table<typename E::out>::element_bytes, 3);
  auto out = in.template output<typename E::out>();
  std::size_t count = 0;
  std::size_t expected = 0;
  in.offer([&] { count = sl::unique(in.view(), out.flat()); },
           [&] {
             std::size_t written = 0;
             for (std::size_t i = 0; i < in.size(); ++i) {
               if (const T element = in.at(i); i == 0 || !(element == in.stored().get(i - 1))) {
                 out.set(written++, as<typename E::out>(element));
               }
             }
             expected = written;
           },
           [&] { return count == expected && out.agrees(count); },
           [&] { return traffic{0, count * out.element_bytes}; });
}

/// Where the second part starts is known only after one reading, so the input counts twice.
template <class E, class Op, source From, class G> void partition(const request& asked) {
  input<typename E::in, From, G> in(asked, table<typename E::out>::element_bytes);
  auto out = in.template output<typename E::out>();
  in.offer([&] { sl::partition(in.view(), out.flat(), is_positive{}); },
           [&] {
             std::size_t written = 0;
             for (const bool wanted : {true, false}) {
               for (std::size_t i = 0; i < in.size(); ++i) {
                 if (const auto element = in.at(i); is_positive{}(element) == wanted) {
                   out.set(written++, as<typename E::out>(element));
                 }
               }
             }
           },
           [&] { return out.agrees(in.size()); }, [&] { return traffic{in.bytes(), in.size() * out.element_bytes}; });
}

template <class E, class Op, source From, class G> void store(const request& asked) {
  using Out = typename E::out;
  input<typename E::in, From, G> in(asked, sizeof(Out));
  sl::device_vector<Out> made;
  std::vector<Out> expected;
  in.offer(
      [&] {
        made = {};
        made = in.view() | sl::to<sl::device_vector<Out>>();
      },
      [&] {
        expected = std::vector<Out>();
        expected.reserve(in.size());
        for (std::size_t i = 0; i < in.size(); ++i) {
          if (const auto element = in.at(i); in.keeps(element)) {
            expected.push_back(as<Out>(element));
          }
        }
      },
      [&] { return sl::to_host(made) == expected; }, [&] { return traffic{0, made.size() * sizeof(Out)}; });
}

template <class E, class Op, source From, class G> void transpose(const request& asked) {
  using Out = typename E::out;
  input<typename E::in, From, G> in(asked, table<Out>::element_bytes);
  const auto [rows, cols, stride, skipped] = in.dense;
  table<Out> out({cols, rows}, asked.on_host_too);
  in.offer([&] { sl::views::transpose(in.view()) | sl::into(out.matrix()); },
           [&, rows = rows, cols = cols] {
             for (std::size_t row = 0; row < rows; ++row) {
               for (std::size_t col = 0; col < cols; ++col) {
                 out.set((col * rows) + row, as<Out>(in.at((row * cols) + col)));
               }
             }
           },
           [&] { return out.agrees(in.size()); }, [&] { return traffic{0, in.size() * out.element_bytes}; });
}

template <class E, class Op, source From, class G> void for_each(const request& asked) {
  using T = typename E::in;
  input<T, From, G> in(asked, 0);
  in.offer([&] { sl::for_each(in.view(), advance<T>{}); },
           [&] {
             for (std::size_t i = 0; i < in.size(); ++i) {
               if (const T element = in.at(i); in.keeps(element)) {
                 in.stored().set(i, next<T>{}(element));
               }
             }
           },
           [&] { return in.stored().agrees(in.size()); }, [&] { return traffic{0, in.bytes()}; });
}

template <class E, class Op, source From, class G> void fill(const request& asked) {
  using T = typename E::in;
  input<T, From, G> in(asked, 0);
  const T value = from_bits<T>{}(mix(1));
  asked.use({[&] { sl::fill(in.view(), value); },
             [&] {
               for (std::size_t i = 0; i < in.size(); ++i) {
                 in.stored().set(i, value);
               }
             },
             [&] { return in.stored().agrees(in.size()); }, [&] { return traffic{0, in.bytes()}; }});
}

} // namespace survey::algorithms
