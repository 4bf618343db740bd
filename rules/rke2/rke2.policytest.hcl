locals {
  server        = { name = "a", rke2_version = "v1.31.4+rke2r1", rke2_config = null, boot_volume_size = 10, rke2_volume_size = 20 }
  three_servers = [for name in ["a", "b", "c"] : merge(local.server, { name = name })]
  pool          = merge(local.server, { name = "general", nodes_count = 2 })

  # A sound cluster on release 3.7.2, as far as the rules read it. Each case changes it.
  cluster = {
    name                  = "demo"
    cluster_id            = 0
    bootstrap             = true
    servers               = [local.server]
    agents                = [local.pool]
    ssh_authorized_keys   = ["~/.ssh/id_ed25519.pub"]
    subnet_servers_cidr   = "192.168.42.0/24"
    subnet_agents_cidr    = "192.168.43.0/24"
    subnet_lb_cidr        = "192.168.44.0/24"
    subnet_servers_vip    = null
    dns_nameservers4      = ["1.1.1.1"]
    rules_ssh_cidr        = null
    rules_k8s_cidr        = null
    rules_server_server   = []
    rules_server_agent    = []
    rules_agent_server    = []
    rules_agent_agent     = []
    ff_autoremove_agent   = null
    ff_native_backup      = true
    object_store_endpoint = "s3.example.com"
    backup_schedule       = null
    s3_backup             = { endpoint = "", bucket = "", access_key = "", access_secret = "" }
  }
}

module "rke2" "no_ssh_keys_fails" {
  expect_failure = ["no-ssh-keys"]
  attrs          = merge(local.cluster, { ssh_authorized_keys = [] })
}

module "rke2" "no_ssh_keys_fails_2" {
  expect_failure = ["no-ssh-keys"]
  attrs          = merge(local.cluster, { ssh_authorized_keys = null })
}

module "rke2" "no_ssh_keys_passes" {
  attrs = merge(local.cluster, { ssh_authorized_keys = ["~/.ssh/id_ed25519.pub"] })
}

module "rke2" "invalid_node_count_fails" {
  expect_failure = ["invalid-node-count"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { nodes_count = 0 })] })
}

module "rke2" "invalid_node_count_fails_2" {
  expect_failure = ["invalid-node-count"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { nodes_count = 1.5 })] })
}

module "rke2" "invalid_node_count_fails_3" {
  expect_failure = ["invalid-node-count"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { nodes_count = -1 })] })
}

module "rke2" "invalid_node_count_passes" {
  attrs = merge(local.cluster, { agents = [merge(local.pool, { nodes_count = 1 })] })
}

module "rke2" "invalid_node_count_passes_2" {
  attrs = merge(local.cluster, { agents = [] })
}

module "rke2" "invalid_subnet_fails" {
  expect_failure = ["invalid-subnet"]
  attrs          = merge(local.cluster, { subnet_agents_cidr = "10.20.1.5/24" })
}

module "rke2" "invalid_subnet_fails_2" {
  expect_failure = ["invalid-subnet"]
  attrs          = merge(local.cluster, { subnet_agents_cidr = "10.20.1.0/31" })
}

module "rke2" "invalid_subnet_fails_3" {
  expect_failure = ["invalid-subnet"]
  attrs          = merge(local.cluster, { subnet_agents_cidr = "fd00::/24" })
}

module "rke2" "invalid_subnet_fails_4" {
  expect_failure = ["invalid-subnet"]
  attrs          = merge(local.cluster, { subnet_agents_cidr = "10.20.1.0" })
}

module "rke2" "invalid_subnet_fails_5" {
  expect_failure = ["invalid-subnet"]
  attrs          = merge(local.cluster, { subnet_agents_cidr = null })
}

module "rke2" "invalid_subnet_passes" {
  attrs = merge(local.cluster, { subnet_agents_cidr = "10.20.1.0/24" })
}

module "rke2" "invalid_subnet_passes_2" {
  attrs = merge(local.cluster, { subnet_lb_cidr = "10.20.1.0/30" })
}

