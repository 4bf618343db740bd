resources = ["rke_cluster"]
