//! Asking about every pair of many things in a few questions.

/// The fewest subsets of `0..count` such that, for any two numbers, some subset has the first and not the second.
///
/// Each number is given its own half of the subsets to be in, and no half holds another.
pub fn separating_subsets(count: usize) -> Vec<Vec<usize>> {
    let mut width = 1u32;
    loop {
        let halves = (0..1u32 << width).filter(|bits| bits.count_ones() == width.div_ceil(2));
        let halves: Vec<u32> = halves.take(count).collect();
        if halves.len() == count {
            return (0..width).map(|bit| (0..count).filter(|&at| halves[at] >> bit & 1 == 1).collect()).collect();
        }
        width += 1;
    }
}
