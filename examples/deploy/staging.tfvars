template_path  = "module"
deploy_path    = "live"
deploy_trigger = "release-1"

inputs = <<-EOT
  servers = {
    web = { size = "small" }
    db  = { size = "large" }
  }
EOT

environment_variables = {
  TF_VAR_api_token = "not-a-real-token"
}

interval = 5
timeout  = "10m"
