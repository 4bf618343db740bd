module {
  sources   = ["zifeo/rke2/openstack", "github.com/zifeo/terraform-openstack-rke2"]
  variables = ["servers", "agents", "floating_pool", "rules_k8s_cidr"]
  releases  = ">= 3.7.2, <= 4.1.1"
}

choices "rules_*.protocol" {
  values = ["tcp", "udp", "icmp", "sctp"]
}

choices "lb_provider" {
  values = ["amphora", "ovn"]
}
