# What a plan does to the servers. Source alone does not tell.

# The actions on each server's instance, by the address of its cluster.
function "server_actions" {
  params = [changes]
  result = {
    for change in changes : split("module.servers[", change.address)[0] => change.actions...
    if change.type == "openstack_compute_instance_v2" && strcontains(change.address, "module.servers[")
  }
}

function "servers_where" {
  params = [servers, action]
  result = length([for actions in servers : actions if contains(actions, action)])
}

function "servers_except" {
  params = [servers, action]
  result = length([for actions in servers : actions if join(",", actions) != action])
}

plan_policy "servers-replaced-together" {
  enforcement_level = "advisory"
  filter            = isknown(attrs.changes)

  # Destroying the whole cluster is not a replacement.
  enforce {
    for_each      = server_actions(attrs.changes)
    condition     = min(servers_where(each.value, "delete"), servers_where(each.value, "create")) <= 1
    error_message = "this plan replaces several servers at once, which can cost etcd its majority and its data"
    help          = "change one server at a time, and let it rejoin before the next"
  }
}

plan_policy "server-data-volume-lost" {
  enforcement_level = "advisory"
  filter            = isknown(attrs.changes)

  enforce {
    for_each = {
      for cluster, servers in server_actions(attrs.changes) :
      cluster => { before = servers_except(servers, "create"), after = servers_except(servers, "delete") }
    }
    condition     = min(each.value.before, each.value.after) != 1 || each.value.before == each.value.after
    error_message = "going from ${each.value.before} to ${each.value.after} servers replaces the data volume, which outlives only a single server"
    help          = "take an etcd snapshot first, and be ready to restore it"
  }
}
