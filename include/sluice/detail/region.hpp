// The bytes that a range occupies, and whether two such sets meet.
#pragma once

#include <sluice/core/call.hpp>
#include <sluice/core/concepts.hpp>

#include <vector>

namespace SLUICE_NAMESPACE::detail {

struct region {
  const char* start = nullptr;
  index_t rows = 0;
  index_t row_bytes = 0;
  index_t pitch = 0;
  index_t element_bytes = 0;

  /// Whether element i of the view that reports this region is element i of the region.
  bool in_order = true;

  /// Whether, though not `in_order`, element i of the view is made of those about element i of the region.
  bool keeps_pace = false;

  /// Whether it is only read even when the view is written, as a gather's indices are.
  bool read_only = false;

  /// Whether it is written even when the view is only read, as a `tee`'s destination is.
  bool teed = false;

  bool is_const = false;

  /// Whether it is all that the view might reach, for lack of knowing its end.
  bool is_guessed = false;

  /// A lazy product reports an empty region with its own address, and a tag of its type.
  const void* product = nullptr;
  const void* product_type = nullptr;

  region() = default;

  /// Rows with no padding between them count as one.
  template <class T>
  region(T* data, std::size_t row_count, std::size_t cols, std::size_t row_pitch)
      : start(reinterpret_cast<const char*>(data)), rows(static_cast<index_t>(row_count)),
        row_bytes(static_cast<index_t>(cols * sizeof(T))), pitch(static_cast<index_t>(row_pitch)),
        element_bytes(sizeof(T)), is_const(std::is_const_v<T>) {
    if (rows == 1 || pitch == row_bytes) {
      pitch = row_bytes *= rows;
      rows = 1;
    }
  }

  template <matrix_range Stored>
  explicit region(const Stored& memory) : region(memory.data(), memory.rows(), memory.cols(), memory.pitch()) {}

  /// Whether the view's element i is at `start + i * element_bytes`.
  [[nodiscard]] bool is_linear() const { return in_order && rows == 1; }
};

/// False only if the two share no byte. Exact for blocks of one matrix.
bool may_overlap(const region& a, const region& b);

/// Whether each element that is written lies exactly on the element that it is made from.
bool coincide(const region& read, const region& written);

struct regions;

template <class V>
concept reports_its_memory = requires(const V& view, regions& visit) { view.touches(visit); };

template <class R>
concept strided_column = own_range<R> && requires(const R& range) { range.stride(); };

/// The memory of some of a call's arguments. It is also the `visit` that a view's `touches` takes.
struct regions {
  std::vector<region> all;

  template <class... Args> static regions of(Args&... args) {
    regions found;
    (found.add(args), ...);
    return found;
  }

  void operator()(const region& touched) {
    all.reserve(usual_count); // Every call makes one of these, so it should allocate once.
    all.push_back(touched);
  }

  /// So that it can stand for the views that it was made of.
  template <class Visit> void touches(Visit&& visit) const {
    for (const region& each : all) {
      visit(each);
    }
  }

  /// Throws `shape_error` if a `tee` writes what the call also reads or writes by another way. With `reads_once`, it
  /// may write each element over the one that is being read.
  void refuse_clashes_with_tee(const char* who, bool reads_once) const;

  /// Whether no part overlaps any but the part of `other` that has the same number.
  [[nodiscard]] bool meet_only_their_own(const regions& other) const;

  /// Of a destination: whether writing would change the indices that say where to write.
  [[nodiscard]] bool writes_own_indices(bool counts_guesses) const;

private:
  static constexpr std::size_t usual_count = 8;

  template <class Arg> void add([[maybe_unused]] Arg& arg) {
    if constexpr (reports_its_memory<Arg>) {
      arg.touches(*this);
    } else if constexpr (thrust_container<Arg>) {
      (*this)({arg.data().get(), 1, arg.size(), 0});
    } else if constexpr (bit_range<Arg>) {
      (*this)({arg.data(), 1, arg.words().size(), 0});
    } else if constexpr (own_range<Arg> && matrix_range<Arg>) {
      (*this)({arg.data(), arg.rows(), arg.cols(), arg.pitch()});
    } else if constexpr (strided_column<Arg>) {
      (*this)({arg.data(), arg.size(), 1, arg.stride()});
    } else if constexpr (own_range<Arg>) {
      (*this)({arg.data(), 1, arg.size(), 0});
    }
  }
};

/// A kernel that touched host memory would end the process's use of the GPU. Only each range's start is tested.
void refuse_host_memory(const call& running, const regions& given);

/// Makes `get()` wait for this call on each `device_value` that it may write through a view.
void note_writes(const call& running, const regions& given);

} // namespace SLUICE_NAMESPACE::detail
