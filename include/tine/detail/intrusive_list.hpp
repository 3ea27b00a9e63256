#pragma once

#include <utility>

#include <tine/detail/requirements.hpp>

namespace tine::detail {

/// A base for what can be in an intrusive_list. One with several `Role`s can be in several lists.
template <class Role = void>
class list_node {
 public:
  list_node() noexcept = default;
  list_node(const list_node&) = delete;
  list_node& operator=(const list_node&) = delete;
  ~list_node() = default;

  /// False if it was in no list.
  bool unlink() noexcept {
    if (next_ == this) {
      return false;
    }
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
    return true;
  }

 private:
  template <class, class>
  friend class intrusive_list;

  list_node* previous_ = this;
  list_node* next_ = this;
};

/// A list that needs no memory, owns nothing, and lets any member leave in constant time.
template <class T, class Role = void>
class intrusive_list {
  using node = list_node<Role>;

 public:
  [[nodiscard]] bool empty() const noexcept { return ends_.next_ == &ends_; }

  void push_back(T& added) noexcept {
    node& links = added;
    links.next_ = &ends_;
    links.previous_ = std::exchange(ends_.previous_, &links);
    links.previous_->next_ = &links;
  }

  /// The list must not be empty.
  T& front() noexcept { return static_cast<T&>(*ends_.next_); }
  T& back() noexcept { return static_cast<T&>(*ends_.previous_); }

  /// Null if the list is empty.
  T* pop_front() noexcept {
    node* first = ends_.next_;
    return first->unlink() ? static_cast<T*>(first) : nullptr;
  }

  /// Moves the members that pass `is_wanted` to the back of `other`.
  template <class Predicate>
  void move_to(intrusive_list& other, Predicate is_wanted) noexcept {
    for (node* each = ends_.next_; each != &ends_;) {
      T& member = static_cast<T&>(*std::exchange(each, each->next_));
      if (is_wanted(member)) {
        static_cast<node&>(member).unlink();
        other.push_back(member);
      }
    }
  }

  /// `visit` must leave the list as it is.
  template <class Visit>
  void for_each(Visit visit) {
    for (node* each = ends_.next_; each != &ends_; each = each->next_) {
      visit(static_cast<T&>(*each));
    }
  }

 private:
  node ends_;
};

}  // namespace tine::detail
