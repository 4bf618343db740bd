resource "argocd_cluster" "checked" {
  attrs = { config = [{ tls_client_config = [{ insecure = false, ca_data = "-----BEGIN CERTIFICATE-----" }] }] }
}

resource "argocd_cluster" "unchecked" {
  expect_failure = ["insecure"]
  attrs          = { config = [{ tls_client_config = [{ insecure = true, ca_data = "" }] }] }
}

resource "argocd_cluster" "both" {
  expect_failure = ["insecure-with-ca"]
  attrs          = { config = [{ tls_client_config = [{ insecure = true, ca_data = "-----BEGIN CERTIFICATE-----" }] }] }
}

resource "argocd_cluster" "base64" {
  expect_failure = ["ca-not-pem"]
  attrs          = { config = [{ tls_client_config = [{ ca_data = base64encode("-----BEGIN CERTIFICATE-----") }] }] }
}

resource "argocd_cluster" "pair" {
  attrs = { config = [{ tls_client_config = [{ cert_data = "a", key_data = "b" }] }] }
}

resource "argocd_cluster" "no_key" {
  expect_failure = ["incomplete-client-certificate"]
  attrs          = { config = [{ tls_client_config = [{ cert_data = "a", key_data = null }] }] }
}

resource "argocd_cluster" "no_certificate" {
  expect_failure = ["incomplete-client-certificate"]
  attrs          = { config = [{ tls_client_config = [{ key_data = "b" }] }] }
}
