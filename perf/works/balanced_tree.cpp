#include "works/balanced_tree.hpp"

#include <stdexcept>

namespace bench {

balanced_tree::balanced_tree(std::size_t levels) {
  if (levels < 1 || levels > 30) {
    throw std::invalid_argument("a tree has 1 to 30 levels");
  }
  nodes_.resize((std::size_t{1} << levels) - 1);
  link(0, levels);
}

const tree_node* balanced_tree::root() const { return nodes_.data(); }

const tree_node* balanced_tree::link(std::size_t place, std::size_t levels) {
  tree_node& node = nodes_[place];
  node.value = place;
  if (levels > 1) {
    node.left = link(place + 1, levels - 1);
    node.right = link(place + (std::size_t{1} << (levels - 1)), levels - 1);
  }
  return &node;
}

}  // namespace bench
