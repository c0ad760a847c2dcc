// Where a product is stored. Rows count through the whole batch. An output provides:
//
//   put(matrix, at, sum)                   Finishes one element and stores it.
//   put_runs<Count>(place, sums, matrix)   The same for the packs `sums(i)`, which lie from `place(i)` on. All that
//                                          they need is loaded before any is stored.
//   takes_runs_of(length)                  Whether it can, for runs that start on a multiple of their length.
#pragma once

#include <sluice/detail/views/protocol.hpp>
#include <sluice/matmul/product.hpp>

#if SLUICE_HAS_KERNELS
#include <sluice/kernels/wide_access.hpp>
#endif

namespace SLUICE_NAMESPACE::detail {

/// The scale and the epilogue. Either may be `absent`.
template <class Scale, class Epilogue> struct last_touches {
  static constexpr bool has_epilogue = !std::same_as<Epilogue, absent>;

  Scale scaling;
  mutable Epilogue f;

  [[nodiscard]] SLUICE_DEVICE bool reads_c() const {
    if constexpr (std::same_as<Scale, absent>) {
      return false;
    } else {
      return scaling.beta != decltype(scaling.beta){};
    }
  }

  /// What to store at `at`, where `old()` is now.
  template <class C, class Acc, class Old>
  [[nodiscard]] SLUICE_DEVICE C finished(cell at, const Acc& sum, bool adds_c, const Old& old) const {
    return after_epilogue<C>(at, scaled<C>(sum, adds_c, old));
  }

  template <class C, class Acc, class Old>
  [[nodiscard]] SLUICE_DEVICE auto scaled(const Acc& sum, [[maybe_unused]] bool adds_c,
                                          [[maybe_unused]] const Old& old) const {
    auto value = times_alpha(sum);
    if constexpr (!std::same_as<Scale, absent> && !is_tuple<C>) {
      if (adds_c) {
        value = value + (scaling.beta * convert<decltype(value)>(old()));
      }
    }
    return value;
  }

  template <class C, class Value>
  [[nodiscard]] SLUICE_DEVICE C after_epilogue([[maybe_unused]] cell at, Value value) const {
    if constexpr (std::same_as<Epilogue, absent>) {
      return convert<C>(value);
    } else {
      return convert<C>(f(at.row, at.col, value));
    }
  }

  template <class Acc> [[nodiscard]] SLUICE_DEVICE auto times_alpha(const Acc& sum) const {
    if constexpr (std::same_as<Scale, absent>) {
      return sum;
    } else {
      return scaling.alpha * static_cast<decltype(scaling.alpha)>(sum);
    }
  }
};

template <class Pack> inline constexpr int length_of_pack = 0;
template <class T, int N> inline constexpr int length_of_pack<pack<T, N>> = N;

/// Rows in memory.
template <class C, class Scale, class Epilogue> struct product_output : last_touches<Scale, Epilogue> {
  using value_type = C;
  static constexpr bool into_memory = true;

  pitched_view<C> c;
  index_t matrix_gap =
      0; ///< The bytes by which each matrix lies further on than if they were stacked. It may be negative.

  [[nodiscard]] SLUICE_DEVICE C* address(index_t matrix, cell at) const {
    return advance_bytes(c.data(), (matrix * matrix_gap) + (at.row * static_cast<index_t>(c.pitch()))) + at.col;
  }

  [[nodiscard]] SLUICE_FN bool rows_aligned_to(std::size_t bytes) const {
    return (reinterpret_cast<std::uintptr_t>(c.data()) | c.pitch() | static_cast<std::size_t>(matrix_gap)) % bytes == 0;
  }
  [[nodiscard]] SLUICE_FN bool takes_runs_of(int length) const {
    return rows_aligned_to(widest_access(length * sizeof(C)));
  }

  /// A caller that has asked `reads_c` for a whole tile passes the answer as a constant.
  template <class Acc>
  [[nodiscard]] SLUICE_DEVICE C finish(index_t matrix, cell at, const Acc& sum, bool adds_c) const {
    return this->template finished<C>(at, sum, adds_c, [&] { return *address(matrix, at); });
  }
  template <class Acc> [[nodiscard]] SLUICE_DEVICE C finish(index_t matrix, cell at, const Acc& sum) const {
    return finish(matrix, at, sum, this->reads_c());
  }

  template <class Acc> SLUICE_DEVICE void put(index_t matrix, cell at, const Acc& sum) const {
    replace(*address(matrix, at), finish(matrix, at, sum));
  }

#if SLUICE_HAS_KERNELS
  template <int Count, class Place, class Sums>
  SLUICE_DEVICE void put_runs(Place place, Sums sums, index_t matrix) const {
    constexpr int length = length_of_pack<decltype(sums(0))>;
    slot<decltype(this->times_alpha(sums(0)[0]))> scaled[Count * length];
    const auto scale_all = [&](bool adds_c) {
      SLUICE_UNROLL
      for (int i = 0; i < Count; ++i) {
        const auto old = adds_c ? load_run<length>(address(matrix, place(i))) : pack<C, length>{};
        SLUICE_UNROLL
        for (int k = 0; k < length; ++k) {
          scaled[(i * length) + k].set(this->template scaled<C>(sums(i)[k], adds_c, [&] { return old[k]; }));
        }
      }
    };
    this->reads_c() ? scale_all(true) : scale_all(false); // One branch, not one for each element.
    pack<C, length> values[Count];
    SLUICE_UNROLL
    for (int i = 0; i < Count * length; ++i) {
      values[i / length].set(i % length,
                             this->template after_epilogue<C>(place(i / length) + (i % length), scaled[i].value));
    }
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i) {
      if constexpr (wide_access<C, length>::pays) {
        wide_access<C, length>::store(address(matrix, place(i)), values[i]);
      } else {
        SLUICE_UNROLL
        for (int k = 0; k < length; ++k) {
          replace(address(matrix, place(i))[k], values[i][k]);
        }
      }
    }
  }

