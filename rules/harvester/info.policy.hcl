function "field" {
  description = "A field of a JSON object. The driver is written in Go, which ignores the case of its name"
  params      = [object, name, otherwise]
  result      = try([for key, value in object : value if lower(key) == lower(name) && value != null][0], otherwise)
}

function "items" {
  description = "The list under a name in some JSON text, or an empty one"
  params      = [json, name]
  result      = try(concat(field(jsondecode(json), name, []), []), [])
}

function "is_name" {
  params = [value]
  result = type(value) == "string" && value != ""
}

function "is_size" {
  params = [value]
  result = type(value) == "number" ? value > 0 && floor(value) == value : false
}

resource_policy "rancher2_machine_config_v2" "disk-info" {
  help = "write jsonencode({ disks = [{ imageName = \"namespace/image\", size = 40, bootOrder = 1 }] })"

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = text(try(each.value.disk_info, null)) == "" || length(items(try(each.value.disk_info, null), "disks")) > 0
    attribute     = each.value.disk_info
    error_message = can(jsondecode(each.value.disk_info)) ? "disk_info has no list of disks" : "disk_info is not JSON"
  }

  enforce {
    for_each = try(attrs.harvester_config, [])
    condition = alltrue([
      for disk in items(try(each.value.disk_info, null), "disks") : is_name(field(disk, "imageName", "")) || is_name(field(disk, "storageClassName", ""))
    ])
    attribute     = each.value.disk_info
    error_message = "disk_info has a disk with neither imageName nor storageClassName"
  }

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = alltrue([for disk in items(try(each.value.disk_info, null), "disks") : is_size(field(disk, "size", 0))])
    attribute     = each.value.disk_info
    error_message = "disk_info has a disk whose size is not a whole number above 0, without quotes"
  }
}

resource_policy "rancher2_machine_config_v2" "network-info" {
  help = "write jsonencode({ interfaces = [{ networkName = \"namespace/network\" }] })"

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = text(try(each.value.network_info, null)) == "" || length(items(try(each.value.network_info, null), "interfaces")) > 0
    attribute     = each.value.network_info
    error_message = can(jsondecode(each.value.network_info)) ? "network_info has no list of interfaces" : "network_info is not JSON"
  }

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = alltrue([for interface in items(try(each.value.network_info, null), "interfaces") : is_name(field(interface, "networkName", ""))])
    attribute     = each.value.network_info
    error_message = "network_info has an interface with no networkName"
  }
}
