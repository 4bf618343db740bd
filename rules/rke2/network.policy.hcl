module_policy "rke2" "invalid-subnet" {
  variables = ["subnet_servers_cidr", "subnet_agents_cidr", "subnet_lb_cidr"]

  enforce {
    for_each      = subnets(attrs)
    condition     = is_subnet(each.value.cidr)
    attribute     = each.value.cidr
    error_message = "the ${each.value.name}' subnet ${subnet_fault(each.value.cidr)}"
    help = (can(cidrnetmask(each.value.cidr))
      ? "write a network's first address and a prefix, such as ${try(nearest_subnet(each.value.cidr), "")}"
    : "write a range such as ${each.value.default}")
  }
}

function "subnet_fault" {
  params = [cidr]
  result = (!can(cidrnetmask(cidr)) ? "is not an IPv4 range"
    : prefix(cidr) > 30 ? "is smaller than /30"
  : "does not start at its network's address")
}

function "nearest_subnet" {
  params = [cidr]
  result = cidrsubnet("${cidrhost(cidr, 0)}/${min(prefix(cidr), 29)}", 0, 0)
}

module_policy "rke2" "overlapping-subnets" {
  variables = ["subnet_servers_cidr", "subnet_agents_cidr", "subnet_lb_cidr"]
  help      = "all three subnets are on one network, so give each a range of its own"

  locals {
    all = subnets(attrs)
    # The one to change comes first: the later, unless it was left at its default.
    pairs = [
      for pair in [[local.all[1], local.all[0]], [local.all[2], local.all[0]], [local.all[2], local.all[1]]] :
      pair[0].cidr == pair[0].default ? { own = pair[1], other = pair[0] } : { own = pair[0], other = pair[1] }
    ]
  }

  enforce {
    for_each = local.pairs
    condition = try(
      !is_subnet(each.value.own.cidr) || !is_subnet(each.value.other.cidr) ||
      !cidroverlaps(each.value.own.cidr, each.value.other.cidr),
      true,
    )
    attribute     = each.value.own.cidr
    related       = { "the ${each.value.other.name}' subnet" = each.value.other.cidr }
    error_message = "the ${each.value.own.name}' subnet overlaps the ${each.value.other.name}', ${each.value.other.cidr}"
  }
}

module_policy "rke2" "no-room-for-vip" {
  variables = ["subnet_servers_cidr", "subnet_servers_vip"]
  filter    = attrs.subnet_servers_vip == null && is_subnet(attrs.subnet_servers_cidr)

  enforce {
    condition     = try(prefix(attrs.subnet_servers_cidr) <= 29, true)
    attribute     = attrs.subnet_servers_cidr
    error_message = "the virtual IP is host 4 of the servers' subnet, and a /30 has no such host"
    help          = "make the subnet /29 or larger"
  }
}

module_policy "rke2" "vip-outside-subnet" {
  variables = ["subnet_servers_cidr", "subnet_servers_vip"]
  filter    = attrs.subnet_servers_vip != null && is_subnet(local.subnet)
  help      = "pick an address in ${local.subnet}${try(", or leave it out to get ${cidrhost(local.subnet, 4)}", "")}"

  locals {
    subnet = attrs.subnet_servers_cidr
    vip    = attrs.subnet_servers_vip
    holds  = { "holds ${cidrhost(local.subnet, 2)} to ${cidrhost(local.subnet, -2)}" = local.subnet }
    reserved = {
      (cidrhost(local.subnet, 0))  = "network"
      (cidrhost(local.subnet, 1))  = "gateway"
      (cidrhost(local.subnet, -1)) = "broadcast"
    }
  }

  enforce {
    condition     = is_ipv4(local.vip) && cidrcontains(local.subnet, local.vip)
    attribute     = local.vip
    related       = local.holds
    error_message = "the virtual IP is not ${is_ipv4(local.vip) ? "in the servers' subnet" : "an IPv4 address"}"
  }

  enforce {
    condition     = !contains(keys(local.reserved), local.vip)
    attribute     = local.vip
    related       = local.holds
    error_message = "the virtual IP is the ${local.reserved[local.vip]} address of the servers' subnet"
  }
}

