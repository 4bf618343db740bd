# Reads all that a policy can see of a plan, which is otherwise left undecoded.

resource_policy "*" "after" {
  enforce {
    condition     = length(getresources(meta.type, { id = try(attrs.id, "") })) > 1
    error_message = "${valuetostring(attrs)} ${valuetostring(meta)} ${length(getinstances(meta.type))}"
  }
}

resource_policy "*" "before" {
  operations = ["update", "delete"]
  enforce {
    condition = prior_attrs == attrs
  }
}

data_policy "*" "data" {
  enforce {
    condition = attrs != getdatasource(meta.type, {})
  }
}

provider_policy "*" "provider" {
  enforce {
    condition = attrs == meta
  }
}

module_policy "*" "module" {
  enforce {
    condition = attrs == meta
  }
}

variable_policy "*" "variable" {
  enforce {
    condition = attrs.value == attrs.default
  }
}

output_policy "*" "output" {
  enforce {
    condition = attrs.value == null
  }
}

plan_policy "plan" {
  enforce {
    condition = attrs.changes == []
  }
}
