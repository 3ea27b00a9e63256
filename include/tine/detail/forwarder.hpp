#pragma once

#include <tine/detail/compiler.hpp>
#include <tine/detail/future_state.hpp>

namespace tine::detail {

/// Watches a future, its source, on behalf of a relay that ends only when the source has: the
/// destination. It owns itself, the source's handle and the producer's reference to the
/// destination.
class TINE_API forwarder : public watcher {
 public:
  virtual ~forwarder() = default;

  /// The forwarder that watches `source`, or null. Only for the thread that is to end `source`:
  /// until it does so, no other thread touches that forwarder.
  static forwarder* of(const task& source) noexcept;

  [[nodiscard]] future_base& destination() const noexcept { return *destination_; }

 protected:
  explicit forwarder(future_base& destination) noexcept : destination_(&destination) {}

  /// Watches `source`, and has a cancellation of the destination go on to it. This object may be
  /// gone on return.
  void follow(future_base& source) noexcept;

  /// While the destination is itself the source of a forwarder, takes over that one's destination,
  /// and frees what lay between. The result that is passed on must be of one type throughout.
  void skip_later_forwarders() noexcept;

 private:
  future_base* destination_;
};

}  // namespace tine::detail
