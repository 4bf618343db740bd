//! Findings that say the same thing in several places, which a report for people shows once.

use indexmap::IndexMap;

use super::clean_finding::CleanFinding;
use super::counted;
use super::terminal::one_line;

/// Fewer than this are easier to read one by one.
const SMALLEST_GROUP: usize = 3;
const MOST_PLACES_LISTED: usize = 20;

pub struct Group<'a> {
    pub first: &'a CleanFinding,
    pub repeats: Vec<&'a CleanFinding>,
}

/// Each group stands where its first finding did.
pub fn groups(findings: &[CleanFinding]) -> Vec<Group<'_>> {
    let mut positions_by_wording = IndexMap::<_, Vec<usize>>::new();
    for (position, finding) in findings.iter().enumerate() {
        let wording = (&finding.rule, finding.severity, finding.outcome, &finding.message, &finding.help);
        positions_by_wording.entry(wording).or_default().push(position);
    }
    let mut all_positions = Vec::new();
    for positions in positions_by_wording.into_values() {
        if positions.len() >= SMALLEST_GROUP {
            all_positions.push(positions);
        } else {
            all_positions.extend(positions.into_iter().map(|position| vec![position]));
        }
    }
    all_positions.sort();

    let mut groups = Vec::new();
    for positions in all_positions {
        let repeats = positions[1..].iter().map(|position| &findings[*position]).collect();
        groups.push(Group { first: &findings[positions[0]], repeats });
    }
    groups
}

impl Group<'_> {
    /// A heading, and a line for each of the other places.
    pub fn other_places(&self, environments_checked: usize) -> Option<String> {
        if self.repeats.is_empty() {
            return None;
        }
        let mut lines = vec![format!("the same in {}:", counted(self.repeats.len(), "more place", "more places"))];
        for repeat in self.repeats.iter().take(MOST_PLACES_LISTED) {
            lines.push(one_line(&place_of(repeat, environments_checked)));
        }
        if self.repeats.len() > MOST_PLACES_LISTED {
            lines.push(format!("and {} more, which --format json lists", self.repeats.len() - MOST_PLACES_LISTED));
        }
        Some(lines.join("\n"))
    }
}

fn place_of(finding: &CleanFinding, environments_checked: usize) -> String {
    let mut parts = Vec::new();
    match &finding.place {
        Some(place) => parts.push(format!("{}:{}:{}", &*place.file, place.line, place.column)),
        None => parts.extend(finding.path().map(String::from)),
    }
    parts.extend(finding.unsaid_address().map(String::from));
    match &finding.environments[..] {
        [_, _, _, _, ..] => parts.push(format!("in {} environments", finding.environments.len())),
        _ => parts.extend(finding.environments_phrase(environments_checked)),
    }
    parts.join(" ")
}
