input "regions" {
  type    = list(string)
  default = ["eu-west-1", "eu-central-1"]
}

provider_policy "aws" "approved_region" {
  enforce {
    condition     = contains(input.regions, try(attrs.region, null))
    error_message = "the provider does not name an approved region"
    help          = "set region to one of ${join(", ", input.regions)}"
  }
}

# Since version 6 of the provider, a resource can have a region of its own.
resource_policy "aws_*" "approved_region" {
  filter = try(attrs.region, null) != null

  enforce {
    condition     = contains(input.regions, attrs.region)
    error_message = "${attrs.region} is not an approved region"
  }
}
