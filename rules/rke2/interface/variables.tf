# Release 3.7.2. The files beside this one have what later releases change.

# The cluster

variable "name" {
  description = "Starts the name of everything in the cluster."
  type        = string
}

variable "cluster_id" {
  description = "Tells this cluster from the others in a mesh."
  type        = number
  default     = 0
}

variable "bootstrap" {
  description = "Whether the first server founds a new cluster. For the first run only, unless it is the only server."
  type        = bool
  default     = false
}

variable "identity_endpoint" {
  description = "The URL of OpenStack's identity service."
  type        = string
}

# Nodes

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
  }))

  validation {
    condition     = length(var.servers) % 2 == 1
    error_message = "Use an odd number of servers, so that etcd always has a majority."
  }

  validation {
    condition     = length(distinct(var.servers[*].name)) == length(var.servers)
    error_message = "Give each server a name of its own."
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
  }))

  validation {
    condition     = length(distinct(var.agents[*].name)) == length(var.agents)
    error_message = "Give each pool of agents a name of its own."
  }
}

variable "ssh_authorized_keys" {
  description = "The public keys that may log in to a node."
  type        = list(string)
  default     = []
}

# Network

variable "floating_pool" {
  description = "The external network that the public address comes from."
  type        = string
}

variable "subnet_servers_cidr" {
  description = "The servers' address range."
  type        = string
  default     = "192.168.42.0/24"
}

variable "subnet_agents_cidr" {
  description = "The agents' address range."
  type        = string
  default     = "192.168.43.0/24"
}

variable "subnet_lb_cidr" {
  description = "The address range of the load balancers that Kubernetes makes later."
  type        = string
  default     = "192.168.44.0/24"
}

variable "subnet_servers_vip" {
  description = "The virtual IP that the servers share. Host 4 of their subnet if null."
  type        = string
  default     = null
}

variable "vip_interface" {
  description = "The interface on which a server announces the virtual IP."
  type        = string
  default     = "ens3"
}

variable "dns_nameservers4" {
  description = "The IPv4 resolvers of every subnet."
  type        = list(string)
  default     = ["1.1.1.1", "1.0.0.1"]
}

variable "additional_san" {
  description = "More names for the API's certificate."
  type        = list(string)
  default     = []
}

variable "lb_provider" {
  description = "The Octavia driver behind a Service of type LoadBalancer."
  type        = string
  default     = "amphora"
  nullable    = false
}

# Firewall

variable "rules_k8s_cidr" {
  description = "Who may reach the Kubernetes API."
  type        = string

  validation {
    condition     = var.rules_k8s_cidr == null || can(cidrnetmask(var.rules_k8s_cidr))
    error_message = "Give an IPv4 range such as 203.0.113.0/24, or null to keep the API port closed."
  }
}

variable "rules_ssh_cidr" {
  description = "Who may reach the servers over SSH."
  type        = string

  validation {
    condition     = var.rules_ssh_cidr == null || can(cidrnetmask(var.rules_ssh_cidr))
    error_message = "Give an IPv4 range such as 203.0.113.0/24, or null to keep the SSH port closed."
  }
}

variable "rules_agent_agent" {
  description = "More ports to open from agents to agents."
  type        = list(object({ name = optional(string), protocol = string, port = number }))
  default     = []
}

variable "rules_agent_server" {
  description = "More ports to open from agents to servers."
  type        = list(object({ name = optional(string), protocol = string, port = number }))
  default     = []
}

variable "rules_server_agent" {
  description = "More ports to open from servers to agents."
  type        = list(object({ name = optional(string), protocol = string, port = number }))
  default     = []
}

variable "rules_server_server" {
  description = "More ports to open from servers to servers."
  type        = list(object({ name = optional(string), protocol = string, port = number }))
  default     = []
}

# Backups of etcd

variable "object_store_endpoint" {
  description = "The host of the cloud's own object store."
  type        = string
  default     = ""
}

variable "s3_backup" {
  description = "A bucket elsewhere, for when the cloud's own object store is not used."
  type        = object({ endpoint = string, bucket = string, access_key = string, access_secret = string })
  default     = { endpoint = "", bucket = "", access_key = "", access_secret = "" }
}

variable "backup_schedule" {
  description = "When to take a snapshot, as five cron fields."
  type        = string
  default     = null
}

variable "backup_retention" {
  description = "How many snapshots to keep."
  type        = number
  default     = null
}

# Kubernetes

variable "etcd_resources" {
  description = "CPU and memory for etcd."
  type = object({
    requests = optional(object({ cpu = optional(string), memory = optional(string) }))
    limits   = optional(object({ cpu = optional(string), memory = optional(string) }))
  })
  default = null
}

variable "kube_apiserver_resources" {
  description = "CPU and memory for the API server."
  type = object({
    requests = optional(object({ cpu = optional(string), memory = optional(string) }))
    limits   = optional(object({ cpu = optional(string), memory = optional(string) }))
  })
  default = null
}

variable "kube_controller_manager_resources" {
  description = "CPU and memory for the controller manager."
  type = object({
    requests = optional(object({ cpu = optional(string), memory = optional(string) }))
    limits   = optional(object({ cpu = optional(string), memory = optional(string) }))
  })
  default = null
}

variable "kube_scheduler_resources" {
  description = "CPU and memory for the scheduler."
  type = object({
    requests = optional(object({ cpu = optional(string), memory = optional(string) }))
    limits   = optional(object({ cpu = optional(string), memory = optional(string) }))
  })
  default = null
}

variable "manifests" {
  description = "Manifests to install, by file name."
  type        = map(string)
  default     = {}
}

variable "manifests_folder" {
  description = "A folder of more manifests to install."
  type        = string
  default     = ""
}

# Feature flags

variable "ff_autoremove_agent" {
  description = "How long to try draining an agent before removing it, such as 30s. No draining if null."
  type        = string
  default     = null
}

variable "ff_infomaniak_sc" {
  description = "Whether to add the storage classes of Infomaniak's cloud."
  type        = bool
  default     = false
}

variable "ff_native_backup" {
  description = "Whether snapshots go to the cloud's own object store."
  type        = bool
  default     = true
}

variable "ff_wait_ready" {
  description = "Whether an apply waits until the API answers."
  type        = bool
  default     = true
}

variable "ff_write_kubeconfig" {
  description = "Whether to write a kubeconfig file."
  type        = bool
  default     = true
}
