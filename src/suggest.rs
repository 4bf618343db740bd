//! "Did you mean".

/// The candidate that a name is most likely a slip for.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 100;
    let fold = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let wanted = fold(name);
    let allowed = wanted.len().div_ceil(4).min(3);
    let near = candidates.into_iter().filter(|c| c.len() <= LONGEST && c.len().abs_diff(name.len()) <= allowed + 2);
    let scored = near.map(|candidate| (strsim::osa_distance(&wanted, &fold(candidate)), candidate));
    scored.filter(|&(distance, _)| distance <= allowed && distance < wanted.len()).min().map(|(_, candidate)| candidate)
}

/// The same, worded as help.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    did_you_mean(name, candidates).map(|candidate| format!("did you mean \"{candidate}\"?"))
}