module "rke2" "overlapping_subnets_fails" {
  expect_failure = ["overlapping-subnets"]
  attrs          = merge(local.cluster, { subnet_servers_cidr = "192.168.42.0/23" })
}

module "rke2" "overlapping_subnets_fails_2" {
  expect_failure = ["overlapping-subnets"]
  attrs          = merge(local.cluster, { subnet_lb_cidr = "192.168.43.128/25" })
}

module "rke2" "overlapping_subnets_passes" {
  attrs = merge(local.cluster, { subnet_servers_cidr = "192.168.40.0/23" })
}

module "rke2" "no_room_for_vip_fails" {
  expect_failure = ["no-room-for-vip"]
  attrs          = merge(local.cluster, { subnet_servers_cidr = "10.20.0.0/30" })
}

module "rke2" "no_room_for_vip_passes" {
  attrs = merge(local.cluster, { subnet_servers_cidr = "10.20.0.0/29" })
}

module "rke2" "vip_outside_subnet_fails" {
  expect_failure = ["vip-outside-subnet"]
  attrs          = merge(local.cluster, { subnet_servers_vip = "192.168.50.4" })
}

module "rke2" "vip_outside_subnet_fails_2" {
  expect_failure = ["vip-outside-subnet"]
  attrs          = merge(local.cluster, { subnet_servers_vip = "192.168.42.0" })
}

module "rke2" "vip_outside_subnet_fails_3" {
  expect_failure = ["vip-outside-subnet"]
  attrs          = merge(local.cluster, { subnet_servers_vip = "192.168.42.1" })
}

module "rke2" "vip_outside_subnet_fails_4" {
  expect_failure = ["vip-outside-subnet"]
  attrs          = merge(local.cluster, { subnet_servers_vip = "192.168.42.255" })
}

module "rke2" "vip_outside_subnet_fails_5" {
  expect_failure = ["vip-outside-subnet"]
  attrs          = merge(local.cluster, { subnet_servers_vip = "192.168.42.4/32" })
}

module "rke2" "vip_outside_subnet_passes" {
  attrs = merge(local.cluster, { subnet_servers_vip = "192.168.42.10" })
}

module "rke2" "vip_outside_subnet_passes_2" {
  attrs = merge(local.cluster, { subnet_servers_vip = "192.168.42.2" })
}

module "rke2" "vip_outside_subnet_passes_3" {
  attrs = merge(local.cluster, { subnet_servers_vip = "192.168.42.254" })
}

module "rke2" "subnet_too_small_fails" {
  expect_failure = ["subnet-too-small"]
  attrs          = merge(local.cluster, { subnet_agents_cidr = "10.20.1.0/30" })
}

module "rke2" "subnet_too_small_fails_2" {
  expect_failure = ["subnet-too-small"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { nodes_count = 254 })] })
}

module "rke2" "subnet_too_small_fails_3" {
  expect_failure = ["subnet-too-small"]
  attrs          = merge(local.cluster, { subnet_servers_cidr = "10.20.0.0/30", subnet_servers_vip = "10.20.0.2" })
}

module "rke2" "subnet_too_small_passes" {
  attrs = merge(local.cluster, { subnet_agents_cidr = "10.20.1.0/29" })
}

module "rke2" "subnet_too_small_passes_2" {
  attrs = merge(local.cluster, { agents = [merge(local.pool, { nodes_count = 253 })] })
}

module "rke2" "subnet_in_cluster_range_fails" {
  expect_failure = ["subnet-in-cluster-range"]
  attrs          = merge(local.cluster, { subnet_lb_cidr = "10.43.8.0/24" })
}

module "rke2" "subnet_in_cluster_range_fails_2" {
  expect_failure = ["subnet-in-cluster-range"]
  attrs          = merge(local.cluster, { cluster_cidr = "192.168.0.0/16" })
}

