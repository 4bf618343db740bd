locals {
  subnets = {
    servers = var.subnet_servers_cidr
    agents  = var.subnet_agents_cidr
    lb      = var.subnet_lb_cidr
  }

  vip = var.subnet_servers_vip != null ? var.subnet_servers_vip : cidrhost(var.subnet_servers_cidr, 4)

  public_rules = [
    { from = var.rules_ssh_cidr, to = "server", protocol = "tcp", port = 22 },
    { from = var.rules_k8s_cidr, to = "server", protocol = "tcp", port = 6443 },
  ]

  internal_rules = flatten([
    for path in [
      { from = "server", to = "server", rules = var.rules_server_server },
      { from = "server", to = "agent", rules = var.rules_server_agent },
      { from = "agent", to = "server", rules = var.rules_agent_server },
      { from = "agent", to = "agent", rules = var.rules_agent_agent },
    ] : [for rule in path.rules : { from = path.from, to = path.to, protocol = rule.protocol, port = rule.port }]
  ])
}

resource "terraform_data" "network" {
  input = { name = "${var.name}-net", external_network = var.floating_pool }
}

resource "terraform_data" "subnet" {
  for_each = local.subnets

  input = {
    name        = "${var.name}-${each.key}-subnet"
    network_id  = terraform_data.network.id
    cidr        = each.value
    nameservers = var.dns_nameservers4
  }
}

resource "terraform_data" "vip" {
  input = {
    name      = "${var.name}-vip"
    subnet_id = terraform_data.subnet["servers"].id
    address   = local.vip
    interface = var.vip_interface
  }
}

resource "terraform_data" "firewall_rule" {
  for_each = {
    for rule in concat(local.public_rules, local.internal_rules) :
    "${rule.from} to ${rule.to} ${rule.protocol}/${rule.port}" => rule if rule.from != null
  }

  input = each.value
}
