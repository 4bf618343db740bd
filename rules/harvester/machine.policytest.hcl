resource "rancher2_machine_config_v2" "sizes" {
  attrs = { harvester_config = [{ cpu_count = "4", memory_size = "8", disk_size = "40", image_name = "a/b" }] }
}

resource "rancher2_machine_config_v2" "cpus" {
  expect_failure = ["size"]
  attrs          = { harvester_config = [{ cpu_count = "four" }] }
}

resource "rancher2_machine_config_v2" "memory" {
  expect_failure = ["size"]
  attrs          = { harvester_config = [{ memory_size = "8Gi" }] }
}

resource "rancher2_machine_config_v2" "disk" {
  expect_failure = ["size"]
  attrs          = { harvester_config = [{ disk_size = "1.5" }] }
}

resource "rancher2_machine_config_v2" "zero" {
  expect_failure = ["empty-disk"]
  attrs          = { harvester_config = [{ image_name = "a/b", disk_size = "0" }] }
}

resource "rancher2_machine_config_v2" "new_default" {
  expect_failure = ["empty-disk"]
  meta           = { provider_version = "3.0.2" }
  attrs          = { harvester_config = [{ image_name = "a/b" }] }
}

resource "rancher2_machine_config_v2" "old_default" {
  meta  = { provider_version = "3.0.1" }
  attrs = { harvester_config = [{ image_name = "a/b" }] }
}
