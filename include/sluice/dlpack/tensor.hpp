// What DLPack says of a tensor's type, device and layout, checked against what sluice needs.
#pragma once

#include <sluice/detail/accumulator.hpp>
#include <sluice/memory/pitched_view.hpp>

#ifndef DLPACK_DLPACK_H_ // A framework's own copy of the header serves too.
#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#else
#error "sluice: install DLPack's header (Debian: libdlpack-dev), or first include your framework's, as <ATen/dlpack.h>"
#endif
#endif

#include <span>
#include <vector>

namespace SLUICE_NAMESPACE::detail::dlpack {

inline constexpr const char* importer = "from_dlpack";

/// DLPack has had it since 0.8. Before that, bools were passed as bytes.
inline constexpr std::uint8_t bool_code = 6;

#ifdef SLUICE_HOST
inline constexpr DLDeviceType own_device = kDLCPU;
#else
inline constexpr DLDeviceType own_device = kDLCUDA;
#endif

template <class T>
concept element = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || short_float<T> ||
                  requires(T value) { requires std::floating_point<decltype(value.imag())>; };

template <element T> constexpr DLDataType type_of() {
  std::uint8_t code = kDLComplex;
  if constexpr (std::same_as<T, bool>) {
    code = bool_code;
  } else if constexpr (std::integral<T>) {
    code = std::is_signed_v<T> ? kDLInt : kDLUInt;
  } else if constexpr (std::same_as<T, __nv_bfloat16>) {
    code = kDLBfloat;
  } else if constexpr (std::floating_point<T> || short_float<T>) {
    code = kDLFloat;
  }
  return {code, static_cast<std::uint8_t>(sizeof(T) * 8), 1};
}

/// Such as "float32".
inline std::string name_of(DLDataType type) {
  constexpr std::array<const char*, 7> kinds{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string kind = type.code < kinds.size() ? kinds.at(type.code) : "type " + to_text(+type.code) + " of ";
  return kind + to_text(+type.bits) + (type.lanes == 1 ? "" : "x" + to_text(type.lanes));
}

inline void check_device(DLDevice device) {
  const DLDeviceType type = device.device_type;
  if (type != own_device && type != kDLCUDAHost && type != kDLCUDAManaged) {
    const std::string place = type == kDLCUDA ? "a GPU" : "DLPack's device type " + to_text(static_cast<int>(type));
    throw error(message(importer, "the tensor is on ", type == kDLCPU ? "the CPU" : place, ", and this build runs on ",
                        own_device == kDLCPU ? "the CPU" : "a CUDA GPU", "; move it there first"));
  }
  if (const int current = current_device(importer); type == kDLCUDA && device.device_id != current) {
    throw error(message(importer, "the tensor is on GPU ", device.device_id, ", but GPU ", current,
                        " is the current one; call cudaSetDevice first"));
  }
}

/// A tensor of `T`s that this build can reach. Strides are in elements.
template <class T> struct tensor {
  T* data;
  std::span<const index_t> lengths;
  std::vector<index_t> strides;
  index_t size = 1;

  explicit tensor(const DLTensor& from)
      : data(advance_bytes(static_cast<T*>(from.data), static_cast<index_t>(from.byte_offset))),
        lengths(from.shape, static_cast<std::size_t>(checked_length(importer, from.ndim))), strides(lengths.size()) {
    const DLDataType wanted = type_of<std::remove_const_t<T>>();
    if (from.dtype.code != wanted.code || from.dtype.bits != wanted.bits || from.dtype.lanes != 1) {
      throw error(message(importer, "the tensor holds ", name_of(from.dtype), ", not ", name_of(wanted),
                          "; convert it, or view it as its own type"));
    }
    check_device(from.device);
    for (std::size_t axis = lengths.size(); axis-- > 0;) {
      strides[axis] = from.strides != nullptr ? from.strides[axis] : size;
      size = count_of(checked_shape(importer, size, lengths[axis]));
    }
    if (size > 0 && (from.data == nullptr || reinterpret_cast<std::uintptr_t>(data) % alignof(T) != 0)) {
      throw error(message(importer, "the tensor's data is null, or not aligned to ", alignof(T), " bytes"));
    }
  }

  void check_rank(std::size_t wanted) const {
    if (lengths.size() != wanted) {
      bad_shape(importer, "the tensor has ", lengths.size(), " axes, not ", wanted);
    }
  }

  /// Refuses it unless the axes from `first` on are adjacent elements in row-major order.
  void check_dense_from(std::size_t first) const {
    index_t expected = 1;
    for (std::size_t axis = lengths.size(); size > 0 && axis-- > first; expected *= lengths[axis]) {
      if (lengths[axis] > 1 && strides[axis] != expected) {
        bad_shape(importer, "axis ", axis, " has the stride ", strides[axis], ", not ", expected,
                  "; make the tensor contiguous, or view it as an mdspan with layout_stride");
      }
    }
  }

  /// An `mdspan` can be neither reversed nor broadcast.
  void check_strides() const {
    for (std::size_t axis = 0; axis < lengths.size() && size > 0; ++axis) {
      if (lengths[axis] > 1 && strides[axis] <= 0) {
        bad_shape(importer, "axis ", axis, " has the stride ", strides[axis],
                  ", which is not positive; make the tensor contiguous");
      }
    }
  }
};

} // namespace SLUICE_NAMESPACE::detail::dlpack