  template <int Length> SLUICE_DEVICE static pack<C, Length> load_run(const C* from) {
    if constexpr (wide_access<C, Length>::pays) {
      return wide_access<C, Length>::load(from);
    } else {
      pack<C, Length> run;
      SLUICE_UNROLL
      for (int k = 0; k < Length; ++k) {
        run.set(k, from[k]);
      }
      return run;
    }
  }
#endif
};

/// An epilogue that is a view of the product, and so can fetch the rest of a whole pack at once.
template <class Epilogue>
concept fetches_packs = Epilogue::fetches_packs;

/// A view, such as a zip. It also serves an epilogue with a `tee`, which stores a pack at a time.
template <class Out, class Scale, class Epilogue> struct view_output : last_touches<Scale, Epilogue> {
  using value_type = typename Out::value_type;
  static constexpr bool into_memory = false;

  Out out;

  [[nodiscard]] SLUICE_FN static bool takes_runs_of(int /*length*/) { return true; }

  template <class Acc> SLUICE_DEVICE void put(index_t /*matrix*/, cell at, const Acc& sum) const {
    assign(out.element(at), finish(at, sum));
  }

  template <int Count, class Place, class Sums>
  SLUICE_DEVICE void put_runs(Place place, Sums sums, index_t /*matrix*/) const {
    constexpr int length = length_of_pack<decltype(sums(0))>;
    constexpr int batch = Count % 4 == 0 ? 4 : 1;
    SLUICE_UNROLL
    for (int first = 0; first < Count; first += batch) {
      decltype(fetch<length>(place(0))) fetched[batch];
      SLUICE_UNROLL
      for (int i = 0; i < batch; ++i) {
        fetched[i] = fetch<length>(place(first + i));
      }
      SLUICE_UNROLL
      for (int i = 0; i < batch; ++i) {
        out.store(place(first + i), finish_pack(place(first + i), fetched[i], sums(first + i)), length);
      }
    }
  }

private:
  template <class Acc> [[nodiscard]] SLUICE_DEVICE value_type finish(cell at, const Acc& sum) const {
    return this->template finished<value_type>(at, sum, this->reads_c(), [&] { return read(out, at); });
  }

  template <int N> [[nodiscard]] SLUICE_DEVICE auto fetch([[maybe_unused]] cell at) const {
    if constexpr (fetches_packs<Epilogue>) {
      return this->f.view.template fetch<N>(at, N);
    } else {
      return absent{};
    }
  }

  template <class Fetched, class Acc, int N>
  [[nodiscard]] SLUICE_DEVICE pack<value_type, N> finish_pack(cell at, [[maybe_unused]] const Fetched& fetched,
                                                              const pack<Acc, N>& sums) const {
    pack<value_type, N> values;
    SLUICE_UNROLL
    for (int k = 0; k < N; ++k) {
      if constexpr (fetches_packs<Epilogue>) {
        values.set(k, convert<value_type>(this->f.evaluate(fetched[k], sums[k])));
      } else {
        values.set(k, finish(at + k, sums[k]));
      }
    }
    return values;
  }
};

} // namespace SLUICE_NAMESPACE::detail
