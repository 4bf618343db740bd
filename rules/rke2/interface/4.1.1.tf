variable "servers" {
  description = "The control plane, one node to an entry. Sizes are in GiB."
  type = list(object({
    name         = string
    rke2_version = string
    rke2_config  = optional(string)

    flavor_name        = string
    image_name         = string
    image_uuid         = optional(string)
    system_user        = string
    availability_zones = optional(list(string))
    group_id           = optional(string)

    boot_volume_size   = number
    boot_volume_type   = optional(string)
    rke2_volume_size   = number
    rke2_volume_type   = optional(string)
    rke2_volume_device = optional(string)

    node_labels = optional(map(string), {})
    node_taints = optional(list(object({ key = string, value = optional(string), effect = string })), [])
  }))

  validation {
    condition     = length(var.servers) % 2 == 1
    error_message = "Use an odd number of servers, so that etcd always has a majority."
  }

  validation {
    condition     = length(distinct(var.servers[*].name)) == length(var.servers)
    error_message = "Give each server a name of its own."
  }

  validation {
    condition = alltrue([
      for taint in flatten(var.servers[*].node_taints) :
      contains(["NoSchedule", "PreferNoSchedule", "NoExecute"], taint.effect)
    ])
    error_message = "Give each taint the effect NoSchedule, PreferNoSchedule or NoExecute."
  }
}

variable "agents" {
  description = "Pools of like workers. Sizes are in GiB."
  type = list(object({
    name         = string
    nodes_count  = number
    rke2_version = string
    rke2_config  = optional(string)

    flavor_name        = string
    image_name         = string
    image_uuid         = optional(string)
    system_user        = string
    availability_zones = optional(list(string))
    group_id           = optional(string)

    boot_volume_size   = number
    boot_volume_type   = optional(string)
    rke2_volume_size   = number
    rke2_volume_type   = optional(string)
    rke2_volume_device = optional(string)

    node_labels = optional(map(string), {})
    node_taints = optional(list(object({ key = string, value = optional(string), effect = string })), [])
  }))

  validation {
    condition     = length(distinct(var.agents[*].name)) == length(var.agents)
    error_message = "Give each pool of agents a name of its own."
  }

  validation {
    condition = alltrue([
      for taint in flatten(var.agents[*].node_taints) :
      contains(["NoSchedule", "PreferNoSchedule", "NoExecute"], taint.effect)
    ])
    error_message = "Give each taint the effect NoSchedule, PreferNoSchedule or NoExecute."
  }
}
