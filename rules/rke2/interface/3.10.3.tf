variable "enable_cilium_encryption" {
  description = "Whether to encrypt traffic between pods."
  type        = bool
  default     = false
}

variable "enable_cilium_node_encryption" {
  description = "Whether to encrypt traffic between nodes."
  type        = bool
  default     = false
}
