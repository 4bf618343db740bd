//! What Terraform 1.15 refuses, though an alpha release, an old one or a plugin on the user's machine may accept it.

use super::blocks::bare_word;
use crate::finding::Finding;
use crate::rules::terraform;
use crate::suggest::respelling;
use crate::syntax::Block;

const PROVISIONERS: [&str; 3] = ["file", "local-exec", "remote-exec"];

/// The findings for what needs another release of Terraform, or a plugin.
pub fn needing_other_terraform(block: &Block) -> Vec<Finding> {
    match block.kind.text.as_str() {
        "terraform" => language_settings(block),
        "resource" => unknown_provisioners(block),
        _ => Vec::new(),
    }
}

fn language_settings(block: &Block) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(experiments) = block.body.attribute("experiments") {
        let message = "only an alpha release of Terraform takes experiments";
        let finding = Finding::new(terraform::DECLARATION, experiments.name.span, message);
        findings.push(finding.help("remove this".to_string()));
    }
    if let Some(edition) = block.body.expr("language")
        && bare_word(edition) != Some("TF2021")
    {
        findings.push(Finding::new(terraform::DECLARATION, edition.span, "the only edition of the language is TF2021"));
    }
    findings
}

fn unknown_provisioners(resource: &Block) -> Vec<Finding> {
    let mut findings = Vec::new();
    for provisioner in resource.body.blocks_of("provisioner") {
        if let Some(name) = provisioner.labels.first()
            && !PROVISIONERS.contains(&name.text.as_str())
        {
            let message = "Terraform's provisioners are file, local-exec and remote-exec";
            let finding = Finding::new(terraform::DECLARATION, name.span, message);
            findings.push(finding.suggest(respelling(&name.text, PROVISIONERS)));
        }
    }
    findings
}
