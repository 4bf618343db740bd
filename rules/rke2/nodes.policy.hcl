module_policy "rke2" "no-ssh-keys" {
  variables = ["ssh_authorized_keys"]

  enforce {
    condition     = try(length(attrs.ssh_authorized_keys) > 0, false)
    attribute     = attrs.ssh_authorized_keys
    error_message = "there is no SSH key, and the module needs one for its key pair"
    help          = "set ssh_authorized_keys to a list of public keys, or of paths that start with / or ~"
  }
}

module_policy "rke2" "invalid-node-count" {
  enforce {
    for_each      = elements(attrs.agents)
    condition     = try(is_whole(each.value.nodes_count, 1), true)
    attribute     = each.value.nodes_count
    error_message = "a pool cannot have ${jsonencode(each.value.nodes_count)} nodes"
    help          = "give a whole number of at least 1; to have none, remove the pool"
  }
}

module_policy "rke2" "node-name-clash" {
  locals {
    server_names = [for server in elements(attrs.servers) : try(server.name, null)]
  }

  enforce {
    for_each      = elements(attrs.agents)
    condition     = try(tostring(each.value.name) == null || !contains(local.server_names, each.value.name), true)
    attribute     = each.value.name
    related       = { "the server" = local.server_names[index(local.server_names, each.value.name)] }
    error_message = "a server has this pool's name, so two nodes would be called ${try("${attrs.name}-", "")}${each.value.name}-1"
    help          = "rename the pool or the server"
  }
}

module_policy "rke2" "invalid-cluster-name" {
  enforcement_level = "advisory"
  variables         = ["name"]

  enforce {
    condition     = try(regex_match(attrs.name, "^[a-z0-9]([a-z0-9-]*[a-z0-9])?$") && length(attrs.name) <= 32, false)
    attribute     = attrs.name
    error_message = "Cilium may refuse this name for a cluster"
    help          = "use at most 32 lower-case letters, digits and hyphens, with no hyphen at either end"
  }
}

module_policy "rke2" "invalid-cluster-id" {
  enforcement_level = "advisory"
  variables         = ["cluster_id"]

  enforce {
    condition     = is_whole(attrs.cluster_id, 0) && attrs.cluster_id <= 255
    attribute     = attrs.cluster_id
    error_message = "Cilium may refuse ${jsonencode(attrs.cluster_id)} as a cluster's id"
    help          = "give a whole number from 0 to 255"
  }
}

function "last_node_name" {
  params = [cluster, node]
  result = "${cluster}-${node.name}-${try(max(node.nodes_count, 1), 1)}"
}

module_policy "rke2" "invalid-node-name" {
  enforcement_level = "advisory"
  variables         = ["name"]

  enforce {
    for_each      = elements(attrs.servers, attrs.agents)
    condition     = try(trim(lower(each.value.name), "abcdefghijklmnopqrstuvwxyz0123456789-") == "", true)
    attribute     = each.value.name
    error_message = "this name cannot be part of a host name"
    help          = "use only letters, digits and hyphens"
  }

  # A cluster's name that is too long has its own rule.
  enforce {
    for_each      = elements(attrs.servers, attrs.agents)
    condition     = try(length(attrs.name) > 32 || length(last_node_name(attrs.name, each.value)) <= 63, true)
    attribute     = each.value.name
    related       = { "starts every node's name" = attrs.name }
    error_message = "the node ${last_node_name(attrs.name, each.value)} has a name of more than 63 characters"
    help          = "shorten it, so that it can be a host name"
  }
}

function "is_release" {
  params = [tag]
  result = try(regex_match(tag, "^v[0-9]+[.][0-9]+[.][0-9]+(-(rc|alpha|beta)[0-9]+)?[+]rke2r[0-9]+$"), false)
}

module_policy "rke2" "invalid-version" {
  enforce {
    for_each      = elements(attrs.servers, attrs.agents)
    condition     = try(each.value.rke2_version == "" || is_release(each.value.rke2_version), true)
    attribute     = each.value.rke2_version
    error_message = "${jsonencode(each.value.rke2_version)} is not the tag of an RKE2 release, so the node cannot download it"
    help          = "write the whole tag, such as v1.31.4+rke2r1"
  }
}

