function "text" {
  description = "A string, with null as the empty one"
  params      = [value]
  result      = value == null ? "" : value
}

function "server" {
  params = [url]
  result = replace(text(url), "//+$/", "")
}

locals {
  clusters  = getinstances("argocd_cluster")
  providers = { for cluster in local.clusters : cluster.address => cluster.provider }
  addresses = {
    for cluster in local.clusters : "${cluster.provider} ${server(try(cluster.attrs.server, null))}" => cluster.address...
    if isknown([cluster.provider, server(try(cluster.attrs.server, null))])
  }
}

resource_policy "argocd_cluster" "shard" {
  filter = text(try(attrs.shard, null)) != ""
  help   = "give the number of an application controller, or leave it out to let Argo CD choose"

  enforce {
    condition     = regex_match(attrs.shard, "^[+-]?[0-9]+$") ? parseint(attrs.shard, 10) <= 9223372036854775807 && parseint(attrs.shard, 10) >= -9223372036854775808 : false
    attribute     = attrs.shard
    error_message = "shard is ${jsonencode(attrs.shard)}, which is not a 64-bit whole number"
  }
}

resource_policy "argocd_cluster" "duplicate-server" {
  filter = server(try(attrs.server, null)) != "" && can(local.providers[meta.address])
  help   = "Argo CD takes each server once; keep one of these resources"

  locals {
    same = local.addresses["${local.providers[meta.address]} ${server(try(attrs.server, null))}"]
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
    condition     = !startswith(lower(text(try(attrs.server, null))), "http://")
    attribute     = attrs.server
    error_message = "the server is reached over plain HTTP, so credentials travel unencrypted"
  }
}
