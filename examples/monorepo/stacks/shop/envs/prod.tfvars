replicas = 30
