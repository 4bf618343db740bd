//! The messages of Terraform's plugin protocol, with only the fields that are used. Versions 5 and 6 number them alike,
//! but for the last fields of an attribute.

use std::collections::BTreeMap;

use prost::Message;

use crate::source::Str;

#[derive(Message)]
pub struct Empty {}

#[derive(Message)]
pub struct DynamicValue {
    #[prost(bytes = "vec", tag = 1)]
    pub msgpack: Vec<u8>,
}

pub const SEVERITY_ERROR: i32 = 1;

#[derive(Message)]
pub struct Diagnostic {
    #[prost(int32, tag = 1)]
    pub severity: i32,
    /// This and the detail are bytes, since a provider may cut a value that it quotes in the middle of a character.
    #[prost(bytes = "vec", tag = 2)]
    pub summary: Vec<u8>,
    #[prost(bytes = "vec", tag = 3)]
    pub detail: Vec<u8>,
    #[prost(message, required, tag = 4)]
    pub attribute: AttributePath,
}

#[derive(Message)]
pub struct AttributePath {
    #[prost(message, repeated, tag = 1)]
    pub steps: Vec<Step>,
}

#[derive(Message)]
pub struct Step {
    #[prost(string, optional, tag = 1)]
    pub attribute_name: Option<String>,
}

#[derive(Message)]
pub struct SchemaResponse {
    #[prost(message, required, tag = 1)]
    pub provider: Schema,
    #[prost(btree_map = "string, message", tag = 2)]
    pub resources: BTreeMap<String, Schema>,
    #[prost(btree_map = "string, message", tag = 3)]
    pub data_sources: BTreeMap<String, Schema>,
    #[prost(message, repeated, tag = 4)]
    pub diagnostics: Vec<Diagnostic>,
    #[prost(message, required, tag = 6)]
    pub capabilities: ServerCapabilities,
    #[prost(btree_map = "string, message", tag = 8)]
    pub ephemeral_resources: BTreeMap<String, Schema>,
    #[prost(btree_map = "string, message", tag = 11)]
    pub actions: BTreeMap<String, ActionSchema>,
}

#[derive(Message, PartialEq)]
pub struct ActionSchema {
    #[prost(message, required, tag = 1)]
    pub schema: Schema,
}

#[derive(Message)]
pub struct ServerCapabilities {
    #[prost(bool, tag = 2)]
    pub schema_request_is_optional: bool,
}

#[derive(Message, PartialEq)]
pub struct Schema {
    /// An encoded `Block`. Equal blocks have equal bytes, so each need be decoded only once.
    #[prost(bytes = "bytes", tag = 2)]
    pub block: prost::bytes::Bytes,
}

#[derive(Message)]
pub struct Block {
    /// Each is an encoded `Attribute`, and also an `AttributeIn5` or an `AttributeIn6`.
    #[prost(bytes = "bytes", repeated, tag = 2)]
    pub attributes: Vec<prost::bytes::Bytes>,
    #[prost(message, repeated, tag = 3)]
    pub blocks: Vec<NestedBlock>,
    #[prost(bool, tag = 6)]
    pub deprecated: bool,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(bytes = "vec", tag = 2)]
    pub ty: Vec<u8>,
    #[prost(bool, tag = 4)]
    pub required: bool,
    #[prost(bool, tag = 5)]
    pub optional: bool,
    #[prost(bool, tag = 6)]
    pub computed: bool,
    #[prost(bool, tag = 7)]
    pub sensitive: bool,
    #[prost(bool, tag = 9)]
    pub deprecated: bool,
}

#[derive(Message)]
pub struct AttributeIn5 {
    #[prost(bool, tag = 10)]
    pub write_only: bool,
}

#[derive(Message)]
pub struct AttributeIn6 {
    #[prost(message, optional, tag = 10)]
    pub nested_type: Option<NestedType>,
    #[prost(bool, tag = 11)]
    pub write_only: bool,
}

#[derive(Message)]
pub struct NestedType {
    #[prost(bytes = "bytes", repeated, tag = 1)]
    pub attributes: Vec<prost::bytes::Bytes>,
    #[prost(int32, tag = 3)]
    pub nesting: i32,
}

#[derive(Message)]
pub struct NestedBlock {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(bytes = "bytes", tag = 2)]
    pub block: prost::bytes::Bytes,
    #[prost(int32, tag = 3)]
    pub nesting: i32,
    #[prost(uint64, tag = 4)]
    pub least: u64,
    /// Zero stands for no limit.
    #[prost(uint64, tag = 5)]
    pub most: u64,
}

#[derive(Message)]
pub struct ValidateRequest {
    #[prost(string, tag = 1)]
    pub type_name: String,
    #[prost(message, required, tag = 2)]
    pub config: DynamicValue,
    #[prost(message, required, tag = 3)]
    pub capabilities: ClientCapabilities,
}

#[derive(Message)]
pub struct ClientCapabilities {
    #[prost(bool, tag = 2)]
    pub allows_write_only: bool,
}

/// The answer to a `ValidateRequest`.
#[derive(Message)]
pub struct Diagnostics {
    #[prost(message, repeated, tag = 1)]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Message)]
pub struct ValidateProviderRequest {
    #[prost(message, required, tag = 1)]
    pub config: DynamicValue,
}

#[derive(Message)]
pub struct ValidateProviderResponse {
    #[prost(message, repeated, tag = 2)]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Message)]
pub struct ConfigureRequest {
    #[prost(string, tag = 1)]
    pub terraform_version: String,
    #[prost(message, required, tag = 2)]
    pub config: DynamicValue,
}

#[derive(Message)]
pub struct PlanRequest {
    #[prost(string, tag = 1)]
    pub type_name: String,
    #[prost(message, required, tag = 2)]
    pub prior_state: DynamicValue,
    #[prost(message, required, tag = 3)]
    pub proposed_state: DynamicValue,
    #[prost(message, required, tag = 4)]
    pub config: DynamicValue,
}

#[derive(Message)]
pub struct PlanResponse {
    #[prost(message, required, tag = 1)]
    pub planned_state: DynamicValue,
    #[prost(message, repeated, tag = 2)]
    pub requires_replace: Vec<AttributePath>,
    #[prost(message, repeated, tag = 4)]
    pub diagnostics: Vec<Diagnostic>,
}

impl AttributePath {
    pub fn names(&self) -> Vec<Str> {
        self.steps.iter().filter_map(|step| step.attribute_name.as_deref()).map(Str::from).collect()
    }
}
