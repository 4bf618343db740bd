# For the releases of rancher2 that are not learnt. A root that is sure to run a learnt one is checked against that.
resource "rancher2_machine_config_v2" {
  providers = ["rancher/rancher2"]

  # Later releases add drivers.
  partial = "> 13.1.4"

  attribute "generate_name" { required = true }
  attribute "fleet_namespace" { default = "fleet-default" }
  attribute "kind" "name" "resource_version" { computed = true }
  attribute "id" { computed = true }

  attribute "annotations" "labels" {
    type     = map(string)
    computed = true
    optional = true
  }

  block "amazonec2_config" "azure_config" "digitalocean_config" "google_config" "linode_config" "openstack_config" "vsphere_config" "timeouts" {
    partial   = true
    max_items = 1
  }

  at_most_one "harvester_config" "amazonec2_config" "azure_config" "digitalocean_config" "google_config" "ionoscloud_config" "linode_config" "openstack_config" "vsphere_config" {}

  block "harvester_config" {
    max_items = 1

    attribute "vm_namespace" "ssh_user" { required = true }
    attribute "ssh_password" { sensitive = true }
    attribute "cpu_count" { default = "2" }
    attribute "memory_size" { default = "4" }
    attribute "user_data" "network_data" {}
    attribute "disk_info" "network_info" "vm_affinity" { versions = ">= 3.0.0" }
    attribute "reserved_memory_size" { versions = ">= 8.5.0" }

    attribute "image_name" "network_name" { required = "< 3.0.0" }
    attribute "disk_size" { defaults = { "< 3.0.2" = "40", ">= 3.0.2" = "0" } }
    attribute "disk_bus" "network_model" { defaults = { "< 3.0.0" = "virtio", ">= 3.0.0" = null } }

    at_least_one "disk_info" "image_name" { versions = ">= 3.0.1" }
    at_most_one "disk_info" "image_name" { versions = ">= 3.0.1" }
    at_most_one "disk_info" "disk_size" { versions = ">= 3.0.1" }
    at_most_one "disk_info" "disk_bus" { versions = ">= 3.0.1" }

    at_least_one "network_info" "network_name" { versions = ">= 3.0.1" }
    at_most_one "network_info" "network_name" { versions = ">= 3.0.1" }
    at_most_one "network_info" "network_model" { versions = ">= 3.0.1" }

    replaced "image_name" "disk_size" "disk_bus" {
      versions = ">= 3.0.0"
      by       = "disk_info"
    }

    replaced "network_name" "network_model" {
      versions = ">= 3.0.0"
      by       = "network_info"
    }
  }
}
