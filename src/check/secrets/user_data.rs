//! `secrets/user-data`: secrets in the script that a machine boots with.

use rustc_hash::FxHashSet;

use crate::address::Address;
use crate::finding::{Finding, Severity};
use crate::inventory::{Inventory, UserDataSecret};
use crate::rules::secrets as rule;
use crate::secrets::Embedded;
use crate::source::Span;

/// One finding for each top-level attribute of a block.
pub fn findings(inventory: &Inventory) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut reported = FxHashSet::default();
    for UserDataSecret { block, path, kind, span, .. } in inventory.user_data_secrets() {
        if reported.insert((block.as_str(), path.first_attribute())) {
            findings.push(finding(*kind, *span, format!("{block}{path}").into()));
        }
    }
    findings
}

pub fn finding(secret: Embedded, span: Span, address: Address) -> Finding {
    let (severity, message) = match secret {
        Embedded::PrivateKey => (Severity::Error, "this user data holds a private key"),
        Embedded::Token => (Severity::Warning, "this user data holds a token, going by its shape"),
        Embedded::Password => (Severity::Warning, "this user data seems to hold a password or a token"),
    };
    let help = "any process on the machine can read user data; have the machine fetch the secret when it boots";
    Finding::new(rule::USER_DATA, span, message).level(severity).address(address).help(help.to_string())
}
