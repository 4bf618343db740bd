resource "rancher2_machine_config_v2" "image" {
  attrs = { harvester_config = [{ disk_info = jsonencode({ disks = [{ imageName = "a/b", size = 40 }] }), disk_size = "0" }] }
}

resource "rancher2_machine_config_v2" "storage_class" {
  attrs = { harvester_config = [{ disk_info = jsonencode({ disks = [{ storageClassName = "a", size = 1 }] }) }] }
}

resource "rancher2_machine_config_v2" "other_case" {
  attrs = { harvester_config = [{ disk_info = jsonencode({ disks = [{ ImageName = "a/b", Size = 1 }] }) }] }
}

resource "rancher2_machine_config_v2" "not_json" {
  expect_failure = ["disk-info"]
  attrs          = { harvester_config = [{ disk_info = "{" }] }
}

resource "rancher2_machine_config_v2" "bare_list" {
  expect_failure = ["disk-info"]
  attrs          = { harvester_config = [{ disk_info = "[]" }] }
}

resource "rancher2_machine_config_v2" "no_image" {
  expect_failure = ["disk-info"]
  attrs          = { harvester_config = [{ disk_info = jsonencode({ disks = [{ size = 40 }] }) }] }
}

resource "rancher2_machine_config_v2" "no_size" {
  expect_failure = ["disk-info"]
  attrs          = { harvester_config = [{ disk_info = jsonencode({ disks = [{ imageName = "a/b" }] }) }] }
}

resource "rancher2_machine_config_v2" "quoted_size" {
  expect_failure = ["disk-info"]
  attrs          = { harvester_config = [{ disk_info = jsonencode({ disks = [{ imageName = "a/b", size = "40" }] }) }] }
}

resource "rancher2_machine_config_v2" "fraction" {
  expect_failure = ["disk-info"]
  attrs          = { harvester_config = [{ disk_info = jsonencode({ disks = [{ imageName = "a/b", size = 1.5 }] }) }] }
}

resource "rancher2_machine_config_v2" "network" {
  attrs = { harvester_config = [{ network_info = jsonencode({ interfaces = [{ networkName = "a/b" }] }) }] }
}

resource "rancher2_machine_config_v2" "network_not_json" {
  expect_failure = ["network-info"]
  attrs          = { harvester_config = [{ network_info = "a/b" }] }
}

resource "rancher2_machine_config_v2" "no_network" {
  expect_failure = ["network-info"]
  attrs          = { harvester_config = [{ network_info = jsonencode({ interfaces = [{ model = "virtio" }] }) }] }
}
