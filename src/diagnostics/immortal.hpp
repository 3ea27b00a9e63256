#pragma once

namespace tine::detail {

/// A static object that is never destroyed, so that threads and static destructors can use it
/// during exit.
template <class T>
class immortal {
 public:
  constexpr immortal() : value_() {}
  ~immortal() {}  // NOLINT(modernize-use-equals-default): that would be deleted
  immortal(const immortal&) = delete;
  immortal& operator=(const immortal&) = delete;

  T& operator*() noexcept { return value_; }
  T* operator->() noexcept { return &value_; }

 private:
  union {
    T value_;  // NOLINT(readability-identifier-naming): private, as its union is
  };
};

}  // namespace tine::detail