module "rke2" "subnet_in_cluster_range_fails_3" {
  expect_failure = ["subnet-in-cluster-range"]
  attrs          = merge(local.cluster, { servers = [merge(local.server, { rke2_config = "service-cidr: 192.168.44.0/22,fd00::/112" })] })
}

module "rke2" "subnet_in_cluster_range_passes" {
  attrs = merge(local.cluster, { subnet_lb_cidr = "10.44.8.0/24" })
}

module "rke2" "subnet_in_cluster_range_passes_2" {
  attrs = merge(local.cluster, { subnet_lb_cidr = "10.43.8.0/24", service_cidr = "10.99.0.0/16" })
}

module "rke2" "invalid_nameserver_fails" {
  expect_failure = ["invalid-nameserver"]
  attrs          = merge(local.cluster, { dns_nameservers4 = ["dns.example.com"] })
}

module "rke2" "invalid_nameserver_fails_2" {
  expect_failure = ["invalid-nameserver"]
  attrs          = merge(local.cluster, { dns_nameservers4 = ["2606:4700:4700::1111"] })
}

module "rke2" "invalid_nameserver_fails_3" {
  expect_failure = ["invalid-nameserver"]
  attrs          = merge(local.cluster, { dns_nameservers4 = ["9.9.9.9", "9.9.9.9"] })
}

module "rke2" "invalid_nameserver_passes" {
  attrs = merge(local.cluster, { dns_nameservers4 = ["9.9.9.9"] })
}

module "rke2" "too_many_nameservers_fails" {
  expect_failure = ["too-many-nameservers"]
  attrs          = merge(local.cluster, { dns_nameservers4 = ["10.0.0.1", "10.0.0.2", "10.0.0.3", "10.0.0.4", "10.0.0.5", "10.0.0.6"] })
}

module "rke2" "too_many_nameservers_passes" {
  attrs = merge(local.cluster, { dns_nameservers4 = ["10.0.0.1", "10.0.0.2", "10.0.0.3", "10.0.0.4", "10.0.0.5"] })
}

module "rke2" "invalid_port_fails" {
  expect_failure = ["invalid-port"]
  attrs          = merge(local.cluster, { rules_agent_agent = [{ protocol = "tcp", port = 70000 }] })
}

module "rke2" "invalid_port_fails_2" {
  expect_failure = ["invalid-port"]
  attrs          = merge(local.cluster, { rules_agent_agent = [{ protocol = "udp", port = 1.5 }] })
}

module "rke2" "invalid_port_fails_3" {
  expect_failure = ["invalid-port"]
  attrs          = merge(local.cluster, { rules_agent_agent = [{ protocol = "tcp", port = -1 }] })
}

module "rke2" "invalid_port_fails_4" {
  expect_failure = ["invalid-port"]
  attrs          = merge(local.cluster, { rules_agent_agent = [{ protocol = "icmp", port = 256 }] })
}

module "rke2" "invalid_port_fails_5" {
  expect_failure = ["invalid-port"]
  attrs          = merge(local.cluster, { rules_agent_agent = [{ protocol = "gre", port = 80 }] })
}

module "rke2" "invalid_port_passes" {
  attrs = merge(local.cluster, { rules_agent_agent = [{ protocol = "tcp", port = 9100 }] })
}

module "rke2" "invalid_port_passes_2" {
  attrs = merge(local.cluster, { rules_agent_agent = [{ protocol = "icmp", port = 8 }] })
}

module "rke2" "invalid_port_passes_3" {
  attrs = merge(local.cluster, { rules_agent_agent = [{ protocol = "gre", port = 0 }] })
}

module "rke2" "invalid_port_passes_4" {
  attrs = merge(local.cluster, { rules_agent_agent = [{ protocol = "6", port = 65535 }] })
}

module "rke2" "all_ports_open_fails" {
  expect_failure = ["all-ports-open"]
  attrs          = merge(local.cluster, { rules_agent_agent = [{ protocol = "tcp", port = 0 }] })
}

module "rke2" "all_ports_open_fails_2" {
  expect_failure = ["all-ports-open"]
  attrs          = merge(local.cluster, { rules_agent_agent = [{ protocol = "17", port = 0 }] })
}

