//! Finding where a module's text uses a feature that some release lacks. No release is known yet.

use super::{ActionTrigger, Space, StatementAddress, Target, provider_instance_keys};
use crate::eval::{Reference, references};
use crate::release::{Feature, feature};
use crate::source::{Span, Str};
use crate::syntax::{Block, Body, Expr, ExprKind};

#[derive(Clone, Copy, Debug)]
pub struct FeatureUse {
    pub feature: &'static Feature,
    /// The place to point at.
    pub span: Span,
    /// All of the block or expression. A release that lacks the feature looks no further into it.
    pub extent: Span,
}

impl FeatureUse {
    pub(super) fn at(feature: &'static Feature, span: Span) -> FeatureUse {
        FeatureUse { feature, span, extent: span }
    }

    fn of_block(feature: &'static Feature, block: &Block) -> FeatureUse {
        FeatureUse { feature, span: block.header(), extent: block.span }
    }

    /// Some uses matter only in the root module, and some only in a child.
    pub fn counts(&self, is_in_root: bool) -> bool {
        self.feature != if is_in_root { feature::IMPORT_IN_CHILD } else { feature::COMPUTED_BACKEND }
    }
}

/// Takes a block at the top of a file. Its expressions are for `in_expression`.
pub fn in_block(block: &Block, uses: &mut Vec<FeatureUse>) {
    for (path, feature) in feature::BY_PATH {
        in_block_at_path(block, path, feature, uses);
    }
    let body = &block.body;
    for key in provider_instance_keys(block) {
        uses.push(FeatureUse::at(feature::PROVIDER_INSTANCE_KEY, key.span));
    }
    match block.kind.text.as_str() {
        "import" => {
            uses.push(FeatureUse::at(feature::IMPORT_IN_CHILD, block.header()));
            uses.extend(if_computed(body, "id", feature::COMPUTED_IMPORT_ID));
        }
        "module" => {
            uses.extend(if_computed(body, "source", feature::COMPUTED_SOURCE));
            uses.extend(if_computed(body, "version", feature::COMPUTED_SOURCE));
            if let Some(Expr { kind: ExprKind::Null, span }) = body.expr("version") {
                uses.push(FeatureUse::at(feature::NULL_VERSION, *span));
            }
        }
        "moved" => {
            if let (Some(from), Some(to)) = (type_in_address(body, "from"), type_in_address(body, "to"))
                && from != to
            {
                uses.push(FeatureUse::at(feature::MOVE_TO_OTHER_TYPE, block.header()));
            }
        }
        "resource" => {
            for lifecycle in body.blocks_of("lifecycle") {
                uses.extend(if_computed(&lifecycle.body, "prevent_destroy", feature::COMPUTED_PREVENT_DESTROY));
            }
            for event in ActionTrigger::all_of(block).flat_map(ActionTrigger::destroy_events) {
                uses.push(FeatureUse::at(feature::DESTROY_EVENTS, event.span));
            }
            if block.labels[0].text == "terraform_data" {
                for store in body.blocks.iter().filter(|inner| inner.generated_kind() == "store") {
                    uses.push(FeatureUse::of_block(feature::STORE, store));
                }
            }
        }
        "action" => {
            for reference in body.roots().flat_map(references).filter(|reference| reference.name == "caller") {
                uses.push(FeatureUse::at(feature::CALLER, reference.span));
            }
        }
        "variable" => uses.extend(validation_of_other_value(block)),
        _ => {}
    }
}

/// Looks at one part of a whole expression, and not at the parts within that.
pub fn in_expression(expr: &Expr, whole: &Expr, uses: &mut Vec<FeatureUse>) {
    if let ExprKind::Call(call) = &expr.kind
        && call.name.text.contains("::")
    {
        uses.push(FeatureUse::at(feature::NAMESPACED_FUNCTIONS, call.name.span));
    }
    if let Some(reference) = Reference::of(expr)
        && matches!(reference.name.as_str(), "terraform" | "tofu")
        && let Ok((target, _)) = Target::of(reference)
        && (reference.name == "tofu" || target == Target::Applying)
        // A `for` expression may have a variable of that name.
        && references(whole).iter().any(|free| free.span == reference.span)
    {
        if reference.name == "tofu" {
            uses.push(FeatureUse::at(feature::TOFU_REFERENCES, expr.span));
        }
        if target == Target::Applying {
            uses.push(FeatureUse::at(feature::APPLYING, expr.span));
        }
    }
}

/// True if it needs a name or a function, and so is no constant.
pub fn is_computed(expr: &Expr) -> bool {
    !references(expr).is_empty() || expr.walk().any(|part| matches!(part.kind, ExprKind::Call(_)))
}

fn type_in_address(body: &Body, argument: &str) -> Option<Str> {
    let address = StatementAddress::of(body.expr(argument)?).ok()?;
    let key = &address.parts.last()?.key;
    if key.space == Space::Resource { Some(key.kind.clone()) } else { None }
}

fn if_computed(body: &Body, name: &str, feature: &'static Feature) -> Option<FeatureUse> {
    let expr = body.expr(name)?;
    if is_computed(expr) { Some(FeatureUse::at(feature, expr.span)) } else { None }
}

/// A path is the kinds of some nested blocks, and may end with an argument.
fn in_block_at_path(block: &Block, path: &[&str], feature: &'static Feature, uses: &mut Vec<FeatureUse>) {
    let [kind, rest @ ..] = path else { return };
    if block.kind.text != *kind {
        return;
    }
    if rest.is_empty() {
        uses.push(FeatureUse::of_block(feature, block));
        return;
    }
    if let [name] = rest
        && let Some(argument) = block.body.attribute(name)
    {
        uses.push(FeatureUse::at(feature, argument.name.span));
    }
    for inner in &block.body.blocks {
        in_block_at_path(inner, rest, feature, uses);
    }
}

fn validation_of_other_value(variable: &Block) -> Option<FeatureUse> {
    let own_name = &variable.labels[0].text;
    for validation in variable.body.blocks_of("validation") {
        for reference in validation.body.roots().flat_map(references) {
            if reference.name != "var" || reference.attribute(0) != Some(own_name) {
                return Some(FeatureUse::at(feature::VALIDATION_OF_OTHER_VALUES, reference.span));
            }
        }
    }
    None
}
