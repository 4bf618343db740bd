resources = ["rancher2_machine_config_v2"]

report_as "terraform/schema" {
  policies = ["refused-choice"]
}
