function "text" {
  description = "A string, with null as the empty one"
  params      = [value]
  result      = value == null ? "" : value
}

function "admits" {
  description = "Whether the provider in use may be one of these versions"
  params      = [about, versions]
  result = semveroverlaps(
    coalesce(isknown(about.provider_version) ? about.provider_version : null, about.provider_version_constraint, ">= 0"),
    versions,
  )
}

function "is_whole" {
  params = [size]
  result = regex_match(size, "^[0-9]*$")
}

resource_policy "rancher2_machine_config_v2" "size" {
  enforcement_level = "advisory"
  help              = "write digits alone, with no unit: memory and disks are in GiB"

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = is_whole(text(try(each.value.cpu_count, null)))
    attribute     = each.value.cpu_count
    error_message = "cpu_count is ${jsonencode(each.value.cpu_count)}, which is not a whole number"
  }

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = is_whole(text(try(each.value.memory_size, null)))
    attribute     = each.value.memory_size
    error_message = "memory_size is ${jsonencode(each.value.memory_size)}, which is not a whole number"
  }

  enforce {
    for_each      = try(attrs.harvester_config, [])
    condition     = is_whole(text(try(each.value.disk_size, null)))
    attribute     = each.value.disk_size
    error_message = "disk_size is ${jsonencode(each.value.disk_size)}, which is not a whole number"
  }
}

resource_policy "rancher2_machine_config_v2" "empty-disk" {
  enforcement_level = "advisory"
  help              = "set disk_size, which is 0 by default from version 3.0.2 of the provider, or use disk_info"

  enforce {
    for_each = try(attrs.harvester_config, [])
    condition = (
      text(try(each.value.image_name, null)) == "" || text(try(each.value.disk_info, null)) != ""
      || try(each.value.disk_size, admits(meta, ">= 3.0.2") ? "0" : "40") != "0"
    )
    attribute     = each.value.image_name
    error_message = "the disk for this image has the size 0"
  }
}
