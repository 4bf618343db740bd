# Three servers, one to a zone, and four agents.

name              = "orchard"
identity_endpoint = "https://keystone.example.com/v3"
floating_pool     = "public"

ssh_authorized_keys = ["~/.ssh/id_ed25519.pub"]
rules_ssh_cidr      = "198.51.100.0/24"
rules_k8s_cidr      = "203.0.113.0/24"
rules_agent_agent   = [{ name = "node-exporter", protocol = "tcp", port = 9100 }]

subnet_servers_cidr = "10.20.0.0/24"
subnet_servers_vip  = "10.20.0.10"
subnet_agents_cidr  = "10.20.1.0/24"
subnet_lb_cidr      = "10.20.2.0/24"

object_store_endpoint = "s3.example.com"
backup_schedule       = "0 */6 * * *"
backup_retention      = 20

servers = [
  {
    name               = "server-a"
    rke2_version       = "v1.31.4+rke2r1"
    flavor_name        = "c2-m4"
    image_name         = "debian-12"
    system_user        = "debian"
    availability_zones = ["zone-a"]
    boot_volume_size   = 10
    rke2_volume_size   = 20
  },
  {
    name               = "server-b"
    rke2_version       = "v1.31.4+rke2r1"
    flavor_name        = "c2-m4"
    image_name         = "debian-12"
    system_user        = "debian"
    availability_zones = ["zone-b"]
    boot_volume_size   = 10
    rke2_volume_size   = 20
  },
  {
    name               = "server-c"
    rke2_version       = "v1.31.4+rke2r1"
    flavor_name        = "c2-m4"
    image_name         = "debian-12"
    system_user        = "debian"
    availability_zones = ["zone-c"]
    boot_volume_size   = 10
    rke2_volume_size   = 20
  },
]

agents = [
  {
    name             = "general"
    nodes_count      = 3
    rke2_version     = "v1.31.4+rke2r1"
    flavor_name      = "c4-m8"
    image_name       = "debian-12"
    system_user      = "debian"
    boot_volume_size = 10
    rke2_volume_size = 40
  },
  {
    name             = "memory"
    nodes_count      = 1
    rke2_version     = "v1.31.4+rke2r1"
    flavor_name      = "c4-m32"
    image_name       = "debian-12"
    system_user      = "debian"
    boot_volume_size = 10
    rke2_volume_size = 80
  },
]
