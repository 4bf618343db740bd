function "reaches_ssh" {
  params = [protocol, rule]
  result = contains(["-1", "all"], tostring(protocol)) || (
    contains(["tcp", "6"], lower(protocol)) && rule.from_port <= 22 && rule.to_port >= 22
  )
}

# Each attribute is a range, a list of ranges, null or not set.
function "is_public" {
  params = [ranges]
  result = anytrue([for range in flatten(ranges) : range != null && endswith(range, "/0")])
}

resource_policy "aws_security_group" "no_open_ssh" {
  # A plan leaves the list unknown when a new group has no ingress block. This accepts a list that may be empty.
  filter = isknown(try(length(attrs.ingress) > 0, false))

  enforce {
    for_each = try(attrs.ingress, [])
    condition = !reaches_ssh(each.value.protocol, each.value) || !is_public([
      try(each.value.cidr_blocks, []), try(each.value.ipv6_cidr_blocks, []),
    ])
    error_message = "SSH is open to the internet"
  }
}

resource_policy "aws_security_group_rule" "no_open_ssh" {
  filter = attrs.type == "ingress" && reaches_ssh(attrs.protocol, attrs)

  enforce {
    condition     = !is_public([try(attrs.cidr_blocks, []), try(attrs.ipv6_cidr_blocks, [])])
    error_message = "SSH is open to the internet"
  }
}

resource_policy "aws_vpc_security_group_ingress_rule" "no_open_ssh" {
  filter = reaches_ssh(attrs.ip_protocol, attrs)

  enforce {
    condition     = !is_public([try(attrs.cidr_ipv4, null), try(attrs.cidr_ipv6, null)])
    error_message = "SSH is open to the internet"
  }
}
