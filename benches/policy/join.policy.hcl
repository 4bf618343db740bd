resource_policy "aws_subnet" "has_vpc" {
  enforce {
    condition = length(getresources("aws_vpc", { id = attrs.vpc_id })) > 0
  }
}

resource_policy "aws_vpc" "has_two_subnets" {
  enforce {
    condition = length(getresources("aws_subnet", { vpc_id = attrs.id })) >= 2
  }
}
