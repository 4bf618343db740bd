# A call whose module is not on disk has only the arguments that it sets, in the types in which they are written.

module_policy "deploy" "one-template-source" {
  locals {
    has_path  = try(attrs.template_path != null && attrs.template_path != "", false)
    has_files = try(length(attrs.template_files) > 0, false)
  }

  # Later releases of the upstream module can generate all their files.
  enforce {
    condition     = local.has_path || local.has_files || try(length(attrs.generated_files) > 0, false)
    attribute     = attrs.template_files
    error_message = "there is nothing to deploy"
    help          = "set template_path to a folder, or template_files to a list of files"
  }

  enforce {
    condition     = !local.has_path || !local.has_files
    attribute     = attrs.template_files
    related       = { "also set" = attrs.template_path }
    error_message = "template_path and template_files cannot both be set"
    help          = "keep one of them"
  }
}

function "file_name" {
  params = [path]
  result = basename(replace(path, "\\", "/"))
}

module_policy "deploy" "same-file-name" {
  variables = ["template_files"]

  # A map gives each file a place of its own.
  filter = !can(keys(attrs.template_files))

  locals {
    files   = elements(attrs.template_files)
    by_name = { for at, path in local.files : try(file_name(path), "/${at}") => at... }
  }

  enforce {
    for_each      = local.files
    condition     = try(local.by_name[file_name(each.value)][0] == each.key, true)
    attribute     = each.value
    related       = { "has the same name" = local.files[local.by_name[file_name(each.value)][0]] }
    error_message = "two files would be copied to ${file_name(each.value)}, since their folders are dropped"
    help          = "rename one of them"
  }
}

module_policy "deploy" "relative-data-path" {
  variables = ["data_path"]
  filter    = attrs.data_path != null

  enforce {
    condition     = try(regex_match(attrs.data_path, "^([A-Za-z]:)?[/\\\\]"), false)
    attribute     = attrs.data_path
    error_message = "data_path is not absolute, and Terraform runs in another folder"
    help          = "write the whole path, or leave it out"
  }
}

module_policy "deploy" "invalid-timeout" {
  variables = ["timeout"]

  enforce {
    condition     = try(regex_match(attrs.timeout, "^([0-9]+[.]?[0-9]*|[.][0-9]+)[smhd]?$"), false)
    attribute     = attrs.timeout
    error_message = "${jsonencode(attrs.timeout)} is not a timeout"
    help          = "write one number and s, m, h or d, as in \"90m\"; \"0\" is no limit"
  }
}

module_policy "deploy" "invalid-attempts" {
  variables = ["attempts"]

  enforce {
    condition     = try(attrs.attempts >= 1 && attrs.attempts % 1 == 0, false)
    attribute     = attrs.attempts
    error_message = "there cannot be ${jsonencode(attrs.attempts)} attempts"
    help          = "give a whole number of at least 1"
  }
}

module_policy "deploy" "invalid-interval" {
  variables = ["interval"]

  enforce {
    condition     = try(attrs.interval >= 0, false)
    attribute     = attrs.interval
    error_message = "there cannot be ${jsonencode(attrs.interval)} seconds between attempts"
    help          = "give a number of at least 0"
  }
}

module_policy "deploy" "invalid-environment-name" {
  variables = ["environment_variables"]

  enforce {
    for_each      = try(keys(attrs.environment_variables), [])
    condition     = regex_match(each.value, "^[A-Za-z_][A-Za-z0-9_]*$")
    attribute     = attrs.environment_variables[each.value]
    error_message = "${jsonencode(each.value)} cannot be the name of an environment variable"
    help          = "use letters, digits and _, and do not start with a digit"
  }
}

module_policy "deploy" "invalid-inputs" {
  variables = ["inputs"]

  enforce {
    condition     = try(tfvarserror(attrs.inputs) == null, true)
    attribute     = attrs.inputs
    error_message = "inputs is not a valid tfvars file: its ${tfvarserror(attrs.inputs)}"
    help          = "write one name = value to a line, with strings in double quotes"
  }
}
