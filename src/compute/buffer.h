#pragma once

#include <span>
#include <utility>
#include <vector>

#include "compute/device.h"

namespace gyrus {

/// An array in a device's memory. The host cannot index it: it uploads and downloads.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;

  /// The contents are undefined; see `filled` in primitives.h.
  Buffer(Device& device, i64 size) : device_(&device), size_(size) {
    Device::require_not_recording();
    if (size > 0) data_ = static_cast<T*>(device.allocate(bytes(size)));
  }

  Buffer(Device& device, std::span<const T> values) : Buffer(device, static_cast<i64>(values.size())) {
    upload(values);
  }
  Buffer(Device& device, const std::vector<T>& values) : Buffer(device, std::span<const T>(values)) {}

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) device_->release(data_);
  }

  void swap(Buffer& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  int size() const { return static_cast<int>(size_); }
  i64 size64() const { return size_; }
  bool empty() const { return size_ == 0; }
  Device& device() const { return *device_; }

  View<T> view() { return {data_, size_}; }
  View<const T> view() const { return {data_, size_}; }
  operator View<T>() { return view(); }
  operator View<const T>() const { return view(); }

  void upload(std::span<const T> values, i64 first = 0) {
    Device::require_not_recording();
    if (!values.empty()) device_->upload(data_ + first, values.data(), values.size_bytes());
  }

  void download_to(std::span<T> values, i64 first = 0) const {
    Device::require_not_recording();
    if (!values.empty()) device_->download(values.data(), data_ + first, values.size_bytes());
  }

  std::vector<T> download(i64 first, i64 count) const {
    std::vector<T> values(count);
    download_to(values, first);
    return values;
  }

  std::vector<T> download() const { return download(0, size_); }
  T download_one(i64 index = 0) const { return download(index, 1)[0]; }

  void copy_from(View<const T> source, i64 first = 0) {
    Device::require_not_recording();
    if (!source.empty()) device_->copy(data_ + first, source.data(), bytes(source.size64()));
  }

  Buffer clone() const {
    if (device_ == nullptr) return {};
    Buffer copy(*device_, size_);
    copy.copy_from(view());
    return copy;
  }

 private:
  static size_t bytes(i64 count) { return static_cast<size_t>(count) * sizeof(T); }

  Device* device_ = nullptr;
  T* data_ = nullptr;
  i64 size_ = 0;
};

}  // namespace gyrus
