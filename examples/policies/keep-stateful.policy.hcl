input "stateful_types" {
  type    = set(string)
  default = ["aws_db_instance", "aws_dynamodb_table", "aws_ebs_volume", "aws_rds_cluster", "aws_s3_bucket"]
}

# A replace is judged as a delete too.
resource_policy "*" "keep_stateful" {
  operations        = ["delete"]
  enforcement_level = "mandatory_overridable"
  filter            = contains(input.stateful_types, meta.type)

  enforce {
    condition     = try(prior_attrs.tags.disposable, "") == "true"
    error_message = "this would destroy its data (${join(", then ", meta.actions)})"
    help          = "apply the tag disposable = \"true\" first"
  }
}
