locals {
  registry  = "[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?|\\[[0-9A-Fa-f:]+\\]"
  component = "[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*"
  tag       = ":[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}"
  digest    = "@(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})"
  reference = "^((${local.registry})(:[0-9]+)?/)?${local.component}(/${local.component})*(${local.tag})?(${local.digest})?$"
}

function "images" {
  description = "The images that a cluster overrides, by name"
  params      = [blocks]
  result      = merge([for block in blocks : { for name, image in block : name => image }]...)
}

function "is_reference" {
  params = [image]
  result = image == null ? false : can(regex(local.reference, image))
}

resource_policy "rke_cluster" "image-reference" {
  enforcement_level = "advisory"
  help              = "write [registry[:port]/]name[:tag][@sha256:digest], with the name in lower case"

  enforce {
    for_each      = images(try(attrs.system_images, []))
    condition     = each.value == null || each.value == "" || is_reference(each.value)
    attribute     = each.value
    error_message = "${each.key} is ${jsonencode(each.value)}, which is not an image reference"
  }
}

resource_policy "rke_cluster" "unpinned-image" {
  enforcement_level = "advisory"
  help              = "name a release or a digest, so that every node runs the same image"

  enforce {
    for_each      = images(try(attrs.system_images, []))
    condition     = is_reference(each.value) ? can(regex("(${local.tag}|${local.digest})$", trimsuffix(each.value, ":latest"))) : true
    attribute     = each.value
    error_message = endswith(each.value, ":latest") ? "${each.key} uses the tag \"latest\"" : "${each.key} has no tag or digest"
  }
}
