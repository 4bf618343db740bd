resources = ["argocd_cluster"]

report_as "terraform/schema" {
  policies = ["metadata"]
}
