# What several rules need. A test of form is false, and never an error, for a null or a value of another type.

function "is_whole" {
  params = [number, least]
  result = try(number >= least && number % 1 == 0, false)
}

function "is_ipv4" {
  params = [address]
  result = try(cidrhost("${address}/32", 0) == address && !strcontains(address, ":"), false)
}

function "prefix" {
  params = [cidr]
  result = tonumber(split("/", cidr)[1])
}

# Rules about what lies in a subnet pass over one that is itself at fault.
function "is_subnet" {
  params = [cidr]
  result = try(cidrsubnet(cidr, 0, 0) == cidr && !strcontains(cidr, ":") && prefix(cidr) <= 30, false)
}

function "subnets" {
  params = [inputs]
  result = [
    { name = "servers", cidr = inputs.subnet_servers_cidr, default = "192.168.42.0/24" },
    { name = "agents", cidr = inputs.subnet_agents_cidr, default = "192.168.43.0/24" },
    { name = "load balancers", cidr = inputs.subnet_lb_cidr, default = "192.168.44.0/24" },
  ]
}

# From 3.10.0, which added cluster_cidr. A single string in rules_k8s_cidr tells of 3.7.2, where the release is open.
function "ignores_rke2_config" {
  params = [inputs]
  result = contains(keys(inputs), "cluster_cidr") && type(inputs.rules_k8s_cidr) != "string"
}
