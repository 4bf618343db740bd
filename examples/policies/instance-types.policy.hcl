input "environment" {
  type    = string
  default = "prod"
}

locals {
  instance_types = yamldecode(file("instance-types.yaml"))[input.environment]
}

resource_policy "aws_instance" "instance_type" {
  enforce {
    condition     = contains(local.instance_types, attrs.instance_type)
    error_message = "${attrs.instance_type} is not approved for ${input.environment}"
    help          = "use one of ${join(", ", local.instance_types)}"
  }
}
