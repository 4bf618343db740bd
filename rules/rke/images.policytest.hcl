resource "rke_cluster" "tag" {
  attrs = { system_images = [{ etcd = "rancher/etcd:v3.5.12" }] }
}

resource "rke_cluster" "port" {
  attrs = { system_images = [{ etcd = "registry.example.invalid:5000/rancher/etcd:v3" }] }
}

resource "rke_cluster" "digest" {
  attrs = { system_images = [{ etcd = "etcd@sha256:${format("%064d", 0)}" }] }
}

resource "rke_cluster" "latest_with_digest" {
  attrs = { system_images = [{ etcd = "etcd:latest@sha256:${format("%064d", 0)}" }] }
}

resource "rke_cluster" "empty" {
  attrs = { system_images = [{ etcd = "" }] }
}

resource "rke_cluster" "null" {
  attrs = { system_images = [{ etcd = null }] }
}

resource "rke_cluster" "latest" {
  expect_failure = ["unpinned-image"]
  attrs          = { system_images = [{ etcd = "etcd:latest" }] }
}

resource "rke_cluster" "no_tag" {
  expect_failure = ["unpinned-image"]
  attrs          = { system_images = [{ etcd = "rancher/etcd" }] }
}

resource "rke_cluster" "port_is_no_tag" {
  expect_failure = ["unpinned-image"]
  attrs          = { system_images = [{ etcd = "registry.example.invalid:5000/etcd" }] }
}

resource "rke_cluster" "url" {
  expect_failure = ["image-reference"]
  attrs          = { system_images = [{ etcd = "https://registry.example.invalid/etcd:v3" }] }
}

resource "rke_cluster" "upper_case" {
  expect_failure = ["image-reference"]
  attrs          = { system_images = [{ etcd = "rancher/Etcd:v3" }] }
}

resource "rke_cluster" "short_digest" {
  expect_failure = ["image-reference"]
  attrs          = { system_images = [{ etcd = "etcd@sha256:abc" }] }
}
