//! Versions, and Terraform's constraints on them, such as `>= 1.3, < 2.0` or `~> 5.1`.

use std::cmp::Ordering;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub numbers: [u64; 3],
    prerelease: semver::Prerelease,
}

impl Version {
    pub const fn new(major: u64, minor: u64, patch: u64) -> Version {
        Version { numbers: [major, minor, patch], prerelease: semver::Prerelease::EMPTY }
    }

    /// Missing numbers are zero, so `7.1` is `7.1.0`.
    pub fn parse(text: &str) -> Option<Version> {
        Version::parse_counting(text).map(|(version, _)| version)
    }

    pub fn major(&self) -> u64 {
        self.numbers[0]
    }

    pub fn is_prerelease(&self) -> bool {
        !self.prerelease.is_empty()
    }

    /// It comes before every version of a major, its prereleases included.
    fn start_of_major(major: u64) -> Version {
        Version { numbers: [major, 0, 0], prerelease: semver::Prerelease::new("0").unwrap_or_default() }
    }

    fn parse_counting(text: &str) -> Option<(Version, usize)> {
        let text = text.trim().trim_start_matches('v').split('+').next()?;
        let (digits, prerelease) = text.split_once('-').unwrap_or((text, ""));
        let written = digits.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u64>>>()?;
        let numbers = std::array::from_fn(|at| written.get(at).copied().unwrap_or(0));
        Some((Version { numbers, prerelease: prerelease.parse().ok()? }, written.len().min(3)))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Version) -> Ordering {
        (self.numbers, &self.prerelease).cmp(&(other.numbers, &other.prerelease))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Version) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [major, minor, patch] = self.numbers;
        write!(f, "{major}.{minor}.{patch}{}{}", if self.prerelease.is_empty() { "" } else { "-" }, self.prerelease)
    }
}

/// Conditions that a version must all meet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Constraint(Vec<Condition>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Condition {
    operator: &'static str,
    version: Version,
    /// How many numbers were written, which sets the reach of `~>`.
    written: usize,
}

impl Constraint {
    pub fn parse(text: &str) -> Option<Constraint> {
        let condition = |text: &str| {
            let operator =
                ["~>", ">=", "<=", "!=", ">", "<", "=", ""].into_iter().find(|sign| text.starts_with(sign))?;
            let (version, written) = Version::parse_counting(&text[operator.len()..])?;
            Some(Condition { operator, version, written })
        };
        text.split(',').map(str::trim).map(condition).collect::<Option<_>>().map(Constraint)
    }

    /// In a constraint on a provider, `~> 5` means `~> 5.0`. On Terraform's own version it has no upper bound.
    pub fn parse_for_provider(text: &str) -> Option<Constraint> {
        let mut constraint = Constraint::parse(text)?;
        for condition in &mut constraint.0 {
            condition.written = condition.written.max(2);
        }
        Some(constraint)
    }

    pub fn exactly(version: &Version) -> Constraint {
        Constraint::default().and("=", version)
    }

    /// The prerelease that it asks for by name, if there is one.
    pub fn named_prerelease(&self) -> Option<&Version> {
        let exact = self.0.iter().filter(|condition| matches!(condition.operator, "" | "="));
        exact.map(|condition| &condition.version).find(|version| version.is_prerelease())
    }

    /// The part of it that lies strictly between two versions. `None` is no bound.
    pub fn between(&self, older: Option<&Version>, newer: Option<&Version>) -> Constraint {
        let above = older.map_or(self.clone(), |older| self.and(">", older));
        newer.map_or(above.clone(), |newer| above.and("<", newer))
    }

    pub fn at_least(&self, version: &Version) -> Constraint {
        self.and(">=", version)
    }

    pub fn before_major(&self, major: u64) -> Constraint {
        self.and("<", &Version::start_of_major(major))
    }

    pub fn after_major(&self, major: u64) -> Constraint {
        self.at_least(&Version::start_of_major(major.saturating_add(1)))
    }

    pub fn in_major(&self, major: u64) -> Constraint {
        self.at_least(&Version::start_of_major(major)).before_major(major.saturating_add(1))
    }

