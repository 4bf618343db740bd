function "is_snake_case" {
  params = [name]
  result = regex_match(name, "^[a-z][a-z0-9]*(_[a-z0-9]+)*$")
}

resource_policy "*" "resource_name" {
  enforcement_level = "advisory"

  enforce {
    condition     = is_snake_case(meta.name)
    error_message = "the name \"${meta.name}\" is not in snake_case"
  }
}

variable_policy "*" "variable_name" {
  enforcement_level = "advisory"

  enforce {
    condition     = is_snake_case(attrs.name)
    error_message = "the name \"${attrs.name}\" is not in snake_case"
  }
}
