function "text" {
  description = "An attribute of a block, or the empty string if it is not set"
  params      = [block, name]
  result      = try(block[name], null) == null ? "" : try(block[name], "")
}

function "server" {
  params = [cluster]
  result = replace(text(cluster, "server"), "//+$/", "")
}

locals {
  clusters  = getinstances("argocd_cluster")
  providers = { for cluster in local.clusters : cluster.address => cluster.provider }
  addresses = {
    for cluster in local.clusters : "${cluster.provider} ${server(cluster.attrs)}" => cluster.address...
    if isknown([cluster.provider, server(cluster.attrs)])
  }
}

resource_policy "argocd_cluster" "shard" {
  filter = text(attrs, "shard") != ""
  help   = "give the number of an application controller, or leave it out to let Argo CD choose"

  enforce {
    condition     = regex_match(attrs.shard, "^[+-]?[0-9]+$") ? parseint(attrs.shard, 10) <= 9223372036854775807 && parseint(attrs.shard, 10) >= -9223372036854775808 : false
    attribute     = attrs.shard
    error_message = "shard is ${jsonencode(attrs.shard)}, which is not a 64-bit whole number"
  }
}

resource_policy "argocd_cluster" "duplicate-server" {
  filter = server(attrs) != "" && can(local.providers[meta.address])
  help   = "Argo CD takes each server once; keep one of these resources"

  locals {
    same = local.addresses["${local.providers[meta.address]} ${server(attrs)}"]
  }

  enforce {
    condition     = length(local.same) == 1
    attribute     = attrs.server
    error_message = "${local.same[local.same[0] == meta.address ? 1 : 0]} has the same server"
  }
}

resource_policy "argocd_cluster" "plain-http" {
  enforcement_level = "advisory"
  help              = "use https://"

  enforce {
    condition     = !startswith(lower(text(attrs, "server")), "http://")
    attribute     = attrs.server
    error_message = "the server is reached over plain HTTP, so credentials travel unencrypted"
  }
}
