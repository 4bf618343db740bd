locals {
  protocols = [
    "tcp", "udp", "icmp", "sctp", "dccp", "udplite", "ah", "esp", "gre", "egp", "igmp", "ospf", "pgm", "rsvp", "vrrp",
    "ipv6-encap", "ipv6-frag", "ipv6-icmp", "ipv6-nonxt", "ipv6-opts", "ipv6-route",
  ]
  protocol_names = { 1 = "icmp", 6 = "tcp", 17 = "udp", 33 = "dccp", 58 = "ipv6-icmp", 132 = "sctp", 136 = "udplite" }

  # For ICMP, the port is a message type. Other protocols have none.
  highest_port = { tcp = 65535, udp = 65535, udplite = 65535, sctp = 65535, dccp = 65535, icmp = 255, ipv6-icmp = 255 }

  always_open = ["icmp/0", "tcp/4240", "udp/8472", "tcp/10250"]
  built_in_rules = {
    server_server = concat(local.always_open, ["tcp/22", "tcp/2379", "tcp/2380", "tcp/6443", "tcp/9345"])
    server_agent  = concat(local.always_open, ["tcp/22"])
    agent_server  = concat(local.always_open, ["tcp/6443", "tcp/9345"])
    agent_agent   = local.always_open
  }
}

function "firewall_rules" {
  params = [inputs]
  result = elements(inputs.rules_server_server, inputs.rules_server_agent, inputs.rules_agent_server, inputs.rules_agent_agent)
}

# An empty protocol means all of them.
function "is_protocol" {
  params = [protocol]
  result = protocol == "" || contains(local.protocols, protocol) || is_whole(protocol, 0) && protocol <= 255
}

function "protocol_of" {
  params = [rule]
  result = try(local.protocol_names[rule.protocol], rule.protocol)
}

function "highest_port" {
  params = [rule]
  result = is_protocol(rule.protocol) ? try(local.highest_port[protocol_of(rule)], 0) : 65535
}

function "traffic" {
  params = [rule]
  result = "${protocol_of(rule)}/${rule.port}"
}

module_policy "rke2" "invalid-port" {
  variables = ["rules_server_server", "rules_server_agent", "rules_agent_server", "rules_agent_agent"]

  enforce {
    for_each  = firewall_rules(attrs)
    condition = try(is_whole(each.value.port, 0) && each.value.port <= highest_port(each.value), true)
    attribute = each.value.port
    error_message = (highest_port(each.value) == 0
      ? "the protocol ${jsonencode(each.value.protocol)} has no ports"
    : "${jsonencode(each.value.port)} is not ${highest_port(each.value) == 255 ? "an ICMP type" : "a port"}")
    help = highest_port(each.value) == 0 ? "set port = 0" : "give a whole number from 0 to ${highest_port(each.value)}"
  }
}

module_policy "rke2" "all-ports-open" {
  enforcement_level = "advisory"
  variables         = ["rules_server_server", "rules_server_agent", "rules_agent_server", "rules_agent_agent"]

  enforce {
    for_each      = firewall_rules(attrs)
    condition     = try(each.value.port != 0 || !contains(["tcp", "udp"], protocol_of(each.value)), true)
    attribute     = each.value.port
    error_message = "port 0 opens every ${protocol_of(each.value)} port"
    help          = "write a rule for each port that is needed"
  }
}

module_policy "rke2" "unknown-protocol" {
  variables = ["rules_server_server", "rules_server_agent", "rules_agent_server", "rules_agent_agent"]

  enforce {
    for_each      = firewall_rules(attrs)
    condition     = try(is_protocol(each.value.protocol), true)
    attribute     = each.value.protocol
    error_message = "OpenStack knows no protocol ${jsonencode(each.value.protocol)}"
    help          = "give a name in lower case, such as tcp, udp or icmp, or a protocol's number"
  }
}

function "with_repeats" {
  params = [rules, built_in]
  result = [
    for by_traffic in [{ for at, rule in rules : try(traffic(rule), at) => { at = at, rule = rule }... }] : [
      for at, rule in rules : { at = at, rule = rule, built_in = built_in, first = by_traffic[try(traffic(rule), at)][0] }
    ]
  ][0]
}

module_policy "rke2" "duplicate-firewall-rule" {
  variables = ["rules_server_server", "rules_server_agent", "rules_agent_server", "rules_agent_agent"]
  help      = "remove it; OpenStack refuses a rule that a group has already, whatever its name"

  locals {
    rules = elements([for path, built_in in local.built_in_rules : with_repeats(elements(attrs["rules_${path}"]), built_in)]...)
  }

  enforce {
    for_each  = local.rules
    condition = try(!contains(each.value.built_in, traffic(each.value.rule)) && each.value.first.at == each.value.at, true)
    attribute = each.value.rule
    related   = { "first opened here" = each.value.first.rule }
    error_message = (contains(each.value.built_in, traffic(each.value.rule))
      ? "the module opens ${traffic(each.value.rule)} here by itself"
    : "this list opens ${traffic(each.value.rule)} twice")
  }
}

module_policy "rke2" "open-to-the-internet" {
  enforcement_level = "advisory"
  variables         = ["rules_ssh_cidr"]
  help              = "allow only the range of a bastion or a VPN"

  enforce {
    for_each      = elements(attrs.rules_ssh_cidr)
    condition     = try(cidrnetmask(each.value) != "0.0.0.0", true)
    attribute     = each.value
    error_message = "anyone on the internet can reach the servers over SSH"
  }

  enforce {
    for_each      = elements(attrs.rules_k8s_cidr)
    condition     = try(cidrnetmask(each.value) != "0.0.0.0", true)
    attribute     = each.value
    error_message = "anyone on the internet can reach the Kubernetes API"
  }
}
