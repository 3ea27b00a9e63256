#pragma once

namespace tine::detail {

/// Takes and releases every lock of the block pool, for fork().
void lock_block_pool() noexcept;
void unlock_block_pool() noexcept;

}  // namespace tine::detail
