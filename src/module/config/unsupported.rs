//! What Terraform 1.15 refuses as it comes, though an old release or a plugin on the user's machine may take it.

use crate::finding::{Certainty, Finding};
use crate::rules::terraform;
use crate::suggest::respelling;
use crate::syntax::{Block, Expr};

const PROVISIONERS: [&str; 3] = ["file", "local-exec", "remote-exec"];

/// We see neither the release nor the plugins, so these are errors only in a first plan.
pub fn findings(block: &Block, is_first_plan: bool) -> Vec<Finding> {
    let certainty = if is_first_plan { Certainty::Certain } else { Certainty::Likely };
    let finding = |span, message: &str| Finding::new(terraform::DECLARATION, span, message).certainty(certainty);
    let mut findings = Vec::new();
    if block.kind.text == "terraform" {
        let experiments = block.body.attribute("experiments").map(|attribute| attribute.name.span);
        findings.extend(experiments.map(|span| {
            finding(span, "only an alpha release of Terraform takes experiments").help("remove this".to_string())
        }));
        let edition =
            block.body.expr("language").filter(|edition: &&Expr| super::meta::word(edition) != Some("TF2021"));
        findings.extend(edition.map(|edition| finding(edition.span, "the only edition of the language is TF2021")));
    }
    let types = block.body.blocks_of("provisioner").filter_map(|provisioner| provisioner.labels.first());
    let strangers = types.filter(|name| block.kind.text == "resource" && !PROVISIONERS.contains(&name.text.as_str()));
    findings.extend(strangers.map(|name| {
        finding(name.span, "Terraform's provisioners are file, local-exec and remote-exec")
            .suggest(respelling(&name.text, PROVISIONERS))
    }));
    findings
}