module "rke2" "all_ports_open_passes" {
  attrs = merge(local.cluster, { rules_agent_agent = [{ protocol = "tcp", port = 9100 }] })
}

module "rke2" "unknown_protocol_fails" {
  expect_failure = ["unknown-protocol"]
  attrs          = merge(local.cluster, { rules_agent_agent = [{ protocol = "udb", port = 53 }] })
}

module "rke2" "unknown_protocol_fails_2" {
  expect_failure = ["unknown-protocol"]
  attrs          = merge(local.cluster, { rules_agent_agent = [{ protocol = "UDP", port = 53 }] })
}

module "rke2" "unknown_protocol_passes" {
  attrs = merge(local.cluster, { rules_agent_agent = [{ protocol = "udp", port = 53 }] })
}

module "rke2" "unknown_protocol_passes_2" {
  attrs = merge(local.cluster, { rules_agent_agent = [{ protocol = "112", port = 0 }] })
}

module "rke2" "duplicate_firewall_rule_fails" {
  expect_failure = ["duplicate-firewall-rule"]
  attrs          = merge(local.cluster, { rules_agent_agent = [{ protocol = "tcp", port = 10250 }] })
}

module "rke2" "duplicate_firewall_rule_fails_2" {
  expect_failure = ["duplicate-firewall-rule"]
  attrs          = merge(local.cluster, { rules_server_agent = [{ protocol = "tcp", port = 80, name = "a" }, { protocol = "6", port = 80, name = "b" }] })
}

module "rke2" "duplicate_firewall_rule_passes" {
  attrs = merge(local.cluster, { rules_agent_agent = [{ protocol = "tcp", port = 9100 }] })
}

module "rke2" "duplicate_firewall_rule_passes_2" {
  attrs = merge(local.cluster, { rules_agent_agent = [{ protocol = "tcp", port = 22 }] })
}

module "rke2" "open_to_the_internet_fails" {
  expect_failure = ["open-to-the-internet"]
  attrs          = merge(local.cluster, { rules_ssh_cidr = ["0.0.0.0/0"] })
}

module "rke2" "open_to_the_internet_fails_2" {
  expect_failure = ["open-to-the-internet"]
  attrs          = merge(local.cluster, { rules_k8s_cidr = "0.0.0.0/0" })
}

module "rke2" "open_to_the_internet_passes" {
  attrs = merge(local.cluster, { rules_ssh_cidr = ["203.0.113.0/24"] })
}

module "rke2" "node_name_clash_fails" {
  expect_failure = ["node-name-clash"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { name = "a" })] })
}

module "rke2" "node_name_clash_passes" {
  attrs = merge(local.cluster, { agents = [local.pool] })
}

module "rke2" "invalid_cluster_name_fails" {
  expect_failure = ["invalid-cluster-name"]
  attrs          = merge(local.cluster, { name = "My_Cluster" })
}

module "rke2" "invalid_cluster_name_fails_2" {
  expect_failure = ["invalid-cluster-name"]
  attrs          = merge(local.cluster, { name = "demo-" })
}

module "rke2" "invalid_cluster_name_fails_3" {
  expect_failure = ["invalid-cluster-name"]
  attrs          = merge(local.cluster, { name = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" })
}

module "rke2" "invalid_cluster_name_passes" {
  attrs = merge(local.cluster, { name = "my-cluster" })
}

module "rke2" "invalid_cluster_id_fails" {
  expect_failure = ["invalid-cluster-id"]
  attrs          = merge(local.cluster, { cluster_id = 256 })
}

module "rke2" "invalid_cluster_id_fails_2" {
  expect_failure = ["invalid-cluster-id"]
  attrs          = merge(local.cluster, { cluster_id = -1 })
}

module "rke2" "invalid_cluster_id_passes" {
  attrs = merge(local.cluster, { cluster_id = 255 })
}

module "rke2" "invalid_node_name_fails" {
  expect_failure = ["invalid-node-name"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { name = "big_memory" })] })
}

