//! `secrets/hard-coded` and `secrets/default`: secrets that are written out in the configuration.

use super::user_data;
use crate::finding::{Certainty, Finding};
use crate::inventory::{Inventory, Literal, Sensitivity, is_user_data};
use crate::rules::secrets as rule;
use crate::secrets::{Embedded, is_credential, is_public_name, is_stand_in, names_secret_itself, reads_as_secret};

/// A shorter text inside a sensitive collection is reported only if its name suggests a secret.
const SHORTEST_CREDENTIAL: usize = 8;

/// Why a literal is taken for a secret, the strongest reason first.
#[derive(Clone, Copy)]
enum Evidence {
    Mark,
    PrivateKey,
    Name,
    TokenShape,
    SurroundingText,
}

pub fn findings(inventory: &Inventory) -> Vec<Finding> {
    let mut findings = Vec::new();
    for literal in inventory.possible_secrets() {
        if is_user_data(&literal.name) {
            if let Some(secret) = literal.embedded {
                findings.push(user_data::finding(secret, literal.span, literal.address.clone()));
            }
        } else if let Some(evidence) = evidence_against(literal) {
            findings.push(finding(literal, evidence));
        }
    }
    findings
}

fn evidence_against(literal: &Literal) -> Option<Evidence> {
    let is_whole_value = !literal.is_template && !literal.text.trim().is_empty();
    match literal.embedded {
        _ if is_whole_value && is_marked_secret(literal) => Some(Evidence::Mark),
        Some(Embedded::PrivateKey) => Some(Evidence::PrivateKey),
        _ if is_whole_value && reads_as_secret(&literal.name, &literal.text) => Some(Evidence::Name),
        Some(Embedded::Token) => Some(Evidence::TokenShape),
        Some(Embedded::Password) => Some(Evidence::SurroundingText),
        None => None,
    }
}

/// The weaker the mark, the more the name and the text must look like a secret.
fn is_marked_secret(literal: &Literal) -> bool {
    let Literal { name, text, .. } = literal;
    match literal.sensitivity {
        Sensitivity::Marked if literal.embedded.is_some() => true,
        Sensitivity::Marked => {
            !is_public_name(name) && !is_stand_in(text) && (names_secret_itself(name) || !is_short_word(text))
        }
        Sensitivity::InsideSensitive => {
            reads_as_secret(name, text) || (text.len() >= SHORTEST_CREDENTIAL && is_credential(name, text))
        }
        Sensitivity::NearMark => reads_as_secret(name, text),
        Sensitivity::Unmarked => false,
    }
}

/// True for a word such as `blue`. Parameter stores mark these like any other value.
fn is_short_word(text: &str) -> bool {
    text.len() < 6 && text.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn finding(literal: &Literal, evidence: Evidence) -> Finding {
    let message = match evidence {
        Evidence::Mark if literal.is_default => {
            "this variable is sensitive, but its default is there for anyone to read"
        }
        Evidence::Mark => "this sensitive value is written out in the source",
        Evidence::PrivateKey => "a private key is written out in the source",
        Evidence::Name => "going by its name this is a secret, and it is written out in the source",
        Evidence::TokenShape => "going by its shape this holds a token, and it is written out in the source",
        Evidence::SurroundingText => "this text seems to spell out a password or a token",
    };
    let certainty = match evidence {
        Evidence::Mark | Evidence::PrivateKey => Certainty::Certain,
        Evidence::Name | Evidence::TokenShape | Evidence::SurroundingText => Certainty::Likely,
    };
    let (rule, help) = if literal.is_default {
        (rule::DEFAULT, "remove the default and supply the value when planning; if it is a real secret, replace it")
    } else {
        (rule::HARD_CODED, "take it from a sensitive variable or a secret store; if it is a real secret, replace it")
    };
    Finding::new(rule, literal.span, message).certainty(certainty).address(&literal.address).help(help.to_string())
}
