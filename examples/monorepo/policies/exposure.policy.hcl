resource_policy "terraform_data" "private_load_balancers" {
  filter = strcontains(meta.address, ".load_balancer")

  enforce {
    condition     = !attrs.input.public
    error_message = "this load balancer is open to the internet"
  }
}
