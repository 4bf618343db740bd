# The settings of one deployment.

variable "deploy_path" {
  description = "The folder that Terraform runs in."
  type        = string
}

variable "deploy_trigger" {
  description = "Any text that names this version of the deployment. Change it to deploy again."
  type        = string
}

variable "template_path" {
  description = "A folder whose files are copied to deploy_path. Give this or template_files."
  type        = string
  default     = null
}

variable "template_files" {
  description = "Files that are copied to deploy_path, without their folders. Give this or template_path."
  type        = list(any)
  default     = []
}

variable "inputs" {
  description = "Values for the deployed module's variables, as the text of a tfvars file."
  type        = string
  default     = ""
}

variable "data_path" {
  description = "An absolute path for TF_DATA_DIR."
  type        = string
  default     = null
}

variable "environment_variables" {
  description = "Added to Terraform's environment."
  type        = map(any)
  default     = null
}

variable "attempts" {
  description = "How many times to try before giving up."
  type        = number
  default     = 3
}

variable "interval" {
  description = "The seconds to wait between attempts."
  type        = number
  default     = 30
}

variable "timeout" {
  description = "How long one run of Terraform may take: a number with s, m, h or d. 0 is no limit."
  type        = string
  default     = "45m"
}

variable "init" {
  description = "Whether to run terraform init first."
  type        = bool
  default     = true
}

variable "skip_destroy" {
  description = "Whether a request to destroy leaves the deployed objects alone."
  type        = bool
  default     = false
}
