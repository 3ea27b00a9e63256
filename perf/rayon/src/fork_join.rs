use rayon::prelude::*;

use crate::{digest, mix, mix_repeatedly, timed, Work};

/// A way to run `body` on each item as a task of its own.
pub trait Forks: 'static {
    fn each<T: Send>(items: &mut [T], body: impl Fn(usize, &mut T) + Sync);
}

/// By `scope` and `spawn`, Rayon's task group.
pub struct Scoped;

/// By a parallel iterator split down to single items, which allocates nothing.
pub struct Split;

impl Forks for Scoped {
    fn each<T: Send>(items: &mut [T], body: impl Fn(usize, &mut T) + Sync) {
        let body = &body;
        rayon::scope(|scope| {
            for (index, item) in items.iter_mut().enumerate() {
                scope.spawn(move |_| body(index, item));
            }
        });
    }
}

impl Forks for Split {
    fn each<T: Send>(items: &mut [T], body: impl Fn(usize, &mut T) + Sync) {
        let singly = items.par_iter_mut().enumerate().with_max_len(1);
        singly.for_each(|(index, item)| body(index, item));
    }
}

fn sum_children<F: Forks>(results: &mut [u64], child: impl Fn(usize) -> u64 + Sync) -> u64 {
    F::each(results, |index, result| *result = child(index));
    results.iter().sum()
}

fn fib(n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    let (left, right) = rayon::join(move || fib(n - 1), move || fib(n - 2));
    left + right
}

struct TreeNode {
    value: u64,
    children: Option<(Box<TreeNode>, Box<TreeNode>)>,
}

/// As in works/balanced_tree.hpp: the nodes are numbered from `first`, each before its children.
fn balanced_tree(first: u64, levels: usize) -> Box<TreeNode> {
    let mut node = Box::new(TreeNode { value: first, children: None });
    if levels > 1 {
        let right = first + (1 << (levels - 1));
        node.children = Some((balanced_tree(first + 1, levels - 1), balanced_tree(right, levels - 1)));
    }
    node
}

fn tree_sum(node: &TreeNode) -> u64 {
    node.children.as_ref().map_or(node.value, |(left, right)| {
        let (left, right) = rayon::join(|| tree_sum(left), || tree_sum(right));
        node.value + left + right
    })
}

fn skynet<F: Forks>(first: u64, leaves: u64) -> u64 {
    if leaves <= 1 {
        return first;
    }
    let share = leaves / 10;
    sum_children::<F>(&mut [0; 10], |index| skynet::<F>(first + index as u64 * share, share))
}

fn queens<F: Forks>(open: u32, rising: u32, falling: u32) -> u64 {
    let mut squares = [0u32; 16];
    let mut count = 0;
    let mut safe = open & !(rising | falling);
    while safe != 0 {
        squares[count] = 1 << safe.trailing_zeros();
        count += 1;
        safe &= safe - 1;
    }
    if count == 0 {
        return u64::from(open == 0);
    }
    sum_children::<F>(&mut [0; 16][..count], |index| {
        let square = squares[index];
        queens::<F>(open ^ square, (rising | square) << 1, (falling | square) >> 1)
    })
}

fn tree_nodes<F: Forks>(seed: u64) -> u64 {
    let state = mix_repeatedly(seed, 16);
    if (state >> 32) % 10_000 >= 2_475 {
        return 1;
    }
    1 + sum_children::<F>(&mut [0; 4], |index| tree_nodes::<F>(state.wrapping_add(index as u64)))
}

/// Lets tasks write separate quadrants of one matrix, which slices cannot express.
#[derive(Clone, Copy)]
struct Product(*mut f64);

// SAFETY: the tasks of one wave write quadrants that do not overlap.
unsafe impl Sync for Product {}

impl Product {
    fn at(self, offset: usize) -> Self {
        Self(self.0.wrapping_add(offset))
    }
}

/// As in works/matrix_leaf.hpp.
#[repr(C)]
struct MatrixBlock {
    left: *const f64,
    right: *const f64,
    product: *mut f64,
    side: usize,
    stride: usize,
}

extern "C" {
    fn multiply_serially(block: &MatrixBlock);
}

fn multiply<F: Forks>(left: &[f64], right: &[f64], product: Product, side: usize, stride: usize) {
    if side <= 40 || side % 2 != 0 {
        let (left, right) = (left.as_ptr(), right.as_ptr());
        // SAFETY: the blocks lie within their matrices, and the product's is this task's own.
        return unsafe { multiply_serially(&MatrixBlock { left, right, product: product.0, side, stride }) };
    }
    let half = side / 2;
    for inner in [0, half] {
        F::each(&mut [(); 4], |quadrant, _| {
            let (row, column) = (quadrant / 2 * half * stride, quadrant % 2 * half);
            let (left, right) = (&left[row + inner..], &right[inner * stride + column..]);
            multiply::<F>(left, right, product.at(row + column), half, stride);
        });
    }
}

fn random_matrix(side: usize, seed: usize) -> Vec<f64> {
    (seed..seed + side * side).map(|index| (mix(index as u64) >> 60) as f64).collect()
}

fn rooted(root: fn(usize) -> u64) -> Work {
    Box::new(move |pool, size| timed(|| pool.install(|| root(size))))
}

pub fn find<F: Forks>(name: &str) -> Option<Work> {
    Some(match name {
        "fib" => rooted(|n| fib(n as u64)),
        "tree_sum" => Box::new(|pool, levels| {
            let root = balanced_tree(0, levels);
            timed(|| pool.install(|| (0..64).map(|_| tree_sum(&root)).sum()))
        }),
        "skynet" => rooted(|leaves| skynet::<F>(0, leaves as u64)),
        "queens" => rooted(|side| queens::<F>((1 << side) - 1, 0, 0)),
        "tree_search" => rooted(|trees| {
            sum_children::<F>(&mut vec![0; trees], |index| tree_nodes::<F>(index as u64))
        }),
        "matrix" => Box::new(|pool, side| {
            let (left, right) = (random_matrix(side, 0), random_matrix(side, side * side));
            // Written, so that its pages exist before the clock starts.
            let mut cells = left.clone();
            cells.fill(0.0);
            let run = || multiply::<F>(&left, &right, Product(cells.as_mut_ptr()), side, side);
            let ((), time) = timed(|| pool.install(run));
            (digest(cells.iter().map(|&cell| cell as u64)), time)
        }),
        _ => return None,
    })
}
