# What `tfgate preview` shows of a cluster.

module_view "rke2" "cluster" {
  locals {
    groups = concat(
      [for server in attrs.servers : { role = "server", count = 1, settings = server }],
      [for pool in attrs.agents : { role = "agent", count = pool.nodes_count, settings = pool }],
    )
    nodes = elements([
      for group in local.groups : [
        for number in range(1, max(group.count, 0) + 1) : merge(group, { name = "${attrs.name}-${group.settings.name}-${number}" })
      ]
    ]...)
  }

  name = attrs.name
  vip  = attrs.subnet_servers_vip != null ? attrs.subnet_servers_vip : cidrhost(attrs.subnet_servers_cidr, 4)

  subnets = [
    for owner in ["servers", "agents", "lb"] :
    { name = "${attrs.name}-${owner}-subnet", role = owner, cidr = attrs["subnet_${owner}_cidr"] }
  ]

  pools = [
    for pool in attrs.agents :
    { name = pool.name, nodes = pool.nodes_count, flavor = pool.flavor_name, version = pool.rke2_version }
  ]

  nodes = [
    for node in local.nodes : {
      name    = node.name
      role    = node.role
      pool    = node.role == "agent" ? node.settings.name : null
      subnet  = "${attrs.name}-${node.role}s-subnet"
      flavor  = node.settings.flavor_name
      version = node.settings.rke2_version
    }
  ]

  volumes = elements([
    for node in local.nodes : [
      { node = node.name, kind = "boot", gib = node.settings.boot_volume_size, device = null, outlives_node = false },
      {
        node          = node.name
        kind          = "data"
        gib           = node.settings.rke2_volume_size
        device        = coalesce(node.settings.rke2_volume_device, "/dev/sdb")
        outlives_node = node.role == "server" && length(attrs.servers) == 1
      },
    ]
  ]...)

  # What may come in. Anything may go out.
  security_group_rules = elements(
    [for cidr in elements(attrs.rules_ssh_cidr) : ingress([cidr, "server"], "tcp/22", "rules_ssh_cidr")],
    [for cidr in elements(attrs.rules_k8s_cidr) : ingress([cidr, "server"], "tcp/6443", "rules_k8s_cidr")],
    elements([
      for path in keys(local.built_in_rules) :
      [for rule in elements(attrs["rules_${path}"]) : ingress(split("_", path), traffic(rule), "rules_${path}")]
    ]...),
    elements([for path, all in local.built_in_rules : [for one in all : ingress(split("_", path), one, "built in")]]...),
  )
}

function "ingress" {
  params = [ends, traffic, source]
  result = { from = ends[0], to = ends[1], protocol = split("/", traffic)[0], port = tonumber(split("/", traffic)[1]), source = source }
}
