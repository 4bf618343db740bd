resource "argocd_cluster" {
  providers = ["argoproj-labs/argocd", "oboukili/argocd"]

  attribute "name" "server" "shard" {}
  attribute "namespaces" { type = list(string) }
  attribute "project" { versions = ">= 2.2.3" }
  attribute "id" { computed = true }

  attribute "info" {
    computed = true
    type = list(object({
      server_version     = string
      applications_count = string
      connection_state   = list(object({ message = string, status = string }))
    }))
  }

  block "config" {
    min_items = 1
    max_items = 1

    attribute "username" {}
    attribute "bearer_token" "password" { sensitive = true }

    block "aws_auth_config" {
      attribute "cluster_name" "role_arn" {}
    }

    block "exec_provider_config" {
      max_items = 1

      attribute "api_version" "command" "install_hint" {}

      attribute "args" {
        type      = list(string)
        sensitive = ">= 5.5.0"
      }

      attribute "env" {
        type      = map(string)
        sensitive = ">= 5.5.0"
      }
    }

    block "tls_client_config" {
      max_items = 1

      attribute "ca_data" "cert_data" "server_name" {}
      attribute "insecure" { type = bool }
      attribute "key_data" { sensitive = true }
    }
  }

  block "metadata" {
    versions  = ">= 2.2.2"
    max_items = 2

    attribute "annotations" "labels" { type = map(string) }
  }
}
