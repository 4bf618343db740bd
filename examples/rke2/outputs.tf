output "api_url" {
  description = "Where the Kubernetes API answers inside the network."
  value       = "https://${local.vip}:6443"
}

output "network_id" {
  description = "The network that holds the three subnets."
  value       = terraform_data.network.id
}

output "nodes" {
  description = "The name of every node."
  value       = keys(local.nodes)
}
