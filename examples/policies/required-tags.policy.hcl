input "required_tags" {
  type    = list(string)
  default = ["owner", "env"]
}

input "tagged_types" {
  type    = set(string)
  default = ["aws_db_instance", "aws_instance", "aws_s3_bucket", "aws_vpc"]
}

resource_policy "aws_*" "required_tags" {
  description = "tags say who pays for a resource, and whom to call about it"
  filter      = contains(input.tagged_types, meta.type)

  enforce {
    for_each      = input.required_tags
    condition     = try(attrs.tags[each.value], "") != ""
    attribute     = attrs.tags
    error_message = "the tag \"${each.value}\" is missing"
  }
}
