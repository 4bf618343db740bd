//! Huffman codes, each given by the length in bits of every symbol's word.

/// The best code with no word longer than `longest`, by the package-merge method. An unused symbol has no word.
pub fn lengths(counts: &[usize], longest: usize) -> Vec<usize> {
    let used = counts.iter().enumerate().filter(|(_, count)| **count > 0);
    let mut leaves: Vec<(usize, Vec<usize>)> = used.map(|(symbol, &count)| (count, vec![symbol])).collect();
    leaves.sort();
    let mut row = leaves.clone();
    for _ in 1..longest.min(leaves.len() - 1) {
        let packages = row.as_chunks().0.iter().map(|[a, b]| (a.0 + b.0, [&a.1[..], &b.1].concat()));
        // Of equal weights, a package comes before a leaf.
        row = packages.chain(leaves.iter().cloned()).collect();
        row.sort_by_key(|(weight, _)| *weight);
    }
    let mut lengths = vec![0; counts.len()];
    for (_, symbols) in row.iter().take((2 * leaves.len() - 2).max(1)) {
        symbols.iter().for_each(|&symbol| lengths[symbol] += 1);
    }
    lengths
}

/// Each symbol's word, first bit lowest, and its length.
pub fn words(lengths: &[usize]) -> Vec<(usize, usize)> {
    let (mut words, mut next) = (vec![(0, 0); lengths.len()], 0usize);
    for length in 1..=15 {
        for (word, _) in words.iter_mut().zip(lengths).filter(|(_, own)| **own == length) {
            *word = (next.reverse_bits() >> (usize::BITS as usize - length), length);
            next += 1;
        }
        next <<= 1;
    }
    words
}
