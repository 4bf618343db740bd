input "module_sources" {
  description = "how an approved source starts, as init records it in modules.json"
  type        = list(string)
  default = [
    "registry.terraform.io/terraform-aws-modules/",
    "registry.opentofu.org/terraform-aws-modules/",
    "git::https://git.example.com/platform/",
  ]
}

function "is_local" {
  params = [source]
  result = startswith(source, "./") || startswith(source, "../")
}

module_policy "*" "approved_source" {
  filter = !is_local(meta.source)

  enforce {
    condition     = anytrue([for prefix in input.module_sources : startswith(meta.source, prefix)])
    error_message = "${meta.source} is not an approved source"
  }
}

module_policy "*" "pinned_source" {
  filter = !is_local(meta.source)

  enforce {
    condition = (
      meta.version_constraint == null
      ? regex_match(meta.source, "[?&]ref=(v?\\d+\\.\\d+\\.\\d+|[0-9a-f]{40})(&|$)")
      : regex_match(meta.version_constraint, "^=? *\\d+\\.\\d+\\.\\d+$")
    )
    error_message = "the module is not pinned to one version"
    help          = "give it an exact version, or a ref that is a release tag or a commit"
  }
}
