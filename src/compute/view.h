#pragma once

#include <cstddef>
#include <type_traits>

#include "compute/portable.h"

namespace gyrus {

/// A kernel's window on device memory. Only kernels may index it.
template <class T>
class View {
 public:
  View() = default;
  GYRUS_HD View(T* data, i64 size) : data_(data), size_(size) {}

  template <class Mutable>
    requires std::is_same_v<const Mutable, T>
  GYRUS_HD View(View<Mutable> other) : data_(other.data()), size_(other.size64()) {}

  GYRUS_HD T& operator[](i64 index) const { return data_[index]; }
  GYRUS_HD T* data() const { return data_; }
  GYRUS_HD int size() const { return static_cast<int>(size_); }
  GYRUS_HD i64 size64() const { return size_; }
  GYRUS_HD bool empty() const { return size_ == 0; }
  GYRUS_HD View part(i64 first, i64 count) const { return {data_ + first, count}; }

 private:
  T* data_ = nullptr;
  i64 size_ = 0;
};

}  // namespace gyrus
