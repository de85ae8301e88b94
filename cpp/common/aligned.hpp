#pragma once
// Storage that starts on a cache line: a vector load across two lines costs double.

#include <memory>
#include <new>
#include <vector>

namespace pysom {

template <class T>
struct CacheLineAllocator {
  using value_type = T;
  CacheLineAllocator() = default;
  template <class U>
  CacheLineAllocator(const CacheLineAllocator<U>&) {}

  T* allocate(std::size_t n) {
    return static_cast<T*>(::operator new(n * sizeof(T), std::align_val_t{64}));
  }
  void deallocate(T* pointer, std::size_t) { ::operator delete(pointer, std::align_val_t{64}); }
  bool operator==(const CacheLineAllocator&) const = default;
};

template <class T>
using Aligned = std::vector<T, CacheLineAllocator<T>>;

// The same, left uninitialised for the threads that will fill it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t n) : data_(CacheLineAllocator<T>().allocate(n)) {}
  T* data() const { return data_.get(); }

 private:
  struct Release {
    void operator()(T* pointer) const { CacheLineAllocator<T>().deallocate(pointer, 0); }
  };
  std::unique_ptr<T, Release> data_;
};

}  // namespace pysom