    pub fn in_minor(&self, major: u64, minor: u64) -> Constraint {
        self.at_least(&Version::new(major, minor, 0)).and("<", &Version::new(major, minor.saturating_add(1), 0))
    }

    /// What meets both.
    pub fn with(&self, other: &Constraint) -> Constraint {
        Constraint([&self.0[..], &other.0].concat())
    }

    /// The first version that meets it, prereleases aside.
    pub fn oldest(&self) -> Option<Version> {
        self.candidates(&Constraint::default()).filter(|version| !version.is_prerelease() && self.allows(version)).min()
    }

    fn and(&self, operator: &'static str, version: &Version) -> Constraint {
        let mut narrowed = self.clone();
        narrowed.0.push(Condition { operator, version: version.clone(), written: 3 });
        narrowed
    }

    /// True if some version meets it. A prerelease counts only if it is asked for by name.
    pub fn is_satisfiable(&self) -> bool {
        if let Some(prerelease) = self.named_prerelease() {
            return self.allows(prerelease);
        }
        self.candidates(&Constraint::default()).any(|version| !version.is_prerelease() && self.allows(&version))
    }

    pub fn allows(&self, candidate: &Version) -> bool {
        self.0.iter().all(|Condition { operator, version, written }| match *operator {
            "~>" => candidate >= version && candidate.numbers[..written - 1] == version.numbers[..written - 1],
            ">=" => candidate >= version,
            "<=" => candidate <= version,
            ">" => candidate > version,
            "<" => candidate < version,
            "!=" => candidate != version,
            _ => candidate == version,
        })
    }

    /// Whether some version meets both.
    pub fn overlaps(&self, other: &Constraint) -> bool {
        self.candidates(other).any(|version| self.allows(&version) && other.allows(&version))
    }

    /// Whether every version that meets this one meets the other.
    pub fn is_within(&self, other: &Constraint) -> bool {
        self.candidates(other).all(|version| !self.allows(&version) || other.allows(&version))
    }

    /// A version from each stretch between the bounds of two constraints.
    fn candidates<'a>(&'a self, other: &'a Constraint) -> impl Iterator<Item = Version> {
        let bounds = self.0.iter().chain(&other.0).map(|condition| condition.version.clone());
        bounds.chain([Version::new(0, 0, 0)]).flat_map(|bound| {
            let [major, minor, patch] = bound.numbers;
            [
                bound,
                Version::new(major, minor, patch),
                Version::new(major, minor, patch.saturating_add(1)),
                Version::new(major, minor.saturating_add(1), 0),
                Version::new(major.saturating_add(1), 0, 0),
            ]
        })
    }
}

/// The one version that a constraint names outright.
pub fn pinned_version(constraint: &str) -> Option<String> {
    let version = constraint.split(',').find_map(|part| Version::parse(part.trim().trim_start_matches('=')))?;
    Some(version.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pessimistic_constraints_reach_as_far_as_they_are_written() {
        let allows =
            |constraint, version| Constraint::parse(constraint).unwrap().allows(&Version::parse(version).unwrap());
        assert!(allows("~> 1.2", "1.15.5") && allows("~>1.15.0", "1.15.5") && allows(">= 1.3, < 2", "1.15"));
        assert!(!allows("~> 1.2.0", "1.3.0") && !allows("~> 0.14", "1.0.0") && !allows(">= 1.0.0", "1.0.0-rc1"));
    }

    #[test]
    fn ranges_overlap_only_if_a_version_is_in_both() {
        let overlaps = |a, b| Constraint::parse(a).unwrap().overlaps(&Constraint::parse(b).unwrap());
        assert!(overlaps("= 1.5.7", "~> 1.0") && overlaps("> 1.99", "~> 1.0") && overlaps("< 1.1", "~> 1.0"));
        assert!(!overlaps("~> 0.14", "~> 1.0") && !overlaps(">= 2", "~> 1.0") && !overlaps("> 1.5, < 1.4", "~> 1.0"));
    }
}
