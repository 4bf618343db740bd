//! Patterns in which each `*` stands for any text.

/// True if the pattern matches the whole text.
pub fn wildcard_match(pattern: &str, text: &str) -> bool {
    let Some((start, after_first_star)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = after_first_star.rsplit_once('*').unwrap_or(("", after_first_star));
    let Some(after_start) = text.strip_prefix(start) else { return false };
    let Some(mut remaining) = after_start.strip_suffix(end) else { return false };
    for piece in middle.split('*') {
        let Some((_, after_piece)) = remaining.split_once(piece) else { return false };
        remaining = after_piece;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::wildcard_match;

    #[test]
    fn a_star_is_any_run_of_characters() {
        assert!(wildcard_match("*", ""));
        assert!(wildcard_match("aws_s3_*", "aws_s3_bucket"));
        assert!(wildcard_match("*/vpc/*", "a/b/vpc/aws"));
        assert!(!wildcard_match("a*a", "a"));
        assert!(!wildcard_match("s3", "aws_s3"));
        assert!(!wildcard_match("*b*a*", "ab"));
    }
}