module "rke2" "invalid_node_name_fails_2" {
  expect_failure = ["invalid-node-name"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { name = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" })] })
}

module "rke2" "invalid_node_name_passes" {
  attrs = merge(local.cluster, { agents = [merge(local.pool, { name = "big-memory" })] })
}

module "rke2" "invalid_node_name_passes_2" {
  attrs = merge(local.cluster, { agents = [merge(local.pool, { name = "GPU" })] })
}

module "rke2" "invalid_version_fails" {
  expect_failure = ["invalid-version"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { rke2_version = "1.31" })] })
}

module "rke2" "invalid_version_fails_2" {
  expect_failure = ["invalid-version"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { rke2_version = "v1.31.4" })] })
}

module "rke2" "invalid_version_passes" {
  attrs = merge(local.cluster, { agents = [local.pool] })
}

module "rke2" "invalid_version_passes_2" {
  attrs = merge(local.cluster, { agents = [merge(local.pool, { rke2_version = "v1.31.4-rc2+rke2r1" })] })
}

module "rke2" "unpinned_version_fails" {
  expect_failure = ["unpinned-version"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { rke2_version = "" })] })
}

module "rke2" "unpinned_version_passes" {
  attrs = merge(local.cluster, { agents = [local.pool] })
}

module "rke2" "agents_newer_than_servers_fails" {
  expect_failure = ["agents-newer-than-servers"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { rke2_version = "v1.32.0+rke2r1" })] })
}

module "rke2" "agents_newer_than_servers_passes" {
  attrs = merge(local.cluster, { agents = [merge(local.pool, { rke2_version = "v1.30.8+rke2r1" })] })
}

module "rke2" "agents_newer_than_servers_passes_2" {
  attrs = merge(local.cluster, { agents = [merge(local.pool, { rke2_version = "v1.31.9+rke2r1" })] })
}

module "rke2" "single_server_needs_bootstrap_fails" {
  expect_failure = ["single-server-needs-bootstrap"]
  attrs          = merge(local.cluster, { bootstrap = false })
}

module "rke2" "single_server_needs_bootstrap_passes" {
  attrs = merge(local.cluster, { bootstrap = true })
}

module "rke2" "bootstrap_left_on_fails" {
  expect_failure = ["bootstrap-left-on"]
  attrs          = merge(local.cluster, { bootstrap = true, servers = local.three_servers })
}

module "rke2" "bootstrap_left_on_passes" {
  attrs = merge(local.cluster, { bootstrap = false, servers = local.three_servers })
}

module "rke2" "invalid_volume_size_fails" {
  expect_failure = ["invalid-volume-size"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { rke2_volume_size = 0.5 })] })
}

module "rke2" "invalid_volume_size_fails_2" {
  expect_failure = ["invalid-volume-size"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { boot_volume_size = 0 })] })
}

module "rke2" "invalid_volume_size_passes" {
  attrs = merge(local.cluster, { agents = [merge(local.pool, { rke2_volume_size = 8 })] })
}

module "rke2" "invalid_autoremove_timeout_fails" {
  expect_failure = ["invalid-autoremove-timeout"]
  attrs          = merge(local.cluster, { ff_autoremove_agent = true })
}

module "rke2" "invalid_autoremove_timeout_fails_2" {
  expect_failure = ["invalid-autoremove-timeout"]
  attrs          = merge(local.cluster, { ff_autoremove_agent = "30" })
}

module "rke2" "invalid_autoremove_timeout_passes" {
  attrs = merge(local.cluster, { ff_autoremove_agent = "30s" })
}

module "rke2" "config_ignored_fails" {
  expect_failure = ["config-ignored"]
  attrs          = merge(local.cluster, { agents = [merge(local.pool, { rke2_config = "node-label: [tier=batch]" })], cluster_cidr = "10.42.0.0/16" })
}

