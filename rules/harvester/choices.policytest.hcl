resource "rancher2_machine_config_v2" "known" {
  attrs = { harvester_config = [{ disk_bus = "sata", network_model = "ne2k_pci" }] }
}

resource "rancher2_machine_config_v2" "old_spelling" {
  attrs = { harvester_config = [{ network_model = "ne2k_pco" }] }
}

resource "rancher2_machine_config_v2" "igb" {
  attrs = { harvester_config = [{ network_model = "igb" }] }
}

resource "rancher2_machine_config_v2" "bus" {
  expect_failure = ["disk-bus"]
  attrs          = { harvester_config = [{ disk_bus = "ide" }] }
}

resource "rancher2_machine_config_v2" "model" {
  expect_failure = ["network-model"]
  attrs          = { harvester_config = [{ network_model = "E1000" }] }
}

resource "rancher2_machine_config_v2" "bus_in_json" {
  expect_failure = ["disk-bus"]
  attrs          = { harvester_config = [{ disk_info = jsonencode({ disks = [{ imageName = "a/b", size = 1, bus = "ide" }] }) }] }
}

resource "rancher2_machine_config_v2" "model_in_json" {
  expect_failure = ["network-model"]
  attrs          = { harvester_config = [{ network_info = jsonencode({ interfaces = [{ networkName = "a/b", model = "vmxnet3" }] }) }] }
}

resource "rancher2_machine_config_v2" "old_known" {
  meta  = { provider_version = "2.0.0" }
  attrs = { harvester_config = [{ disk_bus = "scsi", network_model = "ne2k_pco" }] }
}

resource "rancher2_machine_config_v2" "old_bus" {
  expect_failure = ["refused-choice"]
  meta           = { provider_version = "2.0.0" }
  attrs          = { harvester_config = [{ disk_bus = "ide" }] }
}

resource "rancher2_machine_config_v2" "old_model" {
  expect_failure = ["refused-choice"]
  meta           = { provider_version = "2.0.0" }
  attrs          = { harvester_config = [{ network_model = "ne2k_pci" }] }
}
