variable "rules_ssh_cidr" {
  description = "Who may reach the servers over SSH."
  type        = list(string)

  validation {
    condition     = var.rules_ssh_cidr == null || alltrue([for cidr in var.rules_ssh_cidr : can(cidrnetmask(cidr))])
    error_message = "Give IPv4 ranges such as 203.0.113.0/24, or null to keep the SSH port closed."
  }
}

variable "rules_k8s_cidr" {
  description = "Who may reach the Kubernetes API."
  type        = list(string)

  validation {
    condition     = var.rules_k8s_cidr == null || alltrue([for cidr in var.rules_k8s_cidr : can(cidrnetmask(cidr))])
    error_message = "Give IPv4 ranges such as 203.0.113.0/24, or null to keep the API port closed."
  }
}
