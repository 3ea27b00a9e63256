import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveAction;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** The recursive works. Results stay in fields, so that nothing is boxed. */
final class ForkJoinWorks {
  private static final class Fib extends RecursiveAction {
    long value;

    Fib(long n) {
      value = n;
    }

    @Override
    protected void compute() {
      value = fib(value);
    }
  }

  private static final class Child extends RecursiveAction {
    final IntToLongFunction body;
    final int index;
    final Child older;
    long result;

    Child(IntToLongFunction body, int index, Child older) {
      this.body = body;
      this.index = index;
      this.older = older;
    }

    @Override
    protected void compute() {
      result = body.applyAsLong(index);
    }
  }

  static long fib(long n) {
    if (n < 2) {
      return n;
    }
    Fib right = new Fib(n - 2);
    right.fork();
    long left = fib(n - 1);
    right.join();
    return left + right.value;
  }

  /** As in ../works/balanced_tree.hpp: each node is numbered before its children. */
  private record TreeNode(long value, TreeNode left, TreeNode right) {
    static TreeNode balanced(long first, int levels) {
      return levels <= 1 ? new TreeNode(first, null, null) : new TreeNode(first,
          balanced(first + 1, levels - 1), balanced(first + (1L << levels - 1), levels - 1));
    }
  }

  private static final class TreeSum extends RecursiveAction {
    final TreeNode node;
    long sum;

    TreeSum(TreeNode node) {
      this.node = node;
    }

    @Override
    protected void compute() {
      sum = treeSum(node);
    }
  }

  private static long treeSum(TreeNode node) {
    if (node.left == null) {
      return node.value;
    }
    TreeSum right = new TreeSum(node.right);
    right.fork();
    long left = treeSum(node.left);
    right.join();
    return node.value + left + right.sum;
  }

  private static Runner.Work treeSums(ForkJoinPool pool, int levels) {
    TreeNode root = TreeNode.balanced(0, levels);
    IntToLongFunction passes =
        count -> IntStream.range(0, count).mapToLong(pass -> treeSum(root)).sum();
    return new Runner.Work(() -> enter(pool, passes, 64));
  }

  /** Forks all but one child, runs that one, and joins the rest newest first. */
  static long sumChildren(int count, IntToLongFunction body) {
    Child newest = null;
    for (int index = 1; index < count; index++) {
      newest = new Child(body, index, newest);
      newest.fork();
    }
    long sum = body.applyAsLong(0);
    for (; newest != null; newest = newest.older) {
      newest.join();
      sum += newest.result;
    }
    return sum;
  }

  static long skynet(long first, long leaves) {
    long share = leaves / 10;
    return leaves <= 1 ? first : sumChildren(10, index -> skynet(first + index * share, share));
  }

  static long queens(int open, int rising, int falling) {
    int safe = open & ~(rising | falling);
    if (safe == 0) {
      return open == 0 ? 1 : 0;
    }
    int[] squares = new int[Integer.bitCount(safe)];
    for (int count = 0; safe != 0; safe &= safe - 1) {
      squares[count++] = Integer.lowestOneBit(safe);
    }
    return sumChildren(squares.length, index -> {
      int square = squares[index];
      return queens(open ^ square, (rising | square) << 1, (falling | square) >>> 1);
    });
  }

  static long treeNodes(long seed) {
    long state = Runner.mixRepeatedly(seed, 16);
    boolean isLeaf = (state >>> 32) % 10_000 >= 2_475;
    return isLeaf ? 1 : 1 + sumChildren(4, index -> treeNodes(state + index));
  }

  /** Arrays of rows: the JIT vectorises a loop only if its arrays share one index. */
  private record Matrices(double[][] left, double[][] right, double[][] product) {
    long multiply(int top, int firstInner, int firstColumn, int side) {
      if (side <= 40 || side % 2 != 0) {
        multiplySerially(top, firstInner, firstColumn, side);
        return 0;
      }
      int half = side / 2;
      for (int inner : new int[] {firstInner, firstInner + half}) {
        sumChildren(4, part ->
            multiply(top + part / 2 * half, inner, firstColumn + part % 2 * half, half));
      }
      return 0;
    }

    void multiplySerially(int top, int firstInner, int firstColumn, int side) {
      for (int row = top; row < top + side; row++) {
        double[] sums = product[row];
        for (int inner = firstInner; inner < firstInner + side; inner++) {
          double factor = left[row][inner];
          double[] terms = right[inner];
          for (int column = firstColumn; column < firstColumn + side; column++) {
            sums[column] += factor * terms[column];
          }
        }
      }
    }
  }

  private static double[][] randomMatrix(int side, int seed) {
    IntFunction<double[]> row = number -> IntStream.range(0, side)
        .mapToDouble(column -> Runner.mix(seed + number * side + column) >>> 60).toArray();
    return IntStream.range(0, side).mapToObj(row).toArray(double[][]::new);
  }

  private static Runner.Work matrixProduct(ForkJoinPool pool, int side) {
    double[][] product = new double[side][side];
    var matrices = new Matrices(randomMatrix(side, 0), randomMatrix(side, side * side), product);
    return new Runner.Work(
        () -> enter(pool, n -> matrices.multiply(0, 0, 0, n), side),
        () -> Arrays.stream(product).forEach(row -> Arrays.fill(row, 0)),
        () -> Runner.digest(
            Arrays.stream(product).flatMapToDouble(Arrays::stream).mapToLong(cell -> (long) cell)));
  }

  /** Calls {@code root} on a worker. The caller of {@code invoke} might run it itself. */
  static long enter(ForkJoinPool pool, IntToLongFunction root, int size) {
    return CompletableFuture.supplyAsync(() -> root.applyAsLong(size), pool).join();
  }

  static void addTo(Map<String, IntFunction<Runner.Work>> works, ForkJoinPool pool) {
    Map<String, IntToLongFunction> roots = Map.of(
        "fib", ForkJoinWorks::fib,
        "skynet", leaves -> skynet(0, leaves),
        "queens", side -> queens((1 << side) - 1, 0, 0),
        "tree_search", trees -> sumChildren(trees, ForkJoinWorks::treeNodes));
    roots.forEach(
        (name, root) -> works.put(name, size -> new Runner.Work(() -> enter(pool, root, size))));
    works.put("tree_sum", levels -> treeSums(pool, levels));
    works.put("matrix", side -> matrixProduct(pool, side));
  }
}
