locals {
  settings = {
    template_path         = null
    template_files        = ["cluster/main.tf"]
    inputs                = ""
    data_path             = null
    environment_variables = null
    attempts              = 3
    interval              = 30
    timeout               = "45m"
  }
}

module "deploy" "one_template_source_fails" {
  expect_failure = ["one-template-source"]
  attrs          = merge(local.settings, { template_path = "cluster" })
}

module "deploy" "one_template_source_fails_2" {
  expect_failure = ["one-template-source"]
  attrs          = merge(local.settings, { template_files = [] })
}

module "deploy" "one_template_source_passes" {
  attrs = merge(local.settings, { template_path = "cluster", template_files = [] })
}

module "deploy" "same_file_name_fails" {
  expect_failure = ["same-file-name"]
  attrs          = merge(local.settings, { template_files = ["network/main.tf", "cluster/main.tf"] })
}

module "deploy" "same_file_name_passes" {
  attrs = merge(local.settings, { template_files = ["network/network.tf", "cluster/main.tf"] })
}

module "deploy" "same_file_name_passes_2" {
  attrs = merge(local.settings, { template_files = { "a/main.tf" = "a/main.tf", "b/main.tf" = "b/main.tf" } })
}

module "deploy" "relative_data_path_fails" {
  expect_failure = ["relative-data-path"]
  attrs          = merge(local.settings, { data_path = "data" })
}

module "deploy" "relative_data_path_fails_2" {
  expect_failure = ["relative-data-path"]
  attrs          = merge(local.settings, { data_path = "~/data" })
}

module "deploy" "relative_data_path_passes" {
  attrs = merge(local.settings, { data_path = "/var/lib/deploy" })
}

module "deploy" "relative_data_path_passes_2" {
  attrs = merge(local.settings, { data_path = "C:\\deploy" })
}

module "deploy" "invalid_timeout_fails" {
  expect_failure = ["invalid-timeout"]
  attrs          = merge(local.settings, { timeout = "1h30m" })
}

module "deploy" "invalid_timeout_fails_2" {
  expect_failure = ["invalid-timeout"]
  attrs          = merge(local.settings, { timeout = "-5m" })
}

module "deploy" "invalid_timeout_fails_3" {
  expect_failure = ["invalid-timeout"]
  attrs          = merge(local.settings, { timeout = "" })
}

module "deploy" "invalid_timeout_fails_4" {
  expect_failure = ["invalid-timeout"]
  attrs          = merge(local.settings, { timeout = null })
}

module "deploy" "invalid_timeout_passes" {
  attrs = merge(local.settings, { timeout = "90m" })
}

module "deploy" "invalid_timeout_passes_2" {
  attrs = merge(local.settings, { timeout = "1.5h" })
}

module "deploy" "invalid_timeout_passes_3" {
  attrs = merge(local.settings, { timeout = "0" })
}

module "deploy" "invalid_attempts_fails" {
  expect_failure = ["invalid-attempts"]
  attrs          = merge(local.settings, { attempts = 0 })
}

module "deploy" "invalid_attempts_fails_2" {
  expect_failure = ["invalid-attempts"]
  attrs          = merge(local.settings, { attempts = 1.5 })
}

module "deploy" "invalid_attempts_fails_3" {
  expect_failure = ["invalid-attempts"]
  attrs          = merge(local.settings, { attempts = null })
}

module "deploy" "invalid_attempts_passes" {
  attrs = merge(local.settings, { attempts = 1 })
}

module "deploy" "invalid_interval_fails" {
  expect_failure = ["invalid-interval"]
  attrs          = merge(local.settings, { interval = -1 })
}

module "deploy" "invalid_interval_fails_2" {
  expect_failure = ["invalid-interval"]
  attrs          = merge(local.settings, { interval = null })
}

module "deploy" "invalid_interval_passes" {
  attrs = merge(local.settings, { interval = 0 })
}

module "deploy" "invalid_interval_passes_2" {
  attrs = merge(local.settings, { interval = 0.5 })
}

module "deploy" "invalid_environment_name_fails" {
  expect_failure = ["invalid-environment-name"]
  attrs          = merge(local.settings, { environment_variables = { "AWS-REGION" = "eu-west-1" } })
}

module "deploy" "invalid_environment_name_fails_2" {
  expect_failure = ["invalid-environment-name"]
  attrs          = merge(local.settings, { environment_variables = { "2FA" = "on" } })
}

module "deploy" "invalid_environment_name_passes" {
  attrs = merge(local.settings, { environment_variables = { AWS_REGION = "eu-west-1" } })
}

module "deploy" "invalid_inputs_fails" {
  expect_failure = ["invalid-inputs"]
  attrs          = merge(local.settings, { inputs = "region = eu-west-1" })
}

module "deploy" "invalid_inputs_fails_2" {
  expect_failure = ["invalid-inputs"]
  attrs          = merge(local.settings, { inputs = "size =" })
}

module "deploy" "invalid_inputs_fails_3" {
  expect_failure = ["invalid-inputs"]
  attrs          = merge(local.settings, { inputs = "a = 1\na = 2" })
}

module "deploy" "invalid_inputs_fails_4" {
  expect_failure = ["invalid-inputs"]
  attrs          = merge(local.settings, { inputs = "tags {}" })
}

module "deploy" "invalid_inputs_fails_5" {
  expect_failure = ["invalid-inputs"]
  attrs          = merge(local.settings, { inputs = "a = max(1, 2)" })
}

module "deploy" "invalid_inputs_passes" {
  attrs = merge(local.settings, { inputs = "region = \"eu-west-1\"" })
}

module "deploy" "invalid_inputs_passes_2" {
  attrs = merge(local.settings, { inputs = "a = [for n in [1] : n]" })
}
