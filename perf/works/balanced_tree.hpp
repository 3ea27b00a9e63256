#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace bench {

/// Has two children or none.
struct tree_node {
  std::uint64_t value = 0;
  const tree_node* left = nullptr;
  const tree_node* right = nullptr;
};

/// A full binary tree. Each node comes before its children, and its value is its place in that
/// order. Fourteen levels take 384 KiB.
class balanced_tree {
 public:
  explicit balanced_tree(std::size_t levels);
  balanced_tree(const balanced_tree&) = delete;
  balanced_tree& operator=(const balanced_tree&) = delete;

  /// Defined in another unit, so that no compiler can reuse one pass's sum for the next.
  [[nodiscard]] const tree_node* root() const;

 private:
  const tree_node* link(std::size_t place, std::size_t levels);

  std::vector<tree_node> nodes_;
};

}  // namespace bench