# All but the network, gateway and broadcast addresses.
function "free_addresses" {
  params = [cidr]
  result = pow(2, 32 - prefix(cidr)) - 3
}

module_policy "rke2" "subnet-too-small" {
  variables = ["subnet_servers_cidr", "subnet_servers_vip", "subnet_agents_cidr"]
  help      = "give the subnet a shorter prefix"

  locals {
    agents           = sum(concat([0], [for pool in elements(attrs.agents) : try(max(pool.nodes_count, 0), 0)]))
    vip_has_no_place = attrs.subnet_servers_vip == null && try(prefix(attrs.subnet_servers_cidr) == 30, false)
  }

  enforce {
    condition = try(
      !is_subnet(attrs.subnet_servers_cidr) || local.vip_has_no_place ||
      length(attrs.servers) + 1 <= free_addresses(attrs.subnet_servers_cidr),
      true,
    )
    attribute     = attrs.subnet_servers_cidr
    error_message = "the servers and the virtual IP need ${length(attrs.servers) + 1} addresses, and their subnet has ${free_addresses(attrs.subnet_servers_cidr)}"
  }

  enforce {
    condition     = !is_subnet(attrs.subnet_agents_cidr) || local.agents <= free_addresses(attrs.subnet_agents_cidr)
    attribute     = attrs.subnet_agents_cidr == "192.168.43.0/24" ? attrs.agents[0].nodes_count : attrs.subnet_agents_cidr
    error_message = "the agents need ${local.agents} addresses, and their subnet has ${free_addresses(attrs.subnet_agents_cidr)}"
  }
}

module_policy "rke2" "subnet-in-cluster-range" {
  enforcement_level = "advisory"
  variables         = ["subnet_servers_cidr", "subnet_agents_cidr", "subnet_lb_cidr"]
  help              = "move the subnet, or the nodes will route its addresses into the cluster"

  locals {
    configs = [for server in elements(attrs.servers) : try(server.rke2_config, null)]
    config  = ignores_rke2_config(attrs) ? null : try(yamldecode(elements(local.configs)[0]), null)
    ranges = {
      pods     = try(local.config["cluster-cidr"], attrs.cluster_cidr, "10.42.0.0/16")
      services = try(local.config["service-cidr"], attrs.service_cidr, "10.43.0.0/16")
    }
  }

  enforce {
    for_each      = elements([for subnet in subnets(attrs) : [for owner in ["pods", "services"] : { subnet = subnet, owner = owner }]]...)
    condition     = try(!is_subnet(each.value.subnet.cidr) || !overlaps_any(each.value.subnet.cidr, local.ranges[each.value.owner]), true)
    attribute     = each.value.subnet.cidr
    error_message = "the ${each.value.subnet.name}' subnet overlaps the ${each.value.owner}' range, ${join(",", elements(local.ranges[each.value.owner]))}"
  }
}

# A dual-stack cluster has two ranges, in a list or parted by a comma.
function "overlaps_any" {
  params = [cidr, ranges]
  result = anytrue([for range in split(",", join(",", elements(ranges))) : cidroverlaps(cidr, trimspace(range))])
}

module_policy "rke2" "invalid-nameserver" {
  variables = ["dns_nameservers4"]

  locals {
    all = elements(attrs.dns_nameservers4)
  }

  enforce {
    for_each      = local.all
    condition     = is_ipv4(each.value)
    attribute     = each.value
    error_message = "this name server is not an IPv4 address"
    help          = "give an address such as 1.1.1.1"
  }

  enforce {
    for_each      = local.all
    condition     = !is_ipv4(each.value) || !contains(slice(local.all, 0, each.key), each.value)
    attribute     = each.value
    related       = { "first listed here" = local.all[index(local.all, each.value)] }
    error_message = "the name server ${each.value} is listed twice"
    help          = "remove one; OpenStack refuses a subnet that repeats a name server"
  }
}

module_policy "rke2" "too-many-nameservers" {
  enforcement_level = "advisory"
  variables         = ["dns_nameservers4"]

  enforce {
    condition     = length(elements(attrs.dns_nameservers4)) <= 5
    attribute     = attrs.dns_nameservers4
    error_message = "there are ${length(attrs.dns_nameservers4)} name servers, and OpenStack usually allows five"
    help          = "list five at most"
  }
}
