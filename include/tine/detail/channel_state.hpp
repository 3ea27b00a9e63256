#pragma once

// Invariant: receivers wait only while there is no item, and senders only while there is no room.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include <tine/detail/adaptive_mutex.hpp>
#include <tine/detail/block_pool.hpp>
#include <tine/detail/boundary.hpp>
#include <tine/detail/compiler.hpp>
#include <tine/detail/waiter.hpp>
#include <tine/future.hpp>

namespace tine::detail {

/// Throws std::invalid_argument unless it is at least 1.
TINE_API std::size_t checked_channel_capacity(std::ptrdiff_t capacity);

/// A channel_closed, or std::bad_alloc.
TINE_API TINE_COLD std::exception_ptr channel_closed_error() noexcept;

/// An item is in a list node from the moment it is sent, so nothing after that needs memory, and an
/// item is moved only on its way in and on its way out.
template <class T>
class TINE_BY_CONTAINER_MODE channel_state {
 public:
  struct slot {
    explicit slot(T&& sent) : value(std::move(sent)) {}

    T value;
    /// In which order it was first received, so that items that come back are in order again.
    std::uint64_t rank = std::numeric_limits<std::uint64_t>::max();
  };
  using items = std::list<slot, block_allocator<slot>>;

  explicit channel_state(std::size_t capacity) noexcept : capacity_(capacity) {}

  static future<void> send(const std::shared_ptr<channel_state>& self, items item) {
    future_handle<void> sent(new promised_state<void>());
    {
      served_waiters<receiving> served;
      const std::lock_guard lock(self->mutex);
      if (self->is_closed_) {
        sent->result().fail(channel_closed_error());
      } else if (self->buffer_.size() < self->capacity_) {
        self->buffer_.splice(self->buffer_.end(), item);
        self->serve_a_receiver(served);
        sent->result().capture([] {});
      } else {
        auto* waiting = new sending(self, std::move(item));
        self->senders_.join(*waiting);
        return future<void>(future_handle<void>(waiting));
      }
    }
    sent->end_unshared();
    return future<void>(std::move(sent));
  }

  /// Calls `make_item` only if there is room.
  template <class MakeItem>
  bool try_send(MakeItem make_item) {
    served_waiters<receiving> served;
    const std::lock_guard lock(mutex);
    if (is_closed_ || buffer_.size() >= capacity_) {
      return false;
    }
    buffer_.emplace_back(make_item());
    serve_a_receiver(served);
    return true;
  }

  static future<std::optional<T>> receive(const std::shared_ptr<channel_state>& self) {
    auto* made = new receiving(self);
    future<std::optional<T>> received{future_handle<std::optional<T>>(made)};
    served_waiters<sending> served;
    const std::lock_guard lock(self->mutex);
    if (self->buffer_.empty() && !self->is_closed_) {
      self->receivers_.join(*made);
    } else {
      made->take_first();
      made->end_unshared();
      self->serve_a_sender(served);
    }
    return received;
  }

  std::optional<T> try_receive() {
    items taken;  // Its moved-from item is destroyed with the mutex free.
    served_waiters<sending> served;
    const std::lock_guard lock(mutex);
    if (buffer_.empty()) {
      return std::nullopt;
    }
    std::optional<T> received(std::in_place, std::move(buffer_.front().value));
    taken.splice(taken.end(), buffer_, buffer_.begin());
    serve_a_sender(served);
    return received;
  }

  void close() noexcept {
    served_waiters<receiving> receivers;
    served_waiters<sending> senders;
    {
      const std::lock_guard lock(mutex);
      is_closed_ = true;
      receivers.take_all(receivers_);
      senders.take_all(senders_);
    }
    receivers.for_each(
        [](receiving& each) { each.result().capture([] { return std::optional<T>(); }); });
    senders.for_each([](sending& each) {
      each.item.clear();
      each.result().fail(channel_closed_error());
    });
  }

  bool is_closed() noexcept {
    const std::lock_guard lock(mutex);
    return is_closed_;
  }

  std::size_t size() noexcept {
    const std::lock_guard lock(mutex);
    return buffer_.size();
  }

  adaptive_mutex mutex;

 private:
  class sending final : public waiter<void, channel_state>, public pooled<sending> {
   public:
    sending(std::shared_ptr<channel_state> to, items offered) noexcept
        : waiter<void, channel_state>(std::move(to), block_kind_of<sending>),
          item(std::move(offered)) {
      this->describe(wait_subject::channel_room);
    }

    void cancel(std::exception_ptr reason) noexcept override {
      waiter<void, channel_state>::cancel(std::move(reason));
      item.clear();
    }

    items item;  // Empty once this has ended.
  };

  class receiving final : public waiter<std::optional<T>, channel_state>, public pooled<receiving> {
   public:
    explicit receiving(std::shared_ptr<channel_state> from) noexcept
        : waiter<std::optional<T>, channel_state>(std::move(from), block_kind_of<receiving>) {
      this->describe(wait_subject::channel_item);
    }

    /// If moving the item throws, that is the result, and the item stays.
    void take_first() noexcept {
      items& buffer = this->owner().buffer_;
      this->result().capture([&] {
        return buffer.empty() ? std::optional<T>()
                              : std::optional<T>(std::in_place, std::move(buffer.front().value));
      });
      if (!buffer.empty() && !this->result().has_error()) {
        buffer.front().rank = std::min(buffer.front().rank, this->owner().receives_++);
        node_.splice(node_.end(), buffer, buffer.begin());
      }
    }

    /// An item that nobody collected goes back, unless its future was merely dropped when ready.
    void discard_result() noexcept override {
      std::optional<T>* uncollected = this->result().peek();
      if (uncollected != nullptr && !node_.empty() && this->is_unwanted()) {
        give_back(std::move(**uncollected));
      }
      node_.clear();
      waiter<std::optional<T>, channel_state>::discard_result();
    }

   private:
    void give_back(T&& item) noexcept {
      TINE_TRY {
        const std::uint64_t rank = node_.front().rank;
        node_.clear();  // The block pool then has a node for the next line.
        node_.emplace_back(std::move(item)).rank = rank;
        this->owner().put_back(node_);
      }
      TINE_CATCH_ALL { report_lost_exception(std::current_exception()); }
    }

    items node_;  // What is left of its item, to be destroyed with the mutex free.
  };

  void put_back(items& item) noexcept {
    served_waiters<receiving> served;
    const std::lock_guard lock(mutex);
    const auto comes_later = [&](const slot& other) { return other.rank > item.front().rank; };
    buffer_.splice(std::find_if(buffer_.begin(), buffer_.end(), comes_later), item);
    serve_a_receiver(served);
  }

  /// Passes over the receivers whose futures have been dropped. They would only give the item back.
  void serve_a_receiver(served_waiters<receiving>& served) noexcept {
    while (receiving* next = buffer_.empty() ? nullptr : served.take_first(receivers_)) {
      if (!next->state.is_abandoned()) {
        next->take_first();
      }
    }
  }

  void serve_a_sender(served_waiters<sending>& served) noexcept {
    if (sending* next = buffer_.size() < capacity_ ? served.take_first(senders_) : nullptr) {
      buffer_.splice(buffer_.end(), next->item);
      next->result().capture([] {});
    }
  }

  const std::size_t capacity_;
  items buffer_;
  wait_line<receiving> receivers_;
  wait_line<sending> senders_;
  std::uint64_t receives_ = 0;
  bool is_closed_ = false;
};

}  // namespace tine::detail