module "rke2" "config_ignored_passes" {
  attrs = merge(local.cluster, { agents = [merge(local.pool, { node_labels = { tier = "batch" } })], cluster_cidr = "10.42.0.0/16" })
}

module "rke2" "config_ignored_passes_2" {
  attrs = merge(local.cluster, { agents = [merge(local.pool, { rke2_config = "# nothing yet\n" })], cluster_cidr = "10.42.0.0/16" })
}

module "rke2" "invalid_quantity_fails" {
  expect_failure = ["invalid-quantity"]
  attrs          = merge(local.cluster, { etcd_resources = { requests = { memory = "512MB" } } })
}

module "rke2" "invalid_quantity_fails_2" {
  expect_failure = ["invalid-quantity"]
  attrs          = merge(local.cluster, { kube_proxy_resources = { limits = { cpu = "one" } } })
}

module "rke2" "invalid_quantity_passes" {
  attrs = merge(local.cluster, { etcd_resources = { requests = { memory = "512M" } } })
}

module "rke2" "invalid_quantity_passes_2" {
  attrs = merge(local.cluster, { etcd_resources = { requests = { cpu = "0.5", memory = "1e9" } } })
}

module "rke2" "request_above_limit_fails" {
  expect_failure = ["request-above-limit"]
  attrs          = merge(local.cluster, { etcd_resources = { requests = { memory = "1Gi" }, limits = { memory = "1G" } } })
}

module "rke2" "request_above_limit_fails_2" {
  expect_failure = ["request-above-limit"]
  attrs          = merge(local.cluster, { etcd_resources = { requests = { cpu = "1" }, limits = { cpu = "500m" } } })
}

module "rke2" "request_above_limit_passes" {
  attrs = merge(local.cluster, { etcd_resources = { requests = { memory = "1G" }, limits = { memory = "1Gi" } } })
}

module "rke2" "invalid_backup_schedule_fails" {
  expect_failure = ["invalid-backup-schedule"]
  attrs          = merge(local.cluster, { backup_schedule = "0 25 * * *" })
}

module "rke2" "invalid_backup_schedule_fails_2" {
  expect_failure = ["invalid-backup-schedule"]
  attrs          = merge(local.cluster, { backup_schedule = "0 0 6 * * *" })
}

module "rke2" "invalid_backup_schedule_fails_3" {
  expect_failure = ["invalid-backup-schedule"]
  attrs          = merge(local.cluster, { backup_schedule = "0 6 * * 7" })
}

module "rke2" "invalid_backup_schedule_fails_4" {
  expect_failure = ["invalid-backup-schedule"]
  attrs          = merge(local.cluster, { backup_schedule = "0 */0 * * *" })
}

module "rke2" "invalid_backup_schedule_fails_5" {
  expect_failure = ["invalid-backup-schedule"]
  attrs          = merge(local.cluster, { backup_schedule = "0 6-2 * * *" })
}

module "rke2" "invalid_backup_schedule_fails_6" {
  expect_failure = ["invalid-backup-schedule"]
  attrs          = merge(local.cluster, { backup_schedule = "daily" })
}

module "rke2" "invalid_backup_schedule_passes" {
  attrs = merge(local.cluster, { backup_schedule = "0 */6 * * *" })
}

module "rke2" "invalid_backup_schedule_passes_2" {
  attrs = merge(local.cluster, { backup_schedule = "0,30 8-18/2 ? JAN-jun mon-fri" })
}

module "rke2" "invalid_backup_schedule_passes_3" {
  attrs = merge(local.cluster, { backup_schedule = "'@daily'" })
}

module "rke2" "backup_schedule_breaks_yaml_fails" {
  expect_failure = ["backup-schedule-breaks-yaml"]
  attrs          = merge(local.cluster, { backup_schedule = "*/30 * * * *" })
}

module "rke2" "backup_schedule_breaks_yaml_fails_2" {
  expect_failure = ["backup-schedule-breaks-yaml"]
  attrs          = merge(local.cluster, { backup_schedule = "@daily" })
}