module_policy "rke2" "unpinned-version" {
  enforcement_level = "advisory"

  enforce {
    for_each      = elements(attrs.servers, attrs.agents)
    condition     = try(each.value.rke2_version != "", true)
    attribute     = each.value.rke2_version
    error_message = "with no version, each node installs whichever release is stable when it is built"
    help          = "write a release's tag, such as v1.31.4+rke2r1"
  }
}

function "minor_version" {
  params = [node]
  result = try(is_release(node.rke2_version) ? tonumber(split(".", node.rke2_version)[1]) : null, null)
}

module_policy "rke2" "agents-newer-than-servers" {
  enforcement_level = "advisory"

  locals {
    minors = [for server in elements(attrs.servers) : minor_version(server)]
    oldest = min(elements(local.minors)...)
  }

  enforce {
    for_each      = elements(attrs.agents)
    condition     = try(minor_version(each.value) <= local.oldest, true)
    attribute     = each.value.rke2_version
    related       = { "the oldest server" = elements(attrs.servers)[index(local.minors, local.oldest)].rke2_version }
    error_message = "this pool runs a newer minor version than a server, which Kubernetes does not support"
    help          = "upgrade all the servers first"
  }
}

module_policy "rke2" "single-server-needs-bootstrap" {
  variables = ["bootstrap"]

  enforce {
    condition     = try(length(attrs.servers) != 1 || tobool(attrs.bootstrap) == true, true)
    attribute     = attrs.bootstrap
    related       = { "the only server" = attrs.servers[0].name }
    error_message = "the only server would wait to join a cluster that nobody starts"
    help          = "set bootstrap = true"
  }
}

module_policy "rke2" "bootstrap-left-on" {
  enforcement_level = "advisory"
  variables         = ["bootstrap"]

  enforce {
    condition     = try(length(attrs.servers) <= 1 || tobool(attrs.bootstrap) != true, true)
    attribute     = attrs.bootstrap
    error_message = "while bootstrap is on, a rebuilt first server starts a new cluster"
    help          = "set bootstrap = false after the first apply"
  }
}

module_policy "rke2" "invalid-volume-size" {
  help = "give a whole number of GiB, at least 1"

  enforce {
    for_each      = elements(attrs.servers, attrs.agents)
    condition     = try(is_whole(each.value.boot_volume_size, 1), true)
    attribute     = each.value.boot_volume_size
    error_message = "a boot volume cannot have the size ${jsonencode(each.value.boot_volume_size)}"
  }

  enforce {
    for_each      = elements(attrs.servers, attrs.agents)
    condition     = try(is_whole(each.value.rke2_volume_size, 1), true)
    attribute     = each.value.rke2_volume_size
    error_message = "a data volume cannot have the size ${jsonencode(each.value.rke2_volume_size)}"
  }
}

module_policy "rke2" "invalid-autoremove-timeout" {
  enforcement_level = "advisory"
  variables         = ["ff_autoremove_agent"]
  filter            = attrs.ff_autoremove_agent != null

  enforce {
    condition     = can(timeadd("2000-01-01T00:00:00Z", attrs.ff_autoremove_agent))
    attribute     = attrs.ff_autoremove_agent
    error_message = "ff_autoremove_agent is how long to wait for an agent, and this is not a duration"
    help          = "write one such as \"30s\", or leave it out to keep removed agents in the cluster"
  }
}

function "has_settings" {
  params = [yaml]
  result = anytrue([for line in split("\n", yaml) : !contains(["", "---"], trimspace(split("#", line)[0]))])
}

module_policy "rke2" "config-ignored" {
  enforcement_level = "advisory"
  filter            = ignores_rke2_config(attrs)

  enforce {
    for_each      = elements(attrs.servers, attrs.agents)
    condition     = try(!has_settings(each.value.rke2_config), true)
    attribute     = each.value.rke2_config
    error_message = "from release 3.10.0 of the module, rke2_config does not reach the node"
    help          = "use the module's own variables, such as cluster_cidr, node_labels and node_taints"
  }
}
