# The cloud's own object store comes before s3_backup.
function "has_native_backup" {
  params = [inputs]
  result = try(inputs.ff_native_backup && inputs.object_store_endpoint != "", false)
}

function "is_filled" {
  params = [store, field]
  result = try(length(store[field]) > 0, false)
}

function "has_backup" {
  params = [inputs]
  result = has_native_backup(inputs) || is_filled(inputs.s3_backup, "endpoint")
}

function "has_any_s3_setting" {
  params = [inputs]
  result = anytrue([for field in ["endpoint", "bucket", "access_key", "access_secret"] : is_filled(inputs.s3_backup, field)])
}

locals {
  cron_fields = [
    { name = "minute", least = 0, most = 59, names = [] },
    { name = "hour", least = 0, most = 23, names = [] },
    { name = "day of the month", least = 1, most = 31, names = [] },
    { name = "month", least = 1, most = 12, names = split(" ", "jan feb mar apr may jun jul aug sep oct nov dec") },
    { name = "day of the week", least = 0, most = 6, names = split(" ", "sun mon tue wed thu fri sat") },
  ]
  cron_shorthands = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"]
}

function "cron_number" {
  params = [text, field]
  result = try(parseint(text, 10), index(field.names, lower(text)) + field.least)
}

# `*`, a value, or two in order.
function "is_cron_range" {
  params = [ends, field]
  result = ends == tolist(["*"]) || ends == tolist(["?"]) || (
    length(ends) <= 2 &&
    field.least <= cron_number(ends[0], field) &&
    cron_number(ends[0], field) <= cron_number(reverse(ends)[0], field) &&
    cron_number(reverse(ends)[0], field) <= field.most
  )
}

# Ranges parted by commas, each with or without a step.
function "is_cron_field" {
  params = [text, field]
  result = alltrue([
    for parts in [for item in split(",", text) : split("/", item)] :
    try(is_cron_range(split("-", parts[0]), field) && (length(parts) == 1 || length(parts) == 2 && parseint(parts[1], 10) > 0), false)
  ])
}

module_policy "rke2" "invalid-backup-schedule" {
  variables = ["backup_schedule", "ff_native_backup", "object_store_endpoint", "s3_backup"]
  filter    = attrs.backup_schedule != null && has_backup(attrs) && !local.is_shorthand
  help      = "write minute, hour, day, month and weekday, as in \"0 */6 * * *\"; RKE2 takes no snapshots on a schedule that it cannot read"

  locals {
    # It may carry its own quotes, and start with a time zone.
    written      = compact(split(" ", replace(trim(try(tostring(attrs.backup_schedule), ""), "\"' \n"), "\t", " ")))
    words        = [for word in local.written : word if !startswith(word, "TZ=") && !startswith(word, "CRON_TZ=")]
    is_shorthand = try(contains(local.cron_shorthands, one(local.words)), local.words[0] == "@every", false)
  }

  enforce {
    condition     = length(local.words) == 5
    attribute     = attrs.backup_schedule
    error_message = "a schedule has five fields, and this has ${length(local.words)}"
  }

  enforce {
    for_each      = local.cron_fields
    condition     = length(local.words) != 5 || is_cron_field(local.words[each.key], each.value)
    attribute     = attrs.backup_schedule
    error_message = "the schedule's ${each.value.name} cannot be ${local.words[each.key]}: it runs from ${each.value.least} to ${each.value.most}"
  }
}

module_policy "rke2" "backup-schedule-breaks-yaml" {
  variables = ["backup_schedule", "ff_native_backup", "object_store_endpoint", "s3_backup"]
  filter    = attrs.backup_schedule != null && has_backup(attrs)

  enforce {
    condition     = try(!contains(["*", "@"], substr(trimspace(attrs.backup_schedule), 0, 1)), true)
    attribute     = attrs.backup_schedule
    error_message = "the module puts the schedule into YAML unquoted, where it cannot start with ${substr(trimspace(attrs.backup_schedule), 0, 1)}"
    help          = "give it quotes of its own: \"'${trimspace(attrs.backup_schedule)}'\""
  }
}

module_policy "rke2" "no-backup" {
  enforcement_level = "advisory"
  variables         = ["backup_schedule", "ff_native_backup", "object_store_endpoint", "s3_backup"]

  # An s3_backup that is null or half filled has its own rule.
  enforce {
    condition     = has_backup(attrs) || attrs.s3_backup == null || has_any_s3_setting(attrs)
    attribute     = elements(attrs.backup_schedule, attrs.object_store_endpoint)[0]
    error_message = "etcd has no backup outside the cluster${attrs.backup_schedule == null ? "" : ", so this schedule is ignored"}"
    help          = "set object_store_endpoint with ff_native_backup on, or fill in s3_backup"
  }
}

module_policy "rke2" "invalid-backup-store" {
  variables = ["ff_native_backup", "object_store_endpoint", "s3_backup"]

  locals {
    is_native = has_native_backup(attrs)
    endpoint  = local.is_native ? attrs.object_store_endpoint : attrs.s3_backup.endpoint
  }

  enforce {
    condition     = local.is_native || attrs.s3_backup != null
    attribute     = attrs.s3_backup
    error_message = "s3_backup cannot be null while there is no native backup"
    help          = "leave it out, or fill it in"
  }

  enforce {
    condition     = local.is_native || !is_filled(attrs.s3_backup, "endpoint") || is_filled(attrs.s3_backup, "bucket")
    attribute     = attrs.s3_backup.bucket
    error_message = "s3_backup has an endpoint but no bucket"
    help          = "name the bucket that is to hold the snapshots"
  }

  enforce {
    condition     = try(!strcontains(trimsuffix(local.endpoint, "/"), "/"), true)
    attribute     = local.endpoint
    error_message = "the backup's endpoint cannot have a scheme or a path"
    help          = "give only the host, and a port if need be, as in s3.example.com"
  }
}

module_policy "rke2" "incomplete-s3-backup" {
  enforcement_level = "advisory"
  variables         = ["ff_native_backup", "object_store_endpoint", "s3_backup"]
  filter            = !has_native_backup(attrs) && has_any_s3_setting(attrs)

  enforce {
    condition     = is_filled(attrs.s3_backup, "endpoint")
    attribute     = attrs.s3_backup.endpoint
    error_message = "s3_backup has no endpoint, so etcd has no backup outside the cluster"
    help          = "give the store's host, as in s3.example.com"
  }

  enforce {
    condition     = !has_backup(attrs) || is_filled(attrs.s3_backup, "access_key") && is_filled(attrs.s3_backup, "access_secret")
    attribute     = attrs.s3_backup
    error_message = "s3_backup lacks its access_key or its access_secret"
    help          = "give both, or the store is likely to refuse the snapshots"
  }
}

module_policy "rke2" "s3-backup-overridden" {
  enforcement_level = "advisory"
  variables         = ["ff_native_backup", "object_store_endpoint", "s3_backup"]

  enforce {
    condition     = !has_native_backup(attrs) || !has_any_s3_setting(attrs)
    attribute     = attrs.s3_backup
    related       = { "the snapshots go here" = attrs.object_store_endpoint }
    error_message = "s3_backup is ignored, because the native backup is on"
    help          = "remove it, or set ff_native_backup = false"
  }
}
