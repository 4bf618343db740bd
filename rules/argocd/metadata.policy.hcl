locals {
  name   = "[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?"
  domain = "[a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*"
}

function "is_key" {
  params = [key]
  result = regex_match(key, "^(${local.domain}/)?${local.name}$") && length(split("/", key)[0]) <= 253
}

function "entries" {
  description = "The labels or the annotations of all metadata blocks"
  params      = [blocks, name]
  result      = merge({}, [for block in blocks : try(block[name], null)]...)
}

resource_policy "argocd_cluster" "metadata" {
  help = "Kubernetes takes up to 63 letters, digits and any of - _ . with a letter or digit at each end; a key may start with a domain and a slash"

  enforce {
    for_each      = entries(try(attrs.metadata, []), "labels")
    condition     = is_key(each.key)
    attribute     = each.value
    error_message = "${jsonencode(each.key)} is not a valid key for a label"
  }

  enforce {
    for_each      = entries(try(attrs.metadata, []), "labels")
    condition     = each.value == null ? true : regex_match(each.value, "^(${local.name})?$")
    attribute     = each.value
    error_message = "${jsonencode(each.value)} is not a valid value for the label ${jsonencode(each.key)}"
  }

  enforce {
    for_each      = entries(try(attrs.metadata, []), "annotations")
    condition     = is_key(lower(each.key))
    attribute     = each.value
    error_message = "${jsonencode(each.key)} is not a valid key for an annotation"
  }
}
