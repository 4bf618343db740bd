//! "Did you mean".

use smol_str::SmolStr;

use crate::meter;

/// A word within a finding's span, and what an editor may offer to put in its place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Respelling {
    pub written: SmolStr,
    pub meant: SmolStr,
}

impl Respelling {
    pub fn new(written: impl Into<SmolStr>, meant: impl Into<SmolStr>) -> Respelling {
        Respelling { written: written.into(), meant: meant.into() }
    }

    pub fn help(&self) -> String {
        format!("did you mean \"{}\"?", self.meant)
    }
}

/// The candidate that a name is most likely a slip for.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 100;
    let fold = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    if name.len() > 2 * LONGEST {
        return None;
    }
    let wanted = fold(name);
    let allowed = wanted.len().div_ceil(4).min(3);
    let near = candidates
        .into_iter()
        .inspect(|_| meter::spend(1))
        .filter(|c| c.len() <= LONGEST && c.len().abs_diff(name.len()) <= allowed + 2);
    let scored = near
        .inspect(|c| meter::spend(5 * meter::EXPRESSION + c.len() * name.len() / 2))
        .map(|candidate| (strsim::osa_distance(&wanted, &fold(candidate)), candidate));
    scored.filter(|&(distance, _)| distance <= allowed && distance < wanted.len()).min().map(|(_, candidate)| candidate)
}

/// The same, for `Fault::suggest` and `Finding::suggest`.
pub fn respelling<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<Respelling> {
    did_you_mean(name, candidates).map(|meant| Respelling::new(name, meant))
}

/// The same, worded as help, for a name that no editor can mend.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    respelling(name, candidates).as_ref().map(Respelling::help)
}
