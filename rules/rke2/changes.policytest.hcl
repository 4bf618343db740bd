locals {
  instance = { type = "openstack_compute_instance_v2" }
  a        = merge(local.instance, { address = "module.rke2.module.servers[\"a\"].openstack_compute_instance_v2.instance[0]" })
  b        = merge(local.instance, { address = "module.rke2.module.servers[\"b\"].openstack_compute_instance_v2.instance[0]" })
  c        = merge(local.instance, { address = "module.rke2.module.servers[\"c\"].openstack_compute_instance_v2.instance[0]" })
}

plan "servers_replaced_together_fails" {
  expect_failure = ["servers-replaced-together"]
  attrs = {
    changes = [
      merge(local.a, { actions = ["delete", "create"] }),
      merge(local.b, { actions = ["delete", "create"] }),
      merge(local.c, { actions = ["no-op"] }),
    ]
  }
}

plan "servers_replaced_together_passes" {
  attrs = {
    changes = [
      merge(local.a, { actions = ["delete", "create"] }),
      merge(local.b, { actions = ["no-op"] }),
      merge(local.c, { actions = ["no-op"] }),
    ]
  }
}

plan "servers_replaced_together_passes_2" {
  attrs = {
    changes = [
      merge(local.a, { actions = ["delete"] }),
      merge(local.b, { actions = ["delete"] }),
      merge(local.c, { actions = ["delete"] }),
    ]
  }
}

plan "server_data_volume_lost_fails" {
  expect_failure = ["server-data-volume-lost"]
  attrs = {
    changes = [
      merge(local.a, { actions = ["no-op"] }),
      merge(local.b, { actions = ["create"] }),
      merge(local.c, { actions = ["create"] }),
    ]
  }
}

plan "server_data_volume_lost_fails_2" {
  expect_failure = ["server-data-volume-lost"]
  attrs = {
    changes = [
      merge(local.a, { actions = ["no-op"] }),
      merge(local.b, { actions = ["delete"] }),
      merge(local.c, { actions = ["delete"] }),
    ]
  }
}

plan "server_data_volume_lost_passes" {
  attrs = {
    changes = [
      merge(local.a, { actions = ["no-op"] }),
      merge(local.b, { actions = ["no-op"] }),
      merge(local.c, { actions = ["no-op"] }),
    ]
  }
}

plan "server_data_volume_lost_passes_2" {
  attrs = {
    changes = [
      merge(local.a, { actions = ["create"] }),
      merge(local.b, { actions = ["create"] }),
      merge(local.c, { actions = ["create"] }),
    ]
  }
}