module "rke2" "backup_schedule_breaks_yaml_passes" {
  attrs = merge(local.cluster, { backup_schedule = "'*/30 * * * *'" })
}

module "rke2" "no_backup_fails" {
  expect_failure = ["no-backup"]
  attrs          = merge(local.cluster, { object_store_endpoint = "" })
}

module "rke2" "no_backup_fails_2" {
  expect_failure = ["no-backup"]
  attrs          = merge(local.cluster, { ff_native_backup = false, backup_schedule = "not read" })
}

module "rke2" "no_backup_passes" {
  attrs = merge(local.cluster, { object_store_endpoint = "s3.example.com" })
}

module "rke2" "no_backup_passes_2" {
  attrs = merge(local.cluster, { object_store_endpoint = "", s3_backup = { endpoint = "s3.example.com", bucket = "etcd", access_key = "EXAMPLE", access_secret = "EXAMPLE" } })
}

module "rke2" "invalid_backup_store_fails" {
  expect_failure = ["invalid-backup-store"]
  attrs          = merge(local.cluster, { object_store_endpoint = "https://s3.example.com" })
}

module "rke2" "invalid_backup_store_fails_2" {
  expect_failure = ["invalid-backup-store"]
  attrs          = merge(local.cluster, { object_store_endpoint = "", s3_backup = { endpoint = "s3.example.com", bucket = "", access_key = "EXAMPLE", access_secret = "EXAMPLE" } })
}

module "rke2" "invalid_backup_store_fails_3" {
  expect_failure = ["invalid-backup-store"]
  attrs          = merge(local.cluster, { object_store_endpoint = "", s3_backup = { endpoint = "s3.example.com/etcd", bucket = "etcd", access_key = "EXAMPLE", access_secret = "EXAMPLE" } })
}

module "rke2" "invalid_backup_store_fails_4" {
  expect_failure = ["invalid-backup-store"]
  attrs          = merge(local.cluster, { object_store_endpoint = "", s3_backup = null })
}

module "rke2" "invalid_backup_store_passes" {
  attrs = merge(local.cluster, { object_store_endpoint = "s3.example.com" })
}

module "rke2" "invalid_backup_store_passes_2" {
  attrs = merge(local.cluster, { s3_backup = null })
}

module "rke2" "invalid_backup_store_passes_3" {
  attrs = merge(local.cluster, { object_store_endpoint = "", s3_backup = { endpoint = "s3.example.com:9000", bucket = "etcd", access_key = "EXAMPLE", access_secret = "EXAMPLE" } })
}

module "rke2" "incomplete_s3_backup_fails" {
  expect_failure = ["incomplete-s3-backup"]
  attrs          = merge(local.cluster, { object_store_endpoint = "", s3_backup = { endpoint = "", bucket = "etcd", access_key = "EXAMPLE", access_secret = "EXAMPLE" } })
}

module "rke2" "incomplete_s3_backup_fails_2" {
  expect_failure = ["incomplete-s3-backup"]
  attrs          = merge(local.cluster, { object_store_endpoint = "", s3_backup = { endpoint = "s3.example.com", bucket = "etcd", access_key = "EXAMPLE", access_secret = "" } })
}

module "rke2" "incomplete_s3_backup_passes" {
  attrs = merge(local.cluster, { object_store_endpoint = "", s3_backup = { endpoint = "s3.example.com", bucket = "etcd", access_key = "EXAMPLE", access_secret = "EXAMPLE" } })
}

module "rke2" "s3_backup_overridden_fails" {
  expect_failure = ["s3-backup-overridden"]
  attrs          = merge(local.cluster, { object_store_endpoint = "swift.example.com", s3_backup = { endpoint = "s3.example.com", bucket = "etcd", access_key = "EXAMPLE", access_secret = "EXAMPLE" } })
}

module "rke2" "s3_backup_overridden_passes" {
  attrs = merge(local.cluster, { object_store_endpoint = "", s3_backup = { endpoint = "s3.example.com", bucket = "etcd", access_key = "EXAMPLE", access_secret = "EXAMPLE" } })
}
