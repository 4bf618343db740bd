title     = "RKE's system images"
resources = ["rke_cluster"]
