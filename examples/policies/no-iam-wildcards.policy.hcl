resource_policy "aws_iam_*policy" "no_iam_wildcards" {
  # A password policy has no document.
  filter = try(attrs.policy, null) != null

  enforce {
    # Statement and Action may each be one item or a list.
    for_each = flatten([jsondecode(attrs.policy).Statement])
    condition = each.value.Effect != "Allow" || !anytrue([
      for action in flatten([try(each.value.Action, "*")]) : action == "*" || endswith(action, ":*")
    ])
    attribute     = attrs.policy
    error_message = "statement ${each.key + 1} allows actions by wildcard"
    help          = "list the actions that are needed, in Action"
  }
}
