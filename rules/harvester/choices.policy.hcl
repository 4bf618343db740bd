locals {
  buses = ["virtio", "sata", "scsi"]

  # The provider misspelt KubeVirt's ne2k_pci, and never knew igb.
  provider_models = ["virtio", "e1000", "e1000e", "ne2k_pco", "pcnet", "rtl8139"]
  models          = ["virtio", "e1000", "e1000e", "igb", "ne2k_pci", "pcnet", "rtl8139"]
}

function "is_bus" {
  params = [bus]
  result = contains(concat(local.buses, [""]), bus)
}

function "is_model" {
  params = [model]
  result = contains(concat(local.models, local.provider_models, [""]), model)
}

resource_policy "rancher2_machine_config_v2" "refused-choice" {
  filter = !admits(meta, ">= 3.0.0")

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = contains(concat(local.buses, [null]), try(each.value.disk_bus, null))
    attribute     = each.value.disk_bus
    error_message = "disk_bus is ${jsonencode(each.value.disk_bus)}, which this version of the provider refuses"
    help          = "use one of ${join(", ", local.buses)}"
  }

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = contains(concat(local.provider_models, [null]), try(each.value.network_model, null))
    attribute     = each.value.network_model
    error_message = "network_model is ${jsonencode(each.value.network_model)}, which this version of the provider refuses"
    help          = "use one of ${join(", ", local.provider_models)}"
  }
}

resource_policy "rancher2_machine_config_v2" "disk-bus" {
  enforcement_level = "advisory"
  filter            = admits(meta, ">= 3.0.0")
  help              = "use one of ${join(", ", local.buses)}"

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = is_bus(text(try(each.value.disk_bus, null)))
    attribute     = each.value.disk_bus
    error_message = "disk_bus is ${jsonencode(each.value.disk_bus)}, which is not a known bus"
  }

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = alltrue([for disk in items(try(each.value.disk_info, null), "disks") : is_bus(field(disk, "bus", ""))])
    attribute     = each.value.disk_info
    error_message = "disk_info has a disk whose bus is not a known one"
  }
}

resource_policy "rancher2_machine_config_v2" "network-model" {
  enforcement_level = "advisory"
  filter            = admits(meta, ">= 3.0.0")
  help              = "use one of ${join(", ", local.models)}"

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = is_model(text(try(each.value.network_model, null)))
    attribute     = each.value.network_model
    error_message = "network_model is ${jsonencode(each.value.network_model)}, which is not a known model"
  }

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = alltrue([for interface in items(try(each.value.network_info, null), "interfaces") : is_model(field(interface, "model", ""))])
    attribute     = each.value.network_info
    error_message = "network_info has an interface whose model is not a known one"
  }
}
