# Terraform and the provider accept all of this. The mistakes would show only when a machine is built.

pools = {
  control = {
    cpus       = "4"
    memory_gib = "8Gi"
  }

  workers = {
    disk_gib = 0
    disk_bus = "ide"
  }

  edge = {
    network_modle = "e1000"
  }
}
