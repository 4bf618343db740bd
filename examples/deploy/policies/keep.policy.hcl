resource_policy "terraform_data" "keep_large_servers" {
  operations = ["delete"]

  enforce {
    condition     = prior_attrs.input.size != "large"
    error_message = "A large server holds data. Make it small before you destroy it."
  }
}
