replicas     = 1
public_admin = true
