resource "rke_cluster" {
  providers = ["rancher/rke"]
  partial   = true

  attribute "cluster_yaml" { sensitive = true }
  attribute "id" { computed = true }

  attribute "ca_crt" "client_cert" "client_key" "kube_config_yaml" "internal_kube_config_yaml" "rke_cluster_yaml" "rke_state" {
    computed  = true
    sensitive = true
  }

  attribute "running_system_images" {
    type     = any
    computed = true
  }

  block "nodes" {
    partial = true

    attribute "ssh_key" "ssh_cert" { sensitive = true }

    attribute "user" {
      required  = true
      sensitive = true
    }
  }

  block "bastion_host" {
    partial = true

    attribute "ssh_key" "ssh_cert" { sensitive = true }
  }

  block "private_registries" {
    partial = true

    attribute "user" "password" { sensitive = true }
  }

  block "system_images" {
    max_items = 1

    attribute "etcd" "alpine" "nginx_proxy" "cert_downloader" "metrics_server" {}
    attribute "kubernetes" "kubernetes_services_sidecar" "pod_infra_container" "windows_pod_infra_container" {}
    attribute "kube_dns" "kube_dns_sidecar" "kube_dns_autoscaler" "dnsmasq" {}
    attribute "coredns" "coredns_autoscaler" "nodelocal" {}
    attribute "ingress" "ingress_backend" {}
    attribute "flannel" "flannel_cni" {}
    attribute "calico_node" "calico_cni" "calico_controllers" "calico_ctl" "calico_flex_vol" {}
    attribute "canal_node" "canal_cni" "canal_flannel" "canal_flex_vol" {}
    attribute "weave_node" "weave_cni" {}
    attribute "aci_cni_deploy_container" "aci_host_container" "aci_opflex_container" { versions = ">= 1.2.0" }
    attribute "aci_mcast_container" "aci_ovs_container" "aci_controller_container" { versions = ">= 1.2.0" }
  }
}
